"""The collection as arrays, indexed by title number.

Numbers are never reused and 0 is no title. A work goes by the number of its first edition.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import Any

import orjson

from bookwheel.engine.arrays import Array, Ragged, Texts, known
from bookwheel.engine.index.text import fold
from bookwheel.records import Audience

AUDIENCES: tuple[Audience | None, ...] = (None, "child", "teen", "adult")
UNKNOWN, CHILD, TEEN, ADULT = range(4)
NEVER = -(2**30)
"""The day of what has not happened, or not on any known day."""


class Kind(IntEnum):
    """What a feature says about a work."""

    GENRE = 0
    SUBJECT = 1
    AUTHOR = 2
    SERIES = 3
    WORD = 4


@dataclass(frozen=True)
class Catalog:
    """Codes for author, audience, medium, fiction, language and series are 0 where unknown."""

    records: Texts
    ids: Texts
    """Sorted; `numbers` has the title number of each."""
    numbers: Array
    shuffle: Array
    """A fixed, seeded order that breaks ties."""

    work: Array
    editions: Ragged
    showable: Array
    """Neither hidden nor without a lendable copy."""

    features: Ragged
    """Of each title, sorted. All editions of a work have the same."""
    feature_keys: Texts
    feature_labels: Texts
    feature_kind: Array
    rarity: Array
    """The inverse document frequency of each feature."""
    newest_with: Ragged
    """For each feature its works, the last added first."""
    rarity_by_kind: Array
    """For each title and `Kind`, 1 + the rarity of all its features of that kind."""

    genres: Ragged
    subjects: Ragged
    author: Array
    """One more than the author's feature."""
    audience: Array
    medium: Array
    fiction: Array
    language: Array
    profile: Array
    """Equal for titles with the same genres, audience, medium and fiction."""
    first_published: Array
    added: Array
    newest: Array
    """The works that have a day of adding, the last added first."""

    series: Array
    """The reading order that a numbered volume belongs to."""
    volume: Array
    volumes: Ragged
    """For each reading order its works, by volume, without side stories such as 2.5."""

    mediums: Texts
    languages: Texts
    branches: Texts
    held: Ragged
    """For each branch its lendable titles, sorted."""
    main_language: int
    labels_adults: bool
    """Whether adult books are marked as such, rather than left without an audience."""

    def __len__(self) -> int:
        return len(self.work)

    def works_of(self, titles: Array) -> Array:
        """0 for titles that are newer than this catalog."""
        works: Array = self.work.take(known(titles, len(self)))
        return works

    def number(self, title_id: str) -> int | None:
        index = self.ids.find(title_id.encode())
        return None if index is None else int(self.numbers[index])

    def record(self, title: int) -> dict[str, Any]:
        """The fields that a card shows."""
        record: dict[str, Any] = orjson.loads(self.records[title])
        return record

    def label(self, feature: int) -> str:
        return self.feature_labels[feature].decode()

    @cached_property
    def feature(self) -> Callable[[Kind, str], int | None]:
        """Look up a genre, subject or author, however it is spelled."""
        keys = self.feature_keys  # a cycle through `self` would keep an old catalog's files open
        return lru_cache(20_000)(lambda kind, text: keys.find(feature_key(kind, text)))


def feature_key(kind: Kind, text: str) -> bytes:
    """Sorts by kind, then by name."""
    return f"{kind.value}{fold(text)}".encode()
