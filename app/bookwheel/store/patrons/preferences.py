"""What patrons tell us themselves: their picks, languages and formats, and what they take back."""

from collections.abc import Collection
from typing import Any

import orjson
from sqlalchemy import Connection, delete, select

from bookwheel.errors import ConflictError
from bookwheel.records import Preferences
from bookwheel.store.db.database import Database
from bookwheel.store.db.tables import dismissals, events, preferences
from bookwheel.store.patrons.accounts import find_patrons, kept_patrons, restamp


def parse_preferences(body: str | None) -> Preferences:
    """From the text that is stored, if any is."""
    return Preferences(**{name: tuple(each) for name, each in orjson.loads(body or "{}").items()})


def read_preferences(connection: Connection, patron: int) -> Preferences:
    """Those of the patron with this number."""
    body = select(preferences.c.body).where(preferences.c.patron == patron)
    return parse_preferences(connection.scalar(body))


def change_preferences(database: Database, key: bytes, **changes: Any) -> None:
    """Replace some fields, unless nothing may be kept about the patron."""
    with database.write() as connection:
        if not (patron := kept_patrons(database, connection, [key], lock=True).get(key)):
            raise ConflictError(
                "Recommendations are turned off for this patron, so nothing is kept."
            )
        changed = read_preferences(connection, patron.number)._replace(**changes)
        connection.execute(delete(preferences).where(preferences.c.patron == patron.number))
        if any(changed):
            body = orjson.dumps(changed._asdict()).decode()
            connection.execute(preferences.insert().values(patron=patron.number, body=body))
        restamp(connection, [patron.number])
    database.flush_erased()


def undo_dismissal(database: Database, key: bytes, titles: Collection[int]) -> None:
    """Take back "not interested" in these titles."""
    with database.write() as connection:
        for patron in find_patrons(connection, [key], lock=True).values():
            said = delete(events).where(events.c.type == "not_interested")
            for table, marks in ((dismissals, delete(dismissals)), (events, said)):
                connection.execute(
                    marks.where(table.c.patron == patron.number, table.c.title.in_(titles))
                )
            restamp(connection, [patron.number])
    database.flush_erased()
