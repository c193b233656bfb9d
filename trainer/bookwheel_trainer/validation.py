"""Loans set aside so that a model can choose its own settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from bookwheel.engine.arrays import Array, among
from bookwheel.times import UNDATED
from bookwheel_trainer.accuracy import ndcg
from bookwheel_trainer.dataset import Dataset, newest_loans

FOLDS = 3

_MIN_PATRONS, _MAX_PATRONS = 20, 3_000
_MAX_LOANS = 3_000_000
"""A larger library chooses its settings on a sample of its patrons."""


class Scores(NamedTuple):
    """How well one way of ranking did, for each patron."""

    ndcgs: Array
    """At 10."""
    merits: Array
    """nDCG@10 plus nDCG@50, since the first alone is too noisy to choose by."""

    @property
    def ndcg(self) -> float:
        return float(self.ndcgs.mean())

    @property
    def merit(self) -> float:
        return float(self.merits.mean())


def cross_validated(tried: Sequence[Scores]) -> Scores:
    """Each fold's scores under what did best for the others: the best of many is partly luck.

    >>> lucky = [Scores(each, each) for each in np.eye(3)]
    >>> cross_validated(lucky).ndcg
    0.0
    """
    ndcgs, merits = np.array(tried).transpose(1, 0, 2)
    patrons = np.arange(merits.shape[1])
    best = [merits[:, patrons % FOLDS != fold].sum(axis=1).argmax() for fold in range(FOLDS)]
    chosen = np.take(best, patrons % FOLDS)
    return Scores(ndcgs[chosen, patrons], merits[chosen, patrons])


@dataclass(frozen=True)
class Validation:
    data: Dataset
    """Without the loans below."""
    patrons: Array
    held_out: list[Array]

    @classmethod
    def of(cls, data: Dataset) -> Self | None:
        """Patrons' newest loans, or None if too few patrons have any to spare."""
        loans, random = data.loans, np.random.default_rng(data.seed)
        shuffled = random.permutation(data.graph.patrons)
        sampled = np.zeros(len(data.histories), bool)
        sampled[shuffled[: len(shuffled) * _MAX_LOANS // len(loans)]] = True
        # With dates the task is the next few loans. Without, more loans make a steadier measure.
        most = 100 if loans.at[-1] == UNDATED else 10
        newest = newest_loans(loans, least=2, most=most) & sampled[loans.patron]
        patrons = shuffled[np.isin(shuffled, loans.patron[newest])][:_MAX_PATRONS]
        if len(patrons) < _MIN_PATRONS:
            return None
        held_out = loans.where(newest).by_patron()
        return cls(
            data.without(newest | ~sampled[loans.patron]), patrons, [held_out[p] for p in patrons]
        )

    def scores(self, ranked: Array) -> Scores:
        """Those of a row of works for each of `patrons`, padded with 0."""
        ndcgs = self._ndcgs(ranked, 10)
        return Scores(ndcgs, ndcgs + self._ndcgs(ranked, 50))

    def _ndcgs(self, ranked: Array, depth: int) -> Array:
        rows = np.arange(len(self.patrons), dtype=np.int64) << 32
        relevant = np.array([len(works) for works in self.held_out])
        wanted = np.sort(rows.repeat(relevant) | np.concatenate(self.held_out))
        pairs = rows[:, None] | ranked[:, :depth]
        return ndcg(among(pairs.ravel(), wanted).reshape(pairs.shape), relevant)
