"""Events, counted. A title counts once for a patron and a day, and a click shows it was seen."""

from collections import Counter, defaultdict
from datetime import timedelta, tzinfo
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import ColumnElement, Connection, Subquery, case, func, select

from bookwheel.experiments.results import ArmTally
from bookwheel.store.catalog.works import works_of
from bookwheel.store.db.tables import events, loans, titles
from bookwheel.times import DAY, day_of

CONVERSION_DAYS = 14
IS_SEEN = events.c.type.in_(("impression", "click"))


class RowCounts(NamedTuple):
    """What patrons did with one type of row."""

    type: str
    impressions: int
    viewers: int
    clicks: int
    clickers: int


class Conversion(NamedTuple):
    """A loan that followed a click."""

    patron: int
    clicked: int
    """The work."""
    borrowed: int
    work_key: str
    row_type: str
    clicked_at: int
    borrowed_at: int


def count_by_row(connection: Connection, first_day: int) -> list[RowCounts]:
    """The counts for each type of row, from a day on."""
    each = _by_patron(events.c.row_type, events.c.day >= first_day)
    query = select(
        each.c.label,
        func.sum(each.c.impressions),
        func.count(),
        func.sum(each.c.clicks),
        func.count(func.nullif(each.c.clicks, 0)),
    ).group_by(each.c.label)
    return [RowCounts(name, *map(int, counts)) for name, *counts in connection.execute(query)]


def count_by_arm(connection: Connection, experiment: str, zone: tzinfo) -> dict[str, ArmTally]:
    """The counts for each arm of an experiment."""
    among = events.c.experiment == experiment
    works = {(each.patron, each.clicked) for each in find_conversions(connection, among, zone)}
    converted, each = Counter(patron for patron, _ in works), _by_patron(events.c.arm, among)
    counts = defaultdict(list)
    for arm, patron, impressions, clicks in connection.execute(select(each)):
        counts[arm].append((impressions, clicks, converted[patron]))
    return {arm: ArmTally(*np.array(rows, np.int64).T) for arm, rows in counts.items()}


def _by_patron(label: ColumnElement[Any], among: ColumnElement[bool]) -> Subquery:
    clicked = func.max(case((events.c.type == "click", 1), else_=0))
    seen = (
        select(label.label("label"), events.c.patron, clicked.label("clicked"))
        .where(among, IS_SEEN)
        .group_by(events.c.patron, events.c.day, events.c.title, "label")
        .subquery()
    )
    counts = (func.count().label("impressions"), func.sum(seen.c.clicked).label("clicks"))
    keys = (seen.c.label, seen.c.patron)
    return select(*keys, *counts).group_by(*keys).subquery()


def find_conversions(
    connection: Connection, among: ColumnElement[bool], zone: tzinfo
) -> list[Conversion]:
    """Each loan of a work, in any edition, with the last of these clicks that led to it.

    Exports often date a loan by the day alone, so the whole day of the click counts.
    """
    clicked, borrowed = titles.alias(), titles.alias()
    fields = (events.c.patron, events.c.title, loans.c.title, clicked.c.work_key, events.c.row_type)
    about_then = (
        select(*fields, events.c.at, loans.c.at)
        .join(clicked, clicked.c.number == events.c.title)
        .join(loans, loans.c.patron == events.c.patron)
        .join(borrowed, borrowed.c.number == loans.c.title)
        .where(among, events.c.type == "click")
        .where(loans.c.at > events.c.at - 2 * DAY, borrowed.c.work_key == clicked.c.work_key)
        .order_by(events.c.at, loans.c.at.desc())
    )
    soon = timedelta(CONVERSION_DAYS)
    pairs = [
        each
        for each in map(Conversion._make, connection.execute(about_then))
        if timedelta() <= day_of(each.borrowed_at, zone) - day_of(each.clicked_at, zone) <= soon
    ]
    work = works_of(connection, {each.clicked for each in pairs})
    same = (each for each in pairs if work[each.clicked] == work[each.borrowed])
    by_loan = {(each.patron, each.borrowed, each.borrowed_at): each for each in same}
    # One click brings one loan, however many copies or editions follow it.
    once = {(e.patron, work[e.clicked], e.clicked_at): e for e in by_loan.values()}
    return [each._replace(clicked=work[each.clicked]) for each in once.values()]
