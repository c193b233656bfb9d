"""The whole catalog and all loans as arrays, indexed once for every replica."""

import multiprocessing
import signal
import sys
from contextlib import closing
from itertools import chain
from typing import Any

import numpy as np
from sqlalchemy import Connection, case

from bookwheel.engine.arrays import Array
from bookwheel.engine.index.catalog import Catalog
from bookwheel.engine.index.indexing import index_catalog
from bookwheel.engine.index.popularity import Index, Loans
from bookwheel.errors import UnavailableError
from bookwheel.gc_tuning import in_bulk
from bookwheel.settings import Settings
from bookwheel.store.artifacts.storage import delete_bundles, save_bundle
from bookwheel.store.catalog.copies import read_holdings
from bookwheel.store.catalog.titles import last_title_number, read_titles
from bookwheel.store.db.connect import open_database
from bookwheel.store.db.database import Database
from bookwheel.store.db.state import State, bump_revision, new_token, read_state
from bookwheel.store.db.tables import state
from bookwheel.times import DAY, now

QUICK_TO_INDEX = 20_000
"""Fewer titles take about a second."""

# A row of Postgres's binary COPY: the number of fields, then each with its length.
_COPIED_LOAN = np.dtype(">i2, >i4, >i4, >i4, >i4, >i4, >i8, >i4, >i8")
_COPY_HEADER, _COPY_TRAILER = 19, 2


@in_bulk()
def read_catalog(connection: Connection) -> Catalog:
    return index_catalog(read_titles(connection), read_holdings(connection))


def read_loans(database: Database, connection: Connection) -> Loans:
    patron, title, at, arrival = _loan_columns(database, connection)
    order = np.lexsort((arrival, at))
    return Loans(
        patron[order].astype(np.int32), title[order].astype(np.int32), at[order].astype(np.int64)
    )


def _loan_columns(database: Database, connection: Connection) -> list[Array]:
    driver: Any = connection.connection.driver_connection
    with closing(driver.cursor()) as cursor:
        if not database.is_postgres:
            rows = cursor.execute("SELECT patron, title, at, arrival FROM loans")
            return list(np.fromiter(chain.from_iterable(rows), np.int64).reshape(-1, 4).T)
        data = bytearray()
        with cursor.copy(
            "COPY loans (patron, title, at, arrival) TO STDOUT (FORMAT binary)"
        ) as copy:
            for piece in copy:
                data += piece
    copied = np.frombuffer(memoryview(data)[_COPY_HEADER:-_COPY_TRAILER], _COPIED_LOAN)
    return [copied[f"f{field}"] for field in (2, 4, 6, 8)]


def is_stale(current: State) -> bool:
    """Loans that arrive one by one are counted at the next training, or after a day."""
    return not current.is_indexed or (current.indexed_at or 0) < now() - DAY


def index_if_stale(database: Database) -> None:
    """For a server, whose requests a large catalog would slow down for minutes if indexed in it."""
    with database.one_at_a_time("indexing"):
        with database.read() as connection:
            stale, size = is_stale(read_state(connection)), last_title_number(connection)
        if stale and size < QUICK_TO_INDEX:
            _index(database)
        elif stale:
            processes = multiprocessing.get_context("spawn")
            apart = processes.Process(target=_index_apart, args=[database.settings], daemon=True)
            apart.start()
            apart.join()
            if apart.exitcode:
                raise UnavailableError("Indexing failed. Check for free memory and disk space.")


def _index_apart(settings: Settings) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C needs no traceback
    try:
        with open_database(settings, "ignore") as database:
            _index(database)
    except UnavailableError:
        sys.exit(1)


def index_collection(database: Database) -> tuple[Index, Loans]:
    with database.one_at_a_time("indexing"):
        return _index(database)


def _index(database: Database) -> tuple[Index, Loans]:
    with database.read() as connection:
        before = read_state(connection)
        catalog, loans = read_catalog(connection), read_loans(database, connection)
    collection, bundle = Index.of(catalog, loans, database.policy.zone), new_token()
    with database.write() as connection:
        save_bundle(connection, bundle, collection)
        delete_bundles(connection, [before.indexed])
        # If the records changed meanwhile, `collection` keeps its newer value and we are stale.
        current = case((state.c.collection == before.collection, bundle), else_=state.c.collection)
        bump_revision(connection, indexed=bundle, indexed_at=now(), collection=current)
    return collection, loans
