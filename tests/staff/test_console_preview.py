"""The preview, in Chromium, shows what staff saved."""

import pytest
from playwright.sync_api import expect

from bookwheel.engine.rules.editing import Edit
from bookwheel.records import Title
from bookwheel.service.staff import edit_curation
from bookwheel.settings import Settings
from tests.staff.console import MARKUP
from tests.support.library import stock


@pytest.fixture
def settings(tmp_path):
    none = {f"{each}_rows": 0 for each in ("genre", "combination", "subject", "author")}
    return Settings(data_dir=tmp_path, page=none | {"more_rows": ["like"]})


def test_a_list_keeps_its_length_editions_and_notes_and_a_byline_its_new_name(console, town):
    large = Title("large", "Tale 1 of space", "Writer1, Space", medium="large print", language="en")
    stock(town, [large])
    titles = ["large", *(f"space-{n}" for n in range(2, 21))]
    ours = {"heading": "Ours", "titles": titles, "notes": {"large": MARKUP}}
    edit_curation(town, Edit(add={"lists": [ours], "renamed": {"Writer1, Space": "Ann S., DBE"}}))
    page = console.open("Preview")
    cards = page.get_by_role("region", name="Ours").locator("li")
    expect(cards).to_have_count(20)
    expect(cards.first.locator(".badges")).to_contain_text("large print", ignore_case=True)
    expect(cards.first.locator(".byline")).to_have_text("Ann S., DBE")
    expect(cards.first.locator(".note")).to_have_text(MARKUP)


def test_a_blocked_title_heads_no_row(console):
    page = console.open("Preview")
    for number in (3, 6):
        console.fill({"Find a title": f"mystery-{number}"})
        console.press(f"Add Tale {number} of mystery")
    expect(page.get_by_text("a reader of 2 titles")).to_be_visible()
    named = page.get_by_role("heading", name="More like Tale").first.inner_text()
    console.go("Blocked titles")
    console.fill({"Find a title": f"mystery-{named.split()[3]}"})
    console.press(named.replace("More like", "Block"))
    console.says("Blocked")
    console.go("Preview")
    expect(page.get_by_text("a reader of 2 titles")).to_be_visible()
    expect(page.get_by_role("heading", name=named)).to_have_count(0)
