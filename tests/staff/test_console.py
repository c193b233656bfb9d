"""Signing in, status, preview and experiments, in Chromium and under a sub-path."""

import pytest
from playwright.sync_api import expect

from bookwheel.experiments.arms import ExperimentSpec
from bookwheel.ingest.load import import_files
from bookwheel.service import experiments
from bookwheel.store.keys import add_key, revoke_key
from tests.staff.activity import publish_untrained, record_visits, running
from tests.staff.console import PHONE
from tests.support.library import loans_file


@pytest.fixture
def settings(sqlite_settings):
    return sqlite_settings


def test_signing_in_and_out(console, town):
    page = console.page
    reply = page.goto(f"{console.url}/staff/")
    assert "default-src 'none'" in reply.headers["content-security-policy"]
    assert "unsafe" not in reply.headers["content-security-policy"]
    for key, complaint in (
        (console.key + "x", "unknown"),
        (add_key(town, "c", "catalog"), "staff"),
    ):
        console.fill({"Staff key": key})
        page.keyboard.press("Enter")
        console.complains(complaint)
    console.audit()

    console.open("Status")
    assert page.evaluate("localStorage.length + sessionStorage.length + document.cookie") == "0"
    page.reload()
    expect(page.get_by_role("heading", level=1)).to_have_text("Status")
    assert page.evaluate("history.state") is None
    console.press("Sign out")
    expect(page.get_by_label("Staff key")).to_be_visible()

    console.open("Status")
    page.goto(f"{console.url}/healthz")
    page.go_back()
    expect(page.get_by_label("Staff key")).to_be_visible()

    console.open("Status")
    revoke_key(town, "desk")
    page.get_by_role("link", name="Lists").click()
    expect(page.get_by_text("Your key has been revoked")).to_be_visible()


def test_preview_draws_a_made_up_reader_on_any_date(console):
    page = console.open("Preview")
    expect(page.get_by_text("For a visitor")).to_be_visible()
    console.fill({"Find a title": "tale 7 teen"})
    console.press("Add Tale 7 of teen")
    expect(page.get_by_role("heading", name="Top picks for you")).to_be_visible()
    console.fill({"Date": "2031-02-10"})
    expect(page.get_by_text("For a reader of 1 title, on 10 February 2031.")).to_be_visible()
    expect(page.get_by_role("heading", name="Love stories")).to_be_visible()
    expect(page.locator("bookwheel-carousels").get_by_text("of mystery")).to_have_count(0)
    console.audit()


def test_an_experiment_from_start_to_adoption(console, town):
    publish_untrained(town, "lightgcn")
    page = console.open("Experiments")
    console.press("New experiment")
    console.fill({"Experiment name": "Früh 1"})
    challenger = page.get_by_role("group", name="Arm 2")
    challenger.get_by_label("Arm name").fill("Fresh")
    challenger.get_by_label("Model").select_option("lightgcn")
    challenger.get_by_label("Strategy").select_option("novelty")
    console.press("Start")
    console.complains("bookwheel train --model blend --standby")
    console.audit()
    publish_untrained(town, "blend", live=True)
    console.press("Start")
    expect(page.get_by_text("Too early to tell")).to_be_visible()

    record_visits(town, {"Control": 0.1, "Fresh": 0.25})
    console.go("Status")
    expect(page.get_by_role("row", name="Top picks")).to_contain_text("1,200")
    expect(page.locator("dl.meters")).to_contain_text("Author100%")
    expect(page.locator("dl.tiles")).to_contain_text("Model trainedJust nowblend")
    console.audit()
    console.go("Experiments")
    expect(page.get_by_text("“Fresh” wins")).to_be_visible()
    expect(page.get_by_role("img", name="Plot")).not_to_have_js_property("naturalWidth", 0)
    page.set_viewport_size(PHONE)
    console.audit()
    console.press("Adopt the winner")
    console.press("Adopt")
    expect(page.get_by_text("the lightgcn model, library preset, novelty strategy")).to_be_visible()
    expect(page.get_by_role("row", name="Fresh")).to_contain_text("Adopted")
    console.press("Go back to the settings")
    console.press("Go back")
    expect(page.get_by_text("the lightgcn model, library preset, combined")).to_be_visible()

    experiments.start(
        town,
        ExperimentSpec(name="Next", arms=[{"name": "a"}, {"name": "b", "strategy": "novelty"}]),
    )
    console.go("Status")
    console.go("Experiments")
    console.press("Stop experiment")
    console.press("Stop")
    expect(page.get_by_text("Stopped too early")).to_be_visible()
    assert running(town) is None
    page.get_by_role("link", name="Früh 1").click()
    expect(page.get_by_text("“Fresh” wins")).to_be_visible()


def test_status_opens_with_a_verdict(console, town, tmp_path):
    publish_untrained(town, "blend", live=True)
    page = console.open("Status")
    expect(page.locator(".verdict")).to_have_text("All is well.")
    file = loans_file(tmp_path, 600)
    file.write_text(file.read_text() + "someone,space-1,never\n" * 499)
    import_files(town, "loans", [file])
    page.reload()
    expect(page.locator(".verdict")).to_contain_text("rejected 499 of its rows")
    expect(page.get_by_role("listitem")).to_contain_text("600 loans added499 rejected: ")
    console.audit()
