"""The log of imports, syncs and trainings. It names no patron, and keeps the latest of each job."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from pydantic import BaseModel, Field
from sqlalchemy import Connection

from bookwheel.errors import BookwheelError, MissingColumnsError, UnavailableError
from bookwheel.store.db.database import Database, impatient
from bookwheel.store.db.documents import read_document, write_document
from bookwheel.store.db.state import beat
from bookwheel.times import now

_KEPT_OF_EACH_JOB = 14


class Outcome(BaseModel):
    """How a run of one job went."""

    job: str = Field(description="The command, such as `import loans`")
    ended: bool = Field(True, description="False while it runs, and for good if it is killed")
    error: str | None = None
    counts: dict[str, int] = Field({}, description="What it did, such as `loans added`")
    rejected: dict[str, int] = Field({}, description="How many rows, for each reason")


class LoggedRun(Outcome):
    """An outcome, and when its run began."""

    at: int

    @property
    def succeeded(self) -> bool:
        return self.ended and not self.error


class _Log(BaseModel):
    runs: list[LoggedRun] = []


def read_runs(connection: Connection) -> list[LoggedRun]:
    """The newest first."""
    return read_document(connection, "runs", _Log).runs


@contextmanager
def logged(database: Database, job: str) -> Iterator[Outcome]:
    """Log the outcome that the block fills in, or the error that ends it."""
    run = LoggedRun(job=job, at=now())
    with suppress(UnavailableError), impatient():
        log_run(database, run.model_copy(update={"ended": False}))
    try:
        yield run
    except BaseException as error:
        run.error = _safe_cause(error)
        raise
    finally:
        with suppress(UnavailableError):  # the log must not fail a job that is done
            log_run(database, run)


def last_success(runs: Sequence[LoggedRun], job: str) -> LoggedRun | None:
    """A job's latest successful run. The log keeps it, however many runs have failed since."""
    return next((run for run in runs if run.job == job and run.succeeded), None)


def log_run(database: Database, run: LoggedRun) -> None:
    """Add a run, at its start or its end."""
    with database.write() as connection:
        database.lock(connection, "document runs")
        runs = read_runs(connection)
        own = _with(run, [each for each in runs if each.job == run.job])
        kept = [*own, *(each for each in runs if each.job != run.job)]
        write_document(database, connection, "runs", _Log(runs=sorted(kept, key=lambda r: -r.at)))
        beat(connection)


def _with(run: LoggedRun, earlier: list[LoggedRun]) -> list[LoggedRun]:
    """A job's runs. One replaces the last if that failed alike, or also did nothing."""
    ended = [each for each in earlier if each.ended]
    if not run.ended:  # of several that are killed in a row, the first says since when
        return [run, *ended] if ended == earlier else earlier
    if (
        ended
        and ended[0].error == run.error
        and not ended[0].counts | run.counts | ended[0].rejected
    ):
        del ended[0]
    kept, success = [run, *ended][:_KEPT_OF_EACH_JOB], last_success([run, *ended], run.job)
    return kept if not success or success in kept else [*kept, success]


def _safe_cause(error: BaseException) -> str:
    """An error as it may be stored. Only our own messages are known to name no patron."""
    if isinstance(error, MissingColumnsError):  # without a header, it would quote a loan
        return "A file lacks a column that is needed. Run the import by hand to see which."
    if isinstance(error, BookwheelError):
        return str(error)
    return f"It ended with a {type(error).__name__}. See the command's output."
