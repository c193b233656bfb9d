"""The linear part of the scorer."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize

from bookwheel.engine.arrays import Array, offsets_of
from bookwheel_trainer.models.ranker.examples import Example

_PENALTY = 60.0
"""L2 on standardized weights. It matters only when validation loans are few."""


def fit_weights(examples: Sequence[Example], used: Array) -> Array:
    """The weights under which a softmax over each patron's candidates best predicts the loans."""
    useful = [each for each in examples if each.borrowed.any()]
    if not useful:
        return np.zeros(len(used), np.float32)
    table = np.concatenate([each.features - each.features.mean(axis=0) for each in useful])
    flags = np.concatenate([each.borrowed for each in useful]).astype(np.float32)
    sizes = np.array([len(each.borrowed) for each in useful])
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

    start = np.zeros(len(used))
    found = minimize(
        loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-5, "maxiter": 40}
    )
    weights: Array = (found.x * scale).astype(np.float32)
    return weights
