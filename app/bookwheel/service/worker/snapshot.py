"""Everything that a worker holds in memory, as of one revision of the database."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from bookwheel.engine.index.catalog import Catalog
from bookwheel.engine.index.popularity import Index
from bookwheel.engine.index.shelves import Shelves
from bookwheel.engine.pipeline import ServingContext
from bookwheel.engine.presets import Preset
from bookwheel.engine.ranking.model import Model
from bookwheel.engine.ranking.scorers import weight_vector
from bookwheel.engine.ranking.similar import with_newer_works
from bookwheel.engine.rules.curation import Curation
from bookwheel.engine.rules.library import LibraryRules
from bookwheel.experiments.arms import Arm, Experiment
from bookwheel.presentation.cards import Cards
from bookwheel.records import Strategy
from bookwheel.store.artifacts.index import IndexState, load_index
from bookwheel.store.artifacts.registry import LIVE, Published, read_experiments, read_registry
from bookwheel.store.artifacts.storage import load_artifact
from bookwheel.store.catalog.titles import hidden_titles
from bookwheel.store.db.database import Database
from bookwheel.store.db.documents import read_document
from bookwheel.store.db.policy import read_policy
from bookwheel.store.db.state import State
from bookwheel.store.keys import Key, read_keys
from bookwheel.store.pairing import Pairing, read_pairing


class Recommender(NamedTuple):
    """One way of making pages: the usual one, or an arm of an experiment."""

    context: ServingContext
    cards: Cards
    model: Published | None
    preset: Preset
    strategy: Strategy = "combined"
    arm: str = ""
    experiment: str = ""

    def with_shelves(self, shelves: Shelves) -> Self:
        """The same, knowing what is on the shelves."""
        rules = self.context.rules.with_shelves(shelves)
        return self._replace(context=replace(self.context, rules=rules))


@dataclass(frozen=True)
class Arrays:
    """The large part of a snapshot, which can take a while to fetch."""

    version: str
    base: str
    """The id of the base catalog, since which changes are logged."""
    index: Index
    models: dict[str, tuple[Published, Model]]
    """By slot."""

    @classmethod
    def fetch(cls, database: Database) -> Self:
        """The current ones. The index must have been built at least once."""
        with database.read() as connection:
            state = IndexState.read(connection)
            index = load_index(database, connection, state)
            slots = read_registry(connection)
            ids = {entry.id for entry in slots.values()}
            loaded = {each: load_artifact(database, connection, each, Model) for each in ids}
        for model in loaded.values():
            weight_vector(model.weights)  # an unknown signal fails here, and not on each page
        loaded = {each: with_newer_works(model, index) for each, model in loaded.items()}
        models = {slot: (entry, loaded[entry.id]) for slot, entry in slots.items()}
        index.popularity(guarded=database.settings.page_preset().guarded)  # nor do requests wait
        return cls(state.version, state.built.catalog.id, index, models)


@dataclass(frozen=True)
class Snapshot:
    """What requests are answered from."""

    state: State
    index_state: IndexState
    version: str
    """Equal for snapshots that give the same pages."""
    complete: bool
    """False while older arrays stand in for the current ones."""
    keys: dict[bytes, Key]
    pairing: Pairing | None
    usual: Recommender
    experiment: Experiment | None
    arms: dict[str, Recommender]

    @property
    def context(self) -> ServingContext:
        """That of the usual recommender."""
        return self.usual.context

    @property
    def catalog(self) -> Catalog:
        return self.usual.context.index.catalog

    def recommender(self, patron_key: bytes | None) -> Recommender:
        """The one that serves this patron."""
        if self.experiment and patron_key:
            return self.arms[self.experiment.arm_of(patron_key).name]
        return self.usual


def load_snapshot(database: Database, arrays: Arrays) -> Snapshot:
    """The snapshot now, quickly: a withdrawal or a revoked key never waits for new arrays."""
    settings = database.settings
    with database.read() as connection:
        index_state, slots = IndexState.read(connection), read_registry(connection)
        database.policy = read_policy(connection)
        keys = {key.hash: key for key in read_keys(connection)}
        pairing = read_pairing(connection, database.secret)
        experiments = read_experiments(connection)
        curation = read_document(connection, "curation", Curation)
        fetched = arrays.version == index_state.version
        logged = index_state.has_all_titles and arrays.base == index_state.built.catalog.id
        hidden = () if fetched and logged else hidden_titles(connection, logged=logged)
    rules = LibraryRules(arrays.index.catalog, curation, np.array(hidden, np.int32))
    cards = Cards(arrays.index.catalog, curation, settings)

    def recommender(slot: str, arm: Arm | None, *names: str) -> Recommender:
        entry, model = arrays.models.get(slot) or (None, Model())
        context = ServingContext(arrays.index, model, rules)
        if not arm:
            return Recommender(context, cards, entry, settings.page_preset())
        preset = settings.arm_preset(arm.preset)
        return Recommender(context, cards, entry, preset, arm.strategy, *names)

    held = {slot: entry.id for slot, (entry, _) in sorted(arrays.models.items())}
    running = experiments.running
    arms = running and {a.name: recommender(a.model, a, a.name, running.name) for a in running.arms}
    return Snapshot(
        state=index_state.tokens,
        index_state=index_state,
        version=f"{index_state.tokens.revision} {arrays.version} {held}",
        complete=fetched and held == {s: e.id for s, e in slots.items()},
        keys=keys,
        pairing=pairing,
        usual=recommender(LIVE, experiments.adopted),
        experiment=running,
        arms=arms or {},
    )
