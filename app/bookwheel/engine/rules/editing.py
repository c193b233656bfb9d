"""Change the curation an entry at a time, so that people who edit at once keep each other's work.

An edit names the entries that it removes, as its author saw them. It fails only if a colleague
has changed one of those, or has taken the heading of an entry that it adds.
"""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from pydantic import BaseModel, Field, ValidationError

from bookwheel.engine.index.text import fold
from bookwheel.engine.rules.curation import Curation, Line, SeasonalRow, StaffList
from bookwheel.errors import ConflictError, InvalidInputError, first_complaint

T = TypeVar("T")
Row = TypeVar("Row", StaffList, SeasonalRow)


class Entries(Curation):
    """Part of a curation, so nothing is there by default."""

    events: tuple[SeasonalRow, ...] = Field((), max_length=100)
    sensitive: tuple[Line, ...] = Field((), max_length=5_000)


class Edit(BaseModel, frozen=True, extra="forbid"):
    """Entries to remove from the curation, and entries to add."""

    remove: Entries = Entries()
    add: Entries = Entries()

    def apply(self, curation: Curation) -> Curation:
        """The curation after this edit."""
        parts = (curation, self.remove, self.add)
        renamed = _swap(*({fold(pair[0]): pair for pair in p.renamed.items()} for p in parts))
        try:
            return Curation(
                lists=_swap(*(_by_heading(part.lists) for part in parts)),
                events=_swap(*(_by_heading(part.events) for part in parts)),
                blocked=_merge(*(part.blocked for part in parts)),
                renamed=dict(renamed),
                sensitive=_merge(*(map(str.lower, part.sensitive) for part in parts)),
                allowed=_merge(*(part.allowed for part in parts)),
            )
        except ValidationError as error:
            raise InvalidInputError(f"{first_complaint(error.errors())}. Remove some.") from None


def title_ids(curation: Curation) -> list[str]:
    """The titles that are listed or blocked."""
    listed = (title for entry in curation.lists for title in entry.titles)
    return list(dict.fromkeys((*listed, *curation.blocked)))


def _by_heading(rows: Iterable[Row]) -> dict[str, Row]:
    return {row.heading: row for row in rows}


def _swap(
    stored: Mapping[str, T], removed: Mapping[str, T], added: Mapping[str, T]
) -> tuple[T, ...]:
    for name, entry in removed.items():
        if stored.get(name) != entry:
            raise ConflictError(
                f"Someone else has changed or removed “{name}” since you opened it, "
                "so nothing was saved. Look at it again first."
            )
    for name, entry in added.items():
        if name not in removed and stored.get(name, entry) != entry:
            raise ConflictError(f"“{name}” is there already. Edit it, or choose another heading.")
    # An entry under a new heading takes the place of the old one, since the first lists show first.
    new = (entry for name, entry in added.items() if name not in stored)
    kept = [
        (added.get(name) or next(new, None)) if name in removed else entry
        for name, entry in stored.items()
    ]
    return (*filter(None, kept), *new)


def _merge(stored: Iterable[str], removed: Iterable[str], added: Iterable[str]) -> tuple[str, ...]:
    gone = set(removed)
    return tuple(dict.fromkeys((*(text for text in stored if text not in gone), *added)))
