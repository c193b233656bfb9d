"""The one row that tells every worker whether what it holds in memory is still current."""

import secrets
from typing import NamedTuple

from sqlalchemy import Connection, case, select, update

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
    pulse: int
    shelves_at: int | None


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


def beat(connection: Connection) -> int:
    """Make workers read the news, and give the new pulse. Call it last, like `bump_revision`.

    The row's lock makes pulses rise in the order of commits. They follow the clock, so that a
    restored backup repeats none.
    """
    time = now()
    rising = case((state.c.pulse < time, time), else_=state.c.pulse + 1)
    raised = connection.execute(update(state).values(pulse=rising).returning(state.c.pulse))
    return int(raised.scalar_one())
