"""Keyboards, screen readers, small screens, languages and directions."""

import pytest
from playwright.sync_api import expect

from bookwheel.presentation.headings import LOCALES
from tests.support.library import TODAY
from tests.widget.catalog_site import headings, row_titles
from tests.widget.tabs import overflows, violations

SKIP = {
    "en": "Skip this row",
    "nl": "Sla deze rij over",
    "fr": "Passer cette rangée",
    "de": "Reihe überspringen",
    "es": "Saltar esta fila",
}


def test_the_keyboard_moves_along_a_row_and_past_it(visit):
    page = visit(rows=2)
    first, second = page.get_by_role("region").all()
    links = first.get_by_role("link")
    for key, target in [
        ("Tab", first.get_by_role("button", name="Skip this row")),
        ("Tab", first.get_by_role("button", name="Previous titles")),
        ("Tab", first.get_by_role("button", name="More titles")),
        ("Tab", links.nth(0)),
        ("Tab", first.get_by_role("button", name="About this title").first),
        ("Tab", links.nth(1)),
        ("ArrowRight", links.nth(2)),
        ("ArrowLeft", links.nth(1)),
        ("End", links.nth(9)),
        ("Home", links.nth(0)),
        ("ArrowLeft", links.nth(0)),
        ("Shift+Tab", first.get_by_role("button", name="More titles")),
        ("Shift+Tab", first.get_by_role("button", name="Previous titles")),
        ("Shift+Tab", first.get_by_role("button", name="Skip this row")),
        ("Enter", second.get_by_role("heading")),
        ("Tab", second.get_by_role("button", name="Skip this row")),
    ]:
        page.keyboard.press(key)
        expect(target).to_be_focused()
        expect(target).to_be_in_viewport(ratio=0.95)
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Opening hours")).to_be_focused()


def test_right_to_left(visit):
    page = visit(direction="rtl")
    row = page.get_by_role("region").first
    links = row.get_by_role("link")
    assert links.nth(0).bounding_box()["x"] > links.nth(1).bounding_box()["x"]
    links.first.press("ArrowLeft")
    expect(links.nth(1)).to_be_focused()
    row.get_by_role("button", name="More titles").click()
    expect(links.first).not_to_be_in_viewport()
    row.get_by_role("button", name="Previous titles").click()
    expect(links.first).to_be_in_viewport()
    assert not overflows(page)


@pytest.mark.parametrize(
    "screen",
    [
        {"width": 1_200},
        {"width": 320, "color_scheme": "dark", "has_touch": True, "is_mobile": True},
    ],
    ids=["light desktop", "dark phone"],
)
def test_no_wcag_violation(site, visit, new_page, screen):
    site.patron = "mystery-fan-1"
    page = new_page(**screen)
    visit(page, token_url="/token", explain="", lang="de", rows=2)
    page.get_by_role("button", name="Kein Interesse").nth(1).click()
    assert violations(page) == []
    assert not overflows(page)
    color = "element => getComputedStyle(element).color"
    assert page.locator(".title").first.evaluate(color) == page.locator("h1").evaluate(color)


def test_a_theme_reaches_the_rows_and_so_does_the_wcag_check(visit):
    page = visit(rows=1)
    page.evaluate("document.body.style.setProperty('--bookwheel-muted', '#ccc')")
    assert [rule for rule, _ in violations(page)] == ["color-contrast"]


def test_a_card_is_named_by_title_and_author_in_its_own_language(site, visit):
    item = site.api.get("/titles/space-3/similar").json()["items"][0]
    link = visit(similar_to="space-3", lang="nl").locator("section a").first
    expect(link).to_have_accessible_name(f"{item['title']} {item['byline']}")
    expect(link.locator(".title")).to_have_attribute("lang", "en")


def test_every_language_by_attribute(site, visit, new_page):
    page = visit(new_page(locale="nl-BE"))
    for locale in LOCALES:
        page.locator("bookwheel-carousels").evaluate("(it, lang) => { it.lang = lang }", locale)
        expect(page.locator(".rows")).to_have_attribute("lang", locale)
        asked = {"params": {"on": TODAY}, "headers": {"Accept-Language": locale}}
        assert headings(page) == row_titles(site.api.get("/carousels", **asked).json())
        expect(page.locator(".skip").first).to_have_text(SKIP[locale])


@pytest.mark.parametrize(
    ("browser_language", "locale", "heading"),
    [("nl-BE", "nl", "Nu populair"), ("ja", "en", "Popular now")],
)
def test_the_page_chooses_otherwise_and_then_the_browser(
    visit, new_page, browser_language, locale, heading
):
    page = visit(new_page(locale=browser_language), page_language="de-CH")
    expect(page.locator(".skip").first).to_have_text(SKIP["de"])
    visit(page, page_language="sv")
    assert heading in headings(page)
    expect(page.locator(".skip").first).to_have_text(SKIP[locale])


@pytest.mark.parametrize("direction", ["ltr", "rtl"])
def test_whatever_has_the_focus_is_in_view(site, visit, new_page, direction):
    site.patron = "mystery-fan-2"
    page = visit(
        new_page(width=500, reduced_motion="no-preference"), token_url="/token", direction=direction
    )
    page.locator("section a").first.focus()
    for key in [*["Tab"] * 17, "End", "End", *["Shift+Tab"] * 9, "Home"]:
        page.keyboard.press(key)
        page.wait_for_timeout(300 if key == "End" else 0)  # for the row's next page
        expect(page.locator(".card > :focus")).to_be_in_viewport(ratio=0.95, timeout=2_000)


def test_the_skip_button_takes_no_room_from_a_heading(visit, new_page):
    page = visit(new_page(width=320), lang="fr")
    heading = page.locator("[part=heading]").first
    before = heading.bounding_box()
    page.keyboard.press("Tab")
    expect(page.locator(".skip").first).to_be_in_viewport(ratio=1)
    assert heading.bounding_box() == before


def test_enter_selects_a_card_without_a_link_and_shows_its_details(visit):
    page = visit()
    reply = {"items": [{"id": "space-1", "title": "No link", "picked_by": "collection"}]}
    page.locator("bookwheel-carousels").evaluate("(it, reply) => { it.page = reply }", reply)
    page.evaluate(
        "addEventListener('bookwheel-select', (event) => (document.title = event.detail.id))"
    )
    page.get_by_role("button", name="No link", exact=True).press("Enter")
    expect(page).to_have_title("space-1")
    expect(page.get_by_role("dialog", name="No link")).to_be_visible()
