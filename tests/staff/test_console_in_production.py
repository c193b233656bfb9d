"""Two colleagues in Chromium, on Postgres, Redis and two workers."""

import csv

import pytest
from playwright.sync_api import expect

from bookwheel.engine.rules.editing import Edit
from bookwheel.service.staff import edit_curation, read_curation
from bookwheel.store.keys import add_key
from tests.staff.activity import publish_untrained, record_visits
from tests.staff.console import Console
from tests.support.running import server_process


@pytest.fixture
def settings(postgres_settings):
    return postgres_settings


@pytest.fixture
def colleagues(town, browser, tmp_path):
    edit_curation(town, Edit(add={"lists": [{"heading": "Ours", "titles": ["space-1"]}]}))
    publish_untrained(town, "blend", live=True)
    with (
        server_process(town.settings, tmp_path / "log", "--workers", 2) as (_, url),
        browser.new_context() as context,
    ):
        yield [Console(context.new_page(), url, add_key(town, name, "staff")) for name in "ab"]


def add_title(console, number):
    console.press("Edit Ours")
    console.fill({"Find a title": f"space-{number}"})
    console.press(f"Add Tale {number} of space")


def test_edits_at_once_an_experiment_and_the_report(colleagues, town):
    first, second = colleagues
    for each in colleagues:
        each.open("Lists")
    add_title(first, 2)
    first.press("Save")
    first.says("2 titles")
    add_title(second, 3)  # from a view that was open all the while
    add_title(first, 4)
    second.press("Save")
    second.says("3 titles")
    first.press("Save")
    first.complains("It now has: Tale 1 of space · Tale 2 of space · Tale 3 of space.")
    first.press("Save")
    first.says("3 titles")
    assert read_curation(town).lists[0].titles == ("space-1", "space-2", "space-4")

    first.go("Experiments")
    first.press("New experiment")
    first.fill({"Experiment name": "Spring (2027)"})
    challenger = first.page.get_by_role("group", name="Arm 2")
    challenger.get_by_label("Arm name").fill("Fresh")
    first.press("Start")
    first.complains("are the same")
    challenger.get_by_label("Strategy").select_option("novelty")
    first.press("Start")
    expect(first.page.get_by_text("Too early to tell")).to_be_visible()
    record_visits(town, {"Control": 0, "Fresh": 0.25})
    first.press("Refresh")
    expect(first.page.get_by_role("row", name="Control")).to_contain_text("3,6000.00%")

    second.go("Report")
    expect(second.page.get_by_role("row", name="All rows")).to_contain_text("600")
    expect(second.page.get_by_role("figure")).to_have_count(4)
    second.audit()
    with second.page.expect_download() as download:
        second.press("Download as CSV")
    total = next(csv.DictReader(download.value.path().read_text().splitlines()))
    assert (total["Type of row"], total["Patrons reached"]) == ("all", "600")
