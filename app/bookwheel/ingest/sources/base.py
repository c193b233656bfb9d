"""What every source of records offers to the loader."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from datetime import tzinfo
from typing import Any

from bookwheel.ingest.clean.dates import Dates
from bookwheel.ingest.mapping.systems import ANY_SYSTEM, System
from bookwheel.ingest.report import FileReport, Numbered


class Source(ABC):
    """Titles, copies or loans as they were typed, under the names in `mapping.columns.LAYOUTS`.

    A subclass sets `report`, `made_at` and `fields`, and defines `records`. Several genres or
    subjects are a list, or one text with semicolons.
    """

    report: FileReport
    made_at: int
    """When the records were exported, in microseconds since 1970. Later changes may win."""
    fields: Collection[str]
    """Those that it gives. A stored record keeps its value for the others."""
    copy_fields: Collection[str] = ()
    """Those of the copies that a title lists under `copies`. With just an id, it only adds them."""
    system: System = ANY_SYSTEM
    date_order: str | None = None

    @abstractmethod
    def records(self) -> Numbered[dict[str, Any]]:
        """Each record with its position, or else the error that says why it cannot be read."""

    def rows(self, *names: str) -> Numbered[tuple[str, ...]]:
        """The named fields of each record. Loans are read so, and a table does it faster."""
        for at, row in self.records():
            yield at, row if isinstance(row, ValueError) else tuple(row.get(n, "") for n in names)

    def dates(self, field: str, zone: tzinfo) -> Dates:
        """The reader for a field's dates, which are in `zone` unless they name their own."""
        return Dates(self.date_order, lambda: self.column(field), f"{self.report.name}: ", zone)

    def column(self, field: str) -> Iterator[str]:
        """One field's value in each readable record."""
        return (row[0] for _, row in self.rows(field, field) if isinstance(row, tuple))
