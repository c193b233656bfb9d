"""Scores, and ranking by them. The trainer's top-N and live ranking both come from here."""

from collections.abc import Mapping
from typing import Protocol

import numpy as np

from bookwheel.engine.arrays import Array, best
from bookwheel.engine.ranking.candidates import find_candidates
from bookwheel.engine.ranking.features import SIGNALS, compute_features
from bookwheel.engine.ranking.profile import Profile
from bookwheel.errors import SettingsError


class Scorer(Protocol):
    """Gives each work a score, the higher the better. A work's does not depend on the others."""

    def __call__(self, works: Array, /) -> Array: ...


def linear_scorer(profile: Profile) -> Scorer:
    """The features of a work, weighted by the profile's model."""
    weights = weight_vector(profile.model.weights)
    return lambda works: compute_features(profile, works) @ weights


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
