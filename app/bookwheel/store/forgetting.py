"""Marks that let an import recognize a forgotten loan, without our keeping what it was.

A mark is a keyed hash of the patron and a title, or of the patron and a loan's time. A title's
mark holds for loans up to its `until`, under any record of the same book. A time's mark finds the
loan under a record that looks nothing like the first, as after a merge.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from sqlalchemy import Connection, select

from bookwheel.store.database import Database, batches
from bookwheel.store.rezoning import erased_until
from bookwheel.store.tables import forgotten
from bookwheel.store.titles import records_of_same_book
from bookwheel.terms import UNDATED

LoanKey = tuple[int, int, int]
"""Patron, title and time."""


def mark_forgotten(
    database: Database,
    connection: Connection,
    patron: int,
    title: int,
    until: int,
    times: Iterable[int],
) -> None:
    """A patron's loans of a title, which were of these times, must not come back."""
    mark = _title_mark(database, patron, title)
    insert = database.upsert(forgotten).values(patron=patron, mark=mark, until=until)
    connection.execute(
        insert.on_conflict_do_update(index_elements=["patron", "mark"], set_={"until": until})
    )
    dated = (at for at in times if at != UNDATED)
    _add(database, connection, ((patron, _time_mark(database, patron, at)) for at in dated))


def mark_expired(
    database: Database, connection: Connection, undated: Iterable[tuple[int, int]]
) -> None:
    """By patron and title. Without a date, such a loan would pass for new in the next export."""
    _add(database, connection, ((p, _title_mark(database, p, title)) for p, title in undated))


def find_forgotten(
    database: Database, connection: Connection, new: Iterable[LoanKey], *, posted: bool
) -> set[LoanKey]:
    """Those of some loans, none of which is stored, that were forgotten or have expired."""
    by_patron = defaultdict(list)
    for loan in new:
        by_patron[loan[0]].append(loan)
    marks = _read_marks(database, connection, by_patron, posted=posted)
    reach = {patron: max(own.values()) for patron, own in marks.items()}
    early = [loan for patron in marks for loan in by_patron[patron] if loan[2] <= reach[patron]]
    records = records_of_same_book(connection, {title for _, title, _ in early})

    def by_title(patron: int, title: int, at: int) -> bool:
        untils = (marks[patron].get(_title_mark(database, patron, each)) for each in records[title])
        return any(until is not None and at <= until for until in untils)

    found = {loan for loan in early if by_title(*loan)}
    if posted:  # one at a time, so another loan of that day would look like the forgotten one
        return found
    # Books that went out together share a time, which thus counts only if no title explains it.
    explained = {(patron, at) for patron, _, at in found}
    return found.union(
        (patron, title, at)
        for patron, title, at in early
        if (patron, at) not in explained and _time_mark(database, patron, at) in marks[patron]
    )


def _read_marks(
    database: Database, connection: Connection, patrons: Collection[int], *, posted: bool
) -> dict[int, dict[bytes, int]]:
    marks: dict[int, dict[bytes, int]] = defaultdict(dict)
    for batch in batches(patrons):
        theirs = select(forgotten).where(forgotten.c.patron.in_(batch))
        for patron, mark, until in connection.execute(theirs):
            marks[patron][mark] = until if posted else erased_until(database.policy, until)
    return marks


def _add(database: Database, connection: Connection, marks: Iterator[tuple[int, bytes]]) -> None:
    for batch in batches(marks):
        rows = [{"patron": patron, "mark": mark, "until": UNDATED} for patron, mark in batch]
        connection.execute(database.upsert(forgotten).on_conflict_do_nothing(), rows)


def _title_mark(database: Database, patron: int, title: int) -> bytes:
    return database.secret.derive("forgotten", f"{patron} {title}".encode(), 16)


def _time_mark(database: Database, patron: int, at: int) -> bytes:
    return database.secret.derive("forgotten", f"{patron} at {at}".encode(), 16)
