"""What an import kept and dropped, and why."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from bookwheel.errors import InvalidInputError

type Numbered[Row] = Iterator[tuple[int, Row | ValueError]]
"""Each row with its position. One that cannot be read is the error that says why."""
Outcome = Literal["rejected", "skipped", "noted"]


class SkippedError(ValueError):
    """A sound row that we have no use for, such as a renewal."""


class UnsplitError(ValueError):
    """A row whose `cells` cannot be put in their columns."""

    def __init__(self, reason: str, cells: list[str]) -> None:
        super().__init__(reason)
        self.cells = cells


@dataclass
class FileReport:
    """What became of one source's rows. No reason quotes a row, which may hold a patron's id."""

    name: str
    unit: str = "record"
    """What a position counts, such as "line"."""
    format: str = ""
    mapping: dict[str, str] = field(default_factory=dict)
    """The header that gave each field."""
    unread: list[str] = field(default_factory=list)
    """The headers that gave no field."""
    encoding: str | None = None
    """If it was a guess."""
    may_be_mostly_bad: bool = False
    rows: int = 0
    counts: Counter[tuple[Outcome, str]] = field(default_factory=Counter)
    positions: dict[tuple[Outcome, str], list[int]] = field(default_factory=dict)
    """The first few for each reason."""
    _position: int = 0

    def convert[Row, Record](
        self,
        rows: Numbered[Row],
        clean: Callable[[Row], Record],
        reject: Callable[[Row | ValueError], object] = lambda _: None,
    ) -> Iterator[Record]:
        """The records of the good rows. Ends in an error if most rows were bad."""
        for self._position, row in rows:
            self.rows += 1
            try:
                if isinstance(row, ValueError):
                    raise row
                yield clean(row)
            except SkippedError as error:
                self.note(str(error), "skipped")
            except ValueError as error:
                self.note(str(error), "rejected")
                reject(row)
        rejected = self.total("rejected")
        if rejected > self.rows - self.total("skipped") - rejected and not self.may_be_mostly_bad:
            worst = next(key for key, _ in self.counts.most_common() if key[0] == "rejected")
            renamed = (f"{k}={v}" for k, v in self.mapping.items() if k != v.lower())
            raise InvalidInputError(
                f"{self.name}: {rejected:,} of {self.rows:,} rows are bad, so nothing was "
                f"changed. Most often, at {self.where(worst)}: {worst[1]}."
                + (f" Columns were read as {read}." if (read := ", ".join(renamed)) else "")
            )

    def note(self, reason: str, outcome: Outcome = "noted") -> None:
        """Count a reason against the row that is being converted."""
        self.counts[outcome, reason] += 1
        if self.counts[outcome, reason] <= 5:
            self.positions.setdefault((outcome, reason), []).append(self._position)

    def total(self, outcome: Outcome) -> int:
        """How many times this outcome was counted, for any reason."""
        return sum(count for key, count in self.counts.items() if key[0] == outcome)

    def where(self, key: tuple[Outcome, str]) -> str:
        """The first positions with this outcome and reason, as in "line 2, 7, ..."."""
        more = ", ..." if self.counts[key] > len(self.positions[key]) else ""
        return f"{self.unit} {', '.join(map(str, self.positions[key]))}{more}"


@dataclass
class Report:
    """What one import read and changed."""

    files: list[FileReport] = field(default_factory=list)
    changes: Counter[str] = field(default_factory=Counter)
    """How many records were written or removed, by what happened to them."""
    shelved: int = 0
    """Copies that only went out, came in or moved to another branch's shelf."""
    tells_shelves: bool = False
    """Whether the sources say which copies are out."""
    repeated: int = 0
    withheld: int = 0
    unrevived: int = 0
    """Copies that stay unlendable, since their file has no status."""
    spared: Counter[str] = field(default_factory=Counter)
    """Of each kind, the records that `--replace` left because a row could not be read."""
    newer: int = 0
    """Titles that came through the API, perhaps after the export was made."""
    samples: list[dict[str, Any]] = field(default_factory=list)
    completeness: dict[str, float] = field(default_factory=dict)

    @property
    def room(self) -> int:
        """How many more samples are wanted."""
        return 3 - len(self.samples)

    @property
    def rejected(self) -> int:
        """How many rows were bad."""
        return sum(file.total("rejected") for file in self.files)

    @property
    def reasons(self) -> dict[str, int]:
        """How many rows were bad for each reason, the commonest first."""
        counts = sum((file.counts for file in self.files), Counter[tuple[Outcome, str]]())
        return {why: n for (outcome, why), n in counts.most_common() if outcome == "rejected"}

    @property
    def kept(self) -> int:
        """How many rows were neither bad, skipped nor withheld."""
        sound = sum(file.rows - file.total("skipped") for file in self.files)
        return sound - self.rejected - self.withheld
