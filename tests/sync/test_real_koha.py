"""The steps of docs/koha.md on a real Koha. They add records and patrons, so use a test system.

Collected only with KOHA_STAFF_URL, KOHA_OPAC_URL, KOHA_USER and KOHA_PASSWORD set. That Koha
must reach this machine at 127.0.0.1.
"""

import os
import signal
import subprocess
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from bookwheel.settings import Settings
from bookwheel.store.db.connect import open_database
from tests.support.running import bookwheel, server_process
from tests.support.servers import wait_until
from tests.sync.real_koha import LIBRARY, Staff, post_form, sign_in
from tests.sync.synced import Synced
from tests.sync.systems import PLUGIN, field, marcxml

OPAC = os.environ.get("KOHA_OPAC_URL")
PAGES = f"{OPAC}/cgi-bin/koha"


@pytest.fixture(scope="module")
def trial(browser, tmp_path_factory):
    """Upload, configure, sync and train."""
    folder, staff = tmp_path_factory.mktemp("koha"), Staff(browser)
    source = {"source": "koha", "source_url": OPAC}
    settings = Settings(data_dir=folder / "data", **source)
    books = {audience: [staff.add_book(audience) for _ in range(8)] for audience in "ej"}
    staff.set_preference("AnonymousPatron", staff.add_patron()[0])
    for name in ("OPACPrivacy", "OpacSuppression", "OAI-PMH"):
        staff.set_preference(name, 1)

    subprocess.run(["make", "kpz", f"DIST={folder}"], cwd=PLUGIN.parents[1], check=True)
    staff.open("plugins/plugins-upload.pl")
    staff.page.set_input_files("[name=uploadfile]", folder / "bookwheel.kpz")
    with staff.page.expect_navigation():
        staff.page.get_by_role("button", name="Upload", exact=True).click()
    with (
        server_process(settings, folder / "log", **source) as (server, url),
        open_database(settings) as database,
    ):
        key = bookwheel(settings, "keys", "add", "koha", "--role", "catalog").stdout
        staff.open("plugins/run.pl?class=Koha::Plugin::Bookwheel&method=configure")
        staff.page.get_by_label("Address").fill(url)
        staff.page.get_by_label("Key:", exact=True).fill(key)
        staff.page.get_by_role("button", name="Save").click()
        expect(staff.page.get_by_text("Saved.")).to_be_visible(timeout=30_000)
        bookwheel(settings, "sync", **source)
        bookwheel(settings, "train")
        yield SimpleNamespace(staff=staff, ours=Synced(database), books=books, server=server)


def reader(trial, *books, category="PT"):
    """A new patron who has borrowed and returned these."""
    patron, name = trial.staff.add_patron(category)
    for _, copy in books:
        trial.staff.check_out(patron, copy)
        trial.staff.check_in(copy)
    trial.ours.sync()
    return patron, name


def rows_on(page, path):
    """The reply that the widget shows."""
    page.add_init_script("addEventListener('bookwheel-load', (e) => (window.reply = e.detail))")
    page.goto(f"{PAGES}/{path}")
    expect(page.locator("bookwheel-carousels .title").first).to_be_visible(timeout=20_000)
    return page.evaluate("reply")


def cards(reply):
    return {card["id"]: card for row in reply["carousels"] for card in row.get("items", ())}


def test_each_gets_their_own_rows(trial, browser):
    assert not rows_on(sign_in(browser, f"{PAGES}/opac-main.pl", None), "opac-main.pl")["personal"]
    adult = sign_in(browser, f"{PAGES}/opac-user.pl", reader(trial, trial.books["e"][0])[1])
    for path in ("opac-main.pl", "opac-user.pl"):
        assert rows_on(adult, path)["personal"]
    child = sign_in(browser, f"{PAGES}/opac-user.pl", reader(trial, category="J")[1])
    assert {card["audience"] for card in cards(rows_on(child, "opac-main.pl")).values()} == {
        "child"
    }


def test_a_checkout_shows_on_the_card_and_changes_the_borrowers_page(trial, browser):
    first, (title, copy) = trial.books["j"][0], trial.books["j"][1]
    patron, name = reader(trial, first)
    visitor = sign_in(browser, f"{PAGES}/opac-main.pl", None)
    borrower = sign_in(browser, f"{PAGES}/opac-user.pl", name)
    record = f"opac-detail.pl?biblionumber={first[0]}"
    card = visitor.locator(f"bookwheel-carousels a[href$='={title}']")
    rows_on(visitor, record)
    expect(card).to_contain_text("On shelf")
    before = cards(rows_on(borrower, "opac-main.pl")).keys()
    assert str(title) in cards(rows_on(borrower, record))

    trial.staff.check_out(patron, copy)
    trial.ours.sync()
    rows_on(visitor, record)
    expect(card).to_contain_text("Out")
    assert cards(rows_on(borrower, "opac-main.pl")).keys() != before
    assert str(title) not in cards(rows_on(borrower, record))


def test_a_patron_who_chooses_never_is_forgotten_and_gets_no_token(trial, browser):
    patron, name = reader(trial, trial.books["j"][2], category="J")
    page = sign_in(browser, f"{PAGES}/opac-privacy.pl", name)
    post_form(page, f"{PAGES}/opac-privacy.pl", op="cud-update_privacy", privacy=2)
    trial.ours.sync()
    assert trial.ours.data(patron) == trial.ours.data("nobody")
    assert page.request.get(f"{OPAC}/api/v1/contrib/bookwheel/token").status == 204
    assert {card["audience"] for card in cards(rows_on(page, "opac-main.pl")).values()} == {"child"}


def test_a_patron_takes_a_loan_out_on_the_account_page(trial, browser):
    patron, name = reader(trial, trial.books["j"][3])
    page = sign_in(browser, f"{PAGES}/opac-user.pl", name)
    page.get_by_role("button", name="Your recommendations").click()
    page.get_by_role("button", name="Take out").click()
    expect(page.get_by_text("No longer used")).to_be_visible()
    trial.ours.sync(full=True)
    assert trial.ours.loans(patron) == []


def test_anonymizing_and_deleting(trial, browser):
    book = trial.books["e"][1]
    (kept, name), (deleted, _) = reader(trial, book), reader(trial, book)
    assert trial.ours.loans(kept) == trial.ours.loans(deleted) == [book[0]]
    page = sign_in(browser, f"{PAGES}/opac-privacy.pl", name)
    post_form(page, f"{PAGES}/opac-privacy.pl", op="cud-delete_record", checkouts=1)
    trial.staff.api("DELETE", f"patrons/{deleted}")
    trial.ours.sync()
    assert trial.ours.loans(kept) == trial.ours.loans(deleted) == []


def test_weeding_and_merging(trial):
    weeded, other = trial.books["e"][2:4]
    (merged, _), (keeper, _) = reader(trial, weeded), reader(trial, other)
    trial.staff.api("DELETE", f"items/{weeded[1]['item_id']}")
    trial.ours.sync(full=True)
    assert trial.ours.loans(merged) == [weeded[0]]
    assert str(weeded[0]) not in trial.ours.shown()
    trial.staff.form("members/merge-patrons.pl", op="cud-merge", id=merged, keeper=keeper)
    trial.ours.sync()
    assert (trial.ours.loans(merged), trial.ours.loans(keeper)) == ([], [weeded[0], other[0]])


def test_suppressing_hiding_and_holding(trial):
    (suppressed, _), (hidden, copy), (held, _) = trial.books["e"][4:7]
    patron, _ = reader(trial)
    shown = trial.ours.shown()
    trial.staff.save_record(marcxml(0, more=field("942", n=1)), suppressed)
    trial.staff.set_preference("OpacHiddenItems", f"barcode: ['{copy['external_id']}']")
    trial.staff.api(
        "POST", "holds", {"patron_id": patron, "biblio_id": held, "pickup_library_id": LIBRARY}
    )
    trial.ours.sync()
    assert shown - trial.ours.shown() == {str(suppressed), str(hidden)}
    assert trial.ours.data(patron).holds == [str(held)]


def test_no_page_waits_for_a_bookwheel_that_hangs(trial, browser):
    _, name = reader(trial, trial.books["e"][7])
    os.kill(trial.server.pid, signal.SIGSTOP)
    try:
        page = sign_in(browser, f"{PAGES}/opac-user.pl", name)
        page.goto(f"{PAGES}/opac-main.pl", wait_until="load")
        assert "token" in page.request.get(f"{OPAC}/api/v1/contrib/bookwheel/token").json()
        reader(trial, trial.books["e"][7])
    finally:
        os.kill(trial.server.pid, signal.SIGCONT)


def test_oai_pmh_gives_the_same_titles(trial, tmp_path):
    settings = Settings(data_dir=tmp_path, source="oai-pmh", source_url=f"{PAGES}/oai.pl")
    with open_database(settings) as database:
        harvested, title = Synced(database), trial.staff.save_record(marcxml(0, "Brontë & co"))
        harvested.sync()
        trial.ours.sync()
        assert harvested.shown() >= trial.ours.shown()
        assert harvested.title(title) == trial.ours.title(title)
        trial.staff.api("DELETE", f"biblios/{title}")
        wait_until(harvested.sync)
        assert harvested.title(title).hidden
