"""A limit on the size of files stands in for a full disk, since it needs no root."""

import resource
from contextlib import contextmanager

import pytest

from bookwheel.progress import silent
from bookwheel.store.status import read_status
from bookwheel_trainer.training import train_and_publish
from tests.support.backends import on_postgres, on_sqlite
from tests.support.library import NOW, loans_file, stock
from tests.support.running import bookwheel, launch
from tests.support.servers import Postgres

PREDICTIONS = "/users/mystery-fan-0/predictions?limit=10"
MEGABYTE = 1 << 20


@pytest.fixture
def postgres(postgres):
    """A server of its own, since the shared one's catalog may have outgrown the limit already."""
    with Postgres(wal_megabytes=1) as server:  # so that its log fits too
        yield server


@contextmanager
def full_disk(postgres):
    postgres.execute("CHECKPOINT")  # or recovery would write large tables again
    postgres.stop()
    postgres.start(largest_file=MEGABYTE)
    try:
        yield
    finally:
        postgres.stop()
        postgres.start()


def last_words(settings, *words):
    """The step at which a command failed for lack of space."""
    run = bookwheel(settings, *words, check=False)
    *steps, error = run.stderr.splitlines()
    assert run.returncode == 1
    assert "disk space" in error
    return steps[-1]


@on_postgres
def test_postgres_refuses_writes_loses_nothing_and_serves_the_old_model(
    town, api, postgres, tmp_path
):
    def lend(batch):
        loans = [
            {"user_id": f"{batch}/{n // 50}", "title_id": f"kids-{n % 50}"} for n in range(4_000)
        ]
        return api.post("/loans", json=loans)

    [model] = train_and_publish(town, "ibcf", silent)
    stock(town, [], [(f"reader {n}", f"space-{n % 50}", NOW) for n in range(1_500)])
    before, held = api.get(PREDICTIONS).json(), read_status(town)["loans"]

    with full_disk(postgres):
        replies = [lend(batch) for batch in range(4)]
        assert (replies[0].status_code, replies[-1].status_code) == (200, 503)
        assert replies[-1].headers["retry-after"]
        last_words(town.settings, "import", "loans", loans_file(tmp_path, 5_000))
        assert last_words(town.settings, "train", "--model", "popular") == "Publishing ..."
        assert api.get("/readyz").json()["model"] == model.id
        assert api.get(PREDICTIONS).json() == before

    held += sum(reply.json()["added"] for reply in replies if reply.is_success)
    status = read_status(town)
    assert (status["loans"], status["model"]["id"]) == (held, model.id)
    assert lend(3).json()["added"] == 4_000


@on_sqlite
def test_sqlite_gives_one_line_and_changes_nothing(town, tmp_path):
    before, log = read_status(town), tmp_path / "log"
    words = ("import", "loans", loans_file(tmp_path, 60_000))
    with town.one_at_a_time("import"):  # holds the command back until it has its limit
        run = launch(town.settings, words, log, log)
        resource.prlimit(run.pid, resource.RLIMIT_FSIZE, (600_000, 600_000))
    assert run.wait(60) == 1
    assert "disk space" in log.read_text().splitlines()[-1]
    assert "Traceback" not in log.read_text()
    assert read_status(town) | {"runs": [], "problems": before["problems"]} == before
