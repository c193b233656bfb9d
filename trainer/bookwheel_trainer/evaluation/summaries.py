"""Many patrons' figures, told in a few numbers."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from bookwheel.engine.arrays import Array
from bookwheel_trainer.models.ratings import ratio

_RESAMPLES, _BATCHES = 1_000, 20
_BINS = 30


@dataclass(frozen=True)
class Estimate:
    """A mean over patrons, with its 95% bootstrap interval."""

    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class Spread:
    """What a box plot shows: the quartiles, and whiskers at the 5th and 95th percentiles."""

    mean: float
    p5: float
    q1: float
    median: float
    q3: float
    p95: float

    @classmethod
    def of(cls, values: Array) -> Self:
        return cls(float(values.mean()), *np.percentile(values, (5, 25, 50, 75, 95)).tolist())


@dataclass(frozen=True)
class Histogram:
    title: str
    counted: str
    edges: list[float]
    counts: list[int]
    logarithmic: bool = False

    @classmethod
    def of(cls, title: str, counted: str, values: Array) -> Self:
        counts, edges = np.histogram(values, _BINS)
        return cls(title, counted, edges.tolist(), counts.tolist())

    @classmethod
    def of_counts(cls, title: str, counted: str, values: Array) -> Self:
        """Bins hold whole numbers. A long tail gets bins that double in width."""
        values = values[values > 0]
        least, most = int(values.min()), int(values.max())
        long_tail = bool(most > max(_BINS, 10 * np.median(values)))
        step = (most - least) // _BINS + 1
        edges = (
            2.0 ** np.arange(most.bit_length() + 1)
            if long_tail
            else np.arange(least, most + step + 1, step) - 0.5
        )
        return cls(
            title, counted, edges.tolist(), np.histogram(values, edges)[0].tolist(), long_tail
        )


def estimates(figures: dict[str, Array]) -> dict[str, Estimate]:
    """Each figure has one value for each patron, and NaN where it is undefined for them.

    >>> estimates({"hit": np.array([0, 1, 1, np.nan, 1])})["hit"].mean
    0.75
    """
    values = np.column_stack(list(figures.values())).astype(float)
    defined = np.isfinite(values).astype(float)
    values = np.nan_to_num(values)
    means = [ratio(times @ values, times @ defined) for times in _resamples(len(values))]
    mean = np.nan_to_num(ratio(values.sum(axis=0), defined.sum(axis=0)))
    resampled = np.concatenate(means)
    low, high = np.percentile(np.where(np.isnan(resampled), mean, resampled), (2.5, 97.5), axis=0)
    return dict(
        zip(
            figures,
            map(Estimate, mean.tolist(), low.tolist(), high.tolist(), strict=True),
            strict=True,
        )
    )


def estimate(values: Array) -> Estimate:
    return estimates({"": values})[""]


@lru_cache(maxsize=1)
def _resamples(patrons: int) -> list[Array]:
    """How often each patron is drawn in each resample, in batches."""
    random = np.random.default_rng(0)
    drawn = (random.integers(patrons, size=patrons) for _ in range(_RESAMPLES))
    times = [np.bincount(each, minlength=patrons).astype(np.uint8) for each in drawn]
    return np.array_split(times, _BATCHES)
