"""How soon a worker is ready, what a second one costs, and how soon a changed title is served."""

import time
from pathlib import Path

import psycopg

from benchmarks.serving import catalog_key, pages_of, sample, wrk
from tests.support.running import client, server_process


def start_up(settings, folder, scratch):
    """Seconds until ready, with and without local files, and megabytes for a second worker."""
    fresh = settings.model_copy(update={"data_dir": scratch / f"replica-{time.time()}"})
    pages = pages_of(sample(folder).warm_up, "&strategy=novelty")
    key, seconds, megabytes = catalog_key(settings), [], []
    for workers in (1, 2):
        started = time.perf_counter()
        with server_process(fresh, scratch / "log", "--workers", workers) as (process, url):
            seconds.append(time.perf_counter() - started)
            wrk(url, pages[workers::2], scratch, key)
            children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
            megabytes.append(sum(map(proportional_megabytes, (process.pid, *children))))
    cold, warm = seconds
    return warm, cold, megabytes[1] - megabytes[0]


def changes(settings, folder, scratch):
    """Seconds until titles are served: the slowest of ten, and the last of 1,000 `PUT`s in a row.

    Also the megabytes by which those grow the database. Every other one changes a stored title.
    """
    stored = sample(folder).titles
    with (
        server_process(settings, scratch / "log") as (_, url),
        client(url, catalog_key(settings)) as api,
        psycopg.connect(settings.database_url.get_secret_value(), autocommit=True) as postgres,
    ):

        def put(n):
            title_id, subject = stored[n] if n % 2 else f"added-{n}", f"Topic {n} {time.time()}"
            record = {"title": f"Change {n}", "genres": ["Mystery"], "subjects": [subject]}
            api.put(f"/titles/{title_id}", json=record).raise_for_status()
            return subject

        def seconds_to_appear(n):
            """Until its new card is among the titles like a probe, which is put right after it."""
            started, subject = time.perf_counter(), put(n)
            api.put("/titles/probe", json={"title": "Probe", "subjects": [subject]})
            while subject not in api.get("/titles/probe/similar").text:
                time.sleep(0.1)
            return time.perf_counter() - started

        def megabytes():
            return (
                postgres.execute("SELECT pg_database_size(current_database())").fetchone()[0] / 1e6
            )

        slowest, before = max(map(seconds_to_appear, range(10))), megabytes()
        for n in range(10, 1_009):
            put(n)
        return slowest, seconds_to_appear(1_009), megabytes() - before


def proportional_megabytes(pid):
    """Without the arrays and libraries, which are mapped files that all workers share."""
    lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("Pss_Anon:")) / 1024
