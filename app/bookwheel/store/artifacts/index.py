"""The stored index: a base catalog, the changes to it, and the loan figures."""

from typing import NamedTuple, Self

from pydantic import BaseModel
from sqlalchemy import Connection

from bookwheel.engine.index.additions import affected_titles, with_additions
from bookwheel.engine.index.catalog import Catalog
from bookwheel.engine.index.figures import LoanFigures
from bookwheel.engine.index.popularity import Index
from bookwheel.store.artifacts.registry import read_registry
from bookwheel.store.artifacts.storage import drop_local_copies, load_artifact
from bookwheel.store.catalog.changes import read_changes
from bookwheel.store.catalog.copies import read_holdings
from bookwheel.store.catalog.titles import read_titles
from bookwheel.store.db.database import Database
from bookwheel.store.db.documents import read_document
from bookwheel.store.db.state import read_state
from bookwheel.times import DAY, now


class Artifact(BaseModel):
    """Stored arrays: their id, what they were made from, and when."""

    id: str = ""
    source: str = ""
    at: int = 0


class Built(BaseModel):
    """The document that names the current artifacts."""

    catalog: Artifact = Artifact()
    figures: Artifact = Artifact()


class IndexState(NamedTuple):
    """What is stored, beside what it would be made from now."""

    built: Built
    catalog_source: str
    figures_source: str
    changes: str

    @classmethod
    def read(cls, connection: Connection) -> Self:
        """The state now. A source includes the format, so that a new one is built by itself."""
        state, built = read_state(connection), read_document(connection, "index", Built)
        sources = f"{Catalog.FORMAT} {state.collection}", f"{LoanFigures.FORMAT} {state.loans}"
        return cls(built, *sources, state.changes)

    @property
    def version(self) -> str:
        """Equal as long as `load_index` gives the same."""
        return f"{self.built.catalog.id} {self.changes} {self.built.figures.id}"

    @property
    def has_all_titles(self) -> bool:
        """Whether the base and the logged changes give the catalog as it is."""
        return self.built.catalog.source == self.catalog_source

    @property
    def is_current(self) -> bool:
        """Whether every import is in it."""
        return self.has_all_titles and self.built.figures.source == self.figures_source

    @property
    def is_due(self) -> bool:
        """Whether to refresh it. Loans that arrive one by one are counted within a day."""
        return not self.is_current or self.built.figures.at < now() - DAY


def load_index(database: Database, connection: Connection, built: Built) -> Index:
    """The index as stored. It must have been built at least once."""
    figures = load_artifact(database, connection, built.figures.id, LoanFigures)
    return Index(load_catalog(database, connection, built), figures)


def load_catalog(database: Database, connection: Connection, built: Built) -> Catalog:
    """The base with its additions."""
    models = (entry.id for entry in read_registry(connection).values())
    drop_local_copies(database, keep=[built.catalog.id, built.figures.id, *models])
    base = load_artifact(database, connection, built.catalog.id, Catalog)
    if not (changed := {title for _, title in read_changes(connection)}):
        return base
    affected = affected_titles(base, list(read_titles(connection, changed)))
    return with_additions(
        base, read_titles(connection, affected), read_holdings(connection, affected)
    )
