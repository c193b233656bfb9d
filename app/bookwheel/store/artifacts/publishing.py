"""Publish a model and its predictions, all at once or not at all."""

from collections.abc import Iterable

from sqlalchemy import Connection, delete, exists, insert, select, union

from bookwheel.engine.arrays import Array
from bookwheel.engine.ranking.model import Model
from bookwheel.errors import ConflictError
from bookwheel.experiments.arms import Experiments
from bookwheel.store.artifacts.registry import LIVE, Published, Serving, point
from bookwheel.store.artifacts.storage import delete_artifacts, save_artifact
from bookwheel.store.db.database import Database
from bookwheel.store.db.state import bump_revision
from bookwheel.store.db.tables import models, patrons, predictions, slots
from bookwheel.store.patrons.accounts import Patron
from bookwheel.times import DAY, now

_STANDBY_DAYS = 30


def publish(
    database: Database,
    entry: Published,
    model: Model,
    top_n: Iterable[tuple[Patron, Array]],
    *,
    before: Serving,
    live: bool,
    standby: bool = False,
) -> None:
    """Store a model with its predictions, and point its slots at it.

    `before`, and each patron in `top_n`, are as they were before the loans were read.

    If a model has been adopted or rolled back to since, only a newer one of its name goes live.
    """
    rows = (
        (patron.number, entry.id, patron.stamp, patron.scrubs, works.astype("<i4").tobytes())
        for patron, works in top_n
    )
    with database.write() as connection:
        connection.execute(insert(models).values(entry._asdict()))
        save_artifact(connection, entry.id, model)
        database.insert(connection, predictions, rows)

        database.lock(connection, "erasure", shared=True)
        database.lock(connection, "slots")
        current = Serving.read(connection)
        if current.slots.get(entry.name) != before.slots.get(entry.name):
            raise ConflictError(
                f"Another run or a rollback changed {entry.name} first, so this run was dropped."
            )
        scrubbed = exists().where(
            patrons.c.number == predictions.c.patron, patrons.c.scrubs != predictions.c.scrubs
        )
        connection.execute(delete(predictions).where(predictions.c.model == entry.id, scrubbed))
        if current.was_chosen_since(before):
            live = entry.name == current.slots[LIVE].name and not standby
        for slot in (entry.name, LIVE) if live else (entry.name,):
            point(database, connection, slot, entry.id)
        _prune(connection, current.experiments)
        bump_revision(connection)


def _prune(connection: Connection, experiments: Experiments) -> None:
    """Keep each slot's model, and those that a rollback would return to.

    A model that nothing uses or retrains would carry the influence of erased loans for good.
    """
    serving = [LIVE, *experiments.models_in_arms]
    in_use = [LIVE, *experiments.models_in_use]
    old = select(models.c.id).where(models.c.trained_at < now() - _STANDBY_DAYS * DAY)
    connection.execute(delete(slots).where(slots.c.model.in_(old), slots.c.name.not_in(in_use)))
    previous = select(slots.c.previous).where(
        slots.c.name.in_(serving), slots.c.previous.is_not(None)
    )
    unused = models.c.id.not_in(union(select(slots.c.model), previous))
    if dropped := connection.scalars(delete(models).where(unused).returning(models.c.id)).all():
        connection.execute(delete(predictions).where(predictions.c.model.in_(dropped)))
        delete_artifacts(connection, dropped)
