"""What patrons do with their carousels."""

from collections.abc import Sequence
from typing import NamedTuple

from bookwheel.records import EventType
from bookwheel.store.db.database import Database
from bookwheel.store.db.tables import dismissals, events
from bookwheel.store.patrons.accounts import kept_patrons, restamp
from bookwheel.times import day_number, day_of, now


class Event(NamedTuple):
    """Something that a patron saw or did."""

    patron_key: bytes
    type: EventType
    title: int
    row_type: str
    experiment: str
    arm: str


def add_events(database: Database, new: Sequence[Event]) -> None:
    """The same event counts once a day. Nothing is kept about patrons who opted out."""
    at = now()
    day = day_number(day_of(at, database.policy.zone))
    with database.write() as connection:
        patrons = kept_patrons(database, connection, {e.patron_key for e in new}, lock=True)
        rows = [
            event._asdict() | {"patron": patron.number, "at": at, "day": day}
            for event in new
            if (patron := patrons.get(event.patron_key))
        ]
        if rows:
            connection.execute(database.upsert(events).on_conflict_do_nothing(), rows)
        if dismissed := [row for row in rows if row["type"] == "not_interested"]:
            connection.execute(database.upsert(dismissals).on_conflict_do_nothing(), dismissed)
            restamp(connection, {row["patron"] for row in dismissed})
