"""Connections, transactions, locks and bulk writes, on Postgres or SQLite."""

import os
import socket
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from itertools import islice
from pathlib import Path
from typing import Any

import psycopg
from filelock import FileLock
from psycopg import errors
from sqlalchemy import URL, Column, MetaData, Select, Table, create_engine, event, exc, func, select
from sqlalchemy import Connection as Connection
from sqlalchemy.dialects import postgresql, sqlite

from bookwheel.errors import BusyError, SettingsError, UnavailableError
from bookwheel.policy import Policy
from bookwheel.secret import Secret
from bookwheel.settings import Settings

_SQLITE_WAIT_MILLISECONDS = 600_000
_BRIEF_WAIT_MILLISECONDS = 200
_lock_wait = ContextVar("lock_wait", default=0)
"""In milliseconds; 0 for as long as it takes."""

_SQLITE_PRAGMAS = (
    f"busy_timeout = {_SQLITE_WAIT_MILLISECONDS}",
    "secure_delete = ON",
    "synchronous = FULL",
    "journal_size_limit = 0",
)
_BUSY = (errors.LockNotAvailable, errors.DeadlockDetected)
_OUTAGES = (
    exc.OperationalError,
    exc.InterfaceError,
    exc.InternalError,  # Postgres's class for a quota, and for a server that has turned read-only
    exc.TimeoutError,
    psycopg.OperationalError,
    psycopg.InternalError,
    sqlite3.OperationalError,
)


class Database:
    """A pool of connections, and all that differs between Postgres and SQLite."""

    def __init__(self, url: URL, secret: Secret, settings: Settings) -> None:
        self.url, self.secret, self.settings = url, secret, settings
        self.is_postgres = url.get_backend_name() == "postgresql"
        self.policy = Policy()
        """Set on opening, and again when a server reloads."""
        self.flush_pending = False
        self.engine = create_engine(
            url,
            pool_pre_ping=True,
            hide_parameters=True,
            max_overflow=15,
            # Behind a pooler, the next transaction may be on a connection that prepared nothing.
            connect_args={"prepare_threshold": None} if self.is_postgres else {},
        )
        if not self.is_postgres:
            event.listen(self.engine, "connect", _prepare_sqlite)

    def close(self) -> None:
        """Close the pool, and each connection that an abandoned job returns later."""
        event.listen(self.engine.pool, "checkin", lambda _, record: record.invalidate())
        self.engine.dispose()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A transaction that sees one moment."""
        with outages(), self.engine.connect() as connection:
            if self.is_postgres:
                connection.execution_options(isolation_level="REPEATABLE READ")
            else:
                connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction that commits if the block ends well."""
        wait = _lock_wait.get()
        with outages(), self.engine.connect() as connection:
            if self.is_postgres:
                # Whatever the server's default: after a lock we must see what its holder wrote.
                connection.execution_options(isolation_level="READ COMMITTED").begin()
                if wait:
                    connection.exec_driver_sql(f"SET LOCAL lock_timeout = {wait}")
            else:
                wait = wait or _SQLITE_WAIT_MILLISECONDS
                connection.exec_driver_sql(f"PRAGMA busy_timeout = {wait}")
                # A read that turns into a write would fail at once instead of waiting its turn.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    def lock(self, connection: Connection, name: str, *, shared: bool = False) -> None:
        """Held until a write transaction ends. SQLite has one writer anyway."""
        if self.is_postgres:
            take = func.pg_advisory_xact_lock_shared if shared else func.pg_advisory_xact_lock
            connection.execute(select(take(zlib.crc32(f"bookwheel {name}".encode()))))

    @contextmanager
    def one_at_a_time(self, name: str) -> Iterator[None]:
        """Keep other processes out of a job that spans several transactions."""
        if self.is_postgres:
            with self.write() as connection:
                # Hosted servers end idle transactions, which would free the lock unnoticed.
                connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
                self.lock(connection, name)
                yield
        else:
            with FileLock(Path(f"{self.url.database}.{name}.lock")):
                yield

    def upsert(self, table: Table) -> postgresql.Insert | sqlite.Insert:
        """An INSERT that takes an ON CONFLICT clause."""
        return postgresql.insert(table) if self.is_postgres else sqlite.insert(table)

    def insert(self, connection: Connection, table: Table, rows: Iterable[Sequence[Any]]) -> None:
        """Stream rows, in the order of the table's columns, the fastest way there is."""
        driver: Any = connection.connection.driver_connection
        # By name, since a later release may add columns while this one still runs.
        target = f"{table.name} ({', '.join(table.columns.keys())})"
        with closing(driver.cursor()) as cursor:
            if self.is_postgres:
                types = [str(column.type).lower() for column in table.columns]
                binary = set(types) <= {"integer", "bigint"}  # spares spelling out the numbers
                with cursor.copy(f"COPY {target} FROM STDIN {'BINARY' * binary}") as copy:
                    if binary:
                        copy.set_types(types)
                    for row in rows:
                        copy.write_row(row)
            else:
                marks = ", ".join("?" * len(table.columns))
                cursor.executemany(f"INSERT INTO {target} VALUES ({marks})", rows)

    @contextmanager
    def staging(self, connection: Connection, like: Table) -> Iterator[Table]:
        """A temporary table with the columns of another, and none of its constraints."""
        columns = (Column(column.name, column.type) for column in like.columns)
        table = Table(f"staged_{like.name}", MetaData(), *columns, prefixes=["TEMPORARY"])
        table.create(connection)
        yield table
        table.drop(connection)  # after an error, the rollback does this

    def analyze(self, connection: Connection, table: Table) -> None:
        """Postgres plans badly for a table that it has not looked at."""
        if self.is_postgres:
            connection.exec_driver_sql(f"ANALYZE {table.name}")

    def flush_erased(self) -> None:
        """SQLite keeps deleted rows in its write-ahead log until that is emptied.

        A long read prevents that, so a server tries again while `flush_pending` is set.
        """
        if not self.is_postgres:
            with (
                outages(),
                closing(sqlite3.connect(str(self.url.database), timeout=0.5)) as connection,
            ):
                busy, *_ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            self.flush_pending = bool(busy)


@contextmanager
def impatient() -> Iterator[None]:
    """Within it, a write waits only a moment for a lock, and then raises `BusyError`."""
    token = _lock_wait.set(_BRIEF_WAIT_MILLISECONDS)
    try:
        yield
    finally:
        _lock_wait.reset(token)


@contextmanager
def outages() -> Iterator[None]:
    """Name only the kind of failure: the drivers' messages can hold row values."""
    try:
        yield
    except _OUTAGES as error:
        cause = getattr(error, "orig", None) or error
        kind = getattr(cause, "sqlite_errorname", type(cause).__name__)
        if isinstance(cause, _BUSY) or "SQLITE_BUSY" in kind:
            raise BusyError("The database is busy, as during an import. Try again.") from None
        raise UnavailableError(
            f"The database failed ({kind}). Check that it is running, that it has disk space, "
            "and that BOOKWHEEL_DATABASE_URL is right."
        ) from None
    except exc.ProgrammingError as error:
        if not isinstance(error.orig, errors.InsufficientPrivilege | errors.InvalidSchemaName):
            raise
        raise SettingsError(
            "The user in BOOKWHEEL_DATABASE_URL lacks a privilege. Make it the database's owner."
        ) from None


def hang_up(connection: psycopg.Connection[Any] | psycopg.AsyncConnection[Any]) -> None:
    """End a query at once. Cancelling it would wait for a frozen server to confirm."""
    with (
        suppress(OSError, psycopg.Error),
        socket.socket(fileno=os.dup(connection.fileno())) as line,
    ):
        line.shutdown(socket.SHUT_RDWR)


def batches[T](items: Iterable[T], size: int = 10_000) -> Iterator[list[T]]:
    """The default size stays below either database's limit on parameters."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def rows_among(
    connection: Connection,
    query: Select[*tuple[Any, ...]],
    column: Column[Any],
    values: Iterable[Any],
) -> Iterator[Any]:
    """The rows of a query whose column has one of the values, however many those are."""
    for batch in batches(values):
        yield from connection.execute(query.where(column.in_(batch)))


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # we say when a transaction begins
    for pragma in _SQLITE_PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
