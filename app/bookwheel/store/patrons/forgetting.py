"""Marks that let an import recognize a forgotten loan, without our keeping what it was.

A title's mark is a keyed hash of patron and title. It holds for loans up to its `until`, under any
record of the same book; for a loan that expired, that is the undated ones alone. A day's marks
count the loans of that day that were forgotten. They find one under a record that looks nothing
like the first, as after a merge.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from datetime import date
from itertools import count, islice

from sqlalchemy import Connection, select

from bookwheel.store.catalog.titles import records_of_same_book
from bookwheel.store.db.database import Database, batches
from bookwheel.store.db.tables import forgotten, loans
from bookwheel.store.patrons.rezoning import erased_until, readings
from bookwheel.times import UNDATED, day_of

LoanKey = tuple[int, int, int]
"""Patron, title and time."""


class Marks:
    """Those of some patrons."""

    def __init__(self, database: Database, connection: Connection, patrons: Iterable[int]) -> None:
        self._database, self._connection = database, connection
        self._until: dict[int, dict[bytes, int]] = defaultdict(dict)
        for batch in batches(patrons):
            theirs = select(forgotten).where(forgotten.c.patron.in_(batch))
            for patron, mark, until in connection.execute(theirs):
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
        held = self._held_before({patron for patron, _, _ in early}, since)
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

    def _held_before(self, patrons: Collection[int], arrival: int) -> set[LoanKey]:
        query = select(loans.c.patron, loans.c.title, loans.c.at).where(loans.c.arrival < arrival)
        return {
            (patron, title, at)
            for batch in batches(patrons)
            for patron, title, at in self._connection.execute(
                query.where(loans.c.patron.in_(batch))
            )
        }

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
