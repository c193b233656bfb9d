"""Once a page is a child's, it stays a child's."""

from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.support.pages import page as filled_page
from tests.widget.catalog_site import linked_ids, row_titles

CHILDREN = {"stated": ("a child", {"audience": "child"}), "by loans": ("kids-fan-8", {})}
children = pytest.mark.parametrize(("child", "grant"), CHILDREN.values(), ids=CHILDREN)


def circles(page):
    return {title.split("-")[0] for title in linked_ids(page.get_by_role("region"))}


def scroll_until_reloaded(site, page):
    page.evaluate("addEventListener('bookwheel-load', () => (document.title = 'Reloaded'))")
    page.set_viewport_size({"width": 900, "height": 3_000})
    expect(page).to_have_title("Reloaded")
    expect(page.locator(".blank")).to_have_count(0)
    headings = row_titles(filled_page(site.api, audience="child"))
    expect(page.locator("[part=heading]")).to_have_text(headings)
    assert circles(page) == {"kids"}


def refuse_tokens(page):
    """As the service does with one that has run out."""

    def answer(route):
        if "authorization" not in route.request.headers:
            return route.fallback()
        return route.fulfill(status=401, headers={"access-control-allow-origin": "*"})

    page.route(lambda url: "carousels" in url or "similar" in url, answer)


@children
@pytest.mark.parametrize("then", [None, "mystery-fan-8"], ids=["signed out", "an adult signs in"])
def test_the_catalogs_session_ends(site, visit, new_page, child, grant, then):
    site.patron, site.grant = child, grant
    page = visit(new_page(timed=True, height=300), token_url="/token")
    site.patron, site.grant = then, {}
    page.clock.set_system_time(datetime.now(UTC) + timedelta(minutes=20))
    scroll_until_reloaded(site, page)


@children
def test_a_printed_token_ends(site, visit, new_page, child, grant):
    token = site.api.post(f"/users/{child}/tokens", json=grant).json()["token"]
    page = visit(new_page(height=300), token=token)
    refuse_tokens(page)
    scroll_until_reloaded(site, page)
    for more in ({}, {"similar_to": "teen-1"}):  # as after the Back button
        assert circles(visit(page, token=token, **more)) == {"kids"}


@children
def test_similar_titles_follow_the_token(site, visit, child, grant):
    site.patron, site.grant = child, grant
    assert circles(visit(similar_to="teen-1", token_url="/token")) == {"kids"}


def test_the_catalog_can_hand_the_element_to_another_reader(site, visit):
    site.patron = "kids-fan-9"
    page = visit(token_url="/token")
    token = site.api.post("/users/space-fan-9/tokens").json()["token"]
    element = page.locator("bookwheel-carousels")
    element.evaluate("(it, token) => it.setAttribute('token', token)", token)
    headings = row_titles(filled_page(site.api, "space-fan-9"))
    expect(page.locator("[part=heading]")).to_have_text(headings)
