"""Evergreen, by read-only SQL. The queries are in evergreen.sql."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import blake2b
from importlib.resources import files
from threading import Timer
from typing import Any

import orjson
import psycopg

from bookwheel.errors import SourceError
from bookwheel.store.db.database import hang_up
from bookwheel.sync.feeds.base import too_slow
from bookwheel.sync.feeds.queries import Answer, QueryFeed

_SQL = files(__package__).joinpath("evergreen.sql").read_text("utf-8")
_QUERIES = dict(re.findall(r"^-- name: (\w+)\n(.*?);$", _SQL, re.MULTILINE | re.DOTALL))


class EvergreenFeed(QueryFeed):
    """One connection, which holds no transaction open between queries."""

    system = "evergreen"

    def __init__(self, address: str, seconds: float) -> None:
        self._seconds = seconds
        try:
            self._connection = psycopg.connect(
                address, connect_timeout=int(min(seconds, 10)) + 1, prepare_threshold=None
            )
        except psycopg.Error:  # its message may quote the address, with the password
            raise SourceError(
                "Evergreen's database cannot be reached, or refuses the user. Check that it is "
                "running, and BOOKWHEEL_SOURCE_URL."
            ) from None
        self._connection.read_only = True

    def run(self, query: str, **values: Any) -> Answer:
        """A name in braces stands for the text of that query."""
        with self._in_time(), self._connection.transaction():
            limit = (
                f"SET LOCAL statement_timeout = {int(self._seconds * 1_000)}; SET LOCAL jit = off"
            )
            self._connection.execute(limit)
            cursor = self._connection.execute(_QUERIES[query].format_map(_QUERIES), values)
            columns, rows = [column.name for column in cursor.description or ()], cursor.fetchall()
        digest = (
            blake2b(orjson.dumps(rows), digest_size=16).hexdigest() if "unless" in values else ""
        )
        return Answer(columns, None if digest == values.get("unless") else rows, digest)

    def close(self) -> None:
        """Hang up."""
        self._connection.close()

    @contextmanager
    def _in_time(self) -> Iterator[None]:
        """A server that is frozen obeys no timeout of its own."""
        alarm = Timer(self._seconds, hang_up, [self._connection])
        started = time.monotonic()
        alarm.start()
        try:
            yield
        except psycopg.Error as error:
            if time.monotonic() >= started + self._seconds:
                raise too_slow("Evergreen", self._seconds) from None
            cause = (
                error.diag.message_primary if isinstance(error, psycopg.ProgrammingError) else ""
            )
            raise SourceError(
                f"Evergreen's database failed ({cause or type(error).__name__}). Check that it is "
                "running, and that the user may read the tables."
            ) from None
        finally:
            alarm.cancel()
