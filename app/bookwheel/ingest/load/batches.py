"""Store a batch by the rules of an import, at a cost that does not grow with the catalog."""

from collections.abc import Collection, Sequence

from bookwheel.errors import InvalidInputError
from bookwheel.ingest.load.catalog import LENDABLE_MEANWHILE, CatalogImport
from bookwheel.ingest.load.run import Run
from bookwheel.ingest.options import ImportOptions
from bookwheel.ingest.report import Report
from bookwheel.ingest.sources.batch import Batch
from bookwheel.store.catalog import copies, titles
from bookwheel.store.catalog.changes import announce_titles
from bookwheel.store.catalog.shelves import announce_shelves
from bookwheel.store.db.database import Connection, Database
from bookwheel.times import now


def load_batch(
    database: Database, batch: Batch, gone: Collection[str] = (), *, all_copies: bool = False
) -> Report:
    """Store a batch in one transaction.

    Also unlist the ids in `gone`. With `all_copies`, the batch's titles have no others.
    """
    with database.write() as connection:
        report, importing = _load(database, connection, batch)
        if all_copies:
            others = copies.ids_of(connection, batch.title_ids) - importing.listed_copies
            report.changes["copies removed"] += copies.unlist_copies(connection, others)
        unlist = titles.unlist_titles if batch.kind == "titles" else copies.unlist_copies
        report.changes[f"{batch.kind} removed"] += unlist(connection, gone)
        _announce(connection, report)
    return report


def post_copies(database: Database, rows: Sequence[dict[str, str]]) -> None:
    """Store all of the copies or none. Their sender vouches that no other copy has changed."""
    batch = Batch("copies", rows)
    with database.write() as connection:
        report, importing = _load(database, connection, batch)
        for (_, reason), positions in batch.report.positions.items():
            cause = reason.replace(LENDABLE_MEANWHILE, "")
            raise InvalidInputError(f"body.{positions[0]}: nothing was stored, since {cause}.")
        copies.mark_posted(connection, importing.listed_copies)
        _announce(connection, report, batch.made_at)


def _load(database: Database, connection: Connection, batch: Batch) -> tuple[Report, CatalogImport]:
    database.lock(connection, "titles")
    report = Report([batch.report])
    importing = CatalogImport(
        Run(database, connection, ImportOptions(), report, now()), batch.kind, batch
    )
    importing.add(batch)
    return report, importing


def _announce(connection: Connection, report: Report, known_at: int | None = None) -> None:
    if report.changes.total():
        announce_titles(connection)
    announce_shelves(connection, known_at)
