"""Store the loans of one import."""

from collections.abc import Iterator, Sequence
from datetime import tzinfo
from itertools import chain, islice

from bookwheel.ingest.clean.loans import LoanCleaner
from bookwheel.ingest.load.run import Run
from bookwheel.ingest.sources.base import Source
from bookwheel.records import NewLoan, Trace
from bookwheel.store.catalog import copies, titles
from bookwheel.store.db.database import Connection
from bookwheel.store.patrons.loans import add_loans
from bookwheel.store.patrons.replace import Replacement
from bookwheel.times import to_datetime


def load_loans(run: Run, sources: Sequence[Source]) -> None:
    """Add the sources' loans and, under `replace`, delete those that they lack."""
    report, zone, traces = run.report, run.database.policy.zone, set[Trace]()
    loans = chain.from_iterable(clean_loans(run.connection, each, zone, traces) for each in sources)
    first = list(islice(loans, report.room))
    title_ids = titles.title_ids(run.connection, [title for _, title, _ in first])
    for title_id, (_, _, at) in zip(title_ids, first, strict=True):
        report.samples.append({"title_id": title_id, "loaned_at": to_datetime(at, zone)})
    replacement = Replacement(run.made_at, traces, run.approve) if run.options.replace else None
    counts = add_loans(run.database, run.connection, chain(first, loans), replacement=replacement)
    report.changes["loans added"], report.repeated, report.withheld = counts


def clean_loans(
    connection: Connection, source: Source, zone: tzinfo, traces: set[Trace]
) -> Iterator[NewLoan]:
    """The source's loans of stored titles. What its other rows tell is added to `traces`."""

    def numbers(name: str) -> dict[str, int]:
        if name == "title_id":
            return titles.all_title_numbers(connection)
        return copies.titles_by_copy(connection, barcodes_first=name == "barcode")

    dates, check_digits = source.dates("loaned_at", zone), source.system.check_digits
    cleaner = LoanCleaner(source.fields, numbers, dates, traces, check_digits=check_digits)
    return source.report.convert(source.rows(*cleaner.names), cleaner.clean, cleaner.trace)
