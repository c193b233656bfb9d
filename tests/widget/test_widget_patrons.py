"""Tokens, and what the widget reports."""

from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.support.pages import page as filled_page
from tests.support.servers import wait_until
from tests.widget.catalog_site import headings, linked_ids, requests_for, row_titles

REFUSED = "a-token-that-has-run-out"


def held(site):
    return site.api.get(f"/users/{site.patron}/data").json()


def reported(site, kind):
    return {event["title_id"] for event in held(site)["events"] if event["type"] == kind}


@pytest.fixture
def timed_page(new_page):
    return new_page(timed=True)


def let_pass(page, milliseconds):
    page.screenshot(clip={"x": 0, "y": 0, "width": 1, "height": 1})  # observers run with a frame
    page.clock.run_for(milliseconds)


def test_a_printed_token_shows_the_patrons_rows(site, visit):
    page = visit(token=site.api.post("/users/teen-fan-2/tokens").json()["token"])
    assert headings(page) == row_titles(filled_page(site.api, "teen-fan-2"))
    assert not requests_for(page, "teen-fan")


def test_a_refused_token_is_renewed(site, visit):
    site.patron = "kids-fan-2"
    page = visit(token=REFUSED, token_url="/token")
    assert headings(page) == row_titles(filled_page(site.api, site.patron))
    assert len(requests_for(page, "/token")) == 1


def test_rows_share_one_renewal_when_the_token_runs_out(site, visit, timed_page):
    site.patron = "kids-fan-3"
    page = visit(timed_page, token_url="/token")
    page.clock.set_system_time(datetime.now(UTC) + timedelta(minutes=20))
    page.set_viewport_size({"width": 900, "height": 3_000})
    expect(page.locator(".blank")).to_have_count(0)
    assert headings(page) == row_titles(filled_page(site.api, site.patron))
    assert len(requests_for(page, "/token")) == 2


def test_signing_out_elsewhere_ends_in_the_visitors_rows(site, visit, timed_page):
    site.patron = "space-fan-7"
    page = visit(timed_page, token_url="/token")
    site.patron = None
    page.clock.set_system_time(datetime.now(UTC) + timedelta(minutes=20))
    page.get_by_role("contentinfo").scroll_into_view_if_needed()
    expect(page.locator("[part=heading]")).to_have_text(row_titles(filled_page(site.api)))


@pytest.mark.parametrize("status", [204, 401])
def test_visitors_get_their_rows_and_are_not_reported(site, visit, timed_page, status):
    site.token_status = status
    page = visit(timed_page, token_url="/token")
    assert headings(page) == row_titles(filled_page(site.api))
    expect(page.get_by_role("button", name="Not interested")).to_have_count(0)
    let_pass(page, 5_000)
    page.locator("section a").first.click()
    expect(page).to_have_title("A record")
    assert not requests_for(page, "/events")


def test_a_catalog_that_only_gives_refused_tokens_is_not_asked_forever(site, visit):
    site.patron, site.stale_tokens = "kids-fan-5", [REFUSED] * 9
    assert len(requests_for(visit(token_url="/token"), "/token")) == 2


def test_a_broken_token_address_shows_nothing(site, visit):
    site.token_status = 500
    expect(visit(state="failed", token_url="/token").get_by_role("region")).to_have_count(0)


def test_an_impression_needs_half_a_card_for_a_second(site, visit, timed_page):
    site.patron = "space-fan-2"
    timed_page.set_viewport_size({"width": 400, "height": 420})
    page = visit(timed_page, token_url="/token")
    first, second = page.get_by_role("region").all()[:2]
    let_pass(page, 600)
    second.evaluate("row => row.scrollIntoView()")
    let_pass(page, 2_500)
    assert wait_until(lambda: reported(site, "impression")) == set(linked_ids(second)[:3])

    first.evaluate("row => row.scrollIntoView()")
    let_pass(page, 500)
    second.evaluate("row => row.scrollIntoView()")
    let_pass(page, 2_500)
    assert len(requests_for(page, "/events")) == 1


def test_a_click_is_reported_although_the_page_is_left(site, visit):
    site.patron = "space-fan-3"
    page = visit(token_url="/token")
    row = page.get_by_role("region").first
    title = linked_ids(row)[1]
    row.get_by_role("link").nth(1).click()
    expect(page).to_have_title("A record")
    assert wait_until(lambda: reported(site, "click")) == {title}
    assert title in reported(site, "impression")
    row_type = filled_page(site.api, site.patron)["carousels"][0]["type"]
    assert [e["row_type"] for e in held(site)["events"] if e["type"] == "click"] == [row_type]


def test_not_interested_can_be_undone_and_then_holds(site, visit, timed_page):
    site.patron = "space-fan-4"
    page = visit(timed_page, token_url="/token")
    row = page.get_by_role("region").first
    kept, dismissed, following = linked_ids(row)[:3]
    buttons = row.get_by_role("button", name="Not interested")
    buttons.nth(0).press("Enter")
    expect(row.get_by_role("button", name="Undo")).to_be_focused()
    page.keyboard.press("Enter")
    expect(row.get_by_role("link").first).to_be_focused()

    buttons.nth(1).press("Enter")
    let_pass(page, 8_000)
    expect(row.get_by_role("link").nth(1)).to_be_focused()
    expect(row.get_by_role("button", name="Undo")).to_have_count(0)
    assert linked_ids(row)[:2] == [kept, following]
    assert held(site)["not_interested"] == [dismissed]


def test_not_interested_is_sent_on_leaving(site, visit):
    site.patron = "space-fan-5"
    page = visit(token_url="/token")
    title = linked_ids(page.get_by_role("region").first)[0]
    page.get_by_role("button", name="Not interested").first.click()
    page.get_by_role("link", name="Opening hours").click()
    assert wait_until(lambda: held(site)["not_interested"], 6) == [title]
