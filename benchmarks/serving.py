"""Throughput of one worker on Postgres and Redis under wrk, beside a bare FastAPI route."""

import csv
import json
import os
import random
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import httpx
import psycopg

from benchmarks.common import print_table, verdict
from benchmarks.yardsticks import load_plain
from tests.support.running import bookwheel, client, server_process
from tests.support.servers import free_port, wait_until

SECONDS = 4
PATRONS = 5_000
TARGETS = {"cached carousel": 5, "uncached carousel": 15}
PAGE_TARGET = 80


class Load(NamedTuple):
    per_second: float
    size: int
    median_ms: float
    p99_ms: float
    count: int


def wrk(url, requests, scratch, key="", *, once=True, connections=8):
    """With `once`, no request may be sent twice, since it would then come from the cache."""
    file = scratch / "requests.txt"
    file.write_text("".join(f"{path}\t{body}\n" for path, body in requests))
    options = ["-t1", f"-c{connections}", f"-d{SECONDS}s", "-H", f"Authorization: Bearer {key}"]
    script = Path(__file__).with_name("requests.lua")
    output = subprocess.check_output(["wrk", *options, "-s", script, url, "--", file], text=True)
    count, micros, size, failed, median, p99 = map(float, output.splitlines()[-1].split())
    assert not failed, output
    assert not once or count < len(requests), "too few distinct requests"
    time.sleep(0.3)  # for requests that wrk left in flight
    return Load(count / micros * 1e6, int(size / count), median / 1e3, p99 / 1e3, int(count))


@contextmanager
def yardsticks(plain_url):
    port = free_port()
    command = [sys.executable, "-m", "uvicorn", "benchmarks.yardsticks:app", "--port", str(port)]
    environment = os.environ | {"PLAIN_DATABASE_URL": plain_url}
    with subprocess.Popen([*command, "--log-level", "warning"], env=environment) as process:
        try:
            with client(f"http://127.0.0.1:{port}") as http:
                wait_until(lambda: http.get("/bare/1"), errors=httpx.TransportError)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


@cache
def sample(folder):
    """Patrons and titles, drawn evenly."""
    with (folder / "loans.csv").open() as loans, (folder / "titles.csv").open() as titles:
        users = sorted({row["user_id"] for row in islice(csv.DictReader(loans), 3_000_000)})
        ids = [row["title_id"] for row in csv.DictReader(titles)]
    draw = random.Random(0)
    return draw.sample(users, PATRONS), draw.sample(ids, 40_000)


def catalog_key(settings):
    words = ("keys", "add", f"wrk {time.time()}", "--role", "catalog")
    return bookwheel(settings, *words).stdout.strip()


def measure(settings, folder, postgres, redis, scratch):
    """Each kind of request, as a pair of its load and the bare route's for a body of that size."""
    users, titles = sample(folder)
    key = catalog_key(settings)
    plain_url, figures = postgres.new_database(), {}
    with (
        server_process(settings, scratch / "log") as (_, url),
        yardsticks(plain_url) as bare,
        client(url, key) as api,
    ):

        def run(name, requests, once=True):
            ours = wrk(url, requests, scratch, key, once=once)
            figures[name] = ours, wrk(bare, [(f"/bare/{ours.size}", "")], scratch, once=False)
            return ours

        pages = [(f"/users/{user}/carousels?fill=8", "") for user in users]
        wrk(url, pages, scratch, key)  # brings the mapped arrays into memory
        redis.command("FLUSHALL")
        run("uncached page", pages)

        redis.command("FLUSHALL")
        listed = (api.get(f"/users/{user}/carousels").json()["carousels"] for user in users[:1_500])
        rows = [(row["href"], "") for carousels in listed for row in carousels]
        random.Random(0).shuffle(rows)
        filled = run("uncached carousel", rows).count
        run("cached carousel", rows[1:filled], once=False)

        held = [api.get(f"/users/{user}/data").json() for user in users[:300]]
        histories = [[loan["title_id"] for loan in data["loans"]][-200:] for data in held]
        posts = [("/recommendations", json.dumps({"titles": each})) for each in histories]
        run("POST /recommendations", posts, once=False)  # never cached
        run("similar titles", [(f"/titles/{title}/similar", "") for title in titles])
        loans = [{"user_id": u, "title_id": t} for u, t in zip(users, titles, strict=False)]
        api.post("/loans", json=loans).raise_for_status()
        run("page after a new loan", pages)

        load_plain(plain_url, folder, dict(zip(users, held, strict=False)))
        requests = [(f"/plain/{user}", "") for user in users[:300]]
        figures["plain"] = wrk(bare, requests, scratch, once=False, connections=1), None
    return figures


def report(size, figures, town):
    """`town` has the figures that this size may cost at most twice."""
    rows = []
    for name, (ours, bare) in figures.items():
        if not bare:
            continue
        ratio, target = bare.per_second / ours.per_second, TARGETS.get(name, PAGE_TARGET)
        tail, growth = ours.p99_ms / ours.median_ms, town[name][0].per_second / ours.per_second
        rows.append(
            (
                name,
                f"{ours.per_second:,.0f}",
                f"{bare.per_second:,.0f}",
                f"1/{ratio:.1f}",
                f"1/{target} {verdict(ratio <= target)}" if figures is town else "",
                f"{tail:.1f}" + ("" if name in TARGETS else f" {verdict(tail <= 3)}"),
                f"{growth:.2f} {verdict(growth <= 2)}" if figures is not town else "",
            )
        )
    header = (
        "requests/s",
        "bare route",
        "ratio",
        "target",
        "p99 / median (3)",
        "cost / town's (2)",
    )
    print_table((size, *header), rows)
    plain = figures["plain"][0].per_second
    ratio = figures["uncached carousel"][0].per_second / plain
    row = (f"{plain:.1f} requests/s", f"{ratio:.0f}x", f"100x {verdict(ratio >= 100)}")
    print_table(("plain SQL and Python", "our uncached carousel", "target"), [row])


def start_up(settings, folder, scratch):
    """Seconds until ready, with and without local files, and megabytes for a second worker."""
    fresh = settings.model_copy(update={"data_dir": scratch / f"replica-{time.time()}"})
    pages = [(f"/users/{user}/carousels?fill=8&strategy=novelty", "") for user in sample(folder)[0]]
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
    stored = sample(folder)[1]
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
