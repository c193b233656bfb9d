"""Which works are borrowed by the same patrons, and which follow each other."""

from functools import cached_property, reduce
from operator import add

import numpy as np
from scipy.linalg import inv
from scipy.sparse import csr_array, diags_array

from bookwheel.engine.arrays import Array, Ragged, best, offsets_of
from bookwheel.engine.index.figures import MIN_PATRONS
from bookwheel.engine.ranking.model import MIN_READERS, Neighbors
from bookwheel_trainer.dataset import Dataset
from bookwheel_trainer.models.products import top_products

_KEPT = 60
_MEMORY = 300
"""Only a patron's last loans count, since pairs grow with the square of a history."""
_REACH = 8
_FADE = 0.7
"""What following at one more loan's distance counts for."""
_PATRON = 2.0**20
_LOANS_AT_ONCE = 3_000_000
_LINEAR_WORKS, _LINEAR_KEPT = 2_000, 100
_LINEAR_RIDGE = 10
"""As a multiple of the mean number of readers."""


class Coborrowing:
    def __init__(self, data: Dataset) -> None:
        self._size = len(data.catalog)
        newest_first = Ragged.group(
            data.loans.patron[::-1], data.loans.title[::-1], len(data.histories)
        )
        self._patron, self._work = newest_first.gather(np.arange(len(newest_first)), _MEMORY)
        self._patron = self._patron.astype(np.int32)
        self._readers = np.maximum(np.bincount(self._work, minlength=self._size), 1).astype(
            np.float32
        )

    def together(self) -> Neighbors:
        """A cosine that leans away from best sellers."""
        return self._scaled(self._shared_readers, 0.3, 0.7)

    def together_in_public(self) -> Neighbors:
        """The plain cosine, of pairs that a crowd stands behind."""
        return self._scaled(_at_least(self._shared_readers, MIN_PATRONS), 0.5, 0.5)

    def after(self) -> Neighbors:
        """What is borrowed soon after each work, the sooner the more."""
        # Most pairs have one patron. Dropping those a part at a time saves gigabytes in a nation.
        parts = len(self._work) // _LOANS_AT_ONCE + 1
        part_of = self._work % parts
        follows = reduce(add, (self._followers(part_of == part) for part in range(parts)))
        follows.data %= _PATRON
        scale = diags_array(self._readers**-0.5)
        return _neighbors(top_products((scale @ follows).astype(np.float32), scale, _KEPT // 2))

    def linear(self) -> Neighbors:
        """EASE (Steck, 2019): each work as a ridge regression on all the others."""
        head = best(self._readers, _LINEAR_WORKS).astype(np.int32)
        loans = self._loans(np.ones(len(self._work)))[:, head]
        gram = (loans.T @ loans).toarray()
        too_few = (gram > 0) & (gram < MIN_READERS)
        gram[np.diag_indices_from(gram)] += _LINEAR_RIDGE * gram.diagonal().mean()
        inverse = inv(gram, overwrite_a=True, check_finite=False)
        weights = -inverse / inverse.diagonal()
        weights[too_few] = 0
        np.fill_diagonal(weights, 0)
        kept = np.argsort(-np.abs(weights), axis=1)[:, :_LINEAR_KEPT]
        strength = np.take_along_axis(weights, kept, axis=1).ravel()
        pairs = (head.repeat(kept.shape[1]), head[kept].ravel())
        return _neighbors(csr_array((strength, pairs), (self._size, self._size)))

    def _followers(self, earlier: Array) -> csr_array:
        """For the loans in a mask. A pair has _PATRON for each patron, plus their nearness."""
        follows, places = csr_array((self._size, self._size)), earlier.nonzero()[0]
        for distance in range(1, _REACH + 1):
            places = places[places >= distance]
            places = places[self._patron[places] == self._patron[places - distance]]
            amounts = np.full(len(places), _PATRON + _FADE ** (distance - 1))
            pairs = (self._work[places], self._work[places - distance])
            follows += csr_array((amounts, pairs), follows.shape)
        return _at_least(follows, MIN_READERS * _PATRON)

    @cached_property
    def _shared_readers(self) -> csr_array:
        loans = _at_least(self._loans(self._readers[self._work] >= MIN_READERS), 1)
        return top_products(loans.T, loans, _KEPT + 1, above=MIN_READERS - 0.5)

    def _scaled(self, counts: csr_array, ours: float, theirs: float) -> Neighbors:
        scaled = counts.multiply(self._readers[:, None] ** -ours).multiply(self._readers**-theirs)
        return _neighbors(scaled.tocsr())

    def _loans(self, values: Array) -> csr_array:
        shape = (self._patron.max() + 1, self._size)
        return csr_array((values.astype(np.float32), (self._patron, self._work)), shape)


def _at_least(matrix: csr_array, least: float) -> csr_array:
    kept = matrix.copy()
    kept.data[kept.data < least] = 0
    kept.eliminate_zeros()
    return kept


def _neighbors(strengths: csr_array) -> Neighbors:
    rows = Ragged(strengths.indptr, strengths.indices).owners()
    others = (strengths.indices != rows) & (strengths.data != 0)
    offsets = offsets_of(np.bincount(rows[others], minlength=strengths.shape[0]))
    works = Ragged(offsets, strengths.indices[others].astype(np.int32))
    return Neighbors(works, strengths.data[others].astype(np.float32))
