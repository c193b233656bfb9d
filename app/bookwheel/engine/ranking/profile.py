"""Rank works for a borrowing history. The trainer's top-N and live ranking both come from here."""

import numpy as np

from bookwheel.engine.arrays import Array, among, best, distinct, first_of_each, unit
from bookwheel.engine.arrays.sums import SparseSums
from bookwheel.engine.index.catalog import Catalog, Kind
from bookwheel.engine.index.popularity import Popularity
from bookwheel.engine.ranking.model import Model
from bookwheel.engine.ranking.series import ReadingOrder

_SPANS = {"": 1.0, "_recent": 0.75, "_last": 0.1}
"""Three views of a history, by what a loan counts for as a share of the one after it."""
_PERSONAL = (
    "graph",
    "linear",
    "together",
    "after",
    *(kind.name.lower() for kind in Kind),
    "period",
)
SIGNALS = (
    *(name + span for name in _PERSONAL for span in _SPANS),
    "period_beyond",
    "volume_next",
    "volume_later",
    "popularity",
    "popularity_lately",
    "popularity_none",
    "freshness",
)
"""The first word of a signal's name is its family."""

_MEMORY = 200
_SHARES = (
    np.array(list(_SPANS.values()), np.float32) ** np.arange(_MEMORY, dtype="f4")[:, None] + 1e-9
)
_PERIOD_YEARS = 3
_FRESH_DAYS = 180


def weight_vector(weights: dict[str, float]) -> Array:
    return np.array([weights.get(name, 0) for name in SIGNALS], np.float32)


class Profile:
    def __init__(
        self, catalog: Catalog, popularity: Popularity, model: Model, loans: Array
    ) -> None:
        self._catalog, self._popularity, self._model = catalog, popularity, model
        works = catalog.works_of(loans)[::-1]
        works = works[first_of_each(works)]
        self.works: Array = works[works > 0]
        """All that was borrowed, newest first."""
        self.reading_order = ReadingOrder(catalog, self.works)

        history = self.works[:_MEMORY]
        shares = _SHARES[: len(history)] / _SHARES[: len(history)].sum(axis=0)
        self._vectors = unit(shares.T @ model.vectors_of(history) @ model.fold_in)
        self._features = SparseSums.of(catalog.features, history, shares)
        self._linear, self._together, self._after = (
            neighbors.tally(history, shares)
            for neighbors in (model.linear, model.together, model.after)
        )
        years = catalog.first_published[history]
        self._years, self._year_shares = years[years > 0], shares[years > 0]

    def rank(self, count: int) -> Array:
        """The unread works most likely to be borrowed next, best first."""
        works = self.candidates(count)
        ranked: Array = works[best(self.score(works), count)]
        return ranked

    def candidates(self, count: int) -> Array:
        """Unread works that some signal speaks for: at least `count`, if there are so many."""
        catalog, popularity, model = self._catalog, self._popularity, self._model
        telling = self._features.strongest(40, catalog.rarity[self._features.keys] ** 2)
        by_graph = model.head_vectors @ self._vectors[:2].mean(axis=0) + model.head_bias
        found = [
            model.head[best(by_graph, 200 + len(self.works))],
            self._together.strongest(100),
            self._after.strongest(50),
            popularity.popular_with.gather(telling, limit=20)[1],
            self.reading_order.next_volumes,
            popularity.trending[:20],
        ]
        works = self._unread(found)
        if len(works) < count:
            works = self._unread([works, popularity.popular[: count + len(self.works)]])
        return works

    def score(self, works: Array) -> Array:
        scores: Array = self.signals(works) @ weight_vector(self._model.weights)
        return scores

    def signals(self, works: Array) -> Array:
        """One row for each work, one column for each of `SIGNALS`."""
        catalog, popularity = self._catalog, self._popularity
        readers, years = popularity.readers.take(works), catalog.first_published.take(works)
        is_next = among(works, np.sort(self.reading_order.next_volumes))
        age = np.maximum(popularity.newest_day - catalog.added.take(works).astype(np.float32), 0)
        columns = (
            self._model.vectors_of(works) @ self._vectors.T,
            self._linear.at(works) / (self._linear.sums.T.copy().max(axis=1, initial=0) + 1e-6),
            np.sqrt(self._together.at(works)),
            np.sqrt(self._after.at(works)),
            self._shared_features(works),
            self._shared_period(years),
            years > self._years.max(initial=0) + 1,
            is_next,
            (catalog.volume.take(works) > 1) & ~is_next,
            np.log1p(readers),
            np.log1p(popularity.readers_lately.take(works)),
            readers == 0,
            _FRESH_DAYS / (_FRESH_DAYS + age),
        )
        return np.concatenate(
            [each.T if each.ndim > 1 else each[None] for each in columns], dtype=np.float32
        ).T

    def _shared_features(self, works: Array) -> Array:
        """For each kind of feature, how much of the history shares the work's, rare ones most."""
        catalog, (features, shares) = self._catalog, self._features
        by_kind = np.zeros((len(features), len(Kind), len(_SPANS)), np.float32)
        by_kind[np.arange(len(features)), catalog.feature_kind[features]] = (
            shares * catalog.rarity[features, None]
        )
        liked = SparseSums(features, by_kind.reshape(-1, len(Kind) * len(_SPANS)))
        whole = catalog.rarity_by_kind.take(works, axis=0).repeat(len(_SPANS), axis=1)
        shared: Array = np.sqrt(liked.over(catalog.features, works) / whole)
        return shared

    def _shared_period(self, years: Array) -> Array:
        """How much of the history was first published at about the same time."""
        apart = np.abs(years[:, None] - self._years, dtype=np.float32)
        shares: Array = np.log(0.05 + np.exp(-apart / _PERIOD_YEARS) @ self._year_shares)
        return shares

    def _unread(self, found: list[Array]) -> Array:
        works = distinct(self._catalog.works_of(np.concatenate(found)))
        unread: Array = works[(works > 0) & ~among(works, np.sort(self.works))]
        return unread
