"""What the steps of one sync share."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from bookwheel.errors import SourceError
from bookwheel.progress import Progress
from bookwheel.store.db.database import Database
from bookwheel.store.sync import SyncState, save_sync_state
from bookwheel.sync.feeds.base import About


@dataclass
class SyncReport:
    """What one sync changed, and what it could not read."""

    changes: Counter[str] = field(default_factory=Counter)
    remarks: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)
    """For each remark, the id of the first title that it is about."""
    patrons: dict[str, int] = field(default_factory=dict)
    """As in `SyncState`, from a run that reconciles."""

    @property
    def rejected(self) -> dict[str, int]:
        """How many records could not be read, for each reason."""
        remarks = ((each.partition(": "), count) for each, count in self.remarks.most_common())
        return {reason: count for (outcome, _, reason), count in remarks if outcome == "rejected"}

    def remark(self, remark: str, title_id: str, count: int = 1) -> None:
        """Count something about a record."""
        self.remarks[remark] += count
        self.examples.setdefault(remark, title_id)


class Run(NamedTuple):
    """One sync: what the source says of itself, how far we have come, and the report."""

    database: Database
    about: About
    state: SyncState
    report: SyncReport
    force: bool
    progress: Progress

    def save(self) -> None:
        """Keep the state, so that a run that is killed goes on from here."""
        save_sync_state(self.database, self.state)

    def approve(self, what: str, count: int, total: int, share: float = 0.2) -> None:
        """Refuse to remove a large share: the source may be a test system, or half restored."""
        if count > max(share * total, 2) and not self.force:
            raise SourceError(
                f"The library's system lacks {count:,} of the {total:,} {what} here, so none was "
                "removed. If that is right, run `bookwheel sync --force` once."
            )
