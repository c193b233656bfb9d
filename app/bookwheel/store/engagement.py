"""Events, counted. A title counts once for a patron and a day, and a click shows it was seen."""

from collections import defaultdict
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import ColumnElement, Connection, Subquery, case, func, select

from bookwheel.engine.results import ArmTally
from bookwheel.store.tables import events, loans, titles
from bookwheel.terms import DAY

CONVERSION_DAYS = 14


class RowCounts(NamedTuple):
    type: str
    impressions: int
    viewers: int
    clicks: int
    clickers: int


def count_by_row(connection: Connection, first_day: int) -> list[RowCounts]:
    each = _by_patron(events.c.row_type, events.c.day >= first_day)
    query = select(
        each.c.label,
        func.sum(each.c.impressions),
        func.count(),
        func.sum(each.c.clicks),
        func.count(func.nullif(each.c.clicks, 0)),
    ).group_by(each.c.label)
    return [RowCounts(label, *map(int, counts)) for label, *counts in connection.execute(query)]


def count_by_arm(connection: Connection, experiment: str) -> dict[str, ArmTally]:
    converted = _conversions(connection, experiment)
    each = _by_patron(events.c.arm, events.c.experiment == experiment)
    counts = defaultdict(list)
    for arm, patron, impressions, clicks in connection.execute(select(each)):
        counts[arm].append((impressions, clicks, converted.get(patron, 0)))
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


def _conversions(connection: Connection, experiment: str) -> dict[int, int]:
    """For each patron, how many works they clicked and then borrowed, in any edition.

    Exports often date a loan by the local day alone, so the whole day of the click counts.
    """
    offset = (datetime.now().astimezone().utcoffset() or timedelta()) // timedelta(microseconds=1)
    first_day = (events.c.at + min(offset, 0)) // DAY
    end_day = events.c.day.cast(loans.c.at.type) + CONVERSION_DAYS + 1
    clicked, borrowed = titles.alias(), titles.alias()
    query = (
        select(events.c.patron, func.count(clicked.c.work_key.distinct()))
        .join(clicked, clicked.c.number == events.c.title)
        .join(loans, loans.c.patron == events.c.patron)
        .join(borrowed, borrowed.c.number == loans.c.title)
        .where(events.c.experiment == experiment, events.c.type == "click")
        .where(loans.c.at >= first_day * DAY, loans.c.at < end_day * DAY)
        .where(borrowed.c.work_key == clicked.c.work_key)
        .group_by(events.c.patron)
    )
    return dict(connection.execute(query).all())
