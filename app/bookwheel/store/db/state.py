"""The one row that tells every worker whether what it holds in memory is still current."""

import secrets
from typing import NamedTuple

from sqlalchemy import Connection, select, update

from bookwheel.store.db.tables import state
from bookwheel.times import now


class State(NamedTuple):
    revision: str
    collection: str
    indexed: str | None
    indexed_at: int | None
    imported_at: int | None

    @property
    def is_indexed(self) -> bool:
        """Whether the stored arrays have the records as they are now."""
        return self.indexed == self.collection


def new_token() -> str:
    return secrets.token_hex(8)


def read_state(connection: Connection) -> State:
    return State(*connection.execute(select(*state.c[State._fields])).one())


def bump_revision(connection: Connection, **values: object) -> None:
    """Make workers reload. Call it last: the row stays locked until the commit."""
    connection.execute(update(state).values(revision=new_token(), **values))


def announce_records(connection: Connection) -> None:
    """Titles, copies or many loans have changed, so the collection must be indexed again."""
    bump_revision(connection, collection=new_token(), imported_at=now())
