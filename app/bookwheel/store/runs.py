"""The log of imports, syncs and trainings. It names no patron, and keeps the latest of each job."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from pydantic import BaseModel, Field
from sqlalchemy import Connection

from bookwheel.errors import BookwheelError, MissingColumnsError, UnavailableError
from bookwheel.store.db.database import Database
from bookwheel.store.db.documents import read_document, write_document
from bookwheel.store.db.state import beat
from bookwheel.times import now

_KEPT_OF_EACH_JOB = 14


class Outcome(BaseModel):
    """How a run of one job went."""

    job: str = Field(description="The command, such as `import loans`")
    error: str | None = None
    counts: dict[str, int] = Field({}, description="What it did, such as `loans added`")
    rejected: dict[str, int] = Field({}, description="How many rows, for each reason")


class LoggedRun(Outcome):
    """An outcome, and when its run began."""

    at: int


class _Log(BaseModel):
    runs: list[LoggedRun] = []


def read_runs(connection: Connection) -> list[LoggedRun]:
    """The newest first."""
    return read_document(connection, "runs", _Log).runs


@contextmanager
def logged(database: Database, job: str) -> Iterator[Outcome]:
    """Log the outcome that the block fills in, or the error that ends it."""
    run = LoggedRun(job=job, at=now())
    try:
        yield run
    except Exception as error:
        with suppress(UnavailableError):
            log_run(database, run.model_copy(update={"error": safe_cause(error)}))
        raise
    with suppress(UnavailableError):  # the job is done, so this must not fail it
        log_run(database, run)


def log_run(database: Database, run: LoggedRun) -> None:
    """Add a run. It replaces the job's last one if that failed alike, or also did nothing."""
    with database.write() as connection:
        database.lock(connection, "document runs")
        runs = read_runs(connection)
        own = [each for each in runs if each.job == run.job]
        if own and own[0].error == run.error and not own[0].counts | run.counts | own[0].rejected:
            del own[0]
        kept = [run, *own[: _KEPT_OF_EACH_JOB - 1], *(each for each in runs if each.job != run.job)]
        write_document(database, connection, "runs", _Log(runs=sorted(kept, key=lambda r: -r.at)))
        beat(connection)


def safe_cause(error: Exception) -> str:
    """An error as it may be stored. Only our own messages are known to name no patron."""
    if isinstance(error, MissingColumnsError):  # without a header, it would quote a loan
        return "A file lacks a column that is needed. Run the import by hand to see which."
    if isinstance(error, BookwheelError):
        return str(error)
    return f"It ended with a {type(error).__name__}. See the command's output."
