"""Add or update many titles or copies, touching only those that differ."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

from sqlalchemy import Column, ColumnCollection, ColumnElement, Connection, or_, select, true

from bookwheel.store.catalog.changes import note_changes
from bookwheel.store.db.database import Database

Row = ColumnCollection[str, Any]
Spared = Callable[[Row], ColumnElement[bool]]
"""Given the new row's columns, whether the stored row stays as it is."""


def merge_rows(
    database: Database,
    connection: Connection,
    title: Column[int],
    rows: Iterable[Sequence[Any]],
    *,
    untouched: Collection[str] = (),
    spared: Spared | None = None,
) -> int:
    """Merge rows, each key once, into the table of `title`. Returns how many are new or changed.

    Stored rows keep their `untouched` columns, and those that are `spared` keep all.
    """
    table = title.table
    with database.staging(connection, table) as staged:
        database.insert(connection, staged, rows)
        insert = database.upsert(table).from_select(table.c.keys(), select(staged).where(true()))
        kept = {*table.primary_key.c.keys(), *untouched}
        values = {name: new for name, new in insert.excluded.items() if name not in kept}
        differs = or_(*(table.c[name].is_distinct_from(new) for name, new in values.items()))
        upsert = insert.on_conflict_do_update(
            index_elements=list(table.primary_key),
            set_=values,
            where=differs & ~spared(insert.excluded) if spared else differs,
        )
        moved = select(title).where(table.c.id == staged.c.id, title != staged.c[title.name])
        left = [] if title.primary_key else connection.scalars(moved).all()
        changed = connection.scalars(upsert.returning(title)).all()
    note_changes(connection, (*left, *changed))
    return len(changed)
