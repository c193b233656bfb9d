"""Scores, and ranking by them. The trainer's top-N and live ranking both come from here."""

from collections.abc import Callable, Mapping
from typing import Protocol

import numpy as np

from bookwheel.engine.arrays import Array, best
from bookwheel.engine.ranking.candidates import find_candidates
from bookwheel.engine.ranking.features import SIGNALS, compute_features
from bookwheel.engine.ranking.model import Model
from bookwheel.engine.ranking.profile import Profile
from bookwheel.errors import SettingsError


class Scorer(Protocol):
    """Gives each work a score, the higher the better. A work's does not depend on the others."""

    def __call__(self, works: Array, /) -> Array: ...


def model_scorer(profile: Profile) -> Scorer:
    """Scores by the profile's model."""
    score = feature_scorer(profile.model)
    return lambda works: score(compute_features(profile, works))


def feature_scorer(model: Model) -> Callable[[Array], Array]:
    """For rows of features: their weighted sum, corrected by the network if there is one."""
    weights, network = weight_vector(model.weights), model.network
    if not network.signals:
        return lambda features: features @ weights
    # A model from before a signal was added lacks it.
    known = slice(None) if network.signals == SIGNALS else [*map(SIGNALS.index, network.signals)]
    return lambda features: features @ weights + network(features[:, known])


def rank(score: Scorer, works: Array, count: int) -> Array:
    """The best `count` of some works, best first."""
    return works.take(best(score(works), count))


def top_works(profile: Profile, score: Scorer, count: int) -> Array:
    """A reader's top-N: the best of their candidates."""
    return rank(score, find_candidates(profile, count), count)


def weight_vector(weights: Mapping[str, float]) -> Array:
    """A model's weights, in the order of `SIGNALS`. A signal that it does not know gets none."""
    if unknown := weights.keys() - SIGNALS:
        raise SettingsError(
            f"A model weighs the signal {min(unknown)!r}, which this Bookwheel lacks. Upgrade."
        )
    return np.array([weights.get(name, 0) for name in SIGNALS], np.float32)
