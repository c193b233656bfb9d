"""A card's details, the picker, "Your recommendations", and a chosen row."""

import json

import pytest
from playwright.sync_api import expect

from bookwheel.presentation.headings import LOCALES
from tests.widget.catalog_site import headings, linked_ids, requests_for
from tests.widget.tabs import overflows, violations

SIGNED_IN = {"token_url": "/token", "account_token_url": "/token?purpose=account", "picker": ""}
PHONE = {"width": 320, "color_scheme": "dark", "has_touch": True, "is_mobile": True}
DOWN = {"status": 503, "headers": {"access-control-allow-origin": "*"}}


def press(page, name):
    page.get_by_role("button", name=name).first.press("Enter")


def held(site):
    return site.api.get(f"/users/{site.patron}/data").json()


def pick(page, *typed):
    for text in typed:
        page.get_by_role("searchbox").fill(text)
        expect(page.get_by_text("Titles found")).to_be_visible()
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        expect(page.get_by_role("searchbox")).to_be_focused()


def test_a_card_and_its_details(site, visit, new_page):
    record = site.api.get("/titles/teen-40").json()
    record |= {
        "summary": "Owls & 1 < 2",
        "medium": "audiobook",
        "series": "Owls",
        "series_number": 2,
    }
    site.api.put("/titles/teen-40", json=record).raise_for_status()
    copy = {"copy_id": "1", "title_id": "teen-40", "status": "in", "call_number": "YA WRI"}
    site.api.post("/copies", json=[copy]).raise_for_status()
    page = visit(new_page(**PHONE), genre="fantasy", medium="audiobook", heading="To hear")
    assert headings(page) == ["To hear"]
    expect(page.locator(".badges > *")).to_have_text(["Audiobook", "Vol. 2", "On shelf"])
    assert not requests_for(page, "/widget/")
    (opener := page.get_by_role("button", name="About this title")).tap()
    dialog = page.get_by_role("dialog", name="Tale 40 of teen")
    for text in ("Owls & 1 < 2", "YA WRI · On shelf", "The most read first", "Owls · 2"):
        expect(dialog).to_contain_text(text)
    expect(dialog.get_by_role("link", name="Place a hold")).to_have_attribute(
        "href", "/hold/teen-40"
    )
    page.keyboard.press("Escape")
    expect(opener).to_be_focused()


def test_a_panel_that_does_not_load_says_so_and_loads_later(visit, new_page):
    page = new_page()
    page.route("**/widget/*", lambda route: route.abort())
    press(visit(page), "About this title")
    expect(page.get_by_role("status")).to_contain_text("cannot be opened")
    page.unroute_all()
    page.route("**/summary", lambda route: route.fulfill(**DOWN))
    press(page, "About this title")
    expect(page.get_by_role("dialog")).to_contain_text("summary cannot be loaded")


def test_a_visitor_picks_gets_rows_and_prints_them(site, visit):
    page = visit(picker="")
    usual = headings(page)
    press(page, "Tell us three books")
    press(page, "Show my suggestions")
    expect(page.get_by_text("Pick at least one")).to_be_visible()
    page.get_by_role("searchbox").fill("zzz")
    expect(page.get_by_text("The catalog has nothing like that")).to_be_visible()
    pick(page, "tale 1 space", "tale 2 space", "tale 3 kids")
    press(page, "Remove: Tale 3 of kids")
    page.get_by_role("checkbox", name="Mystery").check()
    press(page, "Show my suggestions")
    expect(page.get_by_role("button", name="Change my picks")).to_be_focused()
    assert headings(page)[0] == "Mystery"
    top = linked_ids(page.get_by_role("region", name="Top picks for you"))
    assert {title.split("-")[0] for title in top} == {"space"}
    assert not {"space-1", "space-2"} & {*linked_ids(page.locator("main"))}
    assert "borrow" not in page.locator(".rows").inner_text()
    assert page.get_by_role("button", name="Keep").count() == 0

    site.api.post(
        "/copies",
        json=[{"copy_id": "p", "title_id": top[0], "status": "in", "call_number": "SF 1"}],
    )
    press(page, "Change my picks")
    expect(page.get_by_role("checkbox", name="Mystery")).to_be_checked()
    with page.expect_response("**/picks?*"):
        press(page, "Show my suggestions")
    expect(page.get_by_role("dialog")).to_have_count(0)
    press(page, "Print a reading list")
    expect(page.frame_locator("iframe").locator("tr", has_text="SF 1")).to_contain_text(
        f"Tale {top[0][6:]} of space"
    )
    press(page, "Start over")
    expect(page.locator("[part=heading]")).to_have_text(usual)
    assert page.locator("iframe").count() == 0


def test_picks_that_cannot_be_answered_stay_in_the_dialog(visit):
    page = visit(picker="")
    press(page, "Tell us three books")
    pick(page, "tale 1 space")
    page.route("**/picks?*", lambda route: route.fulfill(**DOWN))
    press(page, "Show my suggestions")
    expect(page.get_by_role("dialog")).to_contain_text("That did not go through")
    expect(page.get_by_role("button", name="Remove: Tale 1 of space")).to_be_visible()


def test_a_child_finds_only_childrens_books_and_can_keep_them(site, visit):
    site.patron, site.grant = "a new child", {"audience": "child"}
    page = visit(**SIGNED_IN)
    press(page, "Tell us three books")
    expect(page.locator(".options label")).to_have_text(["Picture books", "Adventure"])
    pick(page, "tale 7")
    press(page, "Show my suggestions")
    page.route("**/account/picks", lambda route: route.fulfill(**DOWN), times=1)
    press(page, "Keep these picks")
    expect(page.get_by_role("status")).to_contain_text("That did not go through")
    press(page, "Keep these picks")
    expect(page.get_by_role("status")).to_contain_text("Your picks are kept")
    assert held(site)["preferences"]["titles"] == ["kids-7"]
    assert "Top picks for you" in headings(visit(page, **SIGNED_IN))
    press(page, "Your recommendations")
    press(page, "Take out: Tale 7 of kids")
    expect(page.get_by_role("heading", name="Your picks")).to_have_count(0)


def test_a_patron_sees_and_corrects_what_is_held(site, visit):
    site.patron = "mystery-fan-15"
    site.api.post(
        "/events", json=[{"type": "not_interested", "user_id": site.patron, "title_id": "space-5"}]
    )
    site.api.put("/titles/fr", json={"title": "Un", "language": "fr"})
    loans = [each["title_id"] for each in reversed(held(site)["loans"])]
    page = visit(**SIGNED_IN)
    assert not requests_for(page, "purpose=account")
    press(page, "Your recommendations")
    press(page, "Show all (10)")
    expect(page.get_by_role("button", name="Take out")).to_have_count(10)
    press(page, "Take out")
    expect(page.get_by_text(f"No longer used: Tale {loans[0][8:]} of mystery")).to_be_visible()
    expect(page.get_by_role("heading", name="Loans that are used")).to_be_focused()
    press(page, "Undo: Tale 5 of space")
    expect(page.get_by_role("button", name="Undo")).to_have_count(0)
    with page.expect_download() as download:
        press(page, "Download")
    data = json.loads(download.value.path().read_text())
    assert data == held(site) | {"events": data["events"]}
    assert ([each["title_id"] for each in reversed(data["loans"])], data["not_interested"]) == (
        loans[1:],
        [],
    )

    press(page, "Turn off")
    expect(page.get_by_role("button", name="Cancel")).to_be_focused()
    press(page, "Yes, go ahead")
    expect(page.get_by_text("Personal recommendations are off")).to_be_visible()
    assert (held(site)["opted_out"], held(site)["loans"]) == (True, [])
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Not interested")).to_have_count(0)
    expect(page.get_by_role("button", name="Your recommendations")).to_be_focused()
    page.keyboard.press("Enter")
    press(page, "Turn on")
    expect(page.get_by_text("None so far")).to_be_visible()


def test_a_format_is_saved_and_a_change_that_fails_is_taken_back(site, visit):
    for number in range(4):
        site.api.put(
            f"/titles/big-{number}", json={"title": f"Big {number}", "medium": "large print"}
        )
    site.patron = "mystery-fan-16"
    page = visit(**SIGNED_IN)
    press(page, "Your recommendations")
    page.get_by_label("Large print").check()
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert held(site)["preferences"]["mediums"] == ["large print"]
    page.route("**/account/*", lambda route: route.fulfill(**DOWN))
    page.get_by_label("Large print").click()
    expect(page.get_by_text("That did not go through")).to_be_visible()
    expect(page.get_by_label("Large print")).to_be_checked()
    press(page, "Erase")
    press(page, "Yes, go ahead")
    expect(page.get_by_text("Your data is erased")).to_be_visible()
    expect(page.get_by_label("Large print")).not_to_be_checked()


def test_the_account_needs_a_patron_and_its_own_token(site, visit):
    assert visit(**SIGNED_IN).get_by_role("button", name="Your recommendations").count() == 0
    site.patron = "mystery-fan-17"
    page = visit(**SIGNED_IN | {"account_token_url": "/token"})
    press(page, "Your recommendations")
    expect(page.get_by_role("alert")).to_contain_text("did not go through")
    page = visit(**SIGNED_IN)
    site.patron = None
    press(page, "Your recommendations")
    expect(page.get_by_role("alert")).to_contain_text("no longer signed in")


@pytest.mark.parametrize("locale", LOCALES)
def test_every_panel_in_every_language_passes_axe(site, visit, new_page, locale):
    site.patron = "mystery-fan-18"
    page = visit(
        new_page(**PHONE if locale in ("fr", "de") else {}), lang=locale, rows=1, **SIGNED_IN
    )
    for opener, last in (
        (".info", ".action"),
        (".tool >> nth=0", "legend"),
        (".tool >> nth=1", "li"),
    ):
        page.locator(opener).first.press("Enter")
        expect(page.locator(f"dialog {last}").first).to_be_visible()
        dialog = page.get_by_role("dialog")
        assert (violations(page), overflows(page)) == ([], False)
        assert dialog.evaluate("it => it.scrollWidth <= it.clientWidth")
        assert ("Close" in dialog.aria_snapshot(), "undefined" in dialog.inner_text()) == (
            locale == "en",
            False,
        )
        page.keyboard.press("Escape")
