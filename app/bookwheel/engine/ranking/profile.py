"""What a reader's loans say about their taste."""

from typing import NamedTuple, Self

import numpy as np

from bookwheel.engine.arrays import Array, unit
from bookwheel.engine.arrays.sums import SparseSums, once_each
from bookwheel.engine.index.popularity import Index
from bookwheel.engine.ranking.model import Model
from bookwheel.engine.ranking.series import ReadingOrder
from bookwheel.engine.ranking.tfidf import token_profile

SPANS = {"": 1.0, "_recent": 0.75, "_last": 0.1}
"""Three views of a history, by what a loan counts for as a share of the one after it."""

_MEMORY, _RECENT, _LAST_COMPARED = 200, 40, 5
_SHARES = np.array([*SPANS.values()], "f4") ** np.arange(_MEMORY, dtype="f4")[:, None] + 1e-9


class Trail(NamedTuple):
    """Where a history lies in a `Space`."""

    means: Array
    """A unit vector for each of the `SPANS`."""
    works: Array
    """The vectors of the recent works, newest first."""

    @classmethod
    def of(cls, vectors: Array, shares: Array) -> Self:
        """The trail of works with these vectors, and these shares in each span."""
        return cls(unit(shares.T @ vectors), vectors)


class Profile:
    """A history summed up under a model, with a column for each of the `SPANS`."""

    def __init__(self, index: Index, model: Model, loans: Array) -> None:
        self.catalog, self.popularity, self.model = index.catalog, index.public, model
        works = self.catalog.works_of(loans)[::-1]
        works = once_each(works)
        self.works: Array = works[works > 0]
        """All that was borrowed, newest first."""
        self.reading_order = ReadingOrder(self.catalog, self.works)

        history = self.works[:_MEMORY]
        shares = _SHARES[: len(history)] / _SHARES[: len(history)].sum(axis=0)
        self.vectors = unit(shares.T @ model.vectors_of(history) @ model.fold_in)
        self.terms = SparseSums.of(self.catalog.terms, history, shares)
        self.linear, self.together, self.after = (
            neighbors.sums(history, shares)
            for neighbors in (model.linear, model.together, model.after)
        )
        self.recent = history[:_RECENT]
        recent_shares = shares[:_RECENT] / (shares[:_RECENT].sum(axis=0) + 1e-9)
        self.text, self.sequence = (
            Trail.of(space.at(self.recent), recent_shares) for space in (model.text, model.sequence)
        )
        # After the spans, a column for each of the last loans.
        last = np.eye(len(self.recent), _LAST_COMPARED, dtype=np.float32)
        self.tokens = token_profile(self.catalog, self.recent, np.hstack((recent_shares, last)))
        years = self.catalog.first_published[history]
        self.years, self.year_shares = years[years > 0], shares[years > 0]
