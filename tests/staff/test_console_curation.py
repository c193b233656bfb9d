"""Lists, events, blocks, read-alikes and headings, in Chromium and under a sub-path."""

import pytest
from playwright.sync_api import expect

from bookwheel.engine.rules.editing import Edit
from bookwheel.records import Title
from bookwheel.service.staff import edit_curation, read_curation
from tests.staff.console import MARKUP, PHONE
from tests.support.library import stock


@pytest.fixture
def settings(sqlite_settings):
    return sqlite_settings


def test_a_list_is_made_by_keyboard_edited_and_deleted(console, town):
    stock(town, [Title("odd", MARKUP, MARKUP)])
    page = console.open("Lists")
    page.set_viewport_size(PHONE)
    console.press("New list")
    console.fill({"Heading": MARKUP, "Last day": "2040-03-01"})
    console.press("Save")
    console.complains("Add at least one title")
    for typed in ("kids-3", "onerror"):
        console.fill({"Find a title": typed})
        page.locator(".found button").first.wait_for()
        page.keyboard.press("Enter")
        page.keyboard.press("Enter")
    page.get_by_role("button", name="Move up").last.click()
    console.audit()
    console.press("Save")
    console.says(f"Saved “{MARKUP}”")
    [saved] = read_curation(town).lists
    assert (saved.titles, str(saved.end)) == (("odd", "kids-3"), "2040-03-01")
    expect(page.locator("main small")).to_have_text(f"{MARKUP} · Tale 3 of kids")
    console.audit()

    console.press("Edit")
    console.fill({"Heading": "Ours"})
    console.press("Save")
    console.press("Delete Ours")
    console.press("Delete")
    console.says("Deleted “Ours”")
    assert read_curation(town).lists == ()


def test_events_are_added_and_a_colleagues_edit_is_not_lost(console, town):
    page = console.open("Events")
    console.press("New event")
    console.fill({"Heading": "Robot week", "Last day": "31", "Subjects": "rob"})
    expect(page.locator("datalist option")).to_have_text(["Robots"])
    page.get_by_label("Last month").select_option("February")
    console.fill({"Subjects": "Robots"})
    console.press("Save")
    console.complains("That month has no such day.")
    expect(page.locator("[aria-invalid]:focus")).to_have_accessible_name("Last day")
    console.audit()
    page.get_by_label("When").select_option("easter")
    console.press("Save")
    expect(page.get_by_text("7 days before Easter to 1 day after Easter")).to_be_visible()
    console.audit()

    console.press("Edit Robot week")
    ours = read_curation(town).events[-1]
    theirs = ours.model_copy(update={"subjects": ("Robots", "Mars")})
    edit_curation(town, Edit(remove={"events": [ours]}, add={"events": [theirs]}))
    console.fill({"Heading": "Robot fortnight"})
    console.press("Save")
    console.complains("Someone else has changed")
    expect(page.get_by_label("Heading", exact=True)).to_have_value("Robot fortnight")
    console.press("Cancel")
    expect(page.get_by_text("Robots · Mars")).to_be_visible()
    console.press("Edit Robot week")
    console.fill({"Subjects": "Starships"})
    console.press("Save")
    console.says("Saved")
    assert read_curation(town).events[-1].subjects == ("Robots", "Mars", "Starships")


def test_blocking_renaming_and_sensitive_terms_in_the_dark(console, town):
    console.page.emulate_media(color_scheme="dark")
    page = console.open("Blocked titles")
    console.fill({"Find a title": "space-4"})
    console.press("Block Tale 4 of space")
    console.says("Blocked")
    console.audit()

    console.go("Headings")
    console.press("Rename a heading")
    console.fill({"As cataloged": "Poison", "Show as": MARKUP})
    console.press("Save")
    expect(page.locator("main strong")).to_have_text(MARKUP)
    console.audit()

    console.go("Sensitive topics")
    console.fill({"New term": "Village*"})
    console.press("Add term")
    console.says("Added")
    console.fill({"Filter": "vi"})
    console.fill({"Heading to allow": "Bonsai"})
    console.press("Allow")
    console.says("may now be named")
    console.audit()
    curation = read_curation(town)
    assert (curation.blocked, curation.renamed) == (("space-4",), {"Poison": MARKUP})
    assert ("village*" in curation.sensitive, curation.allowed) == (True, ("Bonsai",))
    console.press("Remove Bonsai")
    console.says("no longer")

    undoing = {
        "Sensitive topics": ("Remove village*", "Remove"),
        "Headings": ("Restore Poison", "Restore"),
        "Blocked titles": ("Unblock Tale 4 of space",),
    }
    for view, buttons in undoing.items():
        console.go(view)
        for name in buttons:
            console.press(name)
        console.says(buttons[0].split()[0])
    assert read_curation(town) == type(curation)()


def test_titles_are_pasted_ordered_and_annotated_and_a_draft_is_kept(console, town):
    stock(town, [Title("nile", "Death on the Nile", isbn="9780062073556")])
    edit_curation(town, Edit(add={"blocked": ["space-2"]}))
    page = console.open("Lists")
    page.set_viewport_size({"width": 1_280, "height": 1_200})
    console.press("New list")
    page.get_by_text("Paste ISBNs").click()
    console.fill(
        {"Heading": 'Our "own"', "ISBNs or ids": "space-1, space-2\n0-06-207355-9 nothing"}
    )
    console.press("Add these")
    expect(page.get_by_label("ISBNs or ids")).to_have_value("nothing")
    chosen = page.locator(".chosen strong")
    page.locator(".handle").last.drag_to(page.locator(".handle").first)
    expect(chosen).to_have_text(["Death on the Nile", "Tale 1 of space", "Tale 2 of space Blocked"])
    page.get_by_label("Move up Tale 1").focus()
    for _ in range(4):
        page.keyboard.press("Enter")
    console.fill({"Note on Death": MARKUP})
    console.audit()
    for leave in (lambda: page.keyboard.press("Escape"), page.reload):
        leave()
        console.press("Go on with the new list")
        expect(chosen).to_contain_text(["Tale 1 of space", "Death on the Nile", "Tale 2 of space"])
    console.press("Save")
    console.says("Visitors see it now, with 2 titles")
    assert read_curation(town).lists[0].notes == {"nile": MARKUP}
    console.press("Embed")
    assert 'list="Our &quot;own&quot;"' in page.get_by_label("Paste this").input_value()


def test_crowded_out_and_empty_rows_say_so(console, town):
    edit_curation(town, Edit(add={"lists": [{"heading": n, "titles": ["kids-1"]} for n in "ABCD"]}))
    page = console.open("Lists")
    expect(page.get_by_role("heading", name="Crowded out")).to_have_text("D Crowded out")
    console.press("Put first D")
    expect(page.get_by_role("heading", name="Crowded out")).to_have_text("C Crowded out")
    console.go("Events")
    console.press("New event")
    console.fill({"Heading": "Zoo day", "Subjects": "Zebras"})
    console.press("Save")
    console.says("It will never show among the carousels: it matches 0 titles")
    console.says("No record has the subject “Zebras”.")


def test_a_block_shows_what_it_covers_and_a_double_click_lifts_one(console, town):
    editions = [Title(f"dune-{n}", "Dune", "Herbert, Frank", year=1990 + n) for n in range(2)]
    stock(town, [*editions, Title("comic", "Dune: the comic", "Else, Someone")])
    edit_curation(town, Edit(add={"blocked": ["space-1", "space-2", "dune-0"]}))
    page = console.open("Blocked titles")
    expect(page.get_by_text("It covers 2 records")).to_be_visible()
    console.audit()
    console.press("Block too Dune: the comic")
    expect(page.get_by_text("It covers 1 record:")).to_be_visible()
    page.get_by_label("Unblock Tale 2").click()
    console.says("Unblocked")
    page.mouse.down(click_count=2)  # on whichever button has moved there
    page.mouse.up(click_count=2)
    page.get_by_label("Unblock Tale 1").dispatch_event("click", {"detail": 2})
    console.go("Status")
    assert read_curation(town).blocked == ("space-1", "dune-0", "comic")


def test_read_alikes_and_headings_are_corrected(console, town):
    page = console.open("Read-alikes")
    console.fill({"Find a title": "space-3"})
    console.press("Show Tale 3 of space")
    first = page.locator(".card:has-text('More like') > .entries li").first
    bad = first.locator("strong").inner_text()
    console.press(f"Remove {bad}")
    expect(first).not_to_contain_text(bad)
    console.fill({"Pin another": "mystery-1"})
    console.press("Pin Tale 1 of mystery")
    expect(first).to_contain_text("Pinned")
    console.audit()
    console.press(f"Undo {bad}")
    console.says("Undid")
    assert [each.other for each in read_curation(town).alikes] == ["mystery-1"]

    console.go("Headings")
    console.fill({"Heading to hide": "Space Writer1"})
    console.press("Hide")
    expect(page.locator(".field + .complaint")).to_contain_text("Did you mean “Writer1, Space”?")
    console.fill({"Heading to hide": "Writer1, Space"})
    console.press("Hide")
    console.says("heads no row")
    assert read_curation(town).hidden == ("Writer1, Space",)


def test_saving_takes_in_what_was_pasted_and_a_clash_shows_notes(console, town):
    stock(town, [Title("nile", "Death on the Nile", isbn="9780062073556")])
    ours = {"heading": "Ours", "titles": ["space-1"]}
    edit_curation(town, Edit(add={"lists": [ours]}))
    page = console.open("Lists")
    console.press("Edit Ours")
    page.get_by_text("Paste ISBNs").click()
    console.fill({"Heading": "Renamed", "ISBNs or ids": "978 0 06 207355 6 space-2 space-2 x"})
    console.press("Save")
    expect(page.locator(".inline + .complaint")).to_contain_text("not in the catalog")
    console.fill({"ISBNs or ids": "space-3"})
    theirs = ours | {"notes": {"space-1": "Lovely"}}
    edit_curation(town, Edit(remove={"lists": [ours]}, add={"lists": [theirs]}))
    console.press("Save")
    console.complains("It now has: Tale 1 of space (“Lovely”).")
    console.press("Save")
    console.says("A page that embeds “Ours” needs the new snippet.")
    assert read_curation(town).lists[0].titles == ("space-1", "nile", "space-2", "space-3")
