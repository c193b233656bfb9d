import signal
import socket
import subprocess
import time
from itertools import count, groupby

import pytest
from sqlalchemy import func, select

from bookwheel.api.app import create_app
from bookwheel.progress import silent
from bookwheel.store.db import tables
from bookwheel.store.keys import add_key
from bookwheel.store.status import read_status
from bookwheel_trainer.training import train_and_publish
from tests.support.backends import on_postgres
from tests.support.forks import Fork
from tests.support.library import loans_file
from tests.support.pages import page, shown, under_load
from tests.support.running import bookwheel, client, environment, server_process, serving
from tests.support.servers import postgres_programs, wait_until

FAN = "mystery-fan-0"


def row_counts(database):
    counted = (tables.loans, tables.patrons, tables.models, tables.predictions, tables.slots)
    with database.read() as connection:
        return [connection.scalar(select(func.count()).select_from(each)) for each in counted]


@pytest.mark.parametrize("job", ["import", "train"])
def test_a_killed_job_has_done_all_or_nothing(town, api, tmp_path, job):
    stride, *words = {
        "import": (1, "import", "loans", loans_file(tmp_path, 60)),
        "train": (7, "train", "--model", "popular"),
    }[job]
    states, log = [row_counts(town)], tmp_path / "log"
    for statement in count(0, stride):
        status = Fork(words, environment(town.settings), log, log, killed_at=statement).wait(60)
        states.append(row_counts(town))
        if status != -signal.SIGKILL:
            break
    assert status == 0, log.read_text()
    assert len(states) > 12
    # A training that is killed while it is logged has published, so the next adds a second model.
    whole = {"import": [[860, 82, 0, 0, 0]], "train": [[800, 80, n, 80 * n, 2] for n in (1, 2)]}[
        job
    ]
    assert [state for state, _ in groupby(states)][1:] in (whole[:1], whole)
    assert page(api, FAN)["personal"]


def test_a_killed_migration_leaves_a_database_that_opens(settings, tmp_path):
    log = tmp_path / "log"
    for statement in count(0, 6):
        run = Fork(["status"], environment(settings), log, log, killed_at=statement)
        if run.wait(60) != -signal.SIGKILL:
            break
    assert (run.wait(), statement > 20) == (0, True), log.read_text()


@on_postgres
def test_under_load_no_request_fails_and_no_reply_mixes_two_models(town, api, tmp_path):
    pages = []
    for name in ("ibcf", "random"):
        train_and_publish(town, name, silent)
        pages.append(page(api, FAN))
    assert pages[0] != pages[1]
    readers = [lambda: page(api, FAN)] * 3

    with under_load(*readers) as replies:
        for live in (0, 1, 0):
            bookwheel(town.settings, "rollback")
            wait_until(lambda live=live: pages[live] in replies[-1:])
        train_and_publish(town, "ibcf", silent)
    assert {pages.index(reply) for reply in replies} == {0, 1}

    with under_load(*readers) as replies:
        bookwheel(town.settings, "import", "loans", loans_file(tmp_path, 20_000))
    assert {bool(reply["personal"] and shown(reply)) for reply in replies} == {True}


@on_postgres
def test_sigterm_lets_a_request_in_flight_finish(town, tmp_path):
    key, body = add_key(town, "k", "catalog"), b'[{"user_id": "late", "title_id": "space-1"}]'
    head = f"POST /loans HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {key}\r\n"
    head += f"Content-Length: {len(body)}\r\n"
    with server_process(town.settings, tmp_path / "log") as (process, url):
        with socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2]))) as line:
            line.sendall(f"{head}Expect: 100-continue\r\n\r\n".encode())
            assert b"100 Continue" in line.recv(100)
            process.terminate()
            time.sleep(0.5)
            line.sendall(body)
            assert b"200 OK" in line.recv(100)
        process.wait(20)
    assert read_status(town)["loans"] == 801


@on_postgres
def test_a_restored_dump_serves_the_same_pages(town, api, postgres, tmp_path):
    train_and_publish(town, "lightgcn", silent)
    source, copy = town.settings.database_url.get_secret_value(), postgres.new_database()
    dump = subprocess.check_output([postgres_programs() / "pg_dump", "-Fc", source])
    restore = [postgres_programs() / "pg_restore", "-d", copy, "--single-transaction"]
    subprocess.run(restore, input=dump, check=True)
    changed = {"database_url": copy, "data_dir": tmp_path / "elsewhere", "redis_url": None}
    restored = type(town.settings)(**town.settings.model_dump() | changed)
    with (
        serving(create_app(restored)) as url,
        client(url, api.headers["authorization"][7:]) as other,
    ):
        assert (page(other, FAN), page(other)) == (page(api, FAN), page(api))
