"""Import, training, evaluation and serving at the size of a town, a city and a nation.

python -m benchmarks.scale [town] [city] [nation]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import routes, serving, workers
from benchmarks.common import print_table, verdict
from benchmarks.libraries import POSTGRES_OPTIONS, load, simulated, timed
from tests.support.running import production
from tests.support.servers import Postgres, Redis


def main(sizes):
    jobs, requests = {}, {}
    with Postgres(*POSTGRES_OPTIONS) as postgres, Redis() as redis, TemporaryDirectory() as name:
        scratch = Path(name)
        for size in dict.fromkeys(("town", *sizes)):
            folder, settings = simulated(size), production(scratch / size, postgres, redis)
            jobs[size] = {
                "import": load(settings, folder / "titles.csv", folder / "loans.csv"),
                "train": timed(settings, "train"),
            }
            if size != "nation":
                jobs[size]["evaluate"] = timed(settings, "evaluate", "--out", scratch / "report")
            report_jobs(size, jobs[size], jobs["town"])
            if size != "city":
                postgres.execute("CHECKPOINT")
                requests[size] = serving.measure(settings, folder, postgres, redis, scratch)
                serving.report(size, requests[size], requests["town"])
                report_start(size, *workers.start_up(settings, folder, scratch))
                routes.report(size, routes.measure(settings, folder, scratch))
                report_changes(size, *workers.changes(settings, folder, scratch))


def report_changes(size, slowest, last, megabytes):
    times = (f"{seconds:.1f} s {verdict(seconds <= 5)}" for seconds in (slowest, last))
    header = (f"{size}: a title is served (5 s)", "after 1,000 PUTs", "which add (20 MB)")
    print_table(header, [(*times, f"{megabytes:.1f} MB {verdict(megabytes < 20)}")])


def report_start(size, warm, cold, megabytes):
    times = (f"{seconds:.1f} s {verdict(seconds <= 5)}" for seconds in (warm, cold))
    header = (f"{size}: a worker is ready (5 s)", "on a new machine", "a second worker (150 MB)")
    print_table(header, [(*times, f"{megabytes:.0f} MB {verdict(megabytes < 150)}")])


def report_jobs(size, costs, town):
    rows = []
    for name, (seconds, gigabytes, _) in costs.items():
        ratio, target = seconds / town[name].seconds, ""
        if size == "city":
            target = f"13x and 4 GB {verdict(ratio <= 13 and gigabytes <= 4)}"
        elif size == "nation" and name == "train":
            target = f"30 minutes and 8 GB {verdict(seconds <= 1_800 and gigabytes <= 8)}"
        rows.append((name, f"{seconds:.1f}", f"{gigabytes:.2f}", f"{ratio:.1f}x", target))
    print_table((size, "seconds", "peak GB", "town's time", "target"), rows)


if __name__ == "__main__":
    main(sys.argv[1:] or ("city", "nation"))
