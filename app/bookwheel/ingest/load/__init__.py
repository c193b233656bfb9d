"""Load sources into the database, all or nothing. No other part of ingest touches it."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from bookwheel.errors import InvalidInputError
from bookwheel.gc_tuning import in_bulk
from bookwheel.ingest.load.catalog import CatalogImport
from bookwheel.ingest.load.loans import clean_loans, load_loans
from bookwheel.ingest.load.run import Run
from bookwheel.ingest.mapping.columns import LAYOUTS
from bookwheel.ingest.options import ImportOptions
from bookwheel.ingest.report import Report
from bookwheel.ingest.sources.base import Source
from bookwheel.ingest.sources.files import open_file
from bookwheel.ingest.sources.formats import find_sources
from bookwheel.progress import Progress, silent
from bookwheel.records import Copy, Loan, Title
from bookwheel.store.catalog.changes import announce_titles
from bookwheel.store.catalog.shelves import announce_shelves
from bookwheel.store.catalog.works import renew_work_keys
from bookwheel.store.db.database import Database
from bookwheel.store.db.state import announce_loans
from bookwheel.store.runs import logged
from bookwheel.times import now

KINDS = ("titles", "copies", "loans")
_DEFAULTS = ImportOptions()


def import_files(
    database: Database,
    kind: str,
    paths: Sequence[Path],
    options: ImportOptions = _DEFAULTS,
    progress: Progress = silent,
) -> Report:
    """Open the files, whatever their formats, `load` them, and log the outcome."""
    streams = (open_file(path, options.encoding, progress) for path in paths)
    sources = (source for stream in streams for source in find_sources(stream, kind, options))
    if options.dry_run or kind not in KINDS:
        return load(database, kind, sources, options)
    with logged(database, f"import {kind}") as outcome:
        report = load(database, kind, sources, options)
        outcome.counts, outcome.rejected = (
            {"rows kept": report.kept, **report.changes},
            report.reasons,
        )
    return report


@in_bulk()
def load(
    database: Database, kind: str, sources: Iterable[Source], options: ImportOptions = _DEFAULTS
) -> Report:
    """Store the titles, copies or loans of the sources in one transaction, and report on it."""
    if kind not in KINDS:
        raise InvalidInputError(f"What to import is one of {', '.join(KINDS)}.")
    sources = list(sources)
    known = {*LAYOUTS[kind].fields, *Title._fields, *Copy._fields, "copies"}
    for source in sources:
        source.report.unread += sorted(set(source.fields) - known)
    report = Report([source.report for source in sources])
    if kind == "loans":  # a forgotten loan is known by its work
        renew_work_keys(database)
    with database.one_at_a_time("import"), database.write() as connection:
        run = Run(database, connection, options, report, min(each.made_at for each in sources))
        if kind == "loans":
            load_loans(run, sources)
        else:
            CatalogImport(run, kind).load(sources)
        if options.dry_run:
            connection.rollback()
            return report
        if report.changes.total():
            (announce_loans if kind == "loans" else announce_titles)(connection)
        if kind != "loans":
            announce_shelves(connection, min(run.made_at, now()) if report.tells_shelves else None)
    if options.replace:
        database.flush_erased()
    return report


@in_bulk()
def read_loans(database: Database, path: Path) -> list[Loan]:
    """A file's loans, for an evaluation: nothing is stored, and bad rows are left out."""
    sources, zone = find_sources(open_file(path), "loans", _DEFAULTS), database.policy.zone
    with database.read() as connection:
        loans = (clean_loans(connection, source, zone, set()) for source in sources)
        return [Loan(*loan) for each in loans for loan in each]
