"""The signals: numbers that say how well a work suits a reader. Together they are its features.

To add one, write a function under `@signal`. The next training gives it a weight.
"""

from collections.abc import Callable

import numpy as np

from bookwheel.engine.arrays import Array, among
from bookwheel.engine.arrays.sums import SparseSums
from bookwheel.engine.index.columns import Kind
from bookwheel.engine.ranking.profile import SPANS, Profile

Signal = Callable[[Profile, Array], Array]
"""Gives a row for each work, with a column for each of its names."""

SIGNALS: list[str] = []
"""The name of each column. The first word of a name is its family."""

_FUNCTIONS: dict[Signal, list[str]] = {}
_PERIOD_YEARS = 3
_FRESH_DAYS = 180


def compute_features(profile: Profile, works: Array) -> Array:
    """One row for each work, one column for each of `SIGNALS`."""
    columns = [np.atleast_2d(function(profile, works).T) for function in _FUNCTIONS]
    for given, names in zip(columns, _FUNCTIONS.values(), strict=True):
        if len(given) != len(names):
            raise ValueError(f"The signal {names[0]!r} must give {len(names)} column(s).")
    return np.concatenate(columns, dtype=np.float32).T


def signal(*names: str, by_span: bool = False) -> Callable[[Signal], None]:
    """Register a signal. One that is `by_span` has a column for each name and span."""
    columns = [name + span for name in names for span in (SPANS if by_span else [""])]
    if taken := set(columns) & set(SIGNALS):
        raise ValueError(f"There is a signal called {min(taken)!r} already.")
    SIGNALS.extend(columns)
    return lambda function: _FUNCTIONS.update({function: columns})


@signal("graph", by_span=True)
def _graph(profile: Profile, works: Array) -> Array:
    """How near LightGCN places the work."""
    return np.matmul(profile.model.vectors_of(works), profile.vectors.T)


@signal("linear", by_span=True)
def _linear(profile: Profile, works: Array) -> Array:
    """The score of the linear model, as a share of the best."""
    most = profile.linear.sums.T.copy().max(axis=1, initial=0)
    return np.divide(profile.linear.at(works), most + 1e-6)


@signal("together", "after", by_span=True)
def _coborrowed(profile: Profile, works: Array) -> Array:
    """How often others borrowed the work with the reader's, and soon after them."""
    return np.sqrt(np.hstack((profile.together.at(works), profile.after.at(works))))


@signal(*(kind.name.lower() for kind in Kind), by_span=True)
def _shared_terms(profile: Profile, works: Array) -> Array:
    """For each kind of term, how much of the history shares the work's, rare ones most."""
    catalog, (terms, shares) = profile.catalog, profile.terms
    by_kind = np.zeros((len(terms), len(Kind), len(SPANS)), np.float32)
    by_kind[np.arange(len(terms)), catalog.term_kind[terms]] = shares * catalog.rarity[terms, None]
    liked = SparseSums(terms, by_kind.reshape(-1, len(Kind) * len(SPANS)))
    whole = catalog.rarity_by_kind.take(works, axis=0).repeat(len(SPANS), axis=1)
    return np.sqrt(liked.over(catalog.terms, works) / whole)


@signal("period", by_span=True)
def _period(profile: Profile, works: Array) -> Array:
    """How much of the history was first published at about the same time."""
    years = profile.catalog.first_published.take(works)
    apart = np.abs(years[:, None] - profile.years, dtype=np.float32)
    return np.log(0.05 + np.exp(-apart / _PERIOD_YEARS) @ profile.year_shares)


@signal("period_beyond")
def _beyond(profile: Profile, works: Array) -> Array:
    """Whether the work is newer than all of the history."""
    return profile.catalog.first_published.take(works) > profile.years.max(initial=0) + 1


@signal("volume_next", "volume_later")
def _volume(profile: Profile, works: Array) -> Array:
    """Whether the work is the next of a series, or a volume that is not."""
    is_next = among(works, np.sort(profile.reading_order.next_volumes))
    return np.column_stack((is_next, (profile.catalog.volume.take(works) > 1) & ~is_next))


@signal("popularity", "popularity_lately", "popularity_none")
def _popularity(profile: Profile, works: Array) -> Array:
    """How many patrons read the work, ever and lately."""
    readers, lately = profile.popularity.readers.take(works), profile.popularity.lately.take(works)
    return np.column_stack((np.log1p(readers), np.log1p(lately), readers == 0))


@signal("freshness")
def _freshness(profile: Profile, works: Array) -> Array:
    """1 for a work that was just added, and less as it ages."""
    added = profile.catalog.added.take(works).astype(np.float32)
    return _FRESH_DAYS / (_FRESH_DAYS + np.maximum(profile.popularity.newest_day - added, 0))
