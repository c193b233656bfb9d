"""What the steps of one import share."""

from typing import NamedTuple

from bookwheel.errors import InvalidInputError
from bookwheel.ingest.options import ImportOptions
from bookwheel.ingest.report import Report
from bookwheel.store.db.database import Connection, Database
from bookwheel.store.patrons.replace import Removal


class Run(NamedTuple):
    """One import: its transaction, its options and its report."""

    database: Database
    connection: Connection
    options: ImportOptions
    report: Report
    made_at: int
    """When the oldest of its sources was made."""

    def approve(self, removal: Removal) -> None:
        """Report a removal, or refuse it if it is large: the export may have broken off."""
        what, count, total, spared = removal
        if (count > max(total / 5, 2) or count == total) and not self.options.force:
            raise InvalidInputError(
                f"--replace would remove {count:,} of {total:,} {what}, so nothing was changed. "
                "Check that the export is complete; if it is, add --force."
            )
        self.report.changes[f"{what} removed"], self.report.spared[what] = count, spared
