"""What the carousels brought, by month and type of row. The totals outlive the events."""

from collections import defaultdict
from datetime import date, timedelta, tzinfo
from functools import cache

from pydantic import BaseModel
from sqlalchemy import Connection, func, select, true

from bookwheel.store.db.database import Database, rows_among
from bookwheel.store.db.documents import read_document, write_document
from bookwheel.store.db.tables import events, loans, titles
from bookwheel.store.patrons.engagement import IS_SEEN, Conversion, find_conversions
from bookwheel.times import DAY, UNDATED, day_number, day_of, midnight, now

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
    open_from: date = date.min
    """Earlier months have their patrons counted, so their impressions need not be read again."""

    def of(self, month: date, row_type: str) -> Totals:
        return self.months.setdefault(month, {}).setdefault(row_type, Totals())


def read_months(connection: Connection, zone: tzinfo) -> dict[date, dict[str, Totals]]:
    """The totals of each month, by its first day, and of each type of row and `ALL_ROWS`."""
    totals = read_document(connection, "monthly", _Months)
    _count_patrons(totals, connection, day_of(now(), zone))
    _add_clicks(totals, connection, before=-UNDATED)
    _add_loans(totals, connection, zone, before=-UNDATED)
    return totals.months


def keep_totals(database: Database, connection: Connection, before: int) -> None:
    """Add up the events before a time, which this transaction must then delete."""
    database.lock(connection, "document monthly")
    totals, zone = read_document(connection, "monthly", _Months), database.policy.zone
    first = connection.scalar(select(func.min(events.c.at)))
    if first is None:
        return
    this_month = day_of(now(), zone).replace(day=1)
    _count_patrons(totals, connection, max(this_month - timedelta(1), day_of(before, zone)))
    totals.open_from = this_month
    if first < before:
        _add_clicks(totals, connection, before)
        _add_loans(totals, connection, zone, before)
    write_document(database, connection, "monthly", totals)


def _count_patrons(totals: _Months, connection: Connection, until: date) -> None:
    """Those who were reached in each open month."""
    month = totals.open_from
    if month == date.min:
        first = connection.scalar(select(func.min(events.c.day)))
        month = date.max if first is None else _month_of(first)
    while month <= until:
        following = (month + timedelta(31)).replace(day=1)
        within = events.c.day.between(day_number(month), day_number(following) - 1)
        seen = select(events.c.patron, events.c.row_type).distinct()
        patrons = defaultdict(set)
        for patron, row_type in connection.execute(seen.where(within, IS_SEEN)):
            patrons[row_type].add(patron)
            patrons[ALL_ROWS].add(patron)
        for row_type, reached in patrons.items():
            total = totals.of(month, row_type)
            total.reached = max(total.reached, len(reached))
        month = following


def _add_clicks(totals: _Months, connection: Connection, before: int) -> None:
    """Those before a time. The patrons behind them are counted over all that are stored."""
    fields = (events.c.patron, events.c.day, events.c.title, events.c.row_type, events.c.at)
    clicks = connection.execute(select(*fields).where(events.c.type == "click"))
    due, patrons = defaultdict(set), defaultdict(set)
    for patron, day, title, row_type, at in clicks:
        for key in ((_month_of(day), row_type), (_month_of(day), ALL_ROWS)):
            patrons[key].add(patron)
            if at < before:
                due[key].add((patron, day, title))
    for key, behind in patrons.items():
        totals.of(*key).clicks.add(len(due[key]), len(behind))


def _add_loans(totals: _Months, connection: Connection, zone: tzinfo, before: int) -> None:
    """Those that followed the clicks before a time."""
    conversions = find_conversions(connection, true(), zone)
    revived, groups = _revived(connection, conversions, zone), defaultdict(list)
    for each in conversions:
        for row_type in (each.row_type, ALL_ROWS):
            groups[day_of(each.clicked_at, zone).replace(day=1), row_type].append(each)
    for key, group in groups.items():
        total, back = totals.of(*key), [each for each in group if each in revived]
        for count, part in ((total.loans, group), (total.revived, back)):
            count.add(sum(e.clicked_at < before for e in part), len({e.patron for e in part}))


@cache
def _month_of(day: int) -> date:
    return (date(1970, 1, 1) + timedelta(day)).replace(day=1)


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
