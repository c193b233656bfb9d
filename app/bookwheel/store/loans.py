"""Adding loans. Imports and the API both come through here, so erasure holds for both."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import count
from operator import itemgetter
from typing import NamedTuple

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    MetaData,
    Table,
    bindparam,
    delete,
    exc,
    exists,
    func,
    literal,
    select,
    true,
    update,
)

from bookwheel.store.database import Database, batches
from bookwheel.store.mirroring import Mirror, find_missing, remove_missing
from bookwheel.store.patrons import (
    Patron,
    find_patrons,
    forgetting_mark,
    forgotten_marks,
    kept_patrons,
)
from bookwheel.store.state import new_token
from bookwheel.store.tables import loans, patrons
from bookwheel.terms import DAY, UNDATED, now

NewLoan = tuple[str, int, int]
"""A `Loan`, or a plain tuple like it, of which a million are made a second sooner."""

_BULK = 10_000
_USER = itemgetter(0)
_KEYS = Table("keys", MetaData(), Column("key", patrons.c.key.type))
_DRAFTS = Table(
    "loans", MetaData(), *(Column(c.name, c.type) for c in loans.c if c.name != "posted")
)


class LoanCounts(NamedTuple):
    added: int
    repeated: int
    withheld: int
    """Not kept because of anonymity, erasure, opting out or the retention period."""


def add_loans(
    database: Database,
    connection: Connection,
    new: Iterable[NewLoan],
    *,
    posted: bool = False,
    mirror: Mirror | None = None,
) -> LoanCounts:
    """With a `mirror`, stored loans that are not among the new ones are removed."""
    intake = _Intake(database, connection)
    with database.staging(connection, _DRAFTS) as staged:
        for batch in batches(new, 50_000):
            database.insert(connection, staged, intake.rows(batch))
        if bulk := intake.kept > _BULK:
            database.analyze(connection, staged)
        if bulk and database.is_postgres:
            connection.exec_driver_sql("SET LOCAL work_mem = '128MB'")  # to sort in memory
        missing = find_missing(database, connection, staged, mirror) if mirror else None
        stored = exists().where(*(key == staged.c[key.name] for key in loans.primary_key))
        connection.execute(delete(staged).where(stored))
        added = _insert(database, connection, staged, posted=posted, bulk=bulk)
        touched = select(staged.c.patron)
        if missing is None:
            late = 0 if intake.all_new else intake.settle(patrons.c.number.in_(touched))
        else:
            database.lock(connection, "erasure")
            late = intake.settle(patrons.c.number.in_(touched.union(select(missing.c.patron))))
            remove_missing(connection, missing)
    return LoanCounts(added - late, intake.kept - added, intake.seen - intake.kept + late)


def _insert(
    database: Database, connection: Connection, staged: Table, *, posted: bool, bulk: bool
) -> int:
    key = (staged.c.patron, staged.c.title, staged.c.at)
    rows = select(*key, func.min(staged.c.arrival), literal(posted)).where(true())
    insert = database.upsert(loans).from_select(loans.c.keys(), rows.group_by(*key).order_by(*key))
    insert = insert.execution_options(preserve_rowcount=True)
    if bulk:  # twice as fast, and fails only if one of these very loans is being posted
        with suppress(exc.IntegrityError), connection.begin_nested():
            return connection.execute(insert).rowcount
    return connection.execute(insert.on_conflict_do_nothing()).rowcount


class _Intake:
    """Decides which loans may be kept."""

    def __init__(self, database: Database, connection: Connection) -> None:
        self.database, self.connection = database, connection
        self.seen = self.kept = 0
        self._start = time.time_ns()
        self._arrivals = count(self._start)
        self._stamp = new_token()
        self.all_new = True
        """Whether we enrolled every patron ourselves, so that nobody else knows of them yet."""
        self._numbers: dict[str, int] = {}
        """0 for a patron of whom nothing is kept."""
        self._scrubbed: dict[int, Patron] = {}
        self._forgotten: dict[int, dict[bytes, int]] = {}
        days = database.settings.retention_days
        self._oldest = now() - days * DAY if days else UNDATED

    def rows(self, batch: Sequence[NewLoan]) -> list[tuple[int, int, int, int]]:
        numbers, scrubbed, oldest = self._numbers, self._scrubbed, self._oldest
        self._meet(set(map(_USER, batch)).difference(numbers), bulk=len(batch) > _BULK)
        rows = [
            (number, title, at, arrival)
            for (user_id, title, at), arrival in zip(batch, self._arrivals, strict=False)
            if (number := numbers[user_id])
            and (at >= oldest or at == UNDATED)
            and not (number in scrubbed and self._was_erased(scrubbed[number], title, at))
        ]
        self.seen += len(batch)
        self.kept += len(rows)
        return rows

    def settle(self, touched: ColumnElement[bool]) -> int:
        """Lock the patrons, and take back what was erased while we worked. Returns how much.

        The locks come last so that a long import holds up nobody. An erasure that comes later
        waits for our commit, and then finds these loans.
        """
        locking = select(patrons.c.number, patrons.c.key, patrons.c.scrubs).where(touched)
        locked = self.connection.execute(locking.order_by(patrons.c.key).with_for_update())
        before = {patron.number: patron.scrubs for patron in self._scrubbed.values()}
        changed = [key for number, key, scrubs in locked if scrubs != before.get(number, 0)]
        self.connection.execute(update(patrons).where(touched).values(stamp=self._stamp))
        scrubbed = find_patrons(self.connection, changed).values()
        self._forgotten |= forgotten_marks(self.connection, (p.number for p in scrubbed))
        erased = [key for patron in scrubbed for key in self._erased_since_start(patron)]
        if erased:
            one = (column == bindparam(column.name) for column in loans.primary_key)
            self.connection.execute(delete(loans).where(*one), erased)
        return len(erased)

    def _meet(self, user_ids: set[str], *, bulk: bool) -> None:
        self._numbers |= dict.fromkeys(user_ids, 0)
        people = {
            self.database.secret.patron_key(user_id): user_id
            for user_id in user_ids
            if user_id not in self.database.settings.anonymous_patrons
        }
        if bulk and people and not self.database.settings.opt_in:
            for key, number in self._enroll_new(people):
                self._numbers[people.pop(key)] = number
        kept = kept_patrons(self.database, self.connection, people)
        self._numbers |= {people[key]: patron.number for key, patron in kept.items()}
        self.all_new &= not kept
        scrubbed = {patron.number: patron for patron in kept.values() if patron.scrubs}
        self._scrubbed |= scrubbed
        self._forgotten |= forgotten_marks(self.connection, scrubbed)

    def _enroll_new(self, keys: Iterable[bytes]) -> Sequence[tuple[bytes, int]]:
        """The keys and numbers of those who were new, five times as fast as `kept_patrons`."""
        with self.database.staging(self.connection, _KEYS) as staged:
            self.database.insert(self.connection, staged, zip(keys))
            # As NOT EXISTS, Postgres would read all patrons again for each batch.
            number = select(patrons.c.number).where(patrons.c.key == staged.c.key).scalar_subquery()
            rows = select(staged.c.key, literal(self._stamp)).where(number.is_(None))
            insert = self.database.upsert(patrons).from_select(
                ["key", "stamp"], rows.order_by("key")
            )
            insert = insert.on_conflict_do_nothing()
            return self.connection.execute(insert.returning(patrons.c.key, patrons.c.number)).all()

    def _was_erased(self, patron: Patron, title: int, at: int) -> bool:
        if patron.erased_at is not None and at <= patron.erased_at:
            return True
        marks = self._forgotten.get(patron.number, {})
        until = marks and marks.get(forgetting_mark(self.database, patron.number, title))
        return isinstance(until, int) and at <= until

    def _erased_since_start(self, patron: Patron) -> Iterator[dict[str, int]]:
        ours = (loans.c.patron == patron.number) & (loans.c.arrival >= self._start)
        for title, at in self.connection.execute(select(loans.c.title, loans.c.at).where(ours)):
            kept = patron.is_kept(self.database.settings.opt_in)
            if not kept or self._was_erased(patron, title, at):
                yield {"patron": patron.number, "title": title, "at": at}
