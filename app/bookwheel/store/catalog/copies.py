"""Copies: what each branch holds."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain

from sqlalchemy import Connection, delete, func, select, true, update

from bookwheel.records import Copy, Holding
from bookwheel.store.catalog.changes import note_changes
from bookwheel.store.catalog.merging import Merged, merge_rows
from bookwheel.store.catalog.shelves import note_shelves
from bookwheel.store.db.database import Database, batches, rows_among
from bookwheel.store.db.tables import copies, titles
from bookwheel.times import now

_LENT = (copies.c.lendable & copies.c.listed).label("lendable")


def save_copies(
    database: Database,
    connection: Connection,
    records: Iterable[Copy],
    numbers: Mapping[str, int],
    made_at: int | None = None,
) -> Merged:
    """Add or replace copies, each id at most once, but for those posted since `made_at`."""
    rows = (
        (*c[:2], numbers[c.title_id], *c[3:5], c.added and str(c.added), *c[6:], True, None)
        for c in records
    )
    newer = func.coalesce(copies.c.posted_at, 0) > (made_at or now())
    quiet = ("out", "current_branch")
    merged = merge_rows(
        database, connection, copies.c.title, rows, quiet=quiet, spared=lambda _: newer
    )
    note_shelves(connection, chain(*merged))
    return merged


def mark_posted(connection: Connection, copy_ids: Iterable[str]) -> None:
    """Note that copies came through the API just now, which an older export cannot know."""
    for batch in batches(copy_ids):
        connection.execute(update(copies).where(copies.c.id.in_(batch)).values(posted_at=now()))


def find_copies(connection: Connection, copy_ids: Iterable[str]) -> dict[str, Copy]:
    """The stored copies among these, by id."""
    title_id = select(titles.c.id).where(titles.c.number == copies.c.title).scalar_subquery()
    query = select(*(copies.c.get(name, title_id) for name in Copy._fields))
    return {row[0]: Copy._make(row) for row in rows_among(connection, query, copies.c.id, copy_ids)}


def read_labels(
    connection: Connection, named: Collection[str] | None = None, of: Collection[int] = ()
) -> Iterable[tuple[str, str | None, int]]:
    """The id, barcode and title of all copies, or of those `named` and those `of` some titles.

    Those that are still lent come last.
    """
    query = select(copies.c.id, copies.c.barcode, copies.c.title).order_by(_LENT)
    if named is None:
        return connection.execute(query.execution_options(yield_per=10_000))
    by_title = rows_among(connection, query, copies.c.title, of)
    return chain(rows_among(connection, query, copies.c.id, named), by_title)


def delete_copies(connection: Connection, copy_ids: Iterable[str]) -> None:
    """Delete the copies with these ids."""
    for batch in batches(copy_ids):
        gone = delete(copies).where(copies.c.id.in_(batch))
        note_changes(connection, connection.scalars(gone.returning(copies.c.title)))


def unlist_copies(connection: Connection, copy_ids: Iterable[str]) -> int:
    """Mark copies as no longer held.

    They stay, since old loans name them. Returns how many were listed.
    """
    numbers = list[int]()
    for batch in batches(copy_ids):
        gone = update(copies).where(copies.c.id.in_(batch), copies.c.listed).values(listed=False)
        numbers += connection.scalars(gone.returning(copies.c.title))
    note_changes(connection, numbers)
    note_shelves(connection, numbers)
    return len(numbers)


def lendable_ids(connection: Connection) -> set[str]:
    """The ids of all copies that can be lent."""
    return set(connection.scalars(select(copies.c.id).where(_LENT)))


def ids_of(connection: Connection, title_ids: Iterable[str]) -> set[str]:
    """The ids of these titles' copies."""
    query = select(copies.c.id).join(titles, titles.c.number == copies.c.title)
    return {copy_id for (copy_id,) in rows_among(connection, query, titles.c.id, title_ids)}


def titles_by_copy(connection: Connection, *, barcodes_first: bool) -> dict[str, int]:
    """The title number for each copy id and barcode.

    A barcode that was used again means the copy that is still lent.

    Some systems call the barcode an id, and some copies are known by nothing else. But an
    unknown barcode 17 does not mean copy 17, if that has a barcode of its own.
    """
    found: dict[str, int] = {}
    by_barcode = (func.coalesce(copies.c.barcode, copies.c.id), copies.c.barcode)
    for name in by_barcode if barcodes_first else (copies.c.barcode, copies.c.id):
        query = select(name, copies.c.title).where(name.is_not(None)).order_by(_LENT)
        found.update(connection.execute(query).all())
    return found


def read_holdings(
    connection: Connection, numbers: Iterable[int] | None = None
) -> Iterator[Holding]:
    """The copies of some titles, or of all."""
    query = select(copies.c.title, copies.c.branch, _LENT, copies.c.call_number)
    query = query.execution_options(yield_per=10_000)
    for which in [true()] if numbers is None else map(copies.c.title.in_, batches(numbers)):
        yield from map(Holding._make, connection.execute(query.where(which)))
