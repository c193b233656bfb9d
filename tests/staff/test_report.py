"""The report for management: what it counts, what it hides, and that it outlives the events."""

from datetime import UTC, date

import pytest
from sqlalchemy import func, insert, select

from bookwheel.records import Title
from bookwheel.service.report import read_report
from bookwheel.store.catalog.titles import title_numbers
from bookwheel.store.db.tables import events
from bookwheel.store.patrons import rights
from bookwheel.store.patrons.accounts import enroll
from bookwheel.times import DAY, midnight
from tests.support.library import stock

MARCH = midnight(date(2024, 3, 1), UTC) + DAY // 2


def visit(database, user, title, day, kind="click", row_type="genre"):
    key, at = database.secret.patron_key(user), MARCH + day * DAY
    with database.write() as connection:
        row = {"patron": enroll(database, connection, [key])[key].number, "at": at}
        row |= {"title": title_numbers(connection, [title])[title], "day": at // DAY}
        row |= {"type": kind, "row_type": row_type, "experiment": "", "arm": ""}
        connection.execute(insert(events), row)


@pytest.fixture
def march(database):
    """Eight patrons click twice and six borrow, of whom five take a title that stood idle."""
    stock(database, [Title(f"t{n}", f"Book {n}") for n in range(8)])
    stock(database, loans=[("early", f"t{n}", MARCH - 900 * DAY) for n in range(5)])
    for n in range(8):
        for day in (n, n + 10):
            visit(database, f"p{n}", f"t{n}", day)
        visit(database, f"p{n}", "t0", 20, "click" if n < 2 else "impression", "new")
    visit(database, "p0", "t7", 1, "impression", "author")
    waits = [11] * 6 + [25]
    stock(database, loans=[(f"p{n}", f"t{n}", MARCH + (n + d) * DAY) for n, d in enumerate(waits)])
    return database


LINES = [
    ("2024-03", "all", 8, 16, 6, 5),  # 18 would give away the two clicks on new titles
    ("2024-03", "genre", 8, 16, 6, 5),
    ("2024-03", "new", 8, None, 0, 0),
]


def lines(database):
    return [tuple(line.model_dump().values()) for line in read_report(database)]


def test_it_counts_and_hides_few_patrons(march):
    assert lines(march) == LINES


def test_totals_are_the_same_as_events_expire_day_by_day(march, monkeypatch):
    for day in (3, 3, 9, 12, 15, 40):
        monkeypatch.setattr(rights, "now", lambda day=day: MARCH + (180 + day) * DAY)
        rights.enforce_retention(march)
        assert lines(march) == LINES
    with march.read() as connection:
        assert connection.scalar(select(func.count()).select_from(events)) == 0
