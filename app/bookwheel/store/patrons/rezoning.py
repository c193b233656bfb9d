"""Recognize what was stored while times without a zone were read in another zone than now."""

from datetime import UTC, datetime, timedelta
from functools import cache

from sqlalchemy import Connection, Table, select, union

from bookwheel.policy import Policy, zone_named
from bookwheel.store.db.tables import loan_keys, loans
from bookwheel.times import UNDATED, to_datetime

_MISDATED = loan_keys("misdated_loans")


def readings(policy: Policy, at: int) -> list[int]:
    """A time, and those under which the same reading of the clock may have been stored."""
    return [at] if at == UNDATED else [at, *(at + shift for shift in _all_shifts(policy))]


def find_misdated(policy: Policy, connection: Connection, staged: Table) -> Table | None:
    """The stored loans that the staged ones repeat under another time."""
    if not (shifts := _all_shifts(policy)):
        return None
    same = (loans.c.patron == staged.c.patron) & (loans.c.title == staged.c.title)
    old = select(*loans.primary_key).where(same, loans.c.arrival < policy.rezoned_at * 1_000)
    twins = union(*(old.where(loans.c.at == staged.c.at + shift) for shift in shifts)).subquery()
    unlisted = select(twins).except_(select(*staged.c[tuple(_MISDATED.c.keys())]))
    _MISDATED.create(connection)
    connection.execute(_MISDATED.insert().from_select(_MISDATED.c.keys(), unlisted))
    return _MISDATED


def erased_until(policy: Policy, until: int) -> int:
    """How far an erasure reaches in an export, whose times may now be read as hours later."""
    moment = to_datetime(until)
    if not (moment and policy.former_zones and until < policy.rezoned_at):
        return until
    return until - min(0, *_shifts(str(policy.time_zone), policy.former_zones, moment))


def _all_shifts(policy: Policy) -> frozenset[int]:
    return _seasonal_shifts(str(policy.time_zone), policy.former_zones)


@cache
def _seasonal_shifts(zone: str, former: tuple[str, ...]) -> frozenset[int]:
    years = range(1900, datetime.now(UTC).year + 1) if former else ()
    moments = (datetime(year, month, 1, tzinfo=UTC) for year in years for month in (1, 4, 7, 11))
    return frozenset(shift for each in moments for shift in _shifts(zone, former, each) if shift)


def _shifts(zone: str, former: tuple[str, ...], moment: datetime) -> list[int]:
    """How much later each former zone reads a clock than the present one."""
    present, *others = (
        moment.astimezone(zone_named(name)).utcoffset() or timedelta() for name in (zone, *former)
    )
    return [(present - other) // timedelta(microseconds=1) for other in others]
