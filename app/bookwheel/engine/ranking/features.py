"""The signals: numbers that say how well a work suits a reader. Together they are its features.

To add one, write a function under `@signal`. The next training gives it a weight.
"""

from collections.abc import Callable

import numpy as np

from bookwheel.engine.arrays import Array
from bookwheel.engine.arrays.sums import SparseSums, isin
from bookwheel.engine.index.columns import Kind
from bookwheel.engine.ranking.profile import SPANS, Profile, Trail
from bookwheel.engine.ranking.tfidf import token_cosines

type Signal = Callable[[Profile, Array], Array]
"""Gives a row for each work, with a column for each of its names."""

SIGNALS: list[str] = []
"""The name of each column. The first word of a name is its family."""

_FUNCTIONS: dict[Signal, list[str]] = {}
_PERIOD_YEARS = 3
_FRESH_DAYS = 180
_NEARNESS = (*SPANS, "_closest", "_closest_recent")
_FADE = 0.85 ** np.arange(100, dtype=np.float32)[:, None]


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


@signal(*(f"tokens{span}" for span in (*SPANS, "_closest")))
def _tokens(profile: Profile, works: Array) -> Array:
    """How much of the work's wording the history shares, and the closest of the last loans."""
    cosines = token_cosines(profile.catalog, profile.tokens, works).T.copy()
    return np.vstack((np.sqrt(cosines[: len(SPANS)]), cosines[len(SPANS) :].max(axis=0))).T


@signal(*(f"text{span}" for span in _NEARNESS))
def _text(profile: Profile, works: Array) -> Array:
    """How near the work is to the history in what it is about."""
    return _nearness(profile.text, profile.model.text.at(works))


@signal(*(f"sequence{span}" for span in _NEARNESS))
def _sequence(profile: Profile, works: Array) -> Array:
    """How near the next-loan model places the work."""
    return _nearness(profile.sequence, profile.model.sequence.at(works))


def _nearness(trail: Trail, vectors: Array) -> Array:
    cosines = trail.works @ vectors.T
    closest = (each.max(axis=0, initial=0) for each in (cosines, cosines * _FADE[: len(cosines)]))
    return np.vstack((trail.means @ vectors.T, *closest)).T


@signal("habit_fiction", "habit_length")
def _habit(profile: Profile, works: Array) -> Array:
    """How much of the history is fiction if the work is, or not if not; and how long it is."""
    fiction = profile.catalog.fiction
    counts = np.bincount(fiction.take(profile.recent), minlength=3)
    shares = np.array([0.5, *((counts[1:] + 0.5) / (counts[1:].sum() + 1))])
    length = np.full(len(works), np.log1p(len(profile.works)))
    return np.column_stack((shares.take(fiction.take(works)), length))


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
    is_next = isin(works, profile.reading_order.next_volumes)
    return np.column_stack((is_next, (profile.catalog.volume.take(works) > 1) & ~is_next))


@signal("popularity", "popularity_lately", "popularity_none")
def _popularity(profile: Profile, works: Array) -> Array:
    """How many patrons read the work, ever and lately."""
    readers, lately = profile.popularity.readers.take(works), profile.popularity.lately.take(works)
    return np.column_stack((np.log1p(readers), np.log1p(lately), readers == 0))


@signal("standing_readers", "standing_works")
def _standing(profile: Profile, works: Array) -> Array:
    """How many read the author's most read work, and how many works the author has here."""
    by_term, authors = profile.popularity.popular_with, profile.catalog.author.take(works)
    known = (authors > 0).nonzero()[0]
    figures = np.zeros((len(works), 2), np.float32)
    owners, firsts = by_term.gather(authors[known] - 1, limit=1)
    figures[known[owners], 0] = profile.popularity.readers.take(firsts)
    figures[known, 1] = by_term.sizes(authors[known] - 1)
    return np.log1p(figures)


@signal("freshness")
def _freshness(profile: Profile, works: Array) -> Array:
    """1 for a work that was just added, and less as it ages."""
    added = profile.catalog.added.take(works).astype(np.float32)
    return _FRESH_DAYS / (_FRESH_DAYS + np.maximum(profile.popularity.newest_day - added, 0))
