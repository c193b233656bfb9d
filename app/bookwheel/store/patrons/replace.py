"""Remove the loans that a full export no longer has."""

from collections import defaultdict
from collections.abc import Callable, Collection
from itertools import compress
from typing import NamedTuple

from sqlalchemy import Connection, Table, delete, func, select, true, tuple_

from bookwheel.records import Trace
from bookwheel.store.catalog.titles import EXPORT_DELAY
from bookwheel.store.db.database import Database
from bookwheel.store.db.tables import loan_keys, loans
from bookwheel.store.patrons.accounts import find_patrons
from bookwheel.store.patrons.rezoning import readings
from bookwheel.times import UNDATED

_KEY = ("patron", "title", "at")
_TRACES, _MISSING = loan_keys("traces"), loan_keys("missing_loans")


class Removal(NamedTuple):
    """How much a full export would remove, for the caller to approve."""

    what: str
    amount: int
    total: int
    spared: int = 0
    """Absent too, but rows that gave no record may stand for them."""


class Replacement(NamedTuple):
    """What it takes to make an export the whole of the loans."""

    saved_at: int
    """When the export's file was written."""
    traces: Collection[Trace]
    """Complete once the loans have been read."""
    approve: Callable[[Removal], None]
    """Raises to stop the import."""


def find_missing(
    database: Database,
    connection: Connection,
    staged: Table,
    misdated: Table | None,
    replacement: Replacement,
) -> Table | None:
    """The stored loans that no row stands for, but for those posted since the export was made."""
    # Copying a file renews its time, so its newest loan is the better witness.
    newest = connection.scalar(select(func.max(staged.c.at)).where(staged.c.at != UNDATED))
    exported_at = min(replacement.saved_at, newest or replacement.saved_at) - EXPORT_DELAY
    posted_since = loans.c.posted & (loans.c.arrival > max(exported_at, 0) * 1_000)
    listed = select(*(staged.c[key.name] for key in loans.primary_key))
    missing = select(*loans.primary_key).where(~posted_since).except_(listed)
    _MISSING.create(connection)
    connection.execute(_MISSING.insert().from_select(_MISSING.c.keys(), missing))
    if misdated is not None:  # these are about to be stored under their right time
        connection.execute(delete(_MISSING).where(tuple_(*_MISSING.c).in_(select(misdated))))
    spared = _spare_traced(database, connection, replacement.traces)
    amount, total = (
        connection.scalar(select(func.count()).select_from(table)) or 0
        for table in (_MISSING, loans)
    )
    if amount or spared:
        replacement.approve(Removal("loans", amount, total, spared))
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
            known_fields = tuple(compress(_KEY, (user, title, at is not None)))
            for time in [at] if at is None else readings(database.policy, at):
                by_fields[known_fields].append((numbers[user] if user else None, title, time))
    spared = 0
    for names, rows in by_fields.items():
        with database.staging(connection, _TRACES) as staged:
            database.insert(connection, staged, rows)
            agree = tuple_(*_MISSING.c[names]).in_(select(*staged.c[names])) if names else true()
            spared += connection.execute(delete(_MISSING).where(agree)).rowcount
    return spared


def remove_loans(connection: Connection, keys: Table) -> int:
    """Delete the loans that a temporary table lists, and that table. Returns how many."""
    removed = connection.execute(delete(loans).where(tuple_(*loans.primary_key).in_(select(keys))))
    count = removed.rowcount
    keys.drop(connection)
    return count
