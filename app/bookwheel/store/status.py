"""How much the database holds, how old it is, and whether all is well."""

from typing import Any

from sqlalchemy import Connection, func, select

from bookwheel.store.artifacts.registry import LIVE, Published, read_registry
from bookwheel.store.catalog.works import count_works
from bookwheel.store.db.database import Database
from bookwheel.store.db.documents import read_document
from bookwheel.store.db.state import read_state
from bookwheel.store.db.tables import copies, loans, titles
from bookwheel.store.runs import LoggedRun, last_success, read_runs
from bookwheel.store.sync import SyncState
from bookwheel.store.verdict import judge
from bookwheel.times import UNDATED, now, to_datetime


def read_status(database: Database, works: int | None = None) -> dict[str, Any]:
    """The figures of `bookwheel status`. Counting `works` is slow, so give them if known."""
    with database.read() as connection:
        loan_counts = select(
            func.count(), func.count(loans.c.patron.distinct()), func.max(loans.c.at)
        )
        loan_count, patron_count, newest = connection.execute(loan_counts).one()
        slots, state = read_registry(connection), read_state(connection)
        title_count = connection.scalar(select(func.count()).select_from(titles))
        runs = read_runs(connection)
        problems = judge(
            runs,
            has_titles=bool(title_count),
            changed_at=state.imported_at,
            trained_at=slots[LIVE].trained_at if LIVE in slots else None,
        )
        return {
            "problems": [each.model_dump() for each in problems],
            "runs": [run.model_dump() | {"at": to_datetime(run.at)} for run in runs],
            "titles": title_count,
            "works": count_works(connection) if works is None else works,
            "copies": connection.scalar(select(func.count()).select_from(copies)),
            "loans": loan_count,
            "patrons": patron_count,
            "newest_loan": to_datetime(UNDATED if newest is None else newest),
            "imported_at": to_datetime(state.imported_at or UNDATED),
            "shelves_at": to_datetime(state.shelves_at or UNDATED),
            "sync": _last_sync(connection, runs),
            "model": _described(slots[LIVE]) if LIVE in slots else None,
            "models": [_described(model) for slot, model in sorted(slots.items()) if slot != LIVE],
        }


def newest_loan(connection: Connection, crowd: int) -> int:
    """The last time since which so many different patrons have borrowed, or UNDATED."""
    newest = func.max(loans.c.at)
    query = select(newest).group_by(loans.c.patron).order_by(newest.desc())
    time: int | None = connection.scalar(query.offset(crowd - 1).limit(1))
    return UNDATED if time is None else time


def _last_sync(connection: Connection, runs: list[LoggedRun]) -> dict[str, Any] | None:
    last = next((run for run in runs if run.job == "sync" and run.ended), None)
    if not last:
        return None
    success = last_success(runs, "sync")
    return {
        "error": last.error,
        "succeeded_at": success and to_datetime(success.at),
        "patrons": read_document(connection, "sync", SyncState).patrons,
    }


def _described(model: Published) -> dict[str, Any]:
    return {
        "id": model.id,
        "name": model.name,
        "trained_at": to_datetime(model.trained_at),
        "age_seconds": (now() - model.trained_at) // 1_000_000,
        "report": model.report,
    }
