"""The log of runs, and the verdict that the console, the command and the metrics share."""

import re

import pytest

from bookwheel.errors import InvalidInputError
from bookwheel.ingest.load import import_files
from bookwheel.ingest.options import ImportOptions
from bookwheel.store.runs import LoggedRun, last_success, log_run, logged, read_runs
from bookwheel.store.verdict import judge
from bookwheel.times import DAY, now
from tests.staff.activity import publish_untrained
from tests.support.backends import on_sqlite
from tests.support.library import loans_file
from tests.support.running import bookwheel
from tests.support.servers import wait_until


def runs_of(database):
    with database.read() as connection:
        return read_runs(connection)


def test_all_three_tell_of_a_failure_of_rejections_and_of_a_good_night(town, api, staff, tmp_path):
    def agree(kinds, words):
        problems = staff.get("/staff/status").json()["problems"]
        assert [each["kind"] for each in problems] == kinds
        printed = bookwheel(town.settings, "status").stdout
        assert words in printed
        assert all(each["text"] in printed for each in problems)
        raised = re.compile(r'bookwheel_problem{kind="(\w+)"} 1')
        wait_until(lambda: raised.findall(api.get("/metrics").text) == kinds)

    publish_untrained(town, "blend", live=True)
    with pytest.raises(InvalidInputError):
        import_files(town, "loans", [tmp_path / "absent.csv"])
    agree(["failed"], "The last `bookwheel import loans` failed. absent.csv")

    file = loans_file(tmp_path, 600)
    file.write_text(file.read_text() + "someone,space-1,never\n" * 499)
    import_files(town, "loans", [file])
    agree(["rejected"], "rejected 499 of its rows")

    for _ in range(2):  # the second changes nothing, and is a good night all the same
        import_files(town, "loans", [loans_file(tmp_path, 600)])
    agree([], "All is well.")
    runs = staff.get("/staff/status").json()["runs"]
    assert [bool(run["error"]) for run in runs] == [False, False, False, True]
    assert runs[2]["counts"] == {"rows kept": 600, "loans added": 600}


@on_sqlite
def test_the_log_gives_no_patron_away_and_has_no_dry_runs(town, staff, tmp_path):
    (tmp_path / "bare.csv").write_text("card-4711,space-1,2025-01-01\n" * 2)
    with pytest.raises(InvalidInputError):
        import_files(town, "loans", [tmp_path / "bare.csv"])
    import_files(town, "loans", [loans_file(tmp_path, 9)], ImportOptions(dry_run=True))
    import_files(town, "loans", [loans_file(tmp_path, 2)])
    assert "4711" not in str(runs_of(town))
    assert [run["counts"] for run in staff.get("/staff/status").json()["runs"]] == [{}, {}]


def test_frequent_syncs_crowd_nothing_out(database):
    log_run(database, LoggedRun(job="train", at=0, counts={"loans used": 9}))
    for at in range(1, 40):
        log_run(
            database, LoggedRun(job="sync", at=at, counts={"loans added": 1} if at < 30 else {})
        )
    assert [run.at for run in runs_of(database)] == [39, *range(29, 16, -1), 0]


@pytest.mark.parametrize(
    ("job", "error", "days", "model_days", "kinds"),
    [
        ("import loans", None, 7, 7, []),
        ("import loans", None, 8, 0, ["stale_data"]),
        ("sync", None, 2, 8, ["stale_data", "stale_model"]),
        ("train", "No memory.", 30, 30, ["failed", "stale_data", "stale_model"]),
        ("import copies", "No such file.", 9, 0, ["stale_data"]),
    ],
)
def test_what_has_stopped_running_is_noticed(job, error, days, model_days, kinds):
    then, trained = now() - days * DAY, now() - model_days * DAY
    runs = [LoggedRun(job=job, at=then, error=error)]
    found = judge(runs, has_titles=True, changed_at=then, trained_at=trained)
    assert [each.kind for each in found] == kinds


def test_a_run_that_never_ends_is_a_failure_until_one_does(database):
    def kinds():
        found = judge(runs_of(database), has_titles=True, changed_at=now(), trained_at=now())
        return [each.kind for each in found]

    with logged(database, "train"):
        assert ([run.ended for run in runs_of(database)], kinds()) == ([False], [])
    for days in (1, 0):  # killed last night, and tonight's is under way
        log_run(database, LoggedRun(job="sync", at=now() - days * DAY, ended=False))
    assert kinds() == ["failed"]
    log_run(database, LoggedRun(job="sync", at=now()))
    assert ([run.ended for run in runs_of(database)], kinds()) == ([True, True], [])


@on_sqlite
def test_the_last_success_outlasts_any_number_of_failures(database):
    for at in range(30):
        log_run(database, LoggedRun(job="sync", at=at, error=f"Error {at}." if at else None))
    assert last_success(runs_of(database), "sync").at == 0
