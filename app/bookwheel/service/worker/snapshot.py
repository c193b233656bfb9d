"""Everything that a worker holds in memory, as of one revision of the database."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from bookwheel.engine.index.popularity import Index
from bookwheel.engine.pipeline import ServingContext
from bookwheel.engine.presets import Preset
from bookwheel.engine.ranking.model import Model
from bookwheel.engine.rules.curation import Curation
from bookwheel.experiments.arms import Arm, Experiment
from bookwheel.records import Strategy
from bookwheel.store.artifacts.registry import LIVE, Published, read_experiments, read_registry
from bookwheel.store.artifacts.storage import drop_local_copies, load_bundle
from bookwheel.store.catalog.titles import hidden_titles
from bookwheel.store.db.database import Database
from bookwheel.store.db.documents import read_document
from bookwheel.store.db.policy import read_policy
from bookwheel.store.db.state import State, read_state
from bookwheel.store.keys import Key, read_keys


class Recommender(NamedTuple):
    """One way of making pages: the usual one, or an arm of an experiment."""

    library: ServingContext
    model: Published | None
    preset: Preset
    strategy: Strategy = "combined"
    arm: str = ""


class Arrays(NamedTuple):
    """The large part of a snapshot, which can take a while to fetch."""

    indexed: str
    collection: Index
    models: dict[str, tuple[Published, Model]]
    """By slot."""

    @classmethod
    def fetch(cls, database: Database) -> Self:
        """The current ones. The collection must have been indexed at least once."""
        with database.read() as connection:
            indexed, slots = str(read_state(connection).indexed), read_registry(connection)
            collection = load_bundle(database, connection, indexed, Index)
            models = {
                slot: (entry, load_bundle(database, connection, entry.id, Model))
                for slot, entry in slots.items()
            }
        drop_local_copies(database, keep=[indexed, *(entry.id for entry in slots.values())])
        return cls(indexed, collection, models)


@dataclass(frozen=True)
class Snapshot:
    state: State
    version: str
    """Equal for snapshots that give the same pages."""
    complete: bool
    """False while older arrays stand in for the current ones."""
    keys: dict[bytes, Key]
    usual: Recommender
    experiment: Experiment | None
    arms: dict[str, Recommender]

    def recommender(self, patron_key: bytes | None) -> Recommender:
        if self.experiment and patron_key:
            return self.arms[self.experiment.arm_of(patron_key).name]
        return self.usual


def load_snapshot(database: Database, arrays: Arrays) -> Snapshot:
    """Quick, so that a withdrawn title or a revoked key never waits for new arrays."""
    settings = database.settings
    with database.read() as connection:
        state, slots = read_state(connection), read_registry(connection)
        database.policy = read_policy(connection)
        keys = {key.hash: key for key in read_keys(connection)}
        experiments = read_experiments(connection)
        curation = read_document(connection, "curation", Curation)
        hidden = () if arrays.indexed == state.collection else hidden_titles(connection)

    def recommender(slot: str, arm: Arm | None, name: str = "") -> Recommender:
        entry, model = arrays.models.get(slot) or (None, Model())
        library = ServingContext(arrays.collection, model, curation, np.array(hidden, np.int32))
        if not arm:
            return Recommender(library, entry, settings.page_preset())
        return Recommender(library, entry, settings.arm_preset(arm.preset), arm.strategy, name)

    held = {slot: entry.id for slot, (entry, _) in sorted(arrays.models.items())}
    arms = experiments.running.arms if experiments.running else ()
    return Snapshot(
        state=state,
        version=f"{state.revision} {arrays.indexed} {held}",
        complete=arrays.indexed == state.indexed and held == {s: e.id for s, e in slots.items()},
        keys=keys,
        usual=recommender(LIVE, experiments.adopted),
        experiment=experiments.running,
        arms={arm.name: recommender(arm.model, arm, arm.name) for arm in arms},
    )
