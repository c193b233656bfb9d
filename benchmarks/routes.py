"""The other routes, one request at a time: the median and the slowest, beside the bare route."""

import random
import statistics
import time
from itertools import islice

from benchmarks.common import print_table
from benchmarks.serving import catalog_key, sample, yardsticks
from tests.support.running import bookwheel, client, server_process

TRIES, EVENTS_EACH, COPIES = 20, 100, 1_000


def measure(settings, folder, scratch):
    """The seconds of each try, by route. Each try asks for something else, so none is cached."""
    _, users, titles = sample(folder)
    words = ("keys", "add", f"desk {time.time()}", "--role", "staff")
    with (
        server_process(settings, scratch / "log") as (_, url),
        yardsticks("") as bare_url,
        client(bare_url) as bare,
        client(url, catalog_key(settings)) as api,
        client(url, bookwheel(settings, *words).stdout.strip()) as staff,
        client(url) as anyone,
    ):
        add_events(api, users, titles)
        cards = (
            each for each in (api.get(f"/titles/{t}").json() for t in titles) if each["author"]
        )
        asked = list(zip(users, islice(cards, TRIES), strict=False))
        seconds = {}
        time.sleep(1)  # until then, visitors give way to the catalog

        def run(name, request):
            seconds[name] = []
            for user, card in asked:
                started = time.perf_counter()
                request(user, card).raise_for_status()
                seconds[name].append(time.perf_counter() - started)

        def copies(user, _):
            held = ({"copy_id": f"{user} {t}", "title_id": t} for t in titles[:COPIES])
            return api.post("/copies", json=[each | {"status": "available"} for each in held])

        def account(user, _):
            token = api.post(f"/users/{user}/tokens", json={"purpose": "account"}).json()["token"]
            return anyone.get("/account", headers={"Authorization": f"Bearer {token}"})

        run("the bare route", lambda *_: bare.get("/bare/10000"))
        run("a record page", lambda _, c: anyone.get(f"/titles/{c['id']}/carousels?fill=3"))
        run("a summary", lambda _, c: anyone.get(f"/titles/{c['id']}/summary"))
        run("a chosen row", lambda _, c: anyone.get("/row", params={"author": c["author"]}))
        run("a feed", lambda _, c: anyone.get("/row.atom", params={"author": c["author"]}))
        run(
            "the picker's search",
            lambda _, c: anyone.get("/picks/titles", params={"q": c["title"]}),
        )
        run(
            "a search for two letters",
            lambda _, c: anyone.get("/picks/titles", params={"q": c["id"][-1] + "a"}),
        )
        run("the picker's genres", lambda *_: anyone.get("/picks/genres"))
        run("a page from picks", lambda _, c: anyone.post("/picks", json={"titles": [c["id"]]}))
        run("a token and the account", account)
        run("staff: status", lambda *_: staff.get("/staff/status"))
        run("staff: report", lambda *_: staff.get("/staff/report"))
        run("staff: outlook", lambda *_: staff.get("/staff/outlook"))
        run("staff: a title's relatives", lambda _, c: staff.get(f"/staff/titles/{c['id']}"))
        run("staff: pasted ISBNs", lambda *_: staff.post("/staff/lookups", json=isbns()))
        run(f"posting {COPIES:,} copies", copies)
        run(
            "a page of just those", lambda u, _: api.get(f"/users/{u}/carousels?fill=8&available=1")
        )
    return seconds


def add_events(api, users, titles):
    """One in thirty is a click."""
    draw = random.Random(0)
    events = (
        {"type": "click" if n % 30 == 0 else "impression", "user_id": user, "title_id": title}
        for user in users
        for n, title in enumerate(draw.sample(titles, EVENTS_EACH))
    )
    while batch := list(islice(events, 1_000)):
        api.post("/events", json=batch).raise_for_status()


def isbns():
    return [f"978{random.randrange(10**10):010}" for _ in range(50)]


def report(size, seconds):
    bare = statistics.median(seconds["the bare route"])
    rows = [
        (
            name,
            f"{1e3 * (median := statistics.median(each)):.1f}",
            f"{median / bare:.0f}",
            f"{1e3 * max(each):.0f}",
        )
        for name, each in seconds.items()
    ]
    print_table((size, "median ms", "bare requests", "slowest ms"), rows)
