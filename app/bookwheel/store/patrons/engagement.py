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


class RowCounts(NamedTuple):
    """What patrons did with one type of row."""

    type: str
    impressions: int
    viewers: int
    clicks: int
    clickers: int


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
    return [RowCounts(label, *map(int, counts)) for label, *counts in connection.execute(query)]


def count_by_arm(connection: Connection, experiment: str, zone: tzinfo) -> dict[str, ArmTally]:
    """The counts for each arm of an experiment."""
    converted = _conversions(connection, experiment, zone)
    each = _by_patron(events.c.arm, events.c.experiment == experiment)
    counts = defaultdict(list)
    for arm, patron, impressions, clicks in connection.execute(select(each)):
        counts[arm].append((impressions, clicks, converted[patron]))
    return {arm: ArmTally(*np.array(rows, np.int64).T) for arm, rows in counts.items()}


def _by_patron(label: ColumnElement[Any], among: ColumnElement[bool]) -> Subquery:
    clicked = func.max(case((events.c.type == "click", 1), else_=0))
    seen = (
        select(label.label("label"), events.c.patron, clicked.label("clicked"))
        .where(among, events.c.type.in_(("impression", "click")))
        .group_by(events.c.patron, events.c.day, events.c.title, label)
        .subquery()
    )
    counts = (func.count().label("impressions"), func.sum(seen.c.clicked).label("clicks"))
    keys = (seen.c.label, seen.c.patron)
    return select(*keys, *counts).group_by(*keys).subquery()


def _conversions(connection: Connection, experiment: str, zone: tzinfo) -> Counter[int]:
    """For each patron, how many works they clicked and then borrowed, in any edition.

    Exports often date a loan by the day alone, so the whole day of the click counts.
    """
    clicked, borrowed = titles.alias(), titles.alias()
    about_then = (
        select(events.c.patron, events.c.title, loans.c.title, events.c.at, loans.c.at)
        .join(clicked, clicked.c.number == events.c.title)
        .join(loans, loans.c.patron == events.c.patron)
        .join(borrowed, borrowed.c.number == loans.c.title)
        .where(events.c.experiment == experiment, events.c.type == "click")
        .where(loans.c.at > events.c.at - 2 * DAY, borrowed.c.work_key == clicked.c.work_key)
    )
    pairs = [
        (patron, seen, lent)
        for patron, seen, lent, click, loan in connection.execute(about_then)
        if timedelta() <= day_of(loan, zone) - day_of(click, zone) <= timedelta(CONVERSION_DAYS)
    ]
    work = works_of(connection, {seen for _, seen, _ in pairs})
    converted = {(patron, work[seen]) for patron, seen, lent in pairs if work[seen] == work[lent]}
    return Counter(patron for patron, _ in converted)
