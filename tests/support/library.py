"""Small invented libraries, for the engine alone or in a database."""

import random
from datetime import date, timedelta

import numpy as np

from bookwheel.engine.index.catalog import Catalog
from bookwheel.engine.index.figures import Loans
from bookwheel.engine.index.popularity import Index
from bookwheel.engine.index.works import work_key
from bookwheel.records import KeyedTitle, Loan, Title
from bookwheel.store.catalog.changes import announce_titles
from bookwheel.store.catalog.titles import save_titles, title_numbers
from bookwheel.store.db.state import announce_loans
from bookwheel.store.patrons.loans import add_loans
from bookwheel.times import DAY

TODAY = date(2025, 5, 15)
"""No event of the shipped calendar is active on this day."""
NOW = (TODAY - date(1970, 1, 1)).days * DAY

CIRCLES = {
    "mystery": ("adult", "Mystery", "Thriller", ("Detectives", "Villages", "Poison")),
    "space": ("adult", "Science fiction", "Adventure", ("Starships", "Robots", "Mars")),
    "teen": ("teen", "Fantasy", "Romance", ("Schools", "Magic", "Courts")),
    "kids": ("child", "Picture books", "Adventure", ("Bears", "Bedtime", "Magic")),
}


def town_titles():
    """Sixty titles for each circle of readers, with ids such as `mystery-7`."""
    return [
        Title(
            id=f"{circle}-{n}",
            title=f"Tale {n} of {circle}",
            author=f"Writer{n % 6}, {circle.title()}",
            genres=(genre, second) if n % 3 == 0 else (genre,),
            subjects=(subjects[n % 3],),
            audience=audience,
            medium="book",
            fiction=True,
            language="en",
            first_published=2025 - n % 20,
            added=TODAY - timedelta(10 * (60 - n)),
        )
        for circle, (audience, genre, second, subjects) in CIRCLES.items()
        for n in range(60)
    ]


TOPICS = {
    "sea": "harbor sailor anchor voyage compass island captain tempest lantern rigging",
    "мороз": "мороз снег зима метель сани валенки сугроб иней ветер печка",
    "茶": "绿茶 茶叶 茶壶 山泉 品茗 采摘 炒制 香气 茶园 瓷杯",
    "bees": "honey queen swarm pollen nectar apiary smoker frames drone meadow",
}


def described_titles():
    """Forty titles on each topic, such as `sea-7`, with nothing but a summary to tell which."""
    draw = random.Random(0)
    return [
        Title(
            f"{topic}-{n}",
            f"{n} {place}",
            f"Pen{place}x{n}",
            summary=" ".join(draw.sample(words.split(), 7)),
        )
        for place, (topic, words) in enumerate(TOPICS.items())
        for n in range(40)
    ]


def town_loans():
    """Twenty patrons in each circle, such as `mystery-fan-3`, with ten loans each from it."""
    draw = random.Random(0)
    return [
        (f"{circle}-fan-{patron}", f"{circle}-{n}", NOW - (30 - order) * DAY)
        for circle in CIRCLES
        for patron in range(20)
        for order, n in enumerate(draw.sample(range(50), 10))
    ]


def loans_file(folder, count):
    """An export of new patrons' loans, fifty each."""
    rows = (f"new-{n // 50},space-{n % 50},2025-01-01\n" for n in range(count))
    (folder / "loans.csv").write_text("user_id,title_id,loaned_at\n" + "".join(rows))
    return folder / "loans.csv"


def stock(database, titles=(), loans=()):
    """Store titles, and loans given as (user id, title id, time)."""
    with database.write() as connection:
        save_titles(database, connection, titles)
        numbers = title_numbers(connection, (title for _, title, _ in loans))
        counts = add_loans(database, connection, [Loan(u, numbers[t], at) for u, t, at in loans])
        announce_titles(connection)
        announce_loans(connection)
    return counts


def keyed(titles):
    return [KeyedTitle(number, work_key(title), title) for number, title in enumerate(titles, 1)]


def collect(titles, loans=(), holdings=()):
    """The same without a database. Titles and patrons are numbered from 1, in the order given."""
    catalog = Catalog.index(keyed(titles), holdings)
    patrons = {}
    rows = [(patrons.setdefault(u, len(patrons) + 1), catalog.number(t), at) for u, t, at in loans]
    patron, title, at = np.array(sorted(rows, key=lambda row: row[2]), np.int64).reshape(-1, 3).T
    arrays = Loans(patron.astype(np.int32), title.astype(np.int32), at)
    return Index.of(catalog, arrays), arrays
