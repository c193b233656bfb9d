"""Ratings as the Jester study reads them: centered, and compared over what both sides rated."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, issparse, vstack

from bookwheel.engine.arrays import Array, best

type Vote = Callable[[csr_array, csr_array, Array], csr_array]
"""From training users' values, asking users' values and some of the latter: sums by item."""
type Scorer = Callable[[Array], Array]
"""For some asking users, a score for each item; NaN for one that cannot be recommended."""

_BLOCK = 200_000
"""Users x items and users x users exist only in blocks of this many."""
_DEPTH = 300
"""Similar users are found at least this deep, so that models of several sizes share one search."""


@dataclass(frozen=True)
class Ratings:
    """Users by items. Every stored entry is a rating, even where it is 0."""

    train: csr_array
    revealed: csr_array
    """What the asking users, who are not in `train`, have shown."""
    good: float
    """The lowest rating that counts as liking."""
    _similar: dict[int, csr_array] = field(default_factory=dict, init=False)

    def similar_users(self, count: int) -> csr_array:
        depth = max(count, _DEPTH)
        if depth not in self._similar:
            self._similar[depth] = _nearest(_centered(self.revealed), self._centered, depth)
        return first_others(self._similar[depth], count, own=False)

    def similar_items(self, count: int) -> csr_array:
        by_item = self._centered.T.tocsr()
        return first_others(_nearest(by_item, by_item, count + 1), count, own=True)

    def weighted_mean(self, vote: Vote) -> Scorer:
        """A user's own mean is left out: it is the same for each item, so it changes no list."""
        values = _quick(self._centered), _centered(self.revealed)
        rated = _quick(_filled(self.train, 1)), _filled(self.revealed, 1)
        return lambda users: ratio(_dense(vote(*values, users)), _dense(vote(*rated, users)))

    def top(self, score: Scorer, count: int) -> Array:
        """Each asking user's best unrevealed items, the lower number among equals, and then -1."""
        rated = _filled(self.revealed, 1)
        lists = np.full((rated.shape[0], min(count, rated.shape[1])), -1)
        for users in _blocks(*rated.shape):
            scores = score(users).round(9)  # equal means must tie, however they were added up
            scores[np.isnan(scores) | (rated[users].toarray() > 0)] = -np.inf
            items = (-scores).argsort(axis=1, kind="stable")[:, :count]
            lists[users] = np.where(np.take_along_axis(scores, items, axis=1) > -np.inf, items, -1)
        return lists

    @cached_property
    def _centered(self) -> csr_array:
        return _centered(self.train)


def similarities(left: csr_array, right: csr_array) -> Iterator[tuple[Array, Array]]:
    """Blocks of `left`'s rows, each with its similarity to every row of `right`.

    It is (1 + cosine) / 2, the product and both norms taken over co-rated entries, or 0 where
    that is undefined. Below, only the first two entries count: (1 + 24 / 25) / 2.

    >>> next(similarities(csr_array([[3.0, 4, 9, 0]]), csr_array([[4.0, 3, 0, 7]])))[1]
    array([[0.98]])
    """
    theirs = [_quick(matrix.T.tocsr()) for matrix in _terms(right)]
    ours = [_quick(matrix) for matrix in _terms(left)]
    for rows in _blocks(left.shape[0], right.shape[0]):
        product, our_norms, their_norms = (
            _dense(one[rows] @ other)
            for one, other in zip(ours, (theirs[0], theirs[2], theirs[1]), strict=True)
        )
        norms = np.sqrt(our_norms * their_norms)
        yield rows, np.divide(norms + product, 2 * norms, out=norms, where=norms > 0)


def first_others(nearest: csr_array, count: int, *, own: bool) -> csr_array:
    """Each row's first `count` entries as stored, passing over the diagonal if that is its own."""
    row = np.arange(nearest.shape[0]).repeat(np.diff(nearest.indptr))
    kept = (nearest.indices != row).nonzero()[0] if own else np.arange(len(row))
    starts = row[kept].searchsorted(np.arange(nearest.shape[0] + 1))
    kept = kept[np.arange(len(kept)) - starts[row[kept]] < count]
    offsets = np.concatenate(([0], np.minimum(np.diff(starts), count).cumsum()))
    return csr_array((nearest.data[kept], nearest.indices[kept], offsets), nearest.shape)


def ratio(above: Array, below: Array) -> Array:
    """NaN where there is nothing to divide by."""
    shares: Array = np.divide(above, below, out=np.full(above.shape, np.nan), where=below > 0)
    return shares


def _nearest(left: csr_array, right: csr_array, count: int) -> csr_array:
    """Each row holds its most similar rows of `right`, the most similar first."""
    parts = []
    for _, block in similarities(left, right):
        columns = np.array([best(row, count) for row in block.round(12)])
        values = np.take_along_axis(block, columns, axis=1)
        offsets = np.arange(len(block) + 1) * columns.shape[1]
        parts.append(csr_array((values.ravel(), columns.ravel(), offsets), block.shape))
    return vstack(parts, "csr")


def _centered(ratings: csr_array) -> csr_array:
    counts = np.diff(ratings.indptr)
    means = ratio(ratings.sum(axis=1), counts)
    return _filled(ratings, (ratings.data - means.repeat(counts)).round(12))


def _terms(ratings: csr_array) -> tuple[csr_array, csr_array, csr_array]:
    return ratings, _filled(ratings, ratings.data**2), _filled(ratings, 1)


def _filled(pattern: csr_array, values: Array | float) -> csr_array:
    data = np.full(pattern.nnz, values, float)
    return csr_array((data, pattern.indices, pattern.indptr), pattern.shape)


def _quick(matrix: csr_array) -> csr_array | Array:
    """Dense products are far quicker, and on a well-filled matrix they cost little memory."""
    return matrix.toarray() if 4 * matrix.nnz > matrix.shape[0] * matrix.shape[1] else matrix


def _dense(matrix: csr_array) -> Array:
    dense: Array = matrix.toarray() if issparse(matrix) else matrix
    return dense


def _blocks(rows: int, columns: int) -> Iterator[Array]:
    step = max(1, _BLOCK // columns)
    return (np.arange(start, min(start + step, rows)) for start in range(0, rows, step))
