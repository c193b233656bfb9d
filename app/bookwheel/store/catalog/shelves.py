"""Which copies are on the shelf, and a log of the titles for which that has changed."""

from collections.abc import Iterable, Iterator

from sqlalchemy import Connection, case, delete, exists, func, insert, or_, select, update

from bookwheel.engine.index.shelves import IN, OUT, UNSURE, Shelves
from bookwheel.store.db.database import Database, rows_among
from bookwheel.store.db.state import beat
from bookwheel.store.db.tables import copies, shelf_changes, state

_MOST_NOTED = 2_000
_ALL_TITLES = 0

_STATE = case(
    (or_(copies.c.out, ~copies.c.lendable, ~copies.c.listed), OUT),
    (copies.c.out.is_(None), UNSURE),
    else_=IN,
)


def note_shelves(connection: Connection, titles: Iterable[int]) -> None:
    """Log titles whose copies have changed. The caller holds the lock "titles"."""
    if numbers := set(titles):
        numbers = {_ALL_TITLES} if len(numbers) > _MOST_NOTED else numbers
        connection.execute(delete(shelf_changes).where(shelf_changes.c.title.in_(numbers)))
        connection.execute(insert(shelf_changes), [{"title": number} for number in numbers])


def announce_shelves(connection: Connection, known_at: int | None = None) -> None:
    """Have workers take up the noted changes. At `known_at`, every copy's status was current."""
    noted = shelf_changes.c.pulse.is_(None)
    if known_at or connection.scalar(select(exists().where(noted))):
        connection.execute(update(shelf_changes).where(noted).values(pulse=beat(connection)))
    if known_at:
        older = func.coalesce(state.c.shelves_at, 0) < known_at
        connection.execute(update(state).where(older).values(shelves_at=known_at))


def read_shelves(connection: Connection, before: Shelves) -> Shelves:
    """The shelves now. Only the titles that have changed since `before` are read."""
    version = connection.scalar(select(func.max(shelf_changes.c.pulse))) or 0
    changed = select(shelf_changes.c.title).where(shelf_changes.c.pulse > before.version)
    branch = func.coalesce(copies.c.current_branch, copies.c.branch)
    query = select(copies.c.title, branch, _STATE).execution_options(yield_per=10_000)
    is_restored = version < before.version
    titles = connection.scalars(changed).all() if before and not is_restored else [_ALL_TITLES]
    if _ALL_TITLES in titles:
        return Shelves().updated(version, connection.execute(query), ())
    if not titles:
        return before
    theirs = connection.execute(query.where(copies.c.title.in_(changed)))
    return before.updated(version, theirs, titles)


def misplaced(database: Database, away: set[str]) -> Iterator[str]:
    """The ids of the copies that are stored as out and not `away`, or the other way round."""
    with database.read() as connection:
        out = set(connection.scalars(select(copies.c.id).where(copies.c.out, copies.c.listed)))
        yield from out - away
        listed = select(copies.c.id).where(copies.c.listed)
        yield from (row.id for row in rows_among(connection, listed, copies.c.id, away - out))
