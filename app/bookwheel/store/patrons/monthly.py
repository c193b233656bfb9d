"""What the carousels brought, by month and type of row. The totals outlive the events."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta, tzinfo

from pydantic import BaseModel
from sqlalchemy import Connection, func, literal, select, true

from bookwheel.store.db.database import Database, rows_among
from bookwheel.store.db.documents import read_document, write_document
from bookwheel.store.db.tables import events, loans, titles
from bookwheel.store.patrons.engagement import Conversion, count_by, find_conversions
from bookwheel.times import DAY, UNDATED, day_number, day_of, midnight

ALL_ROWS = "all"
DISUSE_DAYS = 730


class Count(BaseModel):
    """A figure, and at least how many patrons stand behind it."""

    value: int = 0
    patrons: int = 0

    def add(self, value: int, patrons: int) -> None:
        """Two parts of a month may have the same patrons, so those are not summed."""
        self.value, self.patrons = self.value + value, max(self.patrons, patrons)


class Totals(BaseModel):
    """Of one type of row in one month."""

    reached: int = 0
    clicks: Count = Count()
    loans: Count = Count()
    revived: Count = Count()


class _Months(BaseModel):
    months: dict[date, dict[str, Totals]] = {}

    def of(self, month: date, row_type: str) -> Totals:
        return self.months.setdefault(month, {}).setdefault(row_type, Totals())


def read_months(connection: Connection, zone: tzinfo) -> dict[date, dict[str, Totals]]:
    """The totals of each month, by its first day, and of each type of row and `ALL_ROWS`."""
    return _with_events(connection, zone, before=-UNDATED).months


def keep_totals(database: Database, connection: Connection, before: int) -> None:
    """Add up the events before a time, which this transaction must then delete."""
    database.lock(connection, "document monthly")
    if connection.scalar(select(events.c.at).where(events.c.at < before).limit(1)) is not None:
        totals = _with_events(connection, database.policy.zone, before)
        write_document(database, connection, "monthly", totals)


def _with_events(connection: Connection, zone: tzinfo, before: int) -> _Months:
    """The stored totals plus the events before a time. Patrons are counted over all events."""
    totals = read_document(connection, "monthly", _Months)
    is_due = (events.c.at < before) & (events.c.type == "click")
    for month, following in _months(connection, zone, before):
        within = events.c.day.between(day_number(month), day_number(following) - 1)
        for label in (events.c.row_type, literal(ALL_ROWS)):
            due = {row.type: row.clicks for row in count_by(connection, label, within & is_due)}
            for row in count_by(connection, label, within):
                total = totals.of(month, row.type)
                total.reached = max(total.reached, row.viewers)
                total.clicks.add(due.get(row.type, 0), row.clickers)
    conversions = find_conversions(connection, true(), zone)
    revived, groups = _revived(connection, conversions, zone), defaultdict(list)
    for each in conversions:
        for row_type in (each.row_type, ALL_ROWS):
            groups[day_of(each.clicked_at, zone).replace(day=1), row_type].append(each)
    for key, group in groups.items():
        total, back = totals.of(*key), [each for each in group if each in revived]
        for count, part in ((total.loans, group), (total.revived, back)):
            count.add(sum(e.clicked_at < before for e in part), len({e.patron for e in part}))
    return totals


def _months(connection: Connection, zone: tzinfo, before: int) -> Iterator[tuple[date, date]]:
    """The first day of each month that may have such events, and that of the next."""
    span = select(func.min(events.c.at), func.max(events.c.at)).where(events.c.at < before)
    first, last = connection.execute(span).one()
    if first is None:
        return
    month = day_of(first, zone).replace(day=1)
    while month <= day_of(last, zone):
        following = (month + timedelta(31)).replace(day=1)
        yield month, following
        month = following


def _revived(connection: Connection, found: list[Conversion], zone: tzinfo) -> set[Conversion]:
    """Those whose work is known to have stood unborrowed for long."""
    if not found:
        return set()
    keys, lent = {each.work_key for each in found}, defaultdict(list)
    lendings = select(titles.c.work_key, loans.c.at).join(loans, loans.c.title == titles.c.number)
    for key, at in rows_among(connection, lendings, titles.c.work_key, keys):
        lent[key].append(at)
    arrivals = select(titles.c.work_key, func.min(titles.c.added)).group_by(titles.c.work_key)
    added = dict(rows_among(connection, arrivals, titles.c.work_key, keys))
    known_since = connection.scalar(select(func.min(loans.c.at)).where(loans.c.at != UNDATED))

    def idle_since(each: Conversion) -> int:
        if earlier := [at for at in lent[each.work_key] if at < each.borrowed_at]:
            return int(max([known_since, *earlier]))
        if day := added[each.work_key]:
            return max([known_since, midnight(day, zone)])
        return each.borrowed_at  # it may have been bought that day

    return {each for each in found if each.borrowed_at - idle_since(each) > DISUSE_DAYS * DAY}
