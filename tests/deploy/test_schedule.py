"""The trainer's schedule, with a `sleep` that notes its time and returns, and a failing `train`."""

import shlex
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from bookwheel.progress import silent
from bookwheel_trainer.training import train_and_publish
from tests.support.running import command, environment

SCRIPT = Path(__file__).parents[2] / "deploy" / "train_daily.sh"


@pytest.fixture
def settings(sqlite_settings):
    return sqlite_settings


def run_schedule(settings, folder, at, nights, zone="UTC"):
    sleeps = folder / "sleeps"
    sleeps.touch()
    (folder / "sleep").write_text(
        f"#!/bin/sh\necho $1 >>{sleeps}\n[ $(wc -l <{sleeps}) -le {nights} ]"
    )
    (folder / "bookwheel").write_text(
        f'#!/bin/sh\n[ $1 != train ] && exec {shlex.join(command())} "$@"'
    )
    for program in ("sleep", "bookwheel"):
        (folder / program).chmod(0o700)
    env = environment(settings) | {"TRAIN_AT": at, "TZ": zone}
    env["PATH"] = f"{folder}:{env['PATH']}"
    result = subprocess.run([SCRIPT], env=env, capture_output=True, text=True, timeout=120)
    return result.stderr, [int(seconds) for seconds in sleeps.read_text().split()]


def test_a_failed_training_does_not_end_the_schedule(settings, tmp_path):
    at = datetime.now(UTC) + timedelta(hours=2)
    log, sleeps = run_schedule(settings, tmp_path, f"{at:%H:%M}", nights=1)
    assert log.count("No new model") == 2
    assert sleeps == [pytest.approx(2 * 3_600, abs=180)] * 2


def test_a_restart_keeps_the_model_and_waits_for_tomorrow(town, tmp_path):
    train_and_publish(town, "popular", silent)
    at = datetime.now(UTC) - timedelta(hours=1)
    log, sleeps = run_schedule(town.settings, tmp_path, f"{at:%H:%M}", nights=0)
    assert log == f"Next training at {at:%H:%M}:00 UTC.\n"
    assert sleeps == [pytest.approx(23 * 3_600, abs=180)]


def test_the_schedule_keeps_to_the_librarys_zone(settings, tmp_path):
    at = datetime.now(ZoneInfo("Asia/Tokyo")) + timedelta(hours=2)
    _, sleeps = run_schedule(settings, tmp_path, f"{at:%H:%M}", nights=0, zone="Asia/Tokyo")
    assert sleeps == [pytest.approx(2 * 3_600, abs=180)]


def test_a_wrong_time_is_named(settings, tmp_path):
    log, sleeps = run_schedule(settings, tmp_path, "25:00", nights=0)
    assert "TRAIN_AT" in log
    assert not sleeps


@pytest.mark.parametrize(("source", "runs"), [("koha", 3), ("", 0)])
def test_syncs_go_on_after_a_failure_and_need_a_source(tmp_path, source, runs):
    (tmp_path / "sleep").write_text("#!/bin/sh\necho $1 >>sleeps\n[ $(wc -l <sleeps) -le 2 ]")
    (tmp_path / "bookwheel").write_text("#!/bin/sh\necho $1\nexit 1")
    for program in tmp_path.iterdir():
        program.chmod(0o700)
    env = {"PATH": f"{tmp_path}:/usr/bin:/bin", "BOOKWHEEL_SOURCE": source}
    ran = subprocess.run(
        [SCRIPT.with_name("sync_often.sh")], env=env, cwd=tmp_path, capture_output=True
    )
    assert ran.stdout.split() == [b"sync"] * runs
    assert (tmp_path / "sleeps").read_text().split() == ["3m"] * 3
