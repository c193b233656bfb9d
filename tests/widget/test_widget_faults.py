"""Outages, and marks that are or are not saved."""

import pytest
from playwright.sync_api import expect

from tests.support.pages import page as filled_page
from tests.support.servers import wait_until
from tests.widget.catalog_site import headings, linked_ids, requests_for, row_titles

PROMISE = "We won’t suggest this again"
FROM_ANYWHERE = {"access-control-allow-origin": "*"}


def let_time_pass_until(page, condition):
    wait_until(lambda: page.clock.run_for(5_000) or condition())


def test_rows_come_by_themselves_after_an_outage_and_leave_no_gap_meanwhile(site, visit, new_page):
    page = new_page(height=3_000, timed=True)
    page.route("**/carousels/*", lambda route: route.abort())
    rows = visit(page).get_by_role("region")
    let_time_pass_until(page, lambda: rows.count() == 3)
    page.unroute_all()
    expected = row_titles(filled_page(site.api))
    let_time_pass_until(page, lambda: rows.count() == len(expected))
    assert (headings(page), page.locator(".blank").count()) == (expected, 0)


@pytest.mark.parametrize("failing", ["**/carousels?*", "**/token"])
def test_a_first_load_that_fails_is_tried_again(site, visit, new_page, failing):
    site.patron, page = "space-fan-1", new_page(timed=True)
    page.route(failing, lambda route: route.fulfill(status=503, headers=FROM_ANYWHERE))
    visit(page, state="failed", token_url="/token").unroute_all()
    let_time_pass_until(page, lambda: headings(page))
    assert headings(page) == row_titles(filled_page(site.api, site.patron))


def test_a_refusal_is_not_tried_again(visit, new_page):
    page = visit(new_page(timed=True), state="failed", similar_to="no such title")
    page.clock.run_for(120_000)
    assert len(requests_for(page, "/similar")) == 1


def test_no_title_comes_twice_after_a_dismissal(site, visit, new_page):
    site.patron = "space-fan-10"
    page = visit(new_page(height=300, timed=True), token_url="/token")
    for number in range(3):
        page.get_by_role("button", name="Not interested").nth(number * 2).press("Enter")
    page.clock.run_for(8_000)
    expect(page.get_by_text(PROMISE)).to_be_visible()
    expect(page.get_by_role("button", name="Undo")).to_have_count(0)
    page.set_viewport_size({"width": 2_500, "height": 3_000})
    expect(page.locator(".blank")).to_have_count(0)
    shown = linked_ids(page.locator("main"))
    assert len(shown) == len(set(shown)) > 30


@pytest.mark.parametrize("status", [None, 401, 503])
def test_a_dismissal_that_is_not_stored_is_never_promised(site, visit, new_page, status):
    def refuse(route):
        return route.fulfill(status=status, headers=FROM_ANYWHERE) if status else route.abort()

    site.patron, page = "space-fan-6", new_page(timed=True)
    page.route("**/events", refuse)
    row = visit(page, token_url="/token").get_by_role("region").first
    before = linked_ids(row)
    row.get_by_role("button", name="Not interested").first.click()
    assert page.get_by_text(PROMISE).count() == 0
    page.clock.run_for(8_000)
    expect(page.get_by_role("status")).to_contain_text("That was not saved")
    assert linked_ids(row) == before


def test_a_mark_never_lands_on_the_next_patrons_account(site, visit, new_page):
    site.patron = "space-fan-11"
    page = visit(new_page(timed=True, height=3_000), token_url="/token")
    page.get_by_role("button", name="Not interested").first.press("Enter")
    site.patron = "space-fan-12"
    page.clock.fast_forward(20 * 60_000)
    expect(page.get_by_role("status")).to_contain_text("That was not saved")
    assert site.api.get("/users/space-fan-12/data").json()["not_interested"] == []


def test_a_patron_without_loans_can_dismiss_and_is_not_otherwise_reported(site, visit, new_page):
    site.patron = "no loans yet"
    page = visit(new_page(timed=True), token_url="/token")
    title = linked_ids(page.get_by_role("region").first)[0]
    page.get_by_role("button", name="Not interested").first.click()
    page.clock.run_for(8_000)
    expect(page.get_by_text(PROMISE)).to_be_visible()
    events = site.api.get(f"/users/{site.patron}/data").json()["events"]
    assert [(each["type"], each["title_id"]) for each in events] == [("not_interested", title)]
    assert title not in linked_ids(visit(page, token_url="/token").locator("main"))


def test_a_patron_of_whom_nothing_is_kept_is_offered_no_mark(site, visit):
    site.patron = "opted out"
    site.api.put(f"/users/{site.patron}/opt-out")
    assert visit(token_url="/token").get_by_role("button", name="Not interested").count() == 0


def test_a_new_credential_takes_the_last_readers_rows_away_at_once(site, visit):
    site.patron = "space-fan-1"
    page = visit(token_url="/token")
    page.route("**/slow", lambda _: None)
    page.locator("bookwheel-carousels").evaluate("it => it.setAttribute('token-url', '/slow')")
    assert headings(page) == []
