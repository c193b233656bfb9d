"""The demo's command and its catalog page."""

import re
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from bookwheel.api.examples import PATRON
from bookwheel.sample.library import READERS
from tests.support.demo import running_demo
from tests.support.reference import operations, prefilled
from tests.support.running import bookwheel
from tests.widget.catalog_site import headings
from tests.widget.tabs import overflows, violations


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with running_demo(tmp_path_factory) as running:
        yield running


@pytest.fixture
def open_demo(demo, new_page):
    def start(path="/", **screen):
        page = new_page(**screen)
        page.goto(f"{demo.url}/healthz")
        page.evaluate("localStorage.clear()")
        page.goto(demo.url + path)
        expect(page.locator("#shelves > [state=ready]")).to_be_attached()
        return page

    return start


def test_the_printed_request_works_on_a_trained_model(demo):
    key, url = re.search(r"curl -H 'Authorization: Bearer (\S+)' '(\S+)'", demo.said).groups()
    reply = demo.http.get(url, headers={"Authorization": f"Bearer {key}"}).json()
    assert reply["personal"]
    assert reply["carousels"][0]["items"]
    assert demo.http.get("/readyz").json()["model"]
    for address in re.findall(r": +(http\S+)", demo.said):
        assert demo.http.get(address).status_code == 200


def test_the_librarys_own_files_are_left_alone(demo):
    assert [path.name for path in demo.home.iterdir()] == ["bookwheel.toml"]


def test_a_port_in_use_is_one_line(demo, sqlite_settings):
    result = bookwheel(sqlite_settings, "demo", "--port", demo.port, check=False)
    assert result.returncode == 1
    assert re.fullmatch(r"Error: Cannot listen on .* --port\.\n", result.stderr)


def test_serve_has_none_of_its_routes(demo, site):
    reader = f"/demo/readers/{READERS[0].user_id}"
    for path in (
        "/demo/readers",
        f"{reader}/token",
        f"{reader}/loans",
        "/demo/static/demo.js",
    ):
        assert (demo.http.get(path).status_code, site.api.get(path).status_code) == (200, 404)
    assert re.findall('href="(.*?)"', site.api.get("/").text) == ["staff", "docs"]
    assert demo.http.get("/demo/readers/p1/token").status_code == 404


def test_choosing_a_reader_and_a_strategy(open_demo):
    page = open_demo(width=1_280)
    expect(page.get_by_text("loans are simulated")).to_be_visible()
    expect(page.locator("[data-by=serendipity]").first).to_be_attached()
    page.get_by_label("Strategy").select_option("original")
    expect(page.locator("[data-by=serendipity]")).to_have_count(0)
    first = page.locator("#shelves .title").first
    before = first.inner_text()
    page.get_by_label(READERS[1].label, exact=True).first.check()
    expect(first).not_to_have_text(before)
    assert violations(page) == []


def test_borrowing_changes_the_page(open_demo):
    page = open_demo(width=320, color_scheme="dark")
    page.get_by_role("radio", name="A new member").check()
    expect(page.locator("#shelves").get_by_text("Top picks for you")).to_have_count(0)
    expect(page.locator("#shelves .title").first).to_be_visible()
    before, title = headings(page), page.locator("#shelves .title").first.inner_text()
    page.locator("#shelves a").first.click()
    dialog = page.get_by_role("dialog", name=title)
    expect(dialog).to_contain_text("Why it is here")
    expect(dialog.get_by_role("region", name="More like")).to_be_visible()
    assert violations(page) == []

    dialog.get_by_role("button", name="Borrow this book").click()
    expect(page.locator("#status")).to_contain_text(title)
    expect(page.locator("#loans").get_by_role("button", name=title)).to_be_focused()
    expect(page.locator("#shelves").get_by_text("Top picks for you").first).to_be_attached()
    assert title not in page.locator("#shelves .title").all_inner_texts()
    assert headings(page)[: len(before)] != before
    assert not overflows(page)


def test_a_cards_own_link_opens_its_record(demo, open_demo):
    item = demo.http.get("/carousels?fill=1").json()["carousels"][0]["items"][0]
    expect(open_demo(item["url"]).get_by_role("dialog", name=item["title"])).to_be_visible()


def test_the_reader_is_remembered_and_the_last_one_never_lingers(demo, open_demo):
    page = open_demo(width=1_280)
    expect(page.locator("#loans button").first).to_be_visible()
    page.route(lambda url: "/loans" in url or "/token" in url, lambda _: None)
    page.get_by_role("radio", name=READERS[1].label).check()
    expect(page.locator("#reader-name")).to_have_text(READERS[1].label)
    assert page.locator("#shelves .card, #loans li").count() == 0
    page.unroute_all(behavior="ignoreErrors")
    page.goto(demo.url)
    expect(page.locator("#reader-name")).to_have_text(READERS[1].label)


@pytest.mark.parametrize("answer", [None, {"status": 503, "body": "Later"}])
def test_a_borrow_that_fails_says_so(open_demo, answer):
    page = open_demo(width=1_280)
    page.route("**/loans/*", lambda route: route.fulfill(**answer) if answer else route.abort())
    page.locator("#shelves a").first.click()
    page.get_by_role("button", name="Borrow this book").click()
    expect(page.get_by_role("alert")).to_contain_text("was not borrowed")
    expect(page.locator("#status")).to_be_empty()


def test_a_visitor_is_told_nothing_about_their_loans(open_demo):
    page = open_demo(width=1_280)
    page.get_by_role("radio", name="A visitor").check()
    page.get_by_label("Strategy").select_option("serendipity")
    page.locator("#shelves a:has([data-by=serendipity])").first.click()
    expect(page.locator("#record-why")).to_contain_text("unlike the other titles")


def test_it_shows_details_picks_the_account_and_chosen_rows(demo, open_demo):
    page = open_demo(width=1_280)
    for opener, shown in (
        ("About this title", "first published in"),
        ("Tell us three books", "Or pick genres"),
        ("Your recommendations", "A Fatal Grace"),
    ):
        page.locator("#shelves").get_by_role("button", name=opener).first.press("Enter")
        expect(page.locator("#shelves dialog")).to_contain_text(shown)
        page.keyboard.press("Escape")
    for index in range(page.locator("[name=row] option").count()):
        page.locator("[name=row]").select_option(index=index)
        expect(page.locator("#chosen .title").nth(3)).to_be_attached()
        assert "<entry>" in demo.http.get(f"/{page.locator('#feed').get_attribute('href')}").text


def test_every_example_in_the_reference_works(demo, browser):
    """It stands last, since the examples erase a reader."""
    with browser.new_page() as page:
        page.goto(f"{demo.url}/docs")
        page.locator('[data-path="/titles/{title_id}/similar"]').click()
        page.get_by_role("button", name="Try it out").click()
        page.get_by_role("button", name="Execute").click()
        expect(page.locator(".live-responses-table td").nth(2)).to_have_text("200")

    keys = {"catalog": r"Bearer (\S+)'", "staff": r"with the key (\S+)"}
    keys = {role: re.search(pattern, demo.said)[1] for role, pattern in keys.items()}
    document = demo.http.get("/openapi.json").json()

    def call(role, method, path, **request):
        headers = {"Authorization": f"Bearer {keys[role]}"} if role else {}
        reply = demo.http.request(method, path, headers=headers, **request)
        assert reply.is_success, f"{method} {path}: {reply.text}"
        return reply

    for role, purpose in (("patron", "rows"), ("account", "account")):
        asked = f"/users/{PATRON}/tokens?purpose={purpose}"
        keys[role] = call("catalog", "post", asked).json()["token"]

    def erases(entry):
        return entry[0] == "delete" or entry[1].endswith("opt-out"), "opt-out" in entry[1]

    for method, path, operation in sorted(operations(document), key=erases):
        role = next(iter(operation.get("security", [{}])[0]), None)
        stated = {
            each["name"]: each["example"]
            for each in operation.get("parameters", ())
            if "example" in each
        }
        address = re.sub(r"{(\w+)}", lambda m, s=stated: quote(s.pop(m[1], m[0])), path)
        listing, is_one, _ = address.partition("/%7Bcarousel%7D")
        if is_one:  # its id is not prefilled, since it must come from the list
            address = f"{listing}/{call(role, 'get', listing).json()['carousels'][0]['id']}"
        body = operation.get("requestBody", {}).get("content", {}).get("application/json")
        json = body and prefilled(body["schema"], document)
        call(role, method, address, params=stated, json=json)
