"""The patron's rights: to see what we hold, and to have it erased."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Connection, delete, func, select, update

from bookwheel.store.catalog.titles import title_ids
from bookwheel.store.catalog.works import records_of_same_book
from bookwheel.store.db.database import Database
from bookwheel.store.db.policy import refuse_opt_in_of_nobody
from bookwheel.store.db.tables import (
    dismissals,
    events,
    forgotten,
    holds,
    loans,
    models,
    patrons,
    predictions,
    titles,
)
from bookwheel.store.patrons.accounts import Patron, clear, enroll, find_patrons, scrub
from bookwheel.store.patrons.forgetting import Marks
from bookwheel.store.patrons.monthly import keep_totals
from bookwheel.store.patrons.preferences import read_preferences
from bookwheel.times import DAY, UNDATED, now, to_datetime

_NOBODY = Patron(number=0, key=b"", stamp="", consent=None, erased_at=None, scrubs=0)
"""Patrons are numbered from 1, so no row belongs to this one."""


class HeldLoan(BaseModel):
    """A loan that is stored."""

    title_id: str
    loaned_at: datetime | None


class PatronData(BaseModel):
    """All that is stored about a patron."""

    loans: list[HeldLoan]
    not_interested: list[str]
    holds: list[str]
    branch: str | None
    preferences: dict[str, list[str]] = Field(
        description="Picked titles and genres, languages, mediums"
    )
    events: list[dict[str, Any]]
    predictions: list[dict[str, Any]]
    opted_in: bool
    opted_out: bool
    erased_at: datetime | None
    forgotten_titles: int = Field(description="How many; we do not know which")


def export(database: Database, key: bytes) -> PatronData:
    """All that is stored about the patron with this key."""
    with database.read() as connection:
        patron = find_patrons(connection, [key]).get(key, _NOBODY)

        def own(table: Any, *order: Any) -> list[Any]:
            named = select(table, titles.c.id).join(titles, titles.c.number == table.c.title)
            return list(
                connection.execute(named.where(table.c.patron == patron.number).order_by(*order))
            )

        marks = select(func.count()).where(
            forgotten.c.patron == patron.number, forgotten.c.until != UNDATED
        )
        return PatronData(
            loans=[
                HeldLoan(title_id=loan.id, loaned_at=to_datetime(loan.at))
                for loan in own(loans, loans.c.at, loans.c.arrival)
            ],
            not_interested=[row.id for row in own(dismissals, titles.c.id)],
            holds=[row.id for row in own(holds, titles.c.id)],
            branch=patron.branch,
            preferences=read_preferences(connection, patron.number)._asdict(),
            events=[
                {
                    "type": event.type,
                    "title_id": event.id,
                    "at": to_datetime(event.at),
                    "row_type": event.row_type,
                    "experiment": event.experiment or None,
                    "arm": event.arm or None,
                }
                for event in own(events, events.c.at)
            ],
            predictions=_predictions(connection, patron),
            opted_in=patron.consent is True,
            opted_out=patron.consent is False,
            erased_at=to_datetime(patron.erased_at or UNDATED),
            forgotten_titles=connection.scalar(marks) or 0,
        )


def _predictions(connection: Connection, patron: Patron) -> list[dict[str, Any]]:
    query = select(models.c.name, models.c.trained_at, predictions.c.works)
    query = query.join(models, models.c.id == predictions.c.model).order_by(models.c.trained_at)
    return [
        {
            "model": name,
            "trained_at": to_datetime(trained_at),
            "title_ids": title_ids(connection, memoryview(works).cast("i").tolist()),
        }
        for name, trained_at, works in connection.execute(
            query.where(predictions.c.patron == patron.number)
        )
    ]


def erase(database: Database, key: bytes, *, opt_out: bool = False) -> None:
    """Remove everything but the time of erasure, which keeps old exports from bringing it back."""
    with _scrubbing(database, key) as (connection, patron):
        until = _erasure_time(connection, patron, loans.c.patron == patron.number)
        clear(connection, patrons.c.number == patron.number, forgotten)
        _set(connection, patron, erased_at=until, consent=False if opt_out else patron.consent)


def forget(database: Database, key: bytes, title: int) -> None:
    """Erase a patron's loans of one book, under any record, and what was predicted from them."""
    with database.read() as connection:
        records = records_of_same_book(connection, [title])[title]
    with _scrubbing(database, key) as (connection, patron):
        erased = (loans.c.patron == patron.number) & loans.c.title.in_(records)
        until = _erasure_time(connection, patron, erased)
        gone = connection.execute(
            delete(loans).where(erased).returning(loans.c.title, loans.c.at)
        ).all()
        connection.execute(
            delete(events).where(events.c.patron == patron.number, events.c.title.in_(records))
        )
        connection.execute(delete(predictions).where(predictions.c.patron == patron.number))
        named, times = {each for each, _ in gone} or {title}, [at for _, at in gone]
        Marks(database, connection, [patron.number]).forget(patron.number, named, until, times)


def resume(database: Database, key: bytes, *, opt_in: bool) -> None:
    """End an opt-out. What was borrowed during it stays unknown."""
    with database.write() as connection:
        patron = enroll(database, connection, [key], lock=True)[key]
        if patron.consent is False:
            _set(connection, patron, consent=None, erased_at=max(now(), patron.erased_at or 0))
        if opt_in:
            _set(connection, patron, consent=True)


def enforce_retention(database: Database) -> None:
    """Remove what is past its time and, under opt-in, all about patrons who are not listed."""
    policy = database.policy
    ended = now() - policy.days_of_events * DAY
    with database.write() as connection:
        database.lock(connection, "erasure", shared=True)
        keep_totals(database, connection, ended)
        connection.execute(delete(events).where(events.c.at < ended))
    with database.write() as connection:
        if policy.retention_days or policy.opt_in:
            database.lock(connection, "erasure")  # before any row, as an erasure takes it
        if policy.retention_days:
            oldest = now() - policy.retention_days * DAY
            undated = (loans.c.at == UNDATED) & (loans.c.arrival < oldest * 1_000)
            expired = undated | ((loans.c.at != UNDATED) & (loans.c.at < oldest))
            affected = patrons.c.number.in_(select(loans.c.patron).where(expired))
            scrub(connection, affected, predictions)
            pairs = connection.execute(select(loans.c.patron, loans.c.title).where(undated))
            Marks(database, connection, ()).expire(pairs)
            connection.execute(delete(loans).where(expired))
        if policy.opt_in:
            refuse_opt_in_of_nobody(connection)
            clear(connection, patrons.c.consent.is_(None))
    database.flush_erased()


@contextmanager
def _scrubbing(database: Database, key: bytes) -> Iterator[tuple[Connection, Patron]]:
    with database.write() as connection:
        enroll(database, connection, [key])  # may wait for an import, so not under the lock
    with database.write() as connection:
        database.lock(connection, "erasure")
        patron = enroll(database, connection, [key], lock=True)[key]
        scrub(connection, patrons.c.number == patron.number)
        yield connection, patron
    database.flush_erased()


def _erasure_time(connection: Connection, patron: Patron, erased: ColumnElement[bool]) -> int:
    """A loan may be dated after our clock, if its system's clock or zone is another."""
    newest = connection.scalar(select(func.max(loans.c.at)).where(erased))
    return max(now(), newest or 0, patron.erased_at or 0)


def _set(connection: Connection, patron: Patron, **values: object) -> None:
    connection.execute(update(patrons).where(patrons.c.number == patron.number).values(**values))
