"""Change the curation an entry at a time, so that people who edit at once keep each other's work.

An edit names the entries that it removes, as its author saw them. It fails only if a colleague
has changed one of those, or has taken the heading of an entry that it adds.
"""

from collections.abc import Iterable, Mapping

from pydantic import BaseModel, Field, ValidationError

from bookwheel.engine.index.text import fold
from bookwheel.engine.rules.curation import Alike, Curation, Line, SeasonalRow, StaffList
from bookwheel.errors import ConflictError, InvalidInputError, first_complaint


class Entries(Curation):
    """Part of a curation, so nothing is there by default."""

    events: tuple[SeasonalRow, ...] = Field((), max_length=100)
    sensitive: tuple[Line, ...] = Field((), max_length=5_000)


class Edit(BaseModel, frozen=True, extra="forbid"):
    """Entries to remove from the curation, and entries to add."""

    remove: Entries = Entries()
    add: Entries = Entries()
    first: tuple[Line, ...] = Field((), max_length=200)
    """The headings of lists and events to put before the others, in this order."""

    def apply(self, curation: Curation) -> Curation:
        """The curation after this edit."""
        parts = (curation, self.remove, self.add)
        renamed = _swap(*({fold(pair[0]): pair for pair in p.renamed.items()} for p in parts))
        try:
            return Curation(
                lists=self._ordered(_swap(*(_by_heading(part.lists) for part in parts))),
                events=self._ordered(_swap(*(_by_heading(part.events) for part in parts))),
                blocked=_merge(*(part.blocked for part in parts)),
                renamed=dict(renamed),
                hidden=_merge(*(part.hidden for part in parts)),
                alikes=_latest(_merge(*(part.alikes for part in parts))),
                sensitive=_merge(*(map(str.lower, part.sensitive) for part in parts)),
                allowed=_merge(*(part.allowed for part in parts)),
            )
        except ValidationError as error:
            raise InvalidInputError(f"{first_complaint(error.errors())}. Remove some.") from None

    def _ordered[Row: (StaffList, SeasonalRow)](self, rows: Iterable[Row]) -> tuple[Row, ...]:
        places = {heading: place for place, heading in enumerate(self.first)}
        return tuple(sorted(rows, key=lambda row: places.get(row.heading, len(places))))


def title_ids(curation: Curation) -> list[str]:
    """The titles that it names."""
    listed = (title for entry in curation.lists for title in entry.titles)
    paired = (title for each in curation.alikes for title in (each.title, each.other))
    return list(dict.fromkeys((*listed, *curation.blocked, *paired)))


def _latest(alikes: Iterable[Alike]) -> tuple[Alike, ...]:
    return tuple({(each.title, each.other): each for each in alikes}.values())


def _by_heading[Row: (StaffList, SeasonalRow)](rows: Iterable[Row]) -> dict[str, Row]:
    return {row.heading: row for row in rows}


def _swap[T](
    stored: Mapping[str, T], removed: Mapping[str, T], added: Mapping[str, T]
) -> tuple[T, ...]:
    for name, entry in removed.items():
        if stored.get(name) != entry:
            raise ConflictError(
                f"Someone else has changed or removed “{name}” since you opened it, "
                "so nothing was saved. Look at it again first."
            )
    # A page asks for a row by its heading, in any letter case.
    staying = {fold(name): entry for name, entry in stored.items() if name not in removed}
    for name, entry in added.items():
        if name not in removed and staying.setdefault(fold(name), entry) != entry:
            raise ConflictError(f"“{name}” is there already. Edit it, or choose another heading.")
    # An entry under a new heading takes the place of the old one, since the first lists show first.
    new = (entry for name, entry in added.items() if name not in stored)
    kept = [
        (added.get(name) or next(new, None)) if name in removed else entry
        for name, entry in stored.items()
    ]
    return (*filter(None, kept), *new)


def _merge[T](stored: Iterable[T], removed: Iterable[T], added: Iterable[T]) -> tuple[T, ...]:
    gone = set(removed)
    return tuple(dict.fromkeys((*(each for each in stored if each not in gone), *added)))
