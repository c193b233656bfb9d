"""Which stored titles are editions of one work, for those who cannot wait for the index."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from sqlalchemy import Connection, Select, and_, bindparam, func, select, update

from bookwheel.engine.index.works import KEY_VERSION, commonest_language, find_works
from bookwheel.store.catalog.titles import read_titles
from bookwheel.store.db.database import Database, batches, rows_among
from bookwheel.store.db.tables import titles

_WORDING = ("author", "series_number", "medium")


def count_works(connection: Connection) -> int:
    """How many works there are."""
    shared = select(titles.c.work_key).group_by(titles.c.work_key).having(func.count() > 1)
    works = _works(connection, [shared])
    total = connection.execute(select(func.count()).select_from(titles)).scalar_one()
    return total - len(works) + len(set(works.values()))


def works_of(connection: Connection, numbers: Iterable[int]) -> dict[int, int]:
    """The work of each of these titles, and of each of their other editions."""
    keys = select(titles.c.work_key)
    return _works(connection, (keys.where(titles.c.number.in_(each)) for each in batches(numbers)))


def records_of_same_book(connection: Connection, numbers: Collection[int]) -> dict[int, set[int]]:
    """For each title, itself, the others of its work, and hidden ones that read the same."""
    works, editions = works_of(connection, numbers), defaultdict(set)
    for title, work in works.items():
        editions[work].add(title)
    found = {number: set(editions[works[number]]) for number in numbers}
    # A renumbered record with no author is in no work. But nor is each issue of a magazine.
    other = titles.alias()
    wording = and_(*(other.c[name].is_not_distinct_from(titles.c[name]) for name in _WORDING))
    pairs = select(titles.c.number, other.c.number).where(
        other.c.title == titles.c.title, other.c.hidden, wording
    )
    for number, same in rows_among(connection, pairs, titles.c.number, numbers):
        found[number].add(same)
    return found


def renew_work_keys(database: Database) -> None:
    """Replace the keys that another release made, in steps that hold up no other writer."""
    outdated = ~titles.c.work_key.startswith(KEY_VERSION)
    renewal = update(titles).where(titles.c.number == bindparam("which"), outdated)
    with database.read() as connection:
        numbers = connection.scalars(select(titles.c.number).where(outdated)).all()
    for batch in batches(numbers, 2_000):
        with database.write() as connection:
            database.lock(connection, "titles")
            keys = [{"which": n, "work_key": key} for n, key, _ in read_titles(connection, batch)]
            connection.execute(renewal, keys)


def _works(connection: Connection, keys: Iterable[Select[str]]) -> dict[int, int]:
    having = (select(titles.c.number).where(titles.c.work_key.in_(each)) for each in keys)
    numbers = {number for query in having for number in connection.scalars(query)}
    keyed = sorted(read_titles(connection, numbers))
    languages = select(titles.c.language, func.count()).group_by(titles.c.language)
    matters = len({each.title.language is None for each in keyed}) > 1
    main = commonest_language(dict(connection.execute(languages).all())) if matters else ""
    originals = find_works(keyed, main)
    return {each.number: keyed[row].number for each, row in zip(keyed, originals, strict=True)}
