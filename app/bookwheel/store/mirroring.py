"""Remove the loans that a full export no longer has."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from sqlalchemy import (
    Column,
    Connection,
    FromClause,
    MetaData,
    Table,
    delete,
    func,
    select,
    tuple_,
    update,
)

from bookwheel.store.database import Database
from bookwheel.store.patrons import find_patrons
from bookwheel.store.rezoning import same_time
from bookwheel.store.tables import loans, patrons, predictions
from bookwheel.terms import DAY, UNDATED

EXPORT_DELAY = DAY
"""How much older than its file an export may be, since it takes time to make and to copy."""

_KEY = ("patron", "title", "at")
_TRACES = Table("traces", MetaData(), *(Column(key.name, key.type) for key in loans.primary_key))
_MISSING = Table(
    "missing_loans",
    MetaData(),
    *(Column(key.name, key.type) for key in loans.primary_key),
    prefixes=["TEMPORARY"],
)


class Removal(NamedTuple):
    what: str
    amount: int
    total: int
    spared: int = 0
    """Absent too, but rows that gave no record may stand for them."""


class Trace(NamedTuple):
    """What could be read of a row that gave no loan. None stands for the rest."""

    user_id: str | None = None
    title: int | None = None
    at: int | None = None


class Mirror(NamedTuple):
    saved_at: int
    """When the export's file was written."""
    traces: Collection[Trace]
    """Complete once the loans have been read."""
    approve: Callable[[Removal], None]
    """Raises to stop the import."""


def find_missing(
    database: Database, connection: Connection, staged: Table, mirror: Mirror
) -> Table | None:
    """The stored loans that no row stands for, but for those posted since the export was made."""
    # Copying a file renews its time, so its newest loan is the better witness.
    newest = connection.scalar(select(func.max(staged.c.at)).where(staged.c.at != UNDATED))
    exported_at = min(mirror.saved_at, newest or mirror.saved_at) - EXPORT_DELAY
    posted_since = loans.c.posted & (loans.c.arrival > max(exported_at, 0) * 1_000)
    listed = select(*(staged.c[key.name] for key in loans.primary_key))
    missing = select(*loans.primary_key).where(~posted_since).except_(listed)
    _MISSING.create(connection)
    connection.execute(_MISSING.insert().from_select(_MISSING.c.keys(), missing))
    if database.policy.former_zones:  # these are about to be stored under their right time
        _spare(database, connection, listed.except_(select(*loans.primary_key)).subquery(), _KEY)
    spared = _spare_traced(database, connection, mirror.traces)
    amount, total = (
        connection.scalar(select(func.count()).select_from(table)) or 0
        for table in (_MISSING, loans)
    )
    if amount or spared:
        mirror.approve(Removal("loans", amount, total, spared))
    if not amount:
        _MISSING.drop(connection)
        return None
    database.analyze(connection, _MISSING)
    return _MISSING


def _spare_traced(database: Database, connection: Connection, traces: Collection[Trace]) -> int:
    """A row that cannot be read does not say that its loan is gone. Returns how many stay."""
    keys = {user: database.secret.patron_key(user) for user, _, _ in traces if user}
    known = find_patrons(connection, keys.values())
    numbers = {user: known[key].number for user, key in keys.items() if key in known}
    by_fields = defaultdict(list)
    for user, title, at in traces:
        if not user or user in numbers:
            row = (numbers[user] if user else None, title, at)
            fields = (name for name, value in zip(_KEY, row, strict=True) if value is not None)
            by_fields[tuple(fields)].append(row)
    spared = 0
    for names, rows in by_fields.items():
        with database.staging(connection, _TRACES) as staged:
            database.insert(connection, staged, rows)
            database.analyze(connection, staged)
            spared += _spare(database, connection, staged, names)
    return spared


def _spare(
    database: Database, connection: Connection, rows: FromClause, names: Sequence[str]
) -> int:
    """Strike from the missing loans those that agree with one of the rows in these fields."""
    agrees = (
        same_time(database.policy, rows.c.at) if name == "at" else loans.c[name] == rows.c[name]
        for name in names
    )
    spared = select(*loans.primary_key).where(*agrees)
    return connection.execute(delete(_MISSING).where(tuple_(*_MISSING.c).in_(spared))).rowcount


def remove_missing(connection: Connection, missing: Table) -> None:
    """With the patrons locked. Counting a scrub makes a running training drop them as well."""
    whose = select(missing.c.patron)
    connection.execute(delete(loans).where(tuple_(*loans.primary_key).in_(select(missing))))
    connection.execute(delete(predictions).where(predictions.c.patron.in_(whose)))
    scrubbed = update(patrons).where(patrons.c.number.in_(whose))
    connection.execute(scrubbed.values(scrubs=patrons.c.scrubs + 1))
    missing.drop(connection)
