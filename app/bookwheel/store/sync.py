"""How far the sync has come."""

from collections.abc import Iterable, Mapping

from pydantic import BaseModel
from sqlalchemy import Connection, delete, select

from bookwheel.store.db.database import Database, batches, rows_among
from bookwheel.store.db.documents import read_document, write_document
from bookwheel.store.db.tables import harvested


class Bookmark(BaseModel):
    """Where the reading of one list of changes stands. Times are the source's, in seconds."""

    since: int = 0
    """All changes before this are stored."""
    cursor: str = ""
    """For the next page of a pass that is under way."""
    began: int = 0
    """When that pass did."""
    rules: str = ""
    """A digest of all that decides how a record is read. With another, all are read again."""

    def restart(self, since: int) -> None:
        """Have the next pass begin at this time."""
        self.since, self.cursor = max(since, 0), ""


class SyncState(BaseModel):
    """What one run hands to the next."""

    source: str = ""
    """A digest of the source's address."""
    records: Bookmark = Bookmark()
    copies: Bookmark = Bookmark()
    digests: dict[str, str] = {}
    """Of each list that is compared whole, as it was last stored."""
    dialect: tuple[bool, str, str] | None = None
    """What the first records showed about all."""
    has_copies: bool = False
    has_loans: bool = False
    reconciled: int = 0
    """When the last reconciliation began, by the source's clock."""
    reconciling: bool = False
    patrons: dict[str, int] = {}
    """How many patrons' history is used, and how many others' is not, by reason."""


def read_sync_state(database: Database) -> SyncState:
    """What the last run left."""
    with database.read() as connection:
        return read_document(connection, "sync", SyncState)


def save_sync_state(database: Database, state: SyncState) -> None:
    """Keep it for the next run, whatever becomes of this one."""
    with database.write() as connection:
        write_document(database, connection, "sync", state)


def note_harvested(
    database: Database, connection: Connection, title_ids: Mapping[str, str]
) -> None:
    """Keep the title's id for each OAI identifier, which is all that a deletion names."""
    for batch in batches(title_ids.items()):
        for column, values in zip(harvested.c, zip(*batch, strict=True), strict=True):
            connection.execute(delete(harvested).where(column.in_(values)))
    database.insert(connection, harvested, title_ids.items())


def read_harvested(
    connection: Connection, identifiers: Iterable[str] | None = None
) -> dict[str, str]:
    """The title's id for some identifiers, or for all."""
    if identifiers is None:
        return dict(connection.execute(select(harvested)).all())
    return dict(rows_among(connection, select(harvested), harvested.c.identifier, identifiers))
