"""A worker keeps up with changes while its background work is slow or fails."""

import gc
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event
from unittest.mock import Mock

import pytest
from pydantic import SecretStr

from bookwheel.api.app import create_app
from bookwheel.errors import UnavailableError
from bookwheel.progress import silent
from bookwheel.service import records
from bookwheel.service.worker import runtime
from bookwheel.service.worker.snapshot import Arrays
from bookwheel.store.artifacts import indexing, storage
from bookwheel.store.catalog import changes
from bookwheel.store.keys import add_key, revoke_key
from bookwheel_trainer.training import train_and_publish
from tests.support.backends import on_postgres, on_sqlite
from tests.support.pages import page, shown
from tests.support.running import client, serving
from tests.support.servers import wait_until


@on_sqlite
def test_a_reload_that_began_before_a_withdrawal_does_not_count(town, api, monkeypatch):
    gone, load, loaded = shown(page(api))[0], runtime.load_snapshot, Event()

    def slow(*arguments):
        snapshot = load(*arguments)
        loaded.set()
        time.sleep(0.2)
        return snapshot

    monkeypatch.setattr(runtime, "load_snapshot", slow)
    add_key(town, "any change", "staff")
    with ThreadPoolExecutor(4) as pool:
        pool.submit(page, api)
        loaded.wait()
        records.withdraw_title(town, gone)
        assert not any(gone in shown(each) for each in pool.map(page, [api] * 3))


@on_sqlite
@pytest.mark.parametrize("fails", [True, False], ids=["failing", "slow"])
def test_withdrawals_and_revocations_wait_for_no_download(town, api, monkeypatch, fails):
    gone, download, mended = shown(page(api))[0], storage._parts, Event()

    def hindered(*arguments):
        if not mended.wait(0 if fails else 30):
            raise OSError(28, "No space left on device")
        return download(*arguments)

    monkeypatch.setattr(storage, "_parts", hindered)
    [published] = train_and_publish(town, "popular", silent)
    records.withdraw_title(town, gone)
    assert gone not in shown(page(api))
    revoke_key(town, "tests")
    assert api.get("/users/x/carousels").status_code == 401
    assert api.get("/readyz").json()["model"] is None
    mended.set()
    assert wait_until(lambda: api.get("/readyz").json()["model"] == published.id)


@on_sqlite
def test_requests_do_not_retry_an_indexing_that_fails(town, api, monkeypatch):
    attempts = []

    def failing(_):
        attempts.append(time.monotonic())
        raise UnavailableError("The disk is full.")

    monkeypatch.setattr(indexing, "refresh_if_due", failing)
    monkeypatch.setattr(changes, "MOST_ADDITIONS", 0)
    gone = shown(page(api))[0]
    records.withdraw_title(town, gone)
    assert not any(gone in shown(page(api)) for _ in range(20))
    assert 0 < len(attempts) < 5


def test_a_large_catalog_is_indexed_outside_the_server(api, monkeypatch):
    monkeypatch.setattr(indexing, "QUICK_TO_INDEX", 0)
    monkeypatch.setattr(indexing, "_refresh", None)
    monkeypatch.setattr(changes, "MOST_ADDITIONS", 0)
    api.put("/titles/new", json={"title": "New", "genres": ["Mystery"]}).raise_for_status()
    assert wait_until(lambda: api.get("/titles/new/similar").is_success)


@on_sqlite
def test_a_local_copy_that_was_cut_short_is_fetched_again(town, start_api):
    before = page(start_api())
    [file] = (town.settings.data_dir / "arrays").glob("*/volume.npy")
    content = file.read_bytes()
    file.unlink()  # the first server still maps it
    file.write_bytes(content[:200])
    assert page(start_api()) == before


@on_postgres
def test_a_download_that_breaks_off_leaves_no_connection_stuck(town, monkeypatch):
    indexing.refresh_if_due(town)
    with monkeypatch.context() as patch:
        patch.setattr(storage.Path, "open", Mock(side_effect=OSError(28, "No space left")))
        with pytest.raises(OSError, match="No space"):
            Arrays.fetch(town)
    assert len(Arrays.fetch(town).index.catalog) == 241


@on_postgres
def test_a_replica_starts_on_a_read_only_database(town, api):
    url = town.settings.database_url.get_secret_value()
    url = SecretStr(f"{url}?options=-c default_transaction_read_only%3Don")
    app = create_app(town.settings.model_copy(update={"database_url": url}))
    with serving(app) as address, client(address) as replica:
        assert page(replica) == page(api)


@on_sqlite
def test_a_replaced_catalogs_files_close_without_the_garbage_collector(town, api):
    def still_open():
        files = (os.path.realpath(each) for each in Path("/proc/self/fd").iterdir())
        return sum(file.startswith(str(town.settings.data_dir / "arrays")) for file in files)

    def reload(number):
        api.put(f"/titles/new-{number}", json={"title": "New"}).raise_for_status()
        wait_until(lambda: api.get(f"/titles/new-{number}/similar").is_success)
        page(api, "mystery-fan-0"), page(api)
        api.get("/titles/unknown/similar"), api.get("/users/x/carousels?strategy=unknown")

    gc.disable()
    try:
        reload(0)
        usual = still_open()
        for number in range(1, 5):
            reload(number)
        assert 0 < still_open() <= usual
    finally:
        gc.enable()
