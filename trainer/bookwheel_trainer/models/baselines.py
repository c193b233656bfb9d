"""The two models that every other must beat: the most popular titles, and chance."""

from collections.abc import Iterator

import numpy as np

from bookwheel.engine.arrays import Array, among, best
from bookwheel.engine.ranking.model import Model
from bookwheel.progress import Progress
from bookwheel_trainer.dataset import Dataset
from bookwheel_trainer.models.base import Fitted

_HEAD = 1_000


class Popular:
    def fit(self, data: Dataset, progress: Progress) -> Fitted:
        graph = data.graph
        order = best(graph.popularity, len(graph.works))
        starts, columns = graph.matrix.indptr, graph.matrix.indices

        def rank_rows(rows: Array, count: int) -> Iterator[Array]:
            for row in rows:
                yield _unread(order, columns[starts[row] : starts[row + 1]], count)

        head = graph.most_read(_HEAD)
        model = Model(
            {"popularity": 1.0},
            head=graph.works[head],
            head_vectors=np.zeros((len(head), 1), np.float32),
            head_bias=np.log(graph.popularity[head], dtype=np.float32),
        )
        return Fitted(data, model, rank_rows)


class Random:
    def fit(self, data: Dataset, progress: Progress) -> Fitted:
        return _Drawn(data, Model(weights={}))


class _Drawn(Fitted):
    def top_n(self, patrons: Array, count: int) -> Iterator[Array]:
        """From every work that can be shown, borrowed by anyone or not."""
        data = self.data
        works = np.sort(data.index.exact.popular)
        random = np.random.default_rng(data.seed)
        for patron in patrons.tolist():
            read = data.catalog.works_of(data.histories[patron])
            drawn = random.choice(works, min(count + len(read), len(works)), replace=False)
            yield _unread(drawn, read, count)


def _unread(ranked: Array, read: Array, count: int) -> Array:
    first = ranked[: count + len(read)]
    unread: Array = first[~among(first, np.sort(read))][:count]
    return unread
