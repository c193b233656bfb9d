"""Load files into the database, all or nothing."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from bookwheel.errors import InvalidInputError
from bookwheel.gc_tuning import in_bulk
from bookwheel.ingest.clean.loans import clean_loans
from bookwheel.ingest.load.catalog import CatalogImport
from bookwheel.ingest.mapping.marc21 import MarcFile
from bookwheel.ingest.options import ImportOptions as ImportOptions
from bookwheel.ingest.report import Report
from bookwheel.ingest.sources import grids, marc_records
from bookwheel.ingest.sources.files import Source
from bookwheel.ingest.sources.tables import Table, find_tables
from bookwheel.progress import Progress, silent
from bookwheel.store.catalog import copies, titles
from bookwheel.store.catalog.completeness import read_completeness
from bookwheel.store.db.database import Connection, Database
from bookwheel.store.db.state import announce_records
from bookwheel.store.patrons.loans import add_loans
from bookwheel.store.patrons.replace import Removal, Replacement, Trace
from bookwheel.times import to_datetime

KINDS = ("titles", "copies", "loans")
_DEFAULTS = ImportOptions()


@in_bulk()
def import_files(
    database: Database,
    kind: str,
    paths: Sequence[Path],
    options: ImportOptions = _DEFAULTS,
    progress: Progress = silent,
) -> Report:
    if kind not in KINDS:
        raise InvalidInputError(f"What to import is one of {', '.join(KINDS)}.")
    sources = [Source(path, options.encoding, progress) for path in paths]
    files = [file for source in sources for file in _open(source, kind, options)]
    report = Report([file.report for file in files])
    saved_at = min(path.stat().st_mtime_ns for path in paths) // 1_000
    with database.one_at_a_time("import"), database.write() as connection:
        if kind == "loans":
            tables = [file for file in files if isinstance(file, Table)]
            _add_loans(database, connection, tables, saved_at, options, report)
        else:
            _add_catalog(database, connection, kind, files, saved_at, options, report)
            report.completeness = read_completeness(connection)
        if options.dry_run:
            connection.rollback()
        elif report.changes.total():
            announce_records(connection)
    if options.replace:
        database.flush_erased()
    return report


def _open(source: Source, kind: str, options: ImportOptions) -> Iterator[Table | MarcFile]:
    is_workbook = grids.is_workbook(source)
    if not is_workbook and (marc_records.is_binary(source) or marc_records.is_xml(source)):
        yield MarcFile(source, kind, options)
    else:
        yield from find_tables(source, kind, options)


def _add_catalog(
    database: Database,
    connection: Connection,
    kind: str,
    files: list[Table | MarcFile],
    saved_at: int,
    options: ImportOptions,
    report: Report,
) -> None:
    database.lock(connection, "titles")  # before reading the numbers that we will hand on
    title_ids = titles.listed_ids(connection) if options.replace and kind == "titles" else set()
    copy_ids = copies.lendable_ids(connection) if options.replace else set()
    catalog = CatalogImport(
        database, connection, report, replace=options.replace, saved_at=saved_at
    )
    for file in files:
        if kind == "titles":
            catalog.add_titles(file)
        else:
            catalog.add_copies(file)
    posted = titles.posted_since(saved_at - titles.EXPORT_DELAY)
    newer = titles.listed_ids(connection, posted) if title_ids else set()
    report.newer = len(newer)

    def approved(what: str, gone: set[str], total: int) -> set[str]:
        """None is removed if each of those that are absent may be in a row without a name."""
        spared = len(gone) if what == kind and len(gone) <= catalog.nameless else 0
        _approve(Removal(what, len(gone) - spared, total, spared), options, report)
        return set() if spared else gone

    if gone := title_ids - catalog.listed_titles - newer:
        titles.unlist_titles(connection, approved("titles", gone, len(title_ids)))
    if (kind == "copies" or catalog.listed_copies) and (gone := copy_ids - catalog.listed_copies):
        if kind == "titles":  # a title that stays though the files lack it keeps its copies
            gone -= copies.ids_of(connection, titles.listed_ids(connection) - catalog.listed_titles)
        copies.unlist_copies(connection, approved("copies", gone, len(copy_ids)))


def _add_loans(
    database: Database,
    connection: Connection,
    tables: list[Table],
    saved_at: int,
    options: ImportOptions,
    report: Report,
) -> None:
    zone, traces = database.policy.zone, set[Trace]()
    replacement = Replacement(saved_at, traces, lambda removal: _approve(removal, options, report))
    loans = chain.from_iterable(clean_loans(connection, each, zone, traces.add) for each in tables)
    first = list(islice(loans, report.room))
    title_ids = titles.title_ids(connection, [title for _, title, _ in first])
    report.samples += (
        {"title_id": title_id, "loaned_at": to_datetime(at, zone)}
        for title_id, (_, _, at) in zip(title_ids, first, strict=True)
    )
    counts = add_loans(
        database,
        connection,
        chain(first, loans),
        replacement=replacement if options.replace else None,
    )
    report.changes["loans added"] = counts.added
    report.repeated, report.withheld = counts.repeated, counts.withheld


def _approve(removal: Removal, options: ImportOptions, report: Report) -> None:
    """An export that broke off must not empty the library."""
    what, count, total, spared = removal
    if (count > max(total / 5, 2) or count == total) and not options.force:
        raise InvalidInputError(
            f"--replace would remove {count:,} of {total:,} {what}, so nothing was changed. "
            "Check that the export is complete; if it is, add --force."
        )
    report.changes[f"{what} removed"], report.spared[what] = count, spared
