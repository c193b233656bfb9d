"""A log of the titles that have changed since the base of the index was built."""

from collections.abc import Iterable

from sqlalchemy import Connection, case, delete, func, insert, select

from bookwheel.store.db.database import batches
from bookwheel.store.db.state import bump_revision, new_token
from bookwheel.store.db.tables import changed_titles, state
from bookwheel.times import now

MOST_ADDITIONS = 5_000
"""With more changes than this, the base is built again."""

_TOO_MANY = 0
"""Stands for all titles, from `note_changes` to the end of its transaction."""


def note_changes(connection: Connection, titles: Iterable[int]) -> None:
    """Log titles whose record or copies have changed. Writers only append, so none waits."""
    if numbers := set(titles):
        if max(len(numbers), _count(connection)) > MOST_ADDITIONS:
            numbers = {_TOO_MANY}
        change = new_token()
        connection.execute(
            insert(changed_titles), [{"change": change, "title": n} for n in numbers]
        )


def announce_titles(connection: Connection) -> None:
    """Have workers take up the changes that were noted. Call it last, like `bump_revision`."""
    overflow = delete(changed_titles).where(changed_titles.c.title == _TOO_MANY)
    rebuild = connection.execute(overflow).rowcount or _count(connection) > MOST_ADDITIONS
    base = case((state.c.collection == state.c.logged, state.c.base), else_=state.c.collection)
    token = new_token()
    bump_revision(
        connection,
        imported_at=now(),
        collection=token,
        logged=token,
        base=token if rebuild else base,
    )


def read_changes(connection: Connection) -> list[tuple[str, int]]:
    """Each logged change with a title of it."""
    return list(connection.execute(select(changed_titles)).all())


def drop_changes(connection: Connection, changes: Iterable[str]) -> None:
    """Take changes off the log, once a base has them."""
    for batch in batches(changes):
        connection.execute(delete(changed_titles).where(changed_titles.c.change.in_(batch)))


def _count(connection: Connection) -> int:
    return connection.execute(select(func.count()).select_from(changed_titles)).scalar_one()
