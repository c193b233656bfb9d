"""Works like one work. It serves a public route, so it knows only what five patrons did."""

import numpy as np

from bookwheel.engine.arrays import Array, best, distinct
from bookwheel.engine.arrays.sums import SparseSums
from bookwheel.engine.index.popularity import Index
from bookwheel.engine.ranking.model import Model

_WEIGHTS = np.array([0.6, 1.2, 0.8, 0.8, 0.3])
"""Of sharing all of the work's terms of each `Kind`."""
_TOGETHER = 3.0
_NOTHING_SHARED = 0.4
_POPULARITY = 0.03

CLEARLY_ALIKE = 0.55
"""More than one shared genre, or a faint link through other readers, can give."""


class SimilarWorks:
    """A `Scorer` of likeness to one work, which also finds its own candidates."""

    def __init__(self, index: Index, model: Model, work: int) -> None:
        self._catalog, self._public, self._work = index.catalog, index.public, work
        self._together = model.together_in_public.sums(np.array([work]), np.array([[_TOGETHER]]))
        terms = self._catalog.terms[work]
        kinds, rarity = self._catalog.term_kind[terms], self._catalog.rarity[terms]
        worth = _WEIGHTS[kinds] * rarity / self._catalog.rarity_by_kind[work, kinds]
        self._terms, self._rarest = SparseSums(terms, worth[:, None]), terms[best(rarity, 16)]

    def __call__(self, works: Array) -> Array:
        shared = self._terms.over(self._catalog.terms, works)[:, 0]
        # Best sellers share readers whatever they are about.
        together = self._together.at(works)[:, 0] * np.where(shared > 0, 1, _NOTHING_SHARED)
        return np.add(shared + together, _POPULARITY * np.log1p(self._public.readers[works]))

    def find(self, depth: int, floor: float = 0) -> Array:
        """The most alike first. `depth` is how many works of each shared term are considered."""
        sharing = self._public.popular_with.gather(self._rarest, depth)[1]
        works = distinct(np.concatenate((self._catalog.works_of(self._together.keys), sharing)))
        works = works[(works != self._work) & (works > 0)]
        scores = self(works)
        return works.take(best(scores, int(np.count_nonzero(scores >= floor))))
