"""Open the database that the settings name, creating or upgrading it as needed."""

import os
import secrets
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock
from sqlalchemy import URL, Connection, exc, insert, inspect, make_url, select, text

from bookwheel.errors import BusyError, SettingsError
from bookwheel.secret import Secret
from bookwheel.settings import Settings
from bookwheel.store.db.database import Database, impatient, outages
from bookwheel.store.db.policy import PolicyUse, keep_policy, read_policy, try_policy
from bookwheel.store.db.state import new_token
from bookwheel.store.db.tables import state
from bookwheel_migrations import REVISIONS

_POSTGRES_OPTIONS = {
    "client_encoding": "utf8",
    "connect_timeout": "5",
    # Or a server that vanished in mid-query would be waited for during two hours.
    "keepalives_idle": "30",
    "keepalives_interval": "10",
    "keepalives_count": "3",
}


@contextmanager
def open_database(settings: Settings, policy: PolicyUse = "keep") -> Iterator[Database]:
    """The library's database, migrated and checked against the secret."""
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    url = _url(settings)
    with closing(Database(url, _secret(settings, url), settings)) as database:
        _migrate(database)
        _check_secret(database)
        if policy == "ignore":
            with database.read() as connection:
                database.policy = read_policy(connection)
        else:
            database.policy = try_policy(database)
        if policy == "keep":
            keep_policy(database)
        yield database


def _url(settings: Settings) -> URL:
    default = URL.create("sqlite", database=str(settings.data_dir / "bookwheel.db"))
    try:
        url = make_url(
            settings.database_url.get_secret_value() if settings.database_url else default
        )
    except exc.ArgumentError, ValueError:
        url = URL.create("unreadable")
    if url.get_backend_name() in ("postgresql", "postgres"):
        return url.set(drivername="postgresql+psycopg", query={**_POSTGRES_OPTIONS, **url.query})
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise SettingsError(
            "BOOKWHEEL_DATABASE_URL must look like postgresql://user:password@host/name "
            "or sqlite:///file."
        )
    if not Path(str(url.database)).exists():
        Path(str(url.database)).touch(mode=0o600)
    return url


def _secret(settings: Settings, url: URL) -> Secret:
    if settings.secret:
        return Secret(settings.secret.get_secret_value())
    if url.get_backend_name() != "sqlite":
        raise SettingsError(
            "Postgres needs BOOKWHEEL_SECRET. Make one with `openssl rand -hex 32`, and keep it."
        )
    file = settings.data_dir / "secret"
    with FileLock(file.with_suffix(".lock")):
        if not file.exists() or not file.stat().st_size:
            file.touch(mode=0o600)
            with file.open("wb", buffering=0) as output:
                output.write(secrets.token_hex(32).encode())
                os.fsync(output.fileno())  # the database is of no use without it
        return Secret(file.read_text().strip())


def _migrate(database: Database) -> None:
    with database.read() as connection:
        if _revision(connection) == REVISIONS[-1]:
            return
    with database.one_at_a_time("migration"), outages():
        with database.engine.connect() as connection:
            if not database.is_postgres:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            elif connection.scalar(text("SHOW server_encoding")) not in ("UTF8", "SQL_ASCII"):
                raise SettingsError(
                    "This database cannot hold every alphabet. Create it with ENCODING 'UTF8'."
                )
        while not _upgraded(database):
            time.sleep(1)


def _upgraded(database: Database) -> bool:
    """Gives way to a table's users: while it waits for one, all readers queue up behind it."""
    from bookwheel_migrations.upgrade import upgrade  # Alembic is slow to load

    with suppress(BusyError), impatient(), database.write() as connection:
        _revision(connection)  # a later release may have had its turn first
        upgrade(connection)
        if not connection.scalar(select(state.c.revision)):
            first = {"revision": new_token(), "collection": new_token()}
            check = database.secret.derive("check")
            connection.execute(insert(state).values(secret_check=check, **first))
    with database.read() as connection:
        return _revision(connection) == REVISIONS[-1]


def _revision(connection: Connection) -> str | None:
    try:
        if not inspect(connection).has_table("alembic_version"):
            return None
    except exc.DatabaseError as error:
        if isinstance(error, exc.OperationalError):
            raise
        raise SettingsError("The database file is damaged. Restore it from a backup.") from None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if revision and revision not in REVISIONS:
        raise SettingsError("A newer Bookwheel, or another program, made this database. Upgrade.")
    return revision


def _check_secret(database: Database) -> None:
    with database.read() as connection:
        if connection.scalar(select(state.c.secret_check)) != database.secret.derive("check"):
            raise SettingsError(
                "This database was made with a different secret, and under this one no patron "
                "would be recognized. Set BOOKWHEEL_SECRET to the original."
            )
