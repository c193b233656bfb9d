"""Marks that let an import recognize a forgotten loan, without our keeping what it was.

A title's mark is a keyed hash of patron and title. It holds for loans up to its `until`, under any
record of the same book; for a loan that expired, that is the undated ones alone. A day's marks
count the loans of that day that were forgotten. They find one under a record that looks nothing
like the first, as after a merge.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import count, islice

from sqlalchemy import ColumnElement, Connection, select

from bookwheel.store.catalog.works import records_of_same_book
from bookwheel.store.db.database import Database, batches, rows_among
from bookwheel.store.db.tables import forgotten, loans
from bookwheel.store.patrons.rezoning import erased_until, readings
from bookwheel.times import UNDATED, day_of

type LoanKey = tuple[int, int, int]
"""Patron, title and time."""


def stored_loans(
    connection: Connection, patrons: Iterable[int], arrived: ColumnElement[bool]
) -> set[LoanKey]:
    """These patrons' loans that meet a condition on their arrival."""
    query = select(*loans.primary_key).where(arrived)
    return set(map(tuple, rows_among(connection, query, loans.c.patron, patrons)))


class Marks:
    """Some patrons' marks of forgotten loans. Those of some patrons."""

    def __init__(self, database: Database, connection: Connection, patrons: Iterable[int]) -> None:
        self._database, self._connection = database, connection
        self._until: dict[int, dict[bytes, int]] = defaultdict(dict)
        theirs = rows_among(connection, select(forgotten), forgotten.c.patron, patrons)
        for patron, mark, until in theirs:
            self._until[patron][mark] = until

    def forget(self, patron: int, titles: Iterable[int], until: int, times: Iterable[int]) -> None:
        """A patron's loans of these titles, which were of these times, must not come back."""
        insert = self._database.upsert(forgotten).on_conflict_do_update(
            index_elements=["patron", "mark"], set_={"until": until}
        )
        marks = (self._mark(patron, title) for title in titles)
        self._connection.execute(
            insert, [{"patron": patron, "mark": m, "until": until} for m in marks]
        )
        for day, loans_that_day in Counter(map(self._day, set(times) - {UNDATED})).items():
            unused = (m for m in self._day_marks(patron, day) if m not in self._until[patron])
            self._add((patron, mark) for mark in islice(unused, loans_that_day))

    def expire(self, undated: Iterable[tuple[int, int]]) -> None:
        """By patron and title. Without a date, such a loan would pass for new in an export."""
        self._add((patron, self._mark(patron, title)) for patron, title in undated)

    def among(self, new: Iterable[LoanKey], since: int, *, posted: bool) -> set[LoanKey]:
        """Those of the loans that arrived `since` which were forgotten or have expired."""
        policy = self._database.policy

        def reach(until: int) -> int:
            return until if posted else erased_until(policy, until)

        latest = {patron: reach(max(own.values())) for patron, own in self._until.items()}
        early = [loan for loan in new if loan[2] <= latest.get(loan[0], UNDATED - 1)]
        records = records_of_same_book(self._connection, {title for _, title, _ in early})
        whose = {patron for patron, _, _ in early}
        held = stored_loans(self._connection, whose, loans.c.arrival < since)
        found, others = set(), []
        for patron, title, at in early:
            untils = (self._until[patron].get(self._mark(patron, each)) for each in records[title])
            if any(
                (patron, each, t) in held for each in records[title] for t in readings(policy, at)
            ):
                continue  # a loan that we have, under a new number or time
            if any(until is not None and at <= reach(until) for until in untils):
                found.add((patron, title, at))
            elif at != UNDATED and not posted:  # an export has all of a day, and a post does not
                others.append((patron, title, at))
        explained = Counter((patron, self._day(at)) for patron, _, at in found if at != UNDATED)
        return found.union(
            (patron, title, at)
            for patron, title, at in others
            if self._forgotten_then(patron, at) > explained[patron, self._day(at)]
        )

    def _forgotten_then(self, patron: int, at: int) -> int:
        """How many loans of that day were forgotten."""
        days = {self._day(each) for each in readings(self._database.policy, at)}
        own = self._until[patron]
        return max(
            next(n for n, mark in enumerate(self._day_marks(patron, day)) if mark not in own)
            for day in days
        )

    def _add(self, marks: Iterator[tuple[int, bytes]]) -> None:
        for batch in batches(marks):
            rows = [{"patron": patron, "mark": mark, "until": UNDATED} for patron, mark in batch]
            self._connection.execute(
                self._database.upsert(forgotten).on_conflict_do_nothing(), rows
            )

    def _day(self, at: int) -> date:
        return day_of(at, self._database.policy.zone)

    def _day_marks(self, patron: int, day: date) -> Iterator[bytes]:
        return (self._mark(patron, f"{day} {n}") for n in count())

    def _mark(self, patron: int, what: int | str) -> bytes:
        return self._database.secret.derive("forgotten", f"{patron} {what}".encode(), 16)
