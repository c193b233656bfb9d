"""The stored index: a base catalog, the changes to it, and the loan figures."""

from dataclasses import replace
from typing import NamedTuple, Self

from pydantic import BaseModel
from sqlalchemy import Connection

from bookwheel.engine.arrays import Texts
from bookwheel.engine.index.additions import affected_titles, with_additions
from bookwheel.engine.index.catalog import Catalog
from bookwheel.engine.index.figures import LoanFigures
from bookwheel.engine.index.popularity import Index, Popularity
from bookwheel.store.artifacts.registry import read_registry
from bookwheel.store.artifacts.storage import drop_local_copies, load_artifact, share_locally
from bookwheel.store.catalog.changes import read_changes
from bookwheel.store.catalog.copies import read_holdings
from bookwheel.store.catalog.titles import read_titles
from bookwheel.store.db.database import Database
from bookwheel.store.db.documents import read_document
from bookwheel.store.db.state import State, read_state
from bookwheel.times import DAY, now


class Artifact(BaseModel):
    """Stored arrays: their id, what they were made from, how and when."""

    id: str = ""
    source: str = ""
    format: int = 0
    at: int = 0

    def is_of(self, source: str, format_: int) -> bool:
        """Whether it is up to date. A later format counts, or two releases would take turns."""
        return self.source == source and self.format >= format_


class Built(BaseModel):
    """The document that names the current artifacts."""

    catalog: Artifact = Artifact()
    figures: Artifact = Artifact()


class IndexState(NamedTuple):
    """What is stored, beside what it would be made from now."""

    built: Built
    tokens: State

    @classmethod
    def read(cls, connection: Connection) -> Self:
        """The state now."""
        return cls(read_document(connection, "index", Built), read_state(connection))

    @property
    def catalog_source(self) -> str:
        """What a new base would be of. A change that was not logged, as by 1.0, asks for one."""
        tokens = self.tokens
        return tokens.base if tokens.collection == tokens.logged else tokens.collection

    @property
    def version(self) -> str:
        """Equal as long as `load_index` gives the same."""
        built, changes = self.built, self.tokens.collection
        return f"{built.catalog.id}-{changes}-{built.figures.id}-{Popularity.FORMAT}"

    @property
    def has_all_titles(self) -> bool:
        """Whether the base and the logged changes give the catalog as it is."""
        return self.built.catalog.is_of(self.catalog_source, Catalog.FORMAT)

    @property
    def is_current(self) -> bool:
        """Whether every import is in it."""
        return self.has_all_titles and self.built.figures.is_of(
            self.tokens.loans, LoanFigures.FORMAT
        )

    @property
    def is_due(self) -> bool:
        """Whether to refresh it. Loans that arrive one by one are counted within a day."""
        return not self.is_current or self.built.figures.at < now() - DAY


def load_index(database: Database, connection: Connection, state: IndexState) -> Index:
    """The index as it is now. It must have been built at least once."""
    ids = [state.built.catalog.id, state.built.figures.id]
    added_to, ranked = (f"{state.version}-{part}" for part in ("catalog", "popularity"))
    models = (entry.id for entry in read_registry(connection).values())
    drop_local_copies(database, keep=[*ids, added_to, ranked, *models])
    catalog = base = load_artifact(database, connection, ids[0], Catalog)
    figures = load_artifact(database, connection, ids[1], LoanFigures)

    def add() -> Catalog:
        affected = affected_titles(base, list(read_titles(connection, changed)))
        keyed, holdings = read_titles(connection, affected), read_holdings(connection, affected)
        return replace(with_additions(base, keyed, holdings), records=Texts.of(()))

    if changed := {title for _, title in read_changes(connection)}:
        catalog = replace(share_locally(database, added_to, Catalog, add), records=base.records)
    public = share_locally(database, ranked, Popularity, lambda: Popularity.of(catalog, figures))
    return Index(catalog, figures, public)
