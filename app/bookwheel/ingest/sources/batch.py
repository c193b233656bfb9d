"""A few records that a program has sent, such as one page of a feed."""

from collections.abc import Collection, Sequence
from typing import Any

from bookwheel.ingest.mapping.systems import ANY_SYSTEM, System
from bookwheel.ingest.report import FileReport, Numbered
from bookwheel.ingest.sources.base import Source
from bookwheel.records import Title
from bookwheel.times import now


class Batch(Source):
    """Whole titles, each with its `copies`, or copies. A few bad rows may be all that it has."""

    def __init__(
        self, kind: str, rows: Sequence[dict[str, Any]], system: System = ANY_SYSTEM
    ) -> None:
        self.kind, self._rows, self.system = kind, rows, system
        self.copies = [c for row in rows for c in row["copies"]] if kind == "titles" else rows
        self.title_ids = {row["title_id"] for row in rows}
        self.copy_fields: Collection[str] = {name for copy in self.copies for name in copy}
        self.fields = Title._fields if kind == "titles" else self.copy_fields
        self.report, self.made_at = FileReport(kind, may_be_mostly_bad=True), now()

    def records(self) -> Numbered[dict[str, Any]]:
        """The rows, numbered from 0."""
        return enumerate(map(dict, self._rows))
