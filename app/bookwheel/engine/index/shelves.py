"""What is on the shelves now. It changes by the minute, so it is no part of the catalog."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Self
from zlib import crc32

import numpy as np

from bookwheel.engine.arrays import NOTHING, Array, among, distinct
from bookwheel.engine.index.text import fold

NO_COPIES, OUT, UNSURE, IN = range(4)
"""The states of a title. Of its copies' states, the highest counts."""

_BRANCH_BITS = 0xFFFF_FFFC


@dataclass(frozen=True)
class Shelves:
    """The state of each title at each branch. Without arguments, that of knowing nothing."""

    version: int = 0
    states: Array = field(default_factory=lambda: NOTHING)
    """Sorted. Each packs a title's number, a hash of the branch or 0 for any, and a state."""

    def __bool__(self) -> bool:
        return len(self.states) > 0

    def updated(
        self, version: int, copies: Iterable[tuple[int, str | None, int]], titles: Iterable[int]
    ) -> Self:
        """With these as the only copies of `titles`, each given by title, branch and state."""
        packed = (title << 32 | _code(branch) | state for title, branch, state in copies)
        at_branches = np.fromiter(packed, np.int64)
        new = distinct(np.concatenate((at_branches, at_branches & ~_BRANCH_BITS)))
        numbers = np.fromiter(titles, np.int64)
        starts, ends = (self.states.searchsorted(each << 32) for each in (numbers, numbers + 1))
        stale = [place for pair in zip(starts, ends, strict=True) for place in range(*pair)]
        kept = np.delete(self.states, stale).astype(np.int64)
        return type(self)(version, np.insert(kept, kept.searchsorted(new), new))

    def state(self, titles: Array, branch: str | None) -> Array:
        """That of each title, at one branch or at any."""
        states, found = self.states, np.zeros(len(titles), np.int8)
        keys = titles.astype(np.int64) << 32
        found[states.searchsorted(keys) < states.searchsorted(keys + 2**32)] = OUT
        for state in (UNSURE, IN):
            found[among(keys | _code(branch) | state, states)] = state
        return found

    def has(self, titles: Array, branch: str | None) -> Array:
        """Which titles are on the shelf, at one branch or at any."""
        on_shelf: Array = self.state(titles, branch) == IN
        return on_shelf


@lru_cache(10_000)
def _code(branch: str | None) -> int:
    return (crc32(fold(branch).encode()) | 4) & _BRANCH_BITS if branch else 0
