"""A source that fails removes nothing, the failure shows, and the next sync goes on."""

import json

import pytest

from bookwheel.api.app import create_app
from bookwheel.errors import SettingsError, SourceError
from bookwheel.store.keys import revoke_key
from tests.support.running import bookwheel, client, launch, serving
from tests.support.servers import Postgres, wait_until
from tests.sync.synced import TITLES, stock_system
from tests.sync.systems import Evergreen, marcxml
from tests.sync.web import FAULTS


@pytest.fixture
def settings(sqlite_settings):
    return sqlite_settings


def held(ours):
    return ours.shown(), ours.on_shelf(), [ours.data(patron) for patron in range(701, 707)]


@pytest.mark.parametrize("fault", FAULTS)
def test_koha_failing_at_any_query_removes_nothing(koha, connect, fault):
    koha.ours.sync()
    before, hasty = held(koha.ours), connect("koha", koha.url, source_seconds=0.3)
    queries = ("about", "patrons", "copies_of", "away", "loans", "holds", "record_ids", "copy_ids")
    for query in ("loans",) if fault in ("hang", "trickle") else queries:
        koha.site.fault = lambda request, query=query: f"/{query}{{" in request and fault
        with pytest.raises(SourceError) as failure:
            (hasty if fault in ("hang", "trickle") else koha.ours).sync(full=True)
        assert held(koha.ours) == before
        assert koha.ours.status()["sync"]["error"] == str(failure.value)
    koha.site.fault = lambda _: None
    assert (koha.ours.sync(), koha.ours.status()["sync"]["error"]) == ({}, None)


@pytest.mark.parametrize("query", ["patrons", "loans", "record_ids", "copy_ids", "copies_of"])
def test_a_list_that_is_short_of_one_row_is_refused(koha, query):
    koha.ours.sync()
    before = held(koha.ours)

    def shortened(path, headers, body):
        answer = json.loads(koha.answer(path, headers, body)[1])
        if path.endswith(f"/{query}"):
            answer["rows"].pop()
        return 200, json.dumps(answer).encode()

    koha.site.answer = shortened
    with pytest.raises(SourceError, match="not whole"):
        koha.ours.sync(full=True)
    assert held(koha.ours) == before


def test_a_sync_that_is_killed_goes_on_where_it_was(koha, tmp_path):
    for number in range(21, 1_011):
        koha.save_record(number, marcxml(number))
    koha.age()
    koha.site.fault = lambda request: '"after":1000' in request and "hang"
    settings, source = koha.ours.database.settings, {"source": "Koha", "source_url": koha.url}
    process = launch(settings, ["sync"], tmp_path / "log", tmp_path / "log", **source)
    wait_until(lambda: any('"after":1000' in each for each in koha.site.requests))
    process.kill()
    process.wait()
    koha.site.fault = lambda _: None
    koha.site.requests.clear()
    said = bookwheel(settings, "sync", **source).stderr
    assert "10 titles added or changed. 12 loans added." in said
    assert "Patrons who have a history that is used: 6" in said
    assert not any('/records{"since":0,"after":0' in each for each in koha.site.requests)
    assert koha.ours.status()["titles"] == 1_010


def test_a_failure_shows_in_the_status_and_the_metrics(koha):
    settings, source = koha.ours.database.settings, {"source": "koha", "source_url": koha.url}
    koha.ours.sync()
    with serving(create_app(settings)) as url, client(url) as api:
        assert 'bookwheel_problem{kind="failed"} 0.0' in api.get("/metrics").text
        koha.site.fault = lambda _: "error"
        failed = bookwheel(settings, "sync", check=False, **source)
        assert (failed.returncode, failed.stderr.count("\n")) == (1, 1)
        assert (
            "The last `bookwheel sync` failed. Koha answered about with error 500"
            in bookwheel(settings, "status").stdout
        )
        wait_until(lambda: 'bookwheel_problem{kind="failed"} 1.0' in api.get("/metrics").text)
        assert "bookwheel_sync_age_seconds NaN" not in api.get("/metrics").text


def test_revoking_the_key_disconnects_koha(koha):
    revoke_key(koha.ours.database, "koha")
    with pytest.raises(SettingsError, match="not connected"):
        koha.ours.sync()
    assert koha.site.requests == []


def test_evergreen_frozen_down_or_forbidden_removes_nothing(connect, postgres):
    with Postgres() as server:
        evergreen = stock_system(Evergreen(server.url()))
        evergreen.sql("CREATE USER reader IN ROLE pg_read_all_data")
        url = server.url().replace("bookwheel@", "reader:hunter2@")
        connect("evergreen", url).sync()
        ours = connect("evergreen", url, source_seconds=1)
        before = held(ours)
        assert before[0] == TITLES

        def fails(cause, progress=lambda *_: None):
            with pytest.raises(SourceError, match=cause) as failure:
                ours.sync(full=True, progress=progress)
            assert "hunter2" not in str(failure.value)
            assert held(ours) == before

        fails("took over 1 seconds", lambda *_: server.freeze())
        server.thaw()
        evergreen.sql("REVOKE pg_read_all_data FROM reader")
        fails("permission denied")
        server.stop()
        fails("cannot be reached")


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({}, "Set BOOKWHEEL_SOURCE"),
        ({"source": "koha"}, "source_url must look like https://"),
        ({"source": "evergreen", "source_url": "mysql://a:hunter2@b"}, "like postgresql://"),
        ({"source": "sierra"}, "'koha', 'evergreen' or 'oai-pmh'"),
    ],
)
def test_a_wrong_setting_is_named(settings, variables, cause):
    said = bookwheel(settings, "sync", check=False, **variables).stderr
    assert cause in said
    assert "hunter2" not in said


def test_a_load_that_is_resumed_misses_no_change_to_a_copy(koha):
    koha.site.fault = lambda request: '"after":10' in request and "error"
    with pytest.raises(SourceError):
        koha.ours.sync()
    koha.site.fault = lambda _: None
    koha.sql("UPDATE items SET itemlost = 1 WHERE itemnumber = 2")
    koha.age()
    koha.ours.sync()
    assert koha.ours.shown() == TITLES - {"2"}
