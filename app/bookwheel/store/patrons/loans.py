"""Adding loans. Imports and the API both come through here, so erasure holds for both."""

import time
from collections.abc import Collection, Iterable, Sequence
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
    delete,
    exc,
    exists,
    func,
    literal,
    select,
    true,
    tuple_,
    update,
)

from bookwheel.records import NewLoan
from bookwheel.store.db.database import Database, batches
from bookwheel.store.db.state import new_token
from bookwheel.store.db.tables import forgotten, loan_keys, loans, patrons, predictions
from bookwheel.store.patrons.accounts import Patron, find_patrons, is_kept, kept_patrons, scrub
from bookwheel.store.patrons.forgetting import LoanKey, Marks, stored_loans
from bookwheel.store.patrons.replace import Replacement, find_missing, remove_loans
from bookwheel.store.patrons.rezoning import erased_until, find_misdated
from bookwheel.times import DAY, UNDATED, now

_BULK = 10_000
_USER = itemgetter(0)
_KEYS = Table("keys", MetaData(), Column("key", patrons.c.key.type))
_KEY = ("patron", "title", "at")
_ERASED = loan_keys("erased")
_DRAFTS = loan_keys("loans", "arrival")


class LoanCounts(NamedTuple):
    """What became of the loans that were given."""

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
    replacement: Replacement | None = None,
) -> LoanCounts:
    """Store the loans that may be kept.

    With a `replacement`, stored loans that are not among the new ones are removed.
    """
    intake = _Intake(database, connection, posted=posted)
    with database.staging(connection, _DRAFTS) as staged:
        for batch in batches(new, 50_000):
            database.insert(connection, staged, intake.rows(batch))
        if bulk := intake.kept > _BULK:
            database.analyze(connection, staged)
        if bulk and database.is_postgres:
            connection.exec_driver_sql("SET LOCAL work_mem = '128MB'")  # to sort in memory
        misdated = find_misdated(database.policy, connection, staged)
        missing = replacement and find_missing(database, connection, staged, misdated, replacement)
        stored = exists().where(*(key == staged.c[key.name] for key in loans.primary_key))
        connection.execute(delete(staged).where(stored))
        intake.drop_forgotten(staged)
        added = _insert(database, connection, staged, posted=posted, bulk=bulk)
        touched = select(staged.c.patron)
        if missing is None:
            late = 0 if intake.all_new else intake.settle(patrons.c.number.in_(touched))
        else:
            database.lock(connection, "erasure")
            late = intake.settle(patrons.c.number.in_(touched.union(select(missing.c.patron))))
            scrub(connection, patrons.c.number.in_(select(missing.c.patron)), predictions)
            remove_loans(connection, missing)
        moved = 0 if misdated is None else remove_loans(connection, misdated)
    added = max(added - late - moved, 0)
    return LoanCounts(added, intake.kept - late - added, intake.seen - intake.kept + late)


def _insert(
    database: Database, connection: Connection, staged: Table, *, posted: bool, bulk: bool
) -> int:
    key = (staged.c.patron, staged.c.title, staged.c.at)
    rows = select(*key, func.min(staged.c.arrival), literal(posted)).where(true())
    insert = database.upsert(loans).from_select(
        [*staged.c.keys(), "posted"], rows.group_by(*key).order_by(*key)
    )
    insert = insert.execution_options(preserve_rowcount=True)
    if bulk:  # twice as fast, and fails only if one of these very loans is being posted
        with suppress(exc.IntegrityError), connection.begin_nested():
            return connection.execute(insert).rowcount
    return connection.execute(insert.on_conflict_do_nothing()).rowcount


class _Intake:
    """Decides which loans may be kept."""

    def __init__(self, database: Database, connection: Connection, *, posted: bool) -> None:
        self.database, self.connection = database, connection
        self._policy, self._posted = database.policy, posted
        self.seen = self.kept = 0
        self._start = time.time_ns()
        self._arrivals = count(self._start)
        self._stamp = new_token()
        self.all_new = True
        """Whether we enrolled every patron ourselves, so that nobody else knows of them yet."""
        self._numbers: dict[str, int] = {}
        """0 for a patron of whom nothing is kept."""
        self._scrubbed: dict[int, Patron] = {}
        self._erased_until: dict[int, int] = {}
        days = self._policy.retention_days
        self._oldest = now() - days * DAY if days else UNDATED

    def rows(self, batch: Sequence[NewLoan]) -> list[tuple[int, int, int, int]]:
        numbers, erased, oldest = self._numbers, self._erased_until, self._oldest
        self._meet(set(map(_USER, batch)).difference(numbers), bulk=len(batch) > _BULK)
        rows = [
            (number, title, at, arrival)
            for (user_id, title, at), arrival in zip(batch, self._arrivals, strict=False)
            if (number := numbers[user_id])
            and (at >= oldest or at == UNDATED)
            and not (number in erased and at <= erased[number])
        ]
        self.seen += len(batch)
        self.kept += len(rows)
        return rows

    def drop_forgotten(self, staged: Table) -> None:
        if self._scrubbed:
            keys = select(*staged.c[_KEY]).where(staged.c.patron.in_(select(forgotten.c.patron)))
            self.kept -= self._delete(staged, self._forgotten(self.connection.execute(keys)))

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
        return self._delete(loans, self._erased_since_start(scrubbed))

    def _meet(self, user_ids: set[str], *, bulk: bool) -> None:
        self._numbers |= dict.fromkeys(user_ids, 0)
        people = {self.database.secret.patron_key(user_id): user_id for user_id in user_ids}
        for anonymous in self._policy.anonymous_patrons:
            people.pop(bytes.fromhex(anonymous), None)
        if bulk and people and not self._policy.opt_in:
            for key, number in self._enroll_new(people):
                self._numbers[people.pop(key)] = number
        kept = kept_patrons(self.database, self.connection, people)
        self._numbers |= {people[key]: patron.number for key, patron in kept.items()}
        self.all_new &= not kept
        self._note_erasures(patron for patron in kept.values() if patron.scrubs)

    def _note_erasures(self, scrubbed: Iterable[Patron]) -> None:
        for patron in scrubbed:
            self._scrubbed[patron.number] = patron
            if (at := patron.erased_at) is not None:
                until = at if self._posted else erased_until(self._policy, at)
                self._erased_until[patron.number] = until

    def _enroll_new(self, keys: Iterable[bytes]) -> Sequence[tuple[bytes, int]]:
        """The keys and numbers of those who were new, five times as fast as `kept_patrons`."""
        with self.database.staging(self.connection, _KEYS) as staged:
            self.database.insert(self.connection, staged, zip(keys))
            # As NOT EXISTS, Postgres would read all patrons again for each batch.
            number = select(patrons.c.number).where(patrons.c.key == staged.c.key).scalar_subquery()
            rows = select(staged.c.key, literal(self._stamp)).where(number.is_(None))
            insert = self.database.upsert(patrons).on_conflict_do_nothing()
            insert = insert.from_select(["key", "stamp"], rows.order_by("key"))
            return self.connection.execute(insert.returning(patrons.c.key, patrons.c.number)).all()

    def _forgotten(self, new: Iterable[LoanKey]) -> set[LoanKey]:
        marks = Marks(self.database, self.connection, self._scrubbed)
        return marks.among(new, self._start, posted=self._posted)

    def _erased_since_start(self, scrubbed: Collection[Patron]) -> set[LoanKey]:
        self._note_erasures(scrubbed)
        gone = {
            patron.number for patron in scrubbed if not is_kept(patron.consent, self._policy.opt_in)
        }
        numbers = (patron.number for patron in scrubbed)
        ours = stored_loans(self.connection, numbers, loans.c.arrival >= self._start)
        return self._forgotten(ours).union(
            (patron, title, at)
            for patron, title, at in ours
            if patron in gone or at <= self._erased_until.get(patron, UNDATED - 1)
        )

    def _delete(self, table: Table, keys: set[LoanKey]) -> int:
        if not keys:
            return 0
        with self.database.staging(self.connection, _ERASED) as erased:
            self.database.insert(self.connection, erased, map(tuple, keys))
            among = tuple_(*table.c[_KEY]).in_(select(erased))
            return self.connection.execute(delete(table).where(among)).rowcount
