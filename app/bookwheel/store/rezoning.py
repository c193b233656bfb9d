"""Recognize what was stored while times without a zone were read in another zone than now."""

from datetime import timedelta

from sqlalchemy import ColumnElement, Connection, Table, delete, func, select, tuple_

from bookwheel.policy import Policy, zone_named
from bookwheel.store.tables import loans
from bookwheel.terms import DAY, UNDATED, to_datetime

_QUARTER_HOUR = DAY // 96
"""Zones differ by whole ones."""


def same_time(policy: Policy, at: ColumnElement[int]) -> ColumnElement[bool]:
    """Whether a stored loan is of the time `at`, as that is read now or was read then."""
    if not policy.former_zones:
        return loans.c.at == at
    apart = loans.c.at - at
    shifted = (func.abs(apart) < DAY) & (apart % _QUARTER_HOUR == 0)
    return (apart == 0) | (shifted & (loans.c.arrival < policy.rezoned_at * 1_000))


def remove_misdated(policy: Policy, connection: Connection, added: Table) -> int:
    """Delete the stored loans that have just been added under their right time. Gives how many."""
    if not policy.former_zones:
        return 0
    twins = select(*loans.primary_key).correlate(None)
    twins = twins.where(added.c.patron == loans.c.patron, added.c.title == loans.c.title)
    twins = twins.where(added.c.at != loans.c.at, same_time(policy, added.c.at))
    return connection.execute(delete(loans).where(tuple_(*loans.primary_key).in_(twins))).rowcount


def erased_until(policy: Policy, until: int) -> int:
    """How far an erasure reaches in an export, whose times may now be read as hours later."""
    if not (policy.former_zones and UNDATED < until < policy.rezoned_at):
        return until
    moment = to_datetime(until)
    zones = (policy.zone, *map(zone_named, policy.former_zones))
    offsets = [(moment and moment.astimezone(zone).utcoffset()) or timedelta() for zone in zones]
    return until + (max(offsets) - offsets[0]) // timedelta(microseconds=1)
