"""Build the index from all titles and loans, once for every replica."""

import multiprocessing
import signal
import sys
from contextlib import closing
from itertools import chain
from typing import Any

import numpy as np
from sqlalchemy import Connection

from bookwheel.engine.arrays import Array
from bookwheel.engine.index.catalog import Catalog
from bookwheel.engine.index.figures import LoanFigures, Loans
from bookwheel.engine.index.popularity import Index
from bookwheel.errors import UnavailableError
from bookwheel.gc_tuning import in_bulk
from bookwheel.settings import Settings
from bookwheel.store.artifacts.index import Artifact, Built, IndexState, load_index
from bookwheel.store.artifacts.storage import delete_unused_artifacts, save_artifact
from bookwheel.store.catalog.changes import drop_changes, read_changes
from bookwheel.store.catalog.copies import read_holdings
from bookwheel.store.catalog.titles import last_title_number, read_titles
from bookwheel.store.catalog.works import renew_work_keys
from bookwheel.store.db.connect import open_database
from bookwheel.store.db.database import Database
from bookwheel.store.db.documents import change_document
from bookwheel.store.db.state import new_token
from bookwheel.times import DAY, now

QUICK_TO_INDEX = 20_000
"""Fewer titles take about a second."""

# A row of Postgres's binary COPY: the number of fields, then each with its length.
_COPIED_LOAN = np.dtype(">i2, >i4, >i4, >i4, >i4, >i4, >i8, >i4, >i8")
_COPY_HEADER, _COPY_TRAILER = 19, 2


@in_bulk()
def read_catalog(connection: Connection) -> Catalog:
    """Index every title."""
    return Catalog.index(read_titles(connection), read_holdings(connection))


def read_loans(database: Database, connection: Connection) -> Loans:
    """Every loan."""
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


def refresh_if_due(database: Database) -> None:
    """Refresh the index for a server. A large one would slow its requests, so that runs apart."""
    with database.one_at_a_time("indexing"):
        with database.read() as connection:
            state, small = (
                IndexState.read(connection),
                last_title_number(connection) < QUICK_TO_INDEX,
            )
            due = state.is_due or (small and not load_index(database, connection, state).fits)
        if due and small:
            _refresh(database)
        elif due:
            processes = multiprocessing.get_context("spawn")
            apart = processes.Process(target=_refresh_apart, args=[database.settings], daemon=True)
            apart.start()
            apart.join()
            if apart.exitcode:
                raise UnavailableError("Indexing failed. Check for free memory and disk space.")


def _refresh_apart(settings: Settings) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C needs no traceback
    try:
        with open_database(settings, "ignore") as database:
            _refresh(database)
    except UnavailableError:
        sys.exit(1)


def refresh_index(database: Database) -> tuple[Index, Loans]:
    """Count the loans, and build the base again if it lacks titles or has day-old additions."""
    with database.one_at_a_time("indexing"):
        return _refresh(database)


def _refresh(database: Database) -> tuple[Index, Loans]:
    with database.read() as connection:
        state, changes = IndexState.read(connection), {each for each, _ in read_changes(connection)}
        base = state.built.catalog
        rebuild = not state.has_all_titles or (changes and base.at < now() - DAY)
        catalog = (
            read_catalog(connection) if rebuild else load_index(database, connection, state).catalog
        )
        loans = read_loans(database, connection)
    index = Index.of(catalog, loans, database.policy.zone)
    with database.write() as connection:
        database.lock(connection, "document index")
        if IndexState.read(connection).built != state.built:  # we lost the lock, and are late
            return index, loans
        if rebuild:
            base = _save(connection, catalog, state.catalog_source)
            drop_changes(connection, changes)
        built = Built(catalog=base, figures=_save(connection, index.figures, state.tokens.loans))
        delete_unused_artifacts(connection, keep=[base.id, built.figures.id])
        change_document(database, connection, "index", Built, lambda _: built)
    if rebuild:
        renew_work_keys(database)
    return index, loans


def _save(connection: Connection, arrays: Catalog | LoanFigures, source: str) -> Artifact:
    artifact = Artifact(id=new_token(), source=source, format=arrays.FORMAT, at=now())
    save_artifact(connection, artifact.id, arrays)
    return artifact
