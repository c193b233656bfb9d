"""The queries that serve pages. They go straight to the driver, which doubles throughput."""

import asyncio
import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import psycopg

from bookwheel.batching import Batched
from bookwheel.engine.rules.eligibility import PatronHistory
from bookwheel.errors import UnavailableError
from bookwheel.store.db.database import Database, hang_up, outages
from bookwheel.store.patrons.preferences import parse_preferences

_DEADLINE_SECONDS = 2.0
_CONNECTIONS = 8
_PASSED_OVER_AFTER, _PASSED_OVER_FOR = 3, 60
"""Shown on so many days, of the last so many."""

_PATRON_STATE = """
    SELECT key, revision, pulse, number, stamp, consent, branch
    FROM state LEFT JOIN patrons ON key IN ({})"""
_READER = """
    SELECT 0 AS part, title, at, arrival, CAST(NULL AS text), CAST(NULL AS bytea)
    FROM loans WHERE patron = %s
    UNION ALL SELECT 1, title, 0, 0, NULL, NULL FROM dismissals WHERE patron = %s
    UNION ALL SELECT 1, title, 0, 0, NULL, NULL FROM holds WHERE patron = %s
    UNION ALL SELECT 2, title, 0, 0, NULL, NULL FROM events
    WHERE patron = %s AND day >= %s AND day < %s GROUP BY title
    HAVING count(DISTINCT day) >= %s AND count(CASE WHEN type = 'click' THEN 1 END) = 0
    UNION ALL SELECT 3, 0, 0, 0, body, NULL FROM preferences WHERE patron = %s
    UNION ALL SELECT 4, 0, 0, 0, stamp, works FROM predictions WHERE patron = %s AND model = %s
    ORDER BY part, at, arrival"""


class PatronState(NamedTuple):
    """The revision of everything shared and, if we know them, of one patron."""

    revision: str
    pulse: int
    number: int | None
    stamp: str | None
    consent: bool | None
    branch: str | None


class Reads:
    """The few queries that a request for a page makes."""

    def __init__(self, database: Database) -> None:
        self._source = _Postgres(database) if database.is_postgres else _Sqlite(database)
        self._turn = asyncio.Semaphore(_CONNECTIONS)
        self._frozen, self._state_of = False, Batched(self._states)

    async def patron_state(self, patron_key: bytes | None, *, probe: bool = False) -> PatronState:
        """The state now. Once the database has missed a deadline, only a `probe` waits for it."""
        if probe:
            return (await self._states([patron_key], probe))[0]
        return await self._state_of(patron_key)

    async def reader(
        self, patron_state: PatronState, model: str | None, day: int = 0
    ) -> PatronHistory:
        """A patron's history as of a day, with their stored predictions under a model."""
        number, seen = patron_state.number, (day - _PASSED_OVER_FOR, day, _PASSED_OVER_AFTER)
        rows = await self._fetch(_READER, (*[number] * 4, *seen, number, number, model), False)
        loans, dismissed, passed_over = (
            np.array([row[1] for row in rows if row[0] == part], np.int32) for part in range(3)
        )
        preferences = parse_preferences(next((row[4] for row in rows if row[0] == 3), None))
        history = PatronHistory(
            loans,
            dismissed,
            passed_over=passed_over,
            branch=patron_state.branch,
            preferences=preferences,
        )
        if not rows or rows[-1][0] != 4:
            return history
        *_, stamp, works = rows[-1]
        changed = stamp != patron_state.stamp
        return history._replace(predictions=np.frombuffer(works, "<i4"), changed=changed)

    async def has_key(self, key_hash: bytes) -> bool:
        """Whether a key with this hash still exists."""
        return bool(await self._fetch("SELECT 1 FROM keys WHERE hash = %s", (key_hash,), False))

    async def close(self) -> None:
        """Close the connections."""
        await self._source.close()

    async def _states(self, keys: list[bytes | None], probe: bool = False) -> list[PatronState]:
        rows = await self._fetch(_PATRON_STATE.format(", ".join(["%s"] * len(keys))), keys, probe)
        found = {key: PatronState(*fields) for key, *fields in rows}
        unknown = PatronState(rows[0][1], rows[0][2], None, None, None, None)
        return [found.get(key, unknown) for key in keys]

    async def _fetch(self, query: str, values: Sequence[Any], probe: bool) -> list[Any]:
        async with self._turn:  # outside the deadline, or a rush would pass for an outage
            if probe or not self._frozen:
                try:
                    with outages():
                        rows = await self._source.fetch(query, values)
                except TimeoutError:
                    self._frozen = True
                else:
                    self._frozen = False
                    return rows
        raise UnavailableError("The database does not answer. Try again shortly.")


class _Sqlite:
    """A reader never waits under write-ahead logging, so it may run on the event loop."""

    def __init__(self, database: Database) -> None:
        self._connection = sqlite3.connect(str(database.url.database), check_same_thread=False)

    async def fetch(self, query: str, values: Sequence[Any]) -> list[Any]:
        return self._connection.execute(query.replace("%s", "?"), values).fetchall()

    async def close(self) -> None:
        self._connection.close()


class _Postgres:
    """Its own few connections: psycopg's pool backs off for minutes after an outage."""

    def __init__(self, database: Database) -> None:
        self._options = dict(database.engine.dialect.create_connect_args(database.url)[1])
        self._options.pop("context", None)  # SQLAlchemy's own type adapters
        self._idle: list[psycopg.AsyncCursor[Any]] = []

    async def fetch(self, query: str, values: Sequence[Any]) -> list[Any]:
        deadline = asyncio.get_running_loop().time() + _DEADLINE_SECONDS
        while self._idle:
            with suppress(psycopg.OperationalError):  # left over from before a restart
                return await self._run(self._idle.pop(), query, values, deadline)
        async with asyncio.timeout_at(deadline):
            connection = await psycopg.AsyncConnection.connect(**self._options, autocommit=True)
        # Preparing spares each query its planning. But a pooler such as PgBouncer, which
        # announces a process id of its own, may run the next query in another process.
        connection.prepare_threshold, cursor = None, connection.cursor(binary=True)
        [(process,)] = await self._run(cursor, "SELECT pg_backend_pid()", (), deadline)
        if process == connection.info.backend_pid:
            connection.prepare_threshold = 0
        return await self._run(self._idle.pop(), query, values, deadline)  # the same cursor

    async def _run(
        self, cursor: psycopg.AsyncCursor[Any], query: str, values: Sequence[Any], deadline: float
    ) -> list[Any]:
        """The rows. The cursor then joins the idle ones, unless it has failed."""
        loop = asyncio.get_running_loop()
        alarm = loop.call_at(deadline, hang_up, cursor.connection)
        try:
            await cursor.execute(query, values)
            rows = await cursor.fetchall()
        except BaseException as error:
            await cursor.connection.close()
            if isinstance(error, psycopg.OperationalError) and loop.time() >= deadline - 0.01:
                raise TimeoutError from None
            raise
        finally:
            alarm.cancel()
        self._idle.append(cursor)
        return rows

    async def close(self) -> None:
        while self._idle:
            await self._idle.pop().connection.close()
