"""The widget on another origin, under a strict Content-Security-Policy."""

import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from bookwheel.api.app import create_app
from tests.support.pages import page as filled_page
from tests.support.running import serving
from tests.widget.catalog_site import headings, linked_ids, requests_for, row_titles

HAND_OVER = "(element, reply) => { element.page = reply }"


def test_visitors_get_the_first_rows_in_one_request(site, visit):
    page = visit()
    expected = filled_page(site.api)
    assert headings(page) == row_titles(expected)
    first = expected["carousels"][0]
    row = page.get_by_role("region", name=first["title"], exact=True)
    assert linked_ids(row) == [item["id"] for item in first["items"]]
    assert len(requests_for(page, "/carousels?")) == 1
    assert all(request.url.startswith((site.url, site.service)) for request in page.sent)


def test_later_rows_fill_on_scrolling_and_nothing_moves(site, visit, new_page):
    page = visit(new_page(height=400), explain="")
    rows = page.get_by_role("region")
    tops = "rows => rows.map(row => row.getBoundingClientRect().bottom + scrollY)"
    before = rows.evaluate_all(tops)
    assert len(before) > 4
    assert linked_ids(rows.last) == []
    assert not requests_for(page, "/carousels/")

    for row, expected in zip(rows.all(), filled_page(site.api)["carousels"], strict=True):
        row.scroll_into_view_if_needed()
        expect(row.get_by_role("link").first).to_be_visible()
        ids = [item["id"] for item in expected["items"]]
        assert linked_ids(row)[: len(ids)] == ids
    assert rows.evaluate_all(tops) == before


def test_a_row_pages_on_to_its_end(site, visit):
    carousel = next(row for row in filled_page(site.api)["carousels"] if row["next"])
    expected = [item["id"] for item in carousel["items"]]
    while carousel["next"]:
        carousel = site.api.get(carousel["next"]).json()
        expected += [item["id"] for item in carousel["items"]]

    row = visit().get_by_role("region", name=carousel["title"], exact=True)
    row.scroll_into_view_if_needed()
    expect(row.get_by_role("link").first).to_be_visible()
    back, forward = (row.get_by_role("button", name=name) for name in ("Previous", "More titles"))
    expect(back).to_be_disabled()
    forward.focus()
    for _ in range(200):
        if forward.is_disabled():
            break
        forward.press("Enter")
    assert linked_ids(row) == expected
    expect(row.get_by_role("link").last).to_be_in_viewport(ratio=0.9)
    expect(forward).to_be_focused()
    expect(back).to_be_enabled()


def test_attributes_shape_the_page_and_can_change(site, visit):
    page = visit(audience="child", rows=2, heading_level=3)
    expect(page.get_by_role("heading", level=3)).to_have_count(2)
    assert {title.split("-")[0] for title in linked_ids(page.locator("main"))} == {"kids"}
    page.locator("bookwheel-carousels").evaluate(
        """element => {
            element.setAttribute("audience", "adult");
            element.setAttribute("rows", "1");
        }"""
    )
    expect(page.get_by_role("region")).to_have_count(1)
    assert headings(page) == row_titles(filled_page(site.api, audience="adult"))[:1]
    assert len(requests_for(page, "/carousels?")) == 2


def test_a_record_page_gets_similar_titles(site, visit):
    page = visit(similar_to="space-3")
    expected = site.api.get("/titles/space-3/similar").json()["items"]
    row = page.get_by_role("region", name="More like this")
    assert linked_ids(row) == [item["id"] for item in expected]
    row.get_by_role("link").first.click()
    expect(page).to_have_url(f"{site.url}/record/{expected[0]['id']}")


def test_a_ready_reply_is_shown_without_a_request(site, visit):
    reply = site.api.post("/recommendations", json={"titles": ["space-1", "space-2"]}).json()
    page = visit(similar_to="space-3")
    page.sent.clear()
    page.locator("bookwheel-carousels").evaluate(HAND_OVER, reply)
    expect(page.locator("[part=heading]")).to_have_text(row_titles(reply))
    page.locator("section a").nth(9).focus()
    page.get_by_role("contentinfo").scroll_into_view_if_needed()
    assert page.sent == []


def test_a_reply_may_be_handed_over_before_the_script_loads(site, new_page):
    site.embed(service="/nowhere")
    page = new_page()
    page.goto(site.url)
    reply = filled_page(site.api, "teen-fan-1")
    page.locator("bookwheel-carousels").evaluate(HAND_OVER, reply)
    page.evaluate("url => import(url).then(() => {})", f"{site.service}/widget.js")
    expect(page.locator("[part=heading]")).to_have_text(row_titles(reply))


def test_catalog_text_stays_text(site, visit):
    text = '<b>Tom</b> & "Jerry" <img src=x>'
    item = {"id": "1", "title": text, "byline": text, "url": "javascript:print()", "cover": text}
    page = visit()
    reply = {"carousels": [{"title": text, "reason": text, "items": [item]}]}
    page.locator("bookwheel-carousels").evaluate(HAND_OVER, reply)
    shown = page.locator("[part=heading], [part=reason], .title, .byline, .drawn > *")
    expect(shown).to_have_text([text] * 6)
    expect(page.locator("main").locator("a, img")).to_have_count(0)


def test_a_cover_is_drawn_unless_a_real_picture_loads(visit):
    def picture(route):
        name = route.request.url.rsplit("/", 1)[1]
        if name == "missing":
            return route.fulfill(status=404)
        Image.new("RGB", (1, 1) if name == "pixel" else (60, 90)).save(data := io.BytesIO(), "PNG")
        return route.fulfill(body=data.getvalue(), content_type="image/png")

    page = visit()
    page.route("**/covers/*", picture)
    names = ("real", "pixel", "missing")
    items = [{"id": name, "title": name, "cover": f"/covers/{name}"} for name in names]
    items += [
        each | {"id": f"{each['id']} 2", "second_cover": "/covers/real"} for each in items[1:]
    ]
    page.locator("bookwheel-carousels").evaluate(HAND_OVER, {"items": items})
    expect(page.locator(".drawn")).to_have_text(["pixel", "missing"])
    expect(page.locator("img")).to_have_count(3)
    assert "referer" not in requests_for(page, "/covers/real")[0].all_headers()


@pytest.mark.parametrize("fault", ["no connection", "503", "not JSON"])
def test_the_page_looks_normal_while_the_service_is_down(site, visit, new_page, fault):
    page = new_page()
    site.embed(service="/nowhere")
    page.goto(site.url)
    without_script = page.screenshot()
    answers = {"503": {"status": 503}, "not JSON": {"body": "<h1>Maintenance</h1>"}}
    page.route(
        "**/carousels?*",
        lambda route: route.fulfill(**answers[fault]) if fault in answers else route.abort(),
    )
    assert visit(page, state="failed").screenshot() == without_script


def test_a_site_that_is_not_listed_gets_the_script_but_no_rows(site, new_page):
    site.embed()
    page = new_page()
    page.goto(site.url.replace("127.0.0.1", "localhost"))
    expect(page.locator("bookwheel-carousels")).to_have_attribute("state", "failed")


@pytest.mark.parametrize("root_path", ["/books", ""])
def test_behind_a_sub_path(site, visit, new_page, root_path):
    settings = site.settings.model_copy(update={"root_path": root_path})
    site.patron = "space-fan-1"
    with serving(create_app(settings)) as site.upstream:
        page = visit(new_page(height=3_000), service="/books", token_url="/token")
        expect(page.locator(".blank")).to_have_count(0)
        assert headings(page) == row_titles(filled_page(site.api, site.patron))
        assert requests_for(page, f"{site.url}/books/me/carousels/")
        assert not requests_for(page, site.service)


def test_the_script_is_small_and_cached(site):
    reply = site.api.get("/widget.js", headers={"Origin": "https://any.example"})
    assert reply.headers["content-encoding"] == "gzip"
    assert reply.num_bytes_downloaded <= 15_000
    assert reply.headers["access-control-allow-origin"] == "*"
    assert site.api.get("/widget.js", headers={"Accept-Encoding": "identity"}).text == reply.text
    again = site.api.get("/widget.js", headers={"If-None-Match": reply.headers["etag"]})
    assert (again.status_code, again.content) == (304, b"")


def test_a_record_page_has_its_rows_and_cards_say_what_is_in(site, visit):
    statuses = {"space-9": "available", "space-15": "checked out"}
    copies = [{"copy_id": k, "title_id": k, "status": v} for k, v in statuses.items()]
    site.api.post("/copies", json=copies).raise_for_status()
    page = visit(similar_to="space-3", rows=3)
    assert headings(page) == ["More like Tale 3 of space", "More by Space Writer3"]
    assert sorted(page.locator(".status").all_inner_texts()) == ["On shelf", "Out"]
    page = visit(similar_to="space-3", rows=3, available="")
    assert linked_ids(page.locator("main")) == ["space-9"]
