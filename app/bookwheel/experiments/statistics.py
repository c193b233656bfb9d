"""Rates and intervals that hold when patrons return, and however often staff look."""

from collections.abc import Sequence
from math import log, sqrt
from typing import NamedTuple

from bookwheel.engine.arrays import Array


class Estimate(NamedTuple):
    """A value and the variance of its estimate."""

    value: float
    variance: float


def ratio(hits: Array, impressions: Array) -> Estimate:
    """R = sum Y / sum X over n patrons. By the delta method, Var R = var(Y - R X) / (n mean(X)^2).

    >>> import numpy as np
    >>> ratio(np.array([0, 4]), np.array([4, 4]))
    Estimate(value=0.5, variance=0.25)
    """
    if len(impressions) < 2:
        return Estimate(0, 0)
    rate = hits.sum() / impressions.sum()
    spread = (hits - rate * impressions).var(ddof=1)
    return Estimate(float(rate), float(spread / (len(impressions) * impressions.mean() ** 2)))


def always_valid_factor(patrons: int, planned: float, level: float) -> float:
    """Half the interval, in standard errors: sqrt(2 (N r + 1) / (N r) ln(sqrt(N r + 1) / a)).

    With r = (-2 ln a + ln(1 - 2 ln a)) / N*, it is least when N is the planned size N*.

    >>> round(always_valid_factor(2_000, 2_000, 0.05), 3)
    3.035
    """
    scaled = max(patrons, 1) * (-2 * log(level) + log(1 - 2 * log(level))) / planned
    return sqrt(2 * (scaled + 1) / scaled * log(sqrt(scaled + 1) / level))


def balance(sizes: Sequence[int]) -> float:
    """The p-value of a chi-squared test that each arm is equally likely.

    >>> round(balance([60, 40]), 4)
    0.0455
    """
    from scipy.special import chdtrc  # slow to load, and a server seldom needs it

    expected = max(sum(sizes), 1) / len(sizes)
    distance = sum((size - expected) ** 2 for size in sizes) / expected if any(sizes) else 0
    return float(chdtrc(len(sizes) - 1, distance))
