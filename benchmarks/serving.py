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

from benchmarks.common import print_table, verdict
from benchmarks.yardsticks import load_plain
from tests.support.running import bookwheel, client, server_process
from tests.support.servers import free_port, wait_until

SECONDS, CONNECTIONS = 5, 8
PATRONS, WARM_UP = 3_000, 500
TARGETS = {"cached carousel": 3.5, "uncached carousel": 15, "similar titles": 8}
PAGE_TARGET, GROWTH_TARGET = 40, 1.5


class Load(NamedTuple):
    per_second: float
    size: int
    median_ms: float
    p99_ms: float
    count: int


class Sample(NamedTuple):
    """Patrons and titles, drawn evenly. No patron is in both groups."""

    warm_up: list[str]
    patrons: list[str]
    titles: list[str]


def wrk(url, requests, scratch, key="", *, once=True):
    """Send each request once, or else all of them over and over for some seconds."""
    file, script = scratch / "requests.txt", Path(__file__).with_name("requests.lua")
    file.write_text("".join(f"{path}\t{body}\n" for path, body in requests))
    options = ["-t1", f"-c{CONNECTIONS}", f"-d{900 if once else SECONDS}s", "-s", script]
    arguments = [url, "-H", f"Authorization: Bearer {key}", "--", file, "once" * once]
    output = subprocess.check_output(["wrk", *options, *arguments], text=True)
    count, micros, size, failed, median, p99 = map(float, output.splitlines()[-1].split())
    assert not failed, output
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
    with (folder / "loans.csv").open() as loans, (folder / "titles.csv").open() as titles:
        users = sorted({row["user_id"] for row in islice(csv.DictReader(loans), 3_000_000)})
        ids = [row["title_id"] for row in csv.DictReader(titles)]
    draw = random.Random(0)
    users = draw.sample(users, WARM_UP + PATRONS)
    return Sample(users[:WARM_UP], users[WARM_UP:], draw.sample(ids, WARM_UP + PATRONS))


def pages_of(users, query=""):
    return [(f"/users/{user}/carousels?fill=8{query}", "") for user in users]


def catalog_key(settings):
    words = ("keys", "add", f"wrk {time.time()}", "--role", "catalog")
    return bookwheel(settings, *words).stdout.strip()


def measure(settings, folder, postgres, redis, scratch):
    """Each kind of request, as a pair of its load and the bare route's for a body of that size."""
    warm_up, users, titles = sample(folder)
    key, plain_url, figures = catalog_key(settings), postgres.new_database(), {}

    @contextmanager
    def new_worker():
        """One that has served other patrons, and none of those who are measured."""
        redis.command("FLUSHALL")
        with server_process(settings, scratch / "log") as (_, url), client(url, key) as api:
            wrk(url, pages_of(warm_up), scratch, key)
            yield api

    def run(api, name, requests, once=True):
        ours = wrk(str(api.base_url), requests, scratch, key, once=once)
        figures[name] = ours, wrk(bare, [(f"/bare/{ours.size}", "")], scratch, once=False)

    with yardsticks(plain_url) as bare:
        with new_worker() as api:
            run(api, "fresh page", pages_of(users))
            held = {user: api.get(f"/users/{user}/data").json() for user in users}
        with new_worker() as api:
            listed = (api.get(f"/users/{user}/carousels").json()["carousels"] for user in users)
            genres = ([row for row in rows if row["type"] == "genre"] or rows for rows in listed)
            carousels = [(rows[0]["href"], "") for rows in genres]
            run(api, "uncached carousel", carousels)
            run(api, "cached carousel", carousels, once=False)
        load_plain(plain_url, folder, held)
        figures["plain"] = wrk(bare, [(f"/plain/{user}", "") for user in users], scratch), None
        with new_worker() as api:
            run(api, "similar titles", [(f"/titles/{title}/similar", "") for title in titles])
        with new_worker() as api:
            read = ([loan["title_id"] for loan in each["loans"]][-200:] for each in held.values())
            posts = [("/recommendations", json.dumps({"titles": each})) for each in read]
            run(api, "POST /recommendations", posts)
        with new_worker() as api:
            loans = [{"user_id": u, "title_id": t} for u, t in zip(users, titles, strict=False)]
            api.post("/loans", json=loans).raise_for_status()
            run(api, "page after a new loan", pages_of(users))
    return figures


def report(size, figures, town):
    """`town` has the figures that this size is held against."""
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
                f"{growth:.2f} {verdict(growth <= GROWTH_TARGET)}" if figures is not town else "",
            )
        )
    header = (
        "requests/s",
        "bare route",
        "ratio",
        "target",
        "p99 / median (3)",
        f"cost / town's ({GROWTH_TARGET})",
    )
    print_table((size, *header), rows)
    plain = figures["plain"][0].per_second
    ratio = figures["uncached carousel"][0].per_second / plain
    row = (f"{plain:.0f} requests/s", f"{ratio:.1f}x")
    print_table(("plain SQL and Python", "our uncached carousel"), [row])
