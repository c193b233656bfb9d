"""Writes that wait for an import hold up nothing else. The bounds on time tell that from a hang."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from bookwheel.errors import UnavailableError
from bookwheel.service.worker import runtime
from bookwheel.store.keys import add_key, revoke_key
from tests.support.backends import on_postgres, on_sqlite
from tests.support.running import client
from tests.support.servers import wait_until

FAN = "mystery-fan-0"
WRITERS = 45  # more than there are connections or threads


@contextmanager
def waiting_for_an_import(database, write):
    with ThreadPoolExecutor(WRITERS) as pool:
        with database.write() as connection:
            database.lock(connection, "titles")
            writes = [pool.submit(write, n) for n in range(WRITERS)]
            time.sleep(1)
            yield
            assert not any(each.done() for each in writes)
        assert all(each.result().is_success for each in writes)


@on_postgres
def test_waiting_titles_hold_up_no_read_revocation_or_erasure(town, api):
    with (
        client(api.base_url, add_key(town, "leaked", "catalog")) as thief,
        waiting_for_an_import(town, lambda n: api.put(f"/titles/n{n}", json={"title": "New"})),
    ):
        assert thief.get(f"/users/{FAN}/carousels").is_success
        revoke_key(town, "leaked")
        assert thief.get(f"/users/{FAN}/carousels").status_code == 401
        assert api.get(f"/users/{FAN}/data", timeout=5).json()["loans"]
        assert api.delete(f"/users/{FAN}", timeout=5).is_success
        loan = {"user_id": FAN, "title_id": "space-1"}
        assert api.post("/loans", json=[loan], timeout=10).json()["added"] == 1


@on_sqlite
def test_waiting_events_hold_up_no_read(town, api):
    event = {"type": "click", "user_id": FAN, "title_id": "space-1"}
    with waiting_for_an_import(town, lambda _: api.post("/events", json=[event])):
        assert api.get(f"/users/{FAN}/data", timeout=5).json()["loans"]
        assert api.get("/titles/space-1", timeout=5).is_success


def test_a_worker_that_cannot_reload_honors_a_revocation_and_is_not_ready(town, api, monkeypatch):
    def failing(*_):
        raise UnavailableError("No connection is free.")

    with monkeypatch.context() as patch:
        patch.setattr(runtime, "load_snapshot", failing)
        revoke_key(town, "tests")
        assert api.get(f"/users/{FAN}/carousels").status_code == 401
        assert api.get("/readyz").status_code == 503
    assert wait_until(lambda: api.get("/readyz").is_success)
