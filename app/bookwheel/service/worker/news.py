"""What a worker follows apart from its snapshot, since it changes often and retires no page."""

from collections.abc import Sequence
from typing import NamedTuple

from bookwheel.engine.index.shelves import Shelves
from bookwheel.store.catalog.shelves import read_shelves
from bookwheel.store.db.database import Database
from bookwheel.store.db.state import read_state
from bookwheel.store.runs import LoggedRun, read_runs
from bookwheel.times import MINUTE, now

_UNKNOWN = Shelves()


class News(NamedTuple):
    """The shelves and the last runs, as of one pulse of the database."""

    pulse: int = 0
    shelves: Shelves = _UNKNOWN
    shelves_at: int | None = None
    runs: Sequence[LoggedRun] = ()

    def fresh_shelves(self, minutes: float) -> Shelves:
        """The shelves, or ones that know nothing if they were last current longer ago."""
        return self.shelves if (self.shelves_at or 0) > now() - minutes * MINUTE else _UNKNOWN


def read_news(database: Database, before: News) -> News:
    """The news now. A library that never tells what is out pays nothing for the shelves."""
    with database.read() as connection:
        state = read_state(connection)
        shelves = read_shelves(connection, before.shelves) if state.shelves_at else _UNKNOWN
        return News(state.pulse, shelves, state.shelves_at, read_runs(connection))
