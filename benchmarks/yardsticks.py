"""What serving is measured against: a bare route, and the paper's procedure written plainly."""

import csv
import os
import threading
from collections import Counter
from datetime import date, timedelta
from functools import cache

import orjson
import psycopg
from fastapi import FastAPI, Response
from psycopg.rows import namedtuple_row

from bookwheel.engine.presets import PRESETS

app = FastAPI()

OURS = PRESETS["library"]
"""The plain procedure gets pools and a history of the same sizes."""

SCHEMA = """
    CREATE TABLE titles (id text PRIMARY KEY, title text, author text, genres text[],
        subjects text[], audience text, medium text, fiction text, first_published int, added date);
    CREATE TABLE loans (patron text, title text, at timestamp);
    CREATE TABLE predictions (patron text, title text, rank int)"""
INDEXES = """
    CREATE INDEX ON titles USING gin (genres); CREATE INDEX ON titles (added);
    CREATE INDEX ON loans (patron); CREATE INDEX ON predictions (patron); ANALYZE"""
UNREAD = (
    "genres @> ARRAY[%(genre)s] AND id NOT IN (SELECT title FROM loans WHERE patron = %(user)s)"
)


@cache
def body(size):
    return b" " * size


@app.get("/bare/{size}")
async def bare(size: int):
    return Response(body(size), media_type="application/json")


@app.get("/plain/{user}")
def plain(user: str):
    """The patron's commonest genre, filled by the combined strategy."""
    with connection(threading.get_ident()).cursor(row_factory=namedtuple_row) as cursor:

        def titles(clauses, **values):
            return cursor.execute(f"SELECT titles.* FROM titles {clauses}", values).fetchall()

        history = titles(
            "JOIN loans ON loans.title = id WHERE patron = %(user)s ORDER BY at DESC LIMIT %(n)s",
            user=user,
            n=OURS.history_length,
        )
        genres = Counter(genre for title in history for genre in title.genres) or Counter(
            ["Mystery"]
        )
        asked = {"user": user, "genre": genres.most_common(1)[0][0]}
        predicted = "JOIN predictions p ON p.title = id WHERE patron = %(user)s"
        row = titles(f"{predicted} AND {UNREAD} ORDER BY rank LIMIT 9", **asked)
        pool = titles(f"WHERE {UNREAD} LIMIT {OURS.serendipity_pool}", **asked)
        since = date.today() - timedelta(183)  # noqa: DTZ011
        order = "ORDER BY first_published >= %(year)s DESC, added DESC LIMIT 30"
        new = titles(
            f"WHERE {UNREAD} AND added >= %(since)s {order}", since=since, year=since.year, **asked
        )

    surprising = sorted(pool, key=lambda title: sum(bis(title, other) for other in history))
    for turn in range(15 - len(row)):
        if turn % 3 == 2:
            offers = sorted(pool, key=lambda title: sum(bis(title, other) for other in row))
        else:
            offers = surprising if turn % 3 else new
        row += [title for title in offers if title not in row][:1]
    return Response(orjson.dumps([title._asdict() for title in row]), media_type="application/json")


def bis(a, b):
    def same(x, y):
        return bool(x) and x == y

    def jaccard(x, y):
        return len(set(x) & set(y)) / (len(set(x) | set(y)) or 1)

    sets = 2 * jaccard(a.genres, b.genres) + jaccard(a.subjects, b.subjects)
    equal = same(a.author, b.author) + same(a.medium, b.medium) + same(a.fiction, b.fiction)
    return (sets + equal + 2 * same(a.audience, b.audience)) / 8


@cache
def connection(_thread):
    return psycopg.connect(os.environ["PLAIN_DATABASE_URL"], autocommit=True)


def load_plain(url, folder, held):
    """All titles, and what is `held` on each patron who will be asked for: no other loans."""

    def rows():
        with (folder / "titles.csv").open(encoding="utf-8") as file:
            yield from csv.DictReader(file)

    def title(row):
        lists = (row[name].split(";") if row[name] else [] for name in ("genres", "subjects"))
        rest = ("audience", "medium", "fiction", "first_published", "added")
        return (
            row["title_id"],
            row["title"],
            row["author"],
            *lists,
            *(row[name] or None for name in rest),
        )

    tables = {
        "titles": map(title, rows()),
        "loans": (
            (user, loan["title_id"], loan["loaned_at"])
            for user, data in held.items()
            for loan in data["loans"]
        ),
        "predictions": (
            (user, title_id, rank)
            for user, data in held.items()
            for rank, title_id in enumerate(data["predictions"][-1]["title_ids"])
        ),
    }
    with psycopg.connect(url) as database:
        database.execute(SCHEMA)
        for name, content in tables.items():
            with database.cursor().copy(f"COPY {name} FROM STDIN") as copy:
                for row in content:
                    copy.write_row(row)
        database.execute(INDEXES)
