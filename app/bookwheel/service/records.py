"""Titles, loans and events that arrive one request at a time."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from bookwheel.engine.index.catalog import Catalog
from bookwheel.errors import InvalidInputError, NotFoundError
from bookwheel.records import EventType, Loan, Title
from bookwheel.service.worker.snapshot import Snapshot
from bookwheel.store.catalog import titles
from bookwheel.store.catalog.changes import announce_titles
from bookwheel.store.db.database import Connection, Database
from bookwheel.store.patrons import rights
from bookwheel.store.patrons.accounts import loans_since
from bookwheel.store.patrons.events import Event, add_events
from bookwheel.store.patrons.loans import LoanCounts, add_loans
from bookwheel.times import DAY, now

NO_SUCH_TITLE = "No title has this id."


class PostedLoan(NamedTuple):
    user_id: str
    title_id: str
    at: int | None


class PostedEvent(NamedTuple):
    patron_key: bytes
    type: EventType
    title_id: str
    row_type: str
    experiment: str | None
    """The one under which its page was made, if that is known."""


def title_number(catalog: Catalog, title_id: str) -> int:
    """That of a title that a caller names."""
    if not (title := catalog.number(title_id)):
        raise NotFoundError(NO_SUCH_TITLE)
    return title


def read_title(database: Database, title_id: str) -> Title:
    with database.read() as connection:
        title = titles.find_title(connection, title_id)
    if not title:
        raise NotFoundError(NO_SUCH_TITLE)
    return title


def read_summaries(
    database: Database, catalog: Catalog, title_ids: Sequence[str]
) -> dict[str, str]:
    """For each title that can be shown its own summary, or else the longest of another edition."""
    shown = (title for title in catalog.numbers(title_ids).tolist() if catalog.showable[title])
    editions = {title: catalog.editions[int(catalog.work[title])].tolist() for title in shown}
    with database.read() as connection:
        found = titles.summaries_of(connection, chain(*editions.values()))
    return {
        catalog.record(title)["id"]: found[title]
        or max((found.get(e, "") for e in others), key=len)
        for title, others in editions.items()
        if title in found
    }


def put_title(database: Database, title: Title) -> None:
    with database.write() as connection:
        changed = titles.save_titles(database, connection, [title])
        titles.mark_posted(connection, title.id)
        if changed:
            announce_titles(connection)


def withdraw_title(database: Database, title_id: str) -> None:
    with database.write() as connection:
        if not titles.withdraw_title(connection, title_id):
            raise NotFoundError(NO_SUCH_TITLE)
        titles.mark_posted(connection, title_id)
        announce_titles(connection)


def post_loans(database: Database, posted: Sequence[PostedLoan]) -> LoanCounts:
    """A loan without a time is happening now, unless it repeats one of the last hour."""
    time = now()
    with database.write() as connection:
        numbers = _numbers(connection, [loan.title_id for loan in posted])
        keys = {user: database.secret.patron_key(user) for user, _, at in posted if at is None}
        recent = loans_since(connection, keys.values(), time - DAY // 24)
        loans = []
        for user, title_id, at in posted:
            title = numbers[title_id]
            loans.append(
                Loan(user, title, recent.get((keys[user], title), time) if at is None else at)
            )
        return add_loans(database, connection, loans, posted=True)


def forget_loan(database: Database, patron_key: bytes, title_id: str) -> None:
    with database.read() as connection:
        numbers = titles.title_numbers(connection, [title_id])
    if not numbers:
        raise NotFoundError(NO_SUCH_TITLE)
    rights.forget(database, patron_key, numbers[title_id])


def post_events(database: Database, snapshot: Snapshot, posted: Sequence[PostedEvent]) -> None:
    with database.read() as connection:
        numbers = _numbers(connection, [event.title_id for event in posted])
    events = []
    for key, kind, title_id, row_type, experiment in posted:
        served = snapshot.recommender(key)
        if experiment not in (None, served.experiment):  # its page is not of this arm's making
            served = snapshot.usual
        events.append(Event(key, kind, numbers[title_id], row_type, served.experiment, served.arm))
    add_events(database, events)


def _numbers(connection: Connection, title_ids: list[str]) -> dict[str, int]:
    numbers = titles.title_numbers(connection, title_ids)
    for position, title_id in enumerate(title_ids):
        if title_id not in numbers:
            raise InvalidInputError(
                f"body.{position}.title_id: no title has this id, so nothing was stored. "
                "Add the title first."
            )
    return numbers
