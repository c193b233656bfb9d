"""The one row that tells every worker whether what it holds in memory is still current."""

import secrets
from typing import NamedTuple

from sqlalchemy import Connection, select, update

from bookwheel.store.db.tables import state
from bookwheel.times import now


class State(NamedTuple):
    """The row's tokens. See `tables.py` for when each changes."""

    revision: str
    collection: str
    logged: str
    base: str
    loans: str
    imported_at: int | None


def new_token() -> str:
    """A random value that has not been used before."""
    return secrets.token_hex(8)


def read_state(connection: Connection) -> State:
    """The row as it is now."""
    return State(*connection.execute(select(*state.c[State._fields])).one())


def bump_revision(connection: Connection, **values: object) -> None:
    """Make workers reload. Call it last: the row stays locked until the commit."""
    connection.execute(update(state).values(revision=new_token(), **values))


def announce_loans(connection: Connection) -> None:
    """Have the loans counted again, since many have changed."""
    bump_revision(connection, loans=new_token(), imported_at=now())
