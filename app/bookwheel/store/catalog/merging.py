"""Add or update many titles or copies, touching only those that differ."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import (
    Column,
    ColumnCollection,
    ColumnElement,
    Connection,
    or_,
    select,
    true,
    update,
)

from bookwheel.store.catalog.changes import note_changes
from bookwheel.store.db.database import Database

Row = ColumnCollection[str, Any]
type Spared = Callable[[Row], ColumnElement[bool]]
"""Given the new row's columns, whether the stored row stays as it is."""


class Merged(NamedTuple):
    """The title of each row that a merge touched."""

    changed: Sequence[int]
    left: Sequence[int]
    """Those that a row has moved away from."""
    quiet: Sequence[int]


def merge_rows(
    database: Database,
    connection: Connection,
    title: Column[int],
    rows: Iterable[Sequence[Any]],
    *,
    quiet: Collection[str] = (),
    spared: Spared | None = None,
) -> Merged:
    """Merge rows, each key once, into the table of `title`, and log the titles for the index.

    A change in the `quiet` columns alone is not logged. Rows that are `spared` stay as they are.
    """
    table = title.table

    def differ(names: Iterable[str], new: Row) -> ColumnElement[bool]:
        differs = or_(*(table.c[name].is_distinct_from(new[name]) for name in names))
        return differs & ~spared(new) if spared else differs

    with database.staging(connection, table) as staged:
        database.insert(connection, staged, rows)
        same, quieted = table.c.id == staged.c.id, list[int]()
        if quiet:
            quietly = update(table).values({name: staged.c[name] for name in quiet})
            quieted += connection.scalars(
                quietly.where(same, differ(quiet, staged.c)).returning(title)
            )
        insert = database.upsert(table).from_select(table.c.keys(), select(staged).where(true()))
        kept = {*table.primary_key.c.keys(), "posted_at"}
        values = {name: new for name, new in insert.excluded.items() if name not in kept}
        upsert = insert.on_conflict_do_update(
            index_elements=list(table.primary_key),
            set_=values,
            where=differ(values, insert.excluded),
        )
        moved = select(title).where(same, title != staged.c[title.name])
        left = [] if title.primary_key else connection.scalars(moved).all()
        changed = connection.scalars(upsert.returning(title)).all()
    note_changes(connection, (*left, *changed))
    return Merged(changed, left, quieted)
