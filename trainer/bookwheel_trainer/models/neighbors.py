"""UBCF and IBCF on loans, which have no ratings: the plain cosine, and summed votes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from bookwheel.engine.arrays import Array, best
from bookwheel.engine.ranking.model import Model
from bookwheel.progress import Progress
from bookwheel_trainer.dataset import Dataset
from bookwheel_trainer.models.base import Fitted
from bookwheel_trainer.models.coborrowing import Coborrowing
from bookwheel_trainer.models.products import top_products
from bookwheel_trainer.models.raters import Voting
from bookwheel_trainer.models.ratings import Vote, first_others

_BLOCK_PATRONS = 256


@dataclass(frozen=True)
class _Borrowing:
    """Loans as `Feedback`. The patrons who ask are those who train."""

    matrix: csr_array

    def similar_users(self, count: int) -> csr_array:
        return _by_cosine(self.matrix, count)

    def similar_items(self, count: int) -> csr_array:
        return _by_cosine(self.matrix.T.tocsr(), count)

    def ranked(self, vote: Vote, rows: Array, count: int) -> Iterator[Array]:
        for start in range(0, len(rows), _BLOCK_PATRONS):
            block = rows[start : start + _BLOCK_PATRONS]
            sums = vote(self.matrix, self.matrix, block)
            unread = sums - sums.multiply(self.matrix[block])
            unread.sort_indices()
            for first, last in zip(unread.indptr[:-1], unread.indptr[1:], strict=True):
                yield unread.indices[first:last][best(unread.data[first:last], count)]


@dataclass(frozen=True)
class Neighborhood:
    voting: Voting

    def fit(self, data: Dataset, progress: Progress) -> Fitted:
        """Neighbors reach only the stored top-N. Co-borrowing, which names nobody, ranks live."""
        progress("Finding neighbors", 0, 0)
        borrowing, pairs = _Borrowing(data.graph.matrix), Coborrowing(data)
        vote = self.voting.vote(borrowing)
        model = Model(
            {"together": 1.0, "popularity": 0.001},
            together=pairs.together(),
            together_in_public=pairs.together_in_public(),
        )
        return Fitted(data, model, lambda rows, count: borrowing.ranked(vote, rows, count))


def _by_cosine(matrix: csr_array, count: int) -> csr_array:
    """For each row of ones, the `count` most similar other rows."""
    lengths = np.sqrt(np.diff(matrix.indptr), dtype=np.float32)
    unit = matrix.multiply(1 / lengths[:, None]).tocsr()
    nearest = top_products(unit, unit.T, min(count + 1, matrix.shape[0]))
    return first_others(nearest, count, own=True)
