import threading
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import UTC, datetime

import pytest
from sqlalchemy import func, select

from bookwheel.cache.sealed import Entry
from bookwheel.progress import silent
from bookwheel.records import Loan
from bookwheel.store.db import tables
from bookwheel.store.db.connect import open_database
from bookwheel.store.patrons import rights
from bookwheel.store.patrons.loans import add_loans
from bookwheel.store.status import read_status
from bookwheel.times import DAY, UNDATED, now
from bookwheel_trainer.training import train_and_publish
from tests.support.backends import on_sqlite
from tests.support.library import NOW, stock, town_loans
from tests.support.pages import page, shown
from tests.support.running import bookwheel
from tests.support.servers import wait_until

FAN = "mystery-fan-0"
HELD = ("loans", "not_interested", "events", "predictions")


def held(api, user=FAN):
    data = api.get(f"/users/{user}/data").json()
    return {name: len(data[name]) for name in HELD if data[name]}


def erase(database, user=FAN):
    rights.erase(database, database.secret.patron_key(user))


def test_export_and_erasure_cover_everything(town, api):
    train_and_publish(town, "ibcf", silent)
    events = [
        {"type": kind, "user_id": FAN, "title_id": "space-1"}
        for kind in ("click", "not_interested")
    ]
    api.post("/events", json=events)
    assert held(api) == {"loans": 10, "not_interested": 1, "events": 2, "predictions": 1}
    own = [title for user, title, _ in town_loans() if user == FAN]
    assert [loan["title_id"] for loan in api.get(f"/users/{FAN}/data").json()["loans"]] == own
    assert page(api, FAN)["personal"]

    assert api.delete(f"/users/{FAN}").status_code == 204
    assert held(api) == {}
    assert shown(page(api, FAN)) == shown(page(api))
    assert held(api, "mystery-fan-1") == {"loans": 10, "predictions": 1}


def test_erasure_holds_against_an_old_export_and_later_loans_start_afresh(town, api):
    ahead = now() + DAY // 3  # an export in the local time of a library far to the east
    stock(town, [], [(FAN, "space-3", ahead)])
    erase(town)
    again = [
        *town_loans(),
        (FAN, "space-3", ahead),
        (FAN, "space-1", UNDATED),
        (FAN, "space-2", ahead + 1),
    ]
    assert stock(town, [], again) == (1, 790, 12)
    assert [loan["title_id"] for loan in api.get(f"/users/{FAN}/data").json()["loans"]] == [
        "space-2"
    ]


def test_a_loan_posted_after_erasure_counts(api):
    api.delete(f"/users/{FAN}")
    api.post("/loans", json=[{"user_id": FAN, "title_id": "space-1"}])
    assert held(api) == {"loans": 1}


def test_a_forgotten_loan_stays_forgotten(town, api):
    train_and_publish(town, "ibcf", silent)
    title = api.get(f"/users/{FAN}/data").json()["loans"][-1]["title_id"]
    assert api.delete(f"/users/{FAN}/loans/{title}").status_code == 204
    stock(town, [], town_loans())
    assert held(api) == {"loans": 9}
    assert title in {
        card["id"] for card in api.get(f"/users/{FAN}/predictions?limit=250").json()["items"]
    }


def test_opting_out_keeps_nothing_until_it_is_undone(town, api):
    def borrow(**when):
        return api.post("/loans", json=[{"user_id": FAN, "title_id": "space-1", **when}]).json()

    api.put(f"/users/{FAN}/opt-out")
    meanwhile = datetime.now(UTC).isoformat()
    assert borrow()["withheld"] == 1
    api.post("/events", json=[{"type": "not_interested", "user_id": FAN, "title_id": "space-1"}])
    assert held(api) == {}
    assert not page(api, FAN)["personal"]

    api.delete(f"/users/{FAN}/opt-out")
    assert borrow(loaned_at=meanwhile)["withheld"] == 1
    assert borrow()["added"] == 1


def test_under_opt_in_only_listed_patrons_are_kept(town, api, start_api):
    api.put(f"/users/{FAN}/opt-in")
    strict = start_api(opt_in=True)
    strict.post(
        "/loans", json=[{"user_id": user, "title_id": "space-1"} for user in (FAN, "other")]
    )
    assert (read_status(town)["patrons"], read_status(town)["loans"]) == (1, 11)
    with town.read() as connection:
        assert connection.scalar(select(func.count()).select_from(tables.patrons)) == 80


def test_opt_in_with_nobody_listed_deletes_nothing(town):
    run = bookwheel(town.settings, "train", check=False, opt_in=True)
    assert "no patron has opted in" in run.stderr
    assert read_status(town)["loans"] == 800


def test_retention_removes_old_loans_and_does_not_take_them_back(town):
    stock(town, [], [(FAN, "space-1", now() - 29 * DAY), (FAN, "space-2", UNDATED)])
    with open_database(town.settings.model_copy(update={"retention_days": 30})) as strict:
        rights.enforce_retention(strict)
        assert stock(strict, [], town_loans()).added == 0
    assert read_status(town)["loans"] == 2


def test_erasure_during_training(town, api):
    def erase_before_publishing(step, done, total):
        if step == "Publishing":
            erase(town)

    train_and_publish(town, "ibcf", erase_before_publishing)
    assert held(api) == {}
    assert held(api, "mystery-fan-1")["predictions"] == 1


@pytest.mark.parametrize("user", [FAN, "not yet known"])
@pytest.mark.parametrize("moment", ["while reading", "before the commit"])
def test_erasure_during_an_import(town, api, monkeypatch, user, moment):
    """The erasure either ends first or waits for a lock; nothing is left in both cases."""
    with ThreadPoolExecutor(1) as other:
        erasures = []

        def erase_now():
            erasures.append(other.submit(erase, town, user))
            wait(erasures, timeout=0.3)

        with town.write() as connection:
            if moment == "while reading":
                insert = town.insert
                monkeypatch.setattr(town, "insert", lambda *rows: (insert(*rows), erase_now()))
            add_loans(town, connection, [Loan(user, 70, NOW), Loan("bystander", 70, NOW)])
            if moment == "before the commit":
                erase_now()
        erasures[0].result()
    assert held(api, user) == {}
    assert held(api, "bystander") == {"loans": 1}


def test_erasure_while_a_page_is_being_cached(town, api, monkeypatch):
    store, erased = Entry.set, threading.Event()

    async def erase_then_store(entry, value, seconds):
        if b'"carousels"' in value and not erased.is_set():
            erase(town)
            erased.set()
        await store(entry, value, seconds)

    monkeypatch.setattr(Entry, "set", erase_then_store)
    assert page(api, FAN)["personal"]
    assert erased.is_set()
    assert not page(api, FAN)["personal"]


@on_sqlite
def test_sqlite_keeps_no_erased_bytes(town, api):
    odd_time = NOW + 0x1234567
    stock(town, [], [(FAN, "space-1", odd_time)])

    def on_disk():
        return any(
            odd_time.to_bytes(8) in file.read_bytes()
            for file in town.settings.data_dir.glob("*.db*")
        )

    assert on_disk()
    with town.read() as connection:  # as during a training run
        connection.scalar(select(func.count()).select_from(tables.loans))
        api.delete(f"/users/{FAN}%20")
    assert wait_until(lambda: not on_disk())
