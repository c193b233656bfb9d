"""What every model gives back."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from bookwheel.engine.arrays import Array, among
from bookwheel.engine.ranking.model import MIN_READERS, Model
from bookwheel.engine.ranking.scorers import model_scorer, top_works
from bookwheel.progress import Progress
from bookwheel_trainer import cores
from bookwheel_trainer.dataset import Dataset

type RowRanker = Callable[[Array, int], Iterator[Array]]
"""For rows of the graph and a count: each row's best unread columns, best first."""


@dataclass(frozen=True)
class Fitted:
    data: Dataset
    model: Model
    """What is published, and ranks live."""
    rank_rows: RowRanker | None = None
    """For models that know more about a training patron than may be published."""
    report: dict[str, Any] = field(default_factory=dict)
    min_readers: int = MIN_READERS
    """For `rank_rows`, or its list would tell one patron what a single other has borrowed."""

    def top_n(self, patrons: Array, count: int) -> Iterator[Array]:
        """Each patron's best unread works, best first."""
        data, graph = self.data, self.data.graph
        trained = (graph.row_of[patrons] >= 0) & bool(self.rank_rows)
        rows = graph.row_of[patrons[trained]]
        spare = min(count, int((graph.popularity < self.min_readers).sum()))
        ranked = self.rank_rows(rows, count + spare) if self.rank_rows else iter(())

        def rank_live(patron: int) -> Array:
            profile = data.profile(self.model, patron)
            return top_works(profile, model_scorer(profile), count)

        others = cores.for_each(rank_live, patrons[~trained])
        for patron, is_trained in zip(patrons.tolist(), trained.tolist(), strict=True):
            if is_trained:
                columns = next(ranked)
                works = graph.works[columns[graph.popularity[columns] >= self.min_readers][:count]]
                # A training window can hide older loans from the graph.
                yield works[~among(works, np.sort(data.catalog.works_of(data.histories[patron])))]
            else:
                yield next(others)
        others.close()


class Trainer(Protocol):
    def fit(self, data: Dataset, progress: Progress) -> Fitted: ...
