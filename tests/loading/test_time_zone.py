"""Times without a zone are the library's, also where that zone is set late."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from bookwheel.store.patrons import rights
from tests.support.backends import on_sqlite
from tests.support.running import bookwheel

LOANS = "user_id,title_id,loaned_at\n"
BERLIN, LOS_ANGELES = "Europe/Berlin", "America/Los_Angeles"


def clock(zone, **later):
    return f"{datetime.now(ZoneInfo(zone)) + timedelta(**later):%Y-%m-%d %H:%M:%S}"


def key(library, user_id):
    return library.database.secret.patron_key(user_id)


@pytest.mark.parametrize(
    ("header", "written", "in_utc"),
    [
        ("loaned_at", "2024-01-15 12:00", "2024-01-15 11:00:00"),
        ("loaned_at", "2024-07-15 12:00", "2024-07-15 10:00:00"),
        ("loaned_at", "2024-03-31 01:59", "2024-03-31 00:59:00"),
        ("loaned_at", "31.03.2024 03:00", "2024-03-31 01:00:00"),
        ("loaned_at", "2024-10-27 02:30", "2024-10-27 00:30:00"),
        ("loaned_at", "15 Jul 2024", "2024-07-14 22:00:00"),
        ("loaned_at", "45488.5", "2024-07-15 10:00:00"),
        ("loaned_at", "15 Jul 2024 12:00 GMT", "2024-07-15 12:00:00"),
        ("loaned_at", "2024-07-15T12:00-04:00", "2024-07-15 16:00:00"),
        ("loaned_at", "1721044800", "2024-07-15 12:00:00"),
        ("transaction_gmt", "2024-07-15 12:00", "2024-07-15 12:00:00"),
    ],
)
def test_how_a_time_is_read_in_berlin(desk, monkeypatch, header, written, in_utc):
    monkeypatch.setenv("TZ", BERLIN)
    desk.stock()
    desk.run("loans", f"user_id,title_id,{header}\nann,t1,{written}\n")
    assert desk.loans("ann") == [("t1", in_utc)]


def test_an_erased_patron_does_not_return_with_an_export_in_local_time(
    library, start_api, monkeypatch
):
    monkeypatch.setenv("TZ", BERLIN)
    library.stock()
    api = start_api()
    api.post("/loans", json=[{"user_id": "ann", "title_id": "t1"}])
    export = f"{LOANS}ann,t1,{clock(BERLIN)}\nann,t2,{clock(BERLIN, minutes=5)}\n"
    api.delete("/users/ann")
    library.run("loans", export)
    assert [title for title, _ in library.loans("ann")] == ["t2"]


@pytest.mark.parametrize("words", [(), ("--replace",)], ids=["adding", "replacing"])
@pytest.mark.parametrize(
    ("zone", "hours"), [(BERLIN, ("11", "10")), (LOS_ANGELES, ("20", "19"))], ids=["east", "west"]
)
def test_setting_the_zone_late_doubles_and_revives_nothing(
    library, monkeypatch, zone, hours, words
):
    library.stock()
    recent = clock("UTC", minutes=-1)  # in the west, this will be read as hours from now
    export = f"{LOANS}ann,t1,2024-01-15 12:00\nann,t1,2024-07-15 12:00\n"
    export += f"bob,t1,{recent}\ncy,t1,{recent}\n"
    library.run("loans", export)
    rights.erase(library.database, key(library, "bob"))
    rights.forget(library.database, key(library, "cy"), 2)

    monkeypatch.setenv("TZ", zone)
    for _ in range(2):
        assert "0 loans added" in library.run("loans", export, *words)[1]
        assert [time[11:13] for _, time in library.loans("ann")] == list(hours)
        assert library.loans("bob") == library.loans("cy") == []


def test_setting_the_zone_late_keeps_loans_that_are_close_in_time(library, monkeypatch):
    library.stock()
    export = f"{LOANS}ann,t1,2024-05-01 10:00\nann,t1,2024-05-01 12:00\n"
    library.run("loans", f"{export}ann,t2,2024-05-01\n")
    monkeypatch.setenv("TZ", BERLIN)
    library.run("loans", f"{export}ann,t2,2024-05-02\n")
    assert [time[11:13] for _, time in library.loans("ann")] == ["00", "08", "10", "22"]


@on_sqlite
def test_today_is_the_librarys(town, start_api, monkeypatch):
    zone = "Pacific/Kiritimati" if datetime.now(UTC).hour >= 11 else "Etc/GMT+12"
    monkeypatch.setenv("TZ", zone)
    start_api()
    bookwheel(town.settings, "keys", "add", "desk", "--role", "staff")
    monkeypatch.delenv("TZ")
    listed = bookwheel(town.settings, "keys", "list").stdout
    assert listed.split()[2] == clock(zone)[:10] != clock("UTC")[:10]


def test_an_unknown_zone_is_refused(sqlite_settings, monkeypatch):
    monkeypatch.setenv("TZ", "Europe/Berlim")
    [line] = bookwheel(sqlite_settings, "status", check=False).stderr.splitlines()
    assert "TZ is 'Europe/Berlim'" in line
