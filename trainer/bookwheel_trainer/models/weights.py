"""Fit the weights of the signals to a library's validation loans."""

import numpy as np
from scipy.optimize import minimize

from bookwheel.engine.arrays import Array, among, best, offsets_of
from bookwheel.engine.ranking.candidates import find_candidates
from bookwheel.engine.ranking.features import SIGNALS, compute_features
from bookwheel.engine.ranking.model import Model
from bookwheel.engine.ranking.scorers import weight_vector
from bookwheel.progress import Progress
from bookwheel_trainer import cores
from bookwheel_trainer.validation import Validation

_PENALTY = 15.0
"""L2 on standardized weights. It matters only when validation loans are few."""
_CONTENDERS = 100
_MIXES = (1.0, 0.75, 0.5, 0.25, 0.1, 0.0)
"""How much of the fitted weights to try against LightGCN's own."""


class Examples:
    """Each validation patron's candidates, with their signals and whether they were borrowed."""

    def __init__(self, validation: Validation, model: Model, progress: Progress) -> None:
        self._validation, self._graph_alone = validation, weight_vector(model.weights)
        self._works: list[Array] = []
        self._signals: list[Array] = []
        self._borrowed: list[Array] = []

        def describe(patron: int) -> tuple[Array, Array]:
            profile = validation.data.profile(model, patron)
            works = find_candidates(profile, 250)
            return works, np.ascontiguousarray(compute_features(profile, works))

        for done, (works, signals) in enumerate(cores.for_each(describe, validation.patrons)):
            progress("Weighing the signals", done, len(validation.patrons))
            self._works.append(works)
            self._signals.append(signals)
            self._borrowed.append(among(works, np.sort(validation.held_out[done])))

    def fit(self, without: tuple[str, ...] = ()) -> tuple[dict[str, float], float]:
        """The best weights, leaving out some families of signals, and their nDCG@10."""
        used = np.array([name.split("_")[0] not in without for name in SIGNALS])
        rough = _softmax_weights(self._signals, self._borrowed, used)
        # Only the top of a ranking is seen, so fit again on the titles that compete for it.
        tops = [best(signals @ rough, _CONTENDERS) for signals in self._signals]
        fitted = _softmax_weights(
            [signals[top] for signals, top in zip(self._signals, tops, strict=True)],
            [borrowed[top] for borrowed, top in zip(self._borrowed, tops, strict=True)],
            used,
        )
        mixes = [share * fitted + (1 - share) * used * self._graph_alone for share in _MIXES]
        figures = [self.ndcg(weights) for weights in mixes]
        weights = mixes[int(np.argmax(figures))]
        return dict(zip(SIGNALS, weights.tolist(), strict=True)), max(figures)

    def ndcg(self, weights: Array) -> float:
        ranked = np.zeros((len(self._works), 10), np.int32)
        for row, works, signals in zip(ranked, self._works, self._signals, strict=True):
            row[: len(works)] = works[best(signals @ weights.astype(np.float32), 10)]
        return self._validation.ndcg(ranked)


def _softmax_weights(signals: list[Array], borrowed: list[Array], used: Array) -> Array:
    """The weights under which a softmax over each patron's candidates best predicts the loans."""
    useful = [index for index, flags in enumerate(borrowed) if flags.any()]
    if not useful:
        return np.zeros(len(SIGNALS), np.float32)
    table = np.concatenate([signals[index] - signals[index].mean(axis=0) for index in useful])
    flags = np.concatenate([borrowed[index] for index in useful]).astype(np.float32)
    sizes = np.array([len(borrowed[index]) for index in useful])
    starts = offsets_of(sizes)[:-1]
    loans = np.add.reduceat(flags, starts)
    spread = table.std(axis=0)
    scale = (used & (spread > 1e-4)) / (spread + np.float32(0.02))
    table *= scale
    observed = flags @ table

    def loss(weights: Array) -> tuple[float, Array]:
        scores = table @ weights.astype(np.float32)
        peaks = np.maximum.reduceat(scores, starts)
        odds = np.exp(scores - peaks.repeat(sizes))
        totals = np.add.reduceat(odds, starts)
        value = loans @ (np.log(totals, dtype=float) + peaks) - observed @ weights
        gradient = (odds * (loans / totals).repeat(sizes)) @ table - observed
        return value + _PENALTY * weights @ weights, gradient + 2 * _PENALTY * weights

    start = np.zeros(len(SIGNALS))
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-6})
    weights: Array = (found.x * scale).astype(np.float32)
    return weights
