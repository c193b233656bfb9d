"""Catalog records."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, case, func, select, true, update

from bookwheel.engine.index.classes import with_class
from bookwheel.engine.index.works import KEY_VERSION, work_key
from bookwheel.records import KeyedTitle, Title
from bookwheel.store.catalog.changes import note_changes
from bookwheel.store.catalog.merging import Row, Spared, merge_rows
from bookwheel.store.db.database import Database, batches, rows_among
from bookwheel.store.db.tables import changed_titles, copies, titles
from bookwheel.times import DAY, now

EXPORT_DELAY = DAY
"""How much older than its file an export may be, since it takes time to make and to copy."""

_ALL = true()


def save_titles(
    database: Database,
    connection: Connection,
    records: Sequence[Title],
    numbers: dict[str, int] | None = None,
    spared: Spared | None = None,
) -> int:
    """Add or replace titles, each id at most once. Returns how many changed.

    A caller who holds the lock "titles" may give `all_title_numbers`, which is kept up to date.
    """
    if numbers is None:
        database.lock(connection, "titles")
        numbers = title_numbers(connection, (record.id for record in records))
    last = last_title_number(connection)
    for record in records:
        if record.id not in numbers:
            last = numbers[record.id] = last + 1
    rows = (_row(numbers[record.id], record) for record in records)
    return len(merge_rows(database, connection, titles.c.number, rows, spared=spared).changed)


def mark_posted(connection: Connection, title_id: str) -> None:
    """Note that a title came through the API just now, which an older export cannot know."""
    connection.execute(update(titles).where(titles.c.id == title_id).values(posted_at=now()))


def posted_since(time: int) -> ColumnElement[bool]:
    """The condition that the API set or withdrew a title after this time."""
    return func.coalesce(titles.c.posted_at, 0) > max(time, 0)


def newer_than_file(saved_at: int, *, replace: bool) -> Spared:
    """Which titles a file must leave as the API left them.

    A person who imports a file means it to count, so it gives way only to a later withdrawal.
    A full export may be hours older than its file. Within that doubt, it can only restrict.
    """

    def spared(new: Row) -> ColumnElement[bool]:
        if not replace:
            return posted_since(saved_at) & titles.c.hidden
        ours, theirs = (func.coalesce(each.audience, "adult") for each in (titles.c, new))
        is_older = (ours != theirs) & ((ours == "child") | (theirs == "adult"))
        restricts: ColumnElement[bool] = new.hidden | (is_older & ~titles.c.hidden)
        return posted_since(saved_at) | (posted_since(saved_at - EXPORT_DELAY) & ~restricts)

    return spared


def last_title_number(connection: Connection) -> int:
    """The highest title number, or 0."""
    return connection.scalar(select(func.max(titles.c.number))) or 0


def unlist_titles(connection: Connection, title_ids: Iterable[str]) -> int:
    """Hide titles that a full export lacks. Returns how many were listed."""
    numbers = list[int]()
    for batch in batches(title_ids):
        gone = (
            update(titles).where(titles.c.id.in_(batch), titles.c.listed).returning(titles.c.number)
        )
        numbers += connection.scalars(gone.values(hidden=True, listed=False))
    note_changes(connection, numbers)
    return len(numbers)


def listed_ids(connection: Connection, which: ColumnElement[bool] = _ALL) -> set[str]:
    """The ids of the titles that no full export has left out."""
    return set(connection.scalars(select(titles.c.id).where(titles.c.listed, which)))


def stored_titles(connection: Connection, title_ids: Iterable[str]) -> dict[str, Title]:
    """As they were saved: without what their copies add, and not hidden for being absent."""
    query = select(*titles.c[Title._fields], titles.c.listed)
    rows = rows_among(connection, query, titles.c.id, title_ids)
    return {row.id: _title(row[:-1])._replace(hidden=row.hidden and row.listed) for row in rows}


def all_title_numbers(connection: Connection) -> dict[str, int]:
    """The number of every title, by id."""
    return dict(connection.execute(select(titles.c.id, titles.c.number)).all())


def with_copies(which: ColumnElement[bool] = _ALL) -> Select[*tuple[Any, ...]]:
    """Numbered titles, as `which` copies amend them. Of several audiences the oldest counts."""
    audience, medium, mark = (
        case((copies.c.listed, copies.c[name])) for name in ("audience", "medium", "call_number")
    )
    oldest = func.coalesce(func.max(audience).filter(audience == "adult"), func.max(audience))
    firsts = {"medium": medium, "call_number": mark, "added": copies.c.added}
    least = (func.min(each).label(name) for name, each in firsts.items())
    told = select(copies.c.title, oldest.label("audience"), *least)
    held = told.where(which).group_by(copies.c.title).subquery()
    amended = {
        "audience": func.coalesce(held.c.audience, titles.c.audience),
        "medium": func.coalesce(held.c.medium, titles.c.medium),
        "call_number": func.coalesce(titles.c.call_number, held.c.call_number),
        "added": case(
            (titles.c.added < held.c.added, titles.c.added),
            else_=func.coalesce(held.c.added, titles.c.added),
        ),
    }
    fields = (amended.get(name, titles.c[name]).label(name) for name in Title._fields)
    amending = select(titles.c.number, titles.c.work_key, *fields)
    return amending.outerjoin(held, held.c.title == titles.c.number)


def withdraw_title(connection: Connection, title_id: str) -> bool:
    """Hide a title, if there is one. It stays, for the histories that it is part of."""
    withdrawal = update(titles).where(titles.c.id == title_id).values(hidden=True)
    numbers = connection.scalars(withdrawal.returning(titles.c.number)).all()
    note_changes(connection, numbers)
    return bool(numbers)


def title_numbers(connection: Connection, title_ids: Iterable[str]) -> dict[str, int]:
    """The numbers of the stored titles among these, by id."""
    query = select(titles.c.id, titles.c.number)
    return dict(rows_among(connection, query, titles.c.id, set(title_ids)))


def title_ids(connection: Connection, numbers: Sequence[int]) -> list[str]:
    """The ids of these titles, in the order given."""
    query = select(titles.c.number, titles.c.id).where(titles.c.number.in_(numbers))
    ids = dict(connection.execute(query).all())
    return [ids[number] for number in numbers]


def find_title(connection: Connection, title_id: str) -> Title | None:
    """The title with this id, as its copies amend it."""
    found = read_titles(connection, title_numbers(connection, [title_id]).values())
    return next((each.title for each in found), None)


def read_titles(
    connection: Connection, numbers: Iterable[int] | None = None
) -> Iterator[KeyedTitle]:
    """Some titles or all, as their copies and their class amend them."""
    queries = (
        [with_copies().execution_options(yield_per=10_000)]
        if numbers is None
        else (
            with_copies(copies.c.title.in_(batch)).where(titles.c.number.in_(batch))
            for batch in batches(numbers)
        )
    )
    for query in queries:
        for number, key, *fields in connection.execute(query):
            title = with_class(_title(fields))
            yield KeyedTitle(number, key if key.startswith(KEY_VERSION) else work_key(title), title)


def summaries_of(connection: Connection, numbers: Iterable[int]) -> dict[int, str]:
    """Of these titles those that are not hidden, each with its summary or a blank."""
    query = select(titles.c.number, func.coalesce(titles.c.summary, "")).where(~titles.c.hidden)
    return dict(rows_among(connection, query, titles.c.number, numbers))


def hidden_titles(connection: Connection, *, logged: bool) -> Sequence[int]:
    """The numbers of all hidden titles or, much more quickly, of those with a `logged` change."""
    which = titles.c.number.in_(select(changed_titles.c.title)) if logged else _ALL
    return connection.scalars(select(titles.c.number).where(titles.c.hidden, which)).all()


def _row(number: int, title: Title) -> tuple[Any, ...]:
    lists, added = map("\n".join, title[3:5]), title.added and title.added.isoformat()
    return (
        number,
        work_key(title),
        *title[:3],
        *lists,
        *title[5:11],
        added,
        *title[12:],
        True,
        None,
    )


def _title(row: Sequence[Any]) -> Title:
    title_id, title, author, genres, subjects, *rest = row
    lists = (tuple(text.split("\n")) if text else () for text in (genres, subjects))
    return Title._make((title_id, title, author, *lists, *rest))
