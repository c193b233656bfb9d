"""Simulated libraries of three sizes, loaded and trained through the command line."""

import os
import subprocess
import time
from typing import NamedTuple

from benchmarks.common import CACHE
from tests.support.running import command, environment

SIZES = {
    "town": (5_539, 52_596, 125_069),
    "city": (55_390, 525_960, 1_250_690),
    "nation": (500_000, 1_000_000, 20_000_000),
}
SEED = 7
POSTGRES_OPTIONS = ("shared_buffers=1GB", "max_wal_size=8GB", "work_mem=64MB")


class Cost(NamedTuple):
    seconds: float
    gigabytes: float
    cpu_seconds: float


def simulated(size):
    folder = CACHE / size
    if not (folder / "ready").exists():
        counts = zip(("--patrons", "--titles", "--loans"), SIZES[size], strict=True)
        flags = [word for pair in counts for word in pair]
        subprocess.run(command("simulate", "--out", folder, "--seed", SEED, *flags), check=True)
        (folder / "ready").touch()
    return folder


def timed(settings, *words, **more):
    """What one `bookwheel` command costs. The memory is that of its largest process."""
    started = time.perf_counter()
    process = subprocess.Popen(
        command(*words),
        env=environment(settings, **more),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    with process.stderr:
        said = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, said
    return Cost(
        time.perf_counter() - started, usage.ru_maxrss / 2**20, usage.ru_utime + usage.ru_stime
    )


def load(settings, titles, loans):
    costs = [timed(settings, "import", "titles", titles), timed(settings, "import", "loans", loans)]
    seconds, gigabytes, cpu_seconds = zip(*costs, strict=True)
    return Cost(sum(seconds), max(gigabytes), sum(cpu_seconds))
