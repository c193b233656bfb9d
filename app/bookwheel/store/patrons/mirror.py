"""Make patrons' stored loans and holds the same as those in the library's system."""

import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import (
    Connection,
    Table,
    bindparam,
    delete,
    literal,
    select,
    update,
)

from bookwheel.records import History
from bookwheel.store.catalog.titles import EXPORT_DELAY, title_numbers
from bookwheel.store.db.database import Database, rows_among
from bookwheel.store.db.tables import (
    dismissals,
    holds,
    loan_keys,
    loans,
    patrons,
    predictions,
    preferences,
)
from bookwheel.store.patrons.accounts import Patron, kept_patrons, restamp, scrub
from bookwheel.store.patrons.forgetting import LoanKey, Marks
from bookwheel.store.patrons.loans import add_loans
from bookwheel.store.patrons.rezoning import readings
from bookwheel.times import UNDATED, now

_IDS = loan_keys("ids", "source_id")


class Leavers(NamedTuple):
    """Patrons whom the system no longer lists. Their loans turn up again if they were merged."""

    patrons: Mapping[int, Patron]
    loans: Mapping[int, tuple[int, int]]
    """The patron and title of each, by its id in the system."""


def read_leavers(connection: Connection, leaving: Collection[Patron]) -> Leavers:
    """The leaving patrons with their loans. Call it before they are removed."""
    by_number = {patron.number: patron for patron in leaving}
    theirs = _stored_loans(connection, by_number)
    return Leavers(by_number, {row.source_id: (row.patron, row.title) for row in theirs})


def mirror_histories(
    database: Database, histories: Sequence[History], leavers: Leavers
) -> Counter[str]:
    """Store whole histories in place of their patrons' earlier ones. Returns what changed."""
    keyed = {database.secret.patron_key(each.user_id): each for each in histories}
    with database.one_at_a_time("import"), database.write() as connection:
        database.lock(connection, "erasure")
        kept = kept_patrons(database, connection, keyed, lock=True)
        mirror = _Mirror(database, connection, {p: keyed[key] for key, p in kept.items()}, leavers)
        changes = mirror.replace_loans()
        mirror.replace_the_rest()
    return changes


class _Mirror:
    def __init__(
        self,
        database: Database,
        connection: Connection,
        histories: Mapping[Patron, History],
        leavers: Leavers,
    ) -> None:
        self._database, self._connection, self._leavers = database, connection, leavers
        self._histories = {patron.number: each for patron, each in histories.items()}
        self._patrons = {patron.number: patron for patron in histories}
        named = (title for h in histories.values() for _, title, _ in (*h.loans, *h.holds))
        self._numbers = title_numbers(connection, filter(None, named))

    def replace_loans(self) -> Counter[str]:
        connection = self._connection
        stored = {row[:3]: row for row in _stored_loans(connection, self._patrons)}
        wanted = self._wanted(stored.values())
        new = [key for key in wanted if key not in stored]
        self._inherit(wanted, new)
        named = ((self._histories[patron].user_id, title, at) for patron, title, at in new)
        added = add_loans(self._database, connection, named).added if new else 0
        self._set_ids(
            (*key, source_id)
            for key, source_id in wanted.items()
            if key not in stored or stored[key].source_id != source_id
        )
        lately = (now() - EXPORT_DELAY) * 1_000
        gone = [
            key
            for key, row in stored.items()
            if key not in wanted and (row.source_id or not (row.posted and row.arrival > lately))
        ]
        if gone:
            scrub(connection, patrons.c.number.in_({key[0] for key in gone}), predictions)
            self._delete(loans, gone)
        return Counter({"loans added": added, "loans removed": len(gone)})

    def replace_the_rest(self) -> None:
        """Holds, branches and digests. An erasure bars the holds that were placed before it."""
        connection = self._connection
        stored = set(
            map(tuple, rows_among(connection, select(holds), holds.c.patron, self._patrons))
        )
        wanted = {
            (number, self._numbers[title_id])
            for number, history in self._histories.items()
            for _, title_id, at in history.holds
            if title_id in self._numbers and at > (self._patrons[number].erased_at or UNDATED - 1)
        }
        self._delete(holds, stored - wanted)
        self._database.insert(connection, holds, wanted - stored)
        borrowing = select(loans.c.patron).distinct()
        readers = {
            row[0] for row in rows_among(connection, borrowing, loans.c.patron, self._patrons)
        }
        rows = [
            {
                "whose": number,
                "branch": each.branch if number in readers else None,
                "digest": each.digest,
            }
            for number, each in self._histories.items()
        ]
        if rows:
            connection.execute(update(patrons).where(patrons.c.number == bindparam("whose")), rows)
        moved = (n for n in readers if self._histories[n].branch != self._patrons[n].branch)
        restamp(connection, {patron for patron, _ in stored ^ wanted}.union(moved))

    def _wanted(self, stored: Iterable[Any]) -> dict[LoanKey, int]:
        """Each loan with its id. One whose copy was weeded keeps the title that we have."""
        by_id, by_time = {}, defaultdict(list)
        for row in stored:
            if row.source_id is None:  # from a file
                by_time[row.patron, row.at].append(row.title)
            else:
                by_id[row.source_id] = row.title
        wanted = dict[LoanKey, int]()
        for patron, history in self._histories.items():
            for source_id, title_id, at in history.loans:
                _, inherited = self._leavers.loans.get(source_id, (0, 0))
                title = self._numbers.get(title_id) or by_id.get(source_id) or inherited
                times = () if title else readings(self._database.policy, at)
                filed = (by_time[patron, time] for time in times if (patron, time) in by_time)
                for each in [title] if title else next(filed, ()):
                    wanted.setdefault((patron, each, at), source_id)
        return wanted

    def _inherit(self, wanted: Mapping[LoanKey, int], new: Sequence[LoanKey]) -> None:
        """A merged patron's choices pass to the one who stays. What they erased stays erased."""
        leavers, connection = self._leavers, self._connection
        merges = {(leavers.loans[wanted[k]][0], k[0]) for k in new if wanted[k] in leavers.loans}
        for leaver, keeper in merges:
            for table in (dismissals, preferences):
                theirs = select(literal(keeper), table.c[1]).where(table.c.patron == leaver)
                insert = self._database.upsert(table).from_select(table.c.keys(), theirs)
                connection.execute(insert.on_conflict_do_nothing())
            unseen = [
                (leaver, *k[1:]) for k in new if k[0] == keeper and wanted[k] not in leavers.loans
            ]
            marks = Marks(self._database, connection, [leaver, keeper])
            until = leavers.patrons[leaver].erased_at or UNDATED - 1
            erased = marks.among(unseen, time.time_ns(), posted=False)
            if erased := erased.union(key for key in unseen if key[2] <= until):
                scrub(connection, patrons.c.number == keeper)  # only then are marks looked for
                marks.forget(keeper, {key[1] for key in erased}, now(), [key[2] for key in erased])

    def _set_ids(self, rows: Iterable[tuple[int, ...]]) -> None:
        with self._database.staging(self._connection, _IDS) as staged:
            self._database.insert(self._connection, staged, rows)
            same = (key == staged.c[key.name] for key in loans.primary_key)
            theirs = loans.c.patron.in_(self._patrons)
            self._connection.execute(
                update(loans).where(theirs, *same).values(source_id=staged.c.source_id)
            )

    def _delete(self, table: Table, keys: Iterable[tuple[int, ...]]) -> None:
        same = (key == bindparam(f"its_{key.name}") for key in table.primary_key)
        names = [f"its_{key.name}" for key in table.primary_key]
        if rows := [dict(zip(names, key, strict=True)) for key in keys]:
            self._connection.execute(delete(table).where(*same), rows)


def _stored_loans(connection: Connection, numbers: Iterable[int]) -> Iterable[Any]:
    return rows_among(connection, select(loans), loans.c.patron, numbers)
