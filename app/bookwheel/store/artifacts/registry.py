"""Which published model is in which slot."""

from typing import Any, NamedTuple, Self

from sqlalchemy import Connection, select, update

from bookwheel.errors import ConflictError
from bookwheel.experiments.arms import Experiments
from bookwheel.store.db.database import Database
from bookwheel.store.db.documents import read_document
from bookwheel.store.db.state import bump_revision
from bookwheel.store.db.tables import models, slots

LIVE = "live"


class Published(NamedTuple):
    """A published model, without its arrays."""

    id: str
    name: str
    trained_at: int
    report: dict[str, Any]


class Serving(NamedTuple):
    """What decides which model a patron gets."""

    slots: dict[str, Published]
    experiments: Experiments

    @classmethod
    def read(cls, connection: Connection) -> Self:
        """The slots and experiments now."""
        return cls(read_registry(connection), read_experiments(connection))

    def was_chosen_since(self, before: Serving) -> bool:
        """Adopting the model that is live already changes no slot."""
        adopted = self.experiments.adopted is not None and self.experiments != before.experiments
        return adopted or self.slots.get(LIVE) != before.slots.get(LIVE)


class Rollback(NamedTuple):
    """What serves after a rollback."""

    live: Published
    in_arms: list[tuple[Published, bool]]
    """The models of a running experiment, and whether each had an earlier one."""


def read_registry(connection: Connection) -> dict[str, Published]:
    """The model in each slot."""
    query = select(slots.c.name, models).join(models, models.c.id == slots.c.model)
    return {slot: Published(*model) for slot, *model in connection.execute(query)}


def point(database: Database, connection: Connection, slot: str, model: str) -> None:
    """Put a model in a slot, and keep the one that was there as its previous."""
    database.lock(connection, "slots")
    insert = database.upsert(slots).values(name=slot, model=model)
    switch = {"model": model, "previous": slots.c.model}
    connection.execute(
        insert.on_conflict_do_update(
            index_elements=["name"], set_=switch, where=slots.c.model != model
        )
    )


def read_experiments(connection: Connection) -> Experiments:
    """All experiments, and the arm that was adopted."""
    return read_document(connection, "trials", Experiments)


def roll_back(database: Database) -> Rollback:
    """Swap the live model, and those of a running experiment's arms, with the ones before."""
    with database.write() as connection:
        database.lock(connection, "slots")
        in_arms = read_experiments(connection).models_in_arms
        kept = select(slots).where(slots.c.previous.in_(select(models.c.id)))
        pairs = {name: (model, previous) for name, model, previous in connection.execute(kept)}
        if LIVE not in pairs:
            raise ConflictError("There is no earlier model to go back to. Run `bookwheel train`.")
        if in_arms and pairs.keys().isdisjoint(in_arms):
            raise ConflictError(
                "Patrons get the models of the running experiment, which have no earlier ones. "
                "Stop it with `bookwheel experiments stop`, then roll back."
            )
        # The live model's own slot goes along, or a later experiment would bring it back.
        like_live = {name for name, pair in pairs.items() if pair == pairs[LIVE]}
        swapped = like_live | (pairs.keys() & in_arms)
        swap = update(slots).where(slots.c.name.in_(swapped))
        connection.execute(swap.values(model=slots.c.previous, previous=slots.c.model))
        bump_revision(connection)
        serving = read_registry(connection)
        return Rollback(serving[LIVE], [(serving[name], name in swapped) for name in in_arms])
