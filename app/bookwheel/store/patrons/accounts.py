"""Patrons, known only by a keyed hash, and what may be kept about each."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, delete, select, update

from bookwheel.store.db.database import Database, batches, rows_among
from bookwheel.store.db.state import new_token
from bookwheel.store.db.tables import (
    dismissals,
    events,
    holds,
    loans,
    patrons,
    predictions,
    preferences,
)

PERSONAL = (loans, holds, predictions, events, dismissals, preferences)


class Patron(NamedTuple):
    """A patron's row, which has no id but its keyed hash."""

    number: int
    key: bytes
    stamp: str
    consent: bool | None
    erased_at: int | None
    scrubs: int
    branch: str | None = None
    digest: str | None = None


def is_kept(consent: bool | None, opt_in: bool) -> bool:
    """Whether the loans of a patron who has opted in, out or neither may be stored."""
    return not opt_in if consent is None else bool(consent)


_PATRONS = select(*patrons.c[Patron._fields])


def find_patrons(
    connection: Connection, keys: Iterable[bytes], *, lock: bool = False
) -> dict[bytes, Patron]:
    """The stored patrons among these, by key."""
    query = _PATRONS.order_by(patrons.c.key).with_for_update() if lock else _PATRONS
    rows = rows_among(connection, query, patrons.c.key, sorted(keys))
    return {row.key: Patron(*row) for row in rows}


def enroll(
    database: Database, connection: Connection, keys: Collection[bytes], *, lock: bool = False
) -> dict[bytes, Patron]:
    """Find patrons, adding those who are new."""
    found = find_patrons(connection, keys, lock=lock)
    if new := sorted(key for key in keys if key not in found):
        stamp = new_token()
        rows = [{"key": key, "stamp": stamp} for key in new]
        insert = database.upsert(patrons).on_conflict_do_nothing().returning(patrons.c.number)
        connection.execute(insert, rows)  # RETURNING makes SQLAlchemy send many rows at once
        found |= find_patrons(connection, new, lock=lock)
    return found


def kept_patrons(
    database: Database, connection: Connection, keys: Collection[bytes], *, lock: bool = False
) -> dict[bytes, Patron]:
    """Those about whom anything may be stored. Under opt-in, others leave no trace."""
    opt_in = database.policy.opt_in
    if opt_in:
        found = find_patrons(connection, keys, lock=lock)
    else:
        found = enroll(database, connection, keys, lock=lock)
    return {key: patron for key, patron in found.items() if is_kept(patron.consent, opt_in)}


def read_patrons(connection: Connection) -> list[Patron]:
    """All patrons."""
    return list(map(Patron._make, connection.execute(_PATRONS)))


def loans_since(
    connection: Connection, keys: Iterable[bytes], since: int
) -> dict[tuple[bytes, int], int]:
    """When these patrons borrowed, by key and title."""
    query = select(patrons.c.key, loans.c.title, loans.c.at).where(
        loans.c.patron == patrons.c.number, loans.c.at >= since
    )
    rows = rows_among(connection, query, patrons.c.key, keys)
    return {(key, title): at for key, title, at in rows}


def restamp(connection: Connection, numbers: Iterable[int]) -> None:
    """Put the patrons' cached pages out of reach."""
    for batch in batches(numbers):
        connection.execute(
            update(patrons).where(patrons.c.number.in_(batch)).values(stamp=new_token())
        )


def scrub(connection: Connection, whom: ColumnElement[bool], *tables: Table) -> None:
    """Delete these patrons' rows from the tables, and count a scrub.

    The count tells imports and training runs under way to take back what they wrote.
    """
    counted = update(patrons).values(stamp=new_token(), scrubs=patrons.c.scrubs + 1)
    connection.execute(counted.where(whom))
    numbers = select(patrons.c.number).where(whom)
    for table in tables:
        connection.execute(delete(table).where(table.c.patron.in_(numbers)))


def clear(connection: Connection, whom: ColumnElement[bool], *also: Table) -> None:
    """Delete all that tells of these patrons' reading."""
    scrub(connection, whom, *PERSONAL, *also)
    connection.execute(update(patrons).where(whom).values(branch=None, digest=None))
