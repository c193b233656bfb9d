"""The default model: LightGCN and what a librarian knows, weighted by this library's own loans."""

from dataclasses import replace

from bookwheel.engine.ranking.model import Model
from bookwheel.progress import Progress
from bookwheel_trainer.dataset import Dataset
from bookwheel_trainer.models.base import Fitted
from bookwheel_trainer.models.coborrowing import Coborrowing
from bookwheel_trainer.models.graph.lightgcn import Choice, refit, search
from bookwheel_trainer.models.graph.vectors import Vectors
from bookwheel_trainer.models.weights import Examples
from bookwheel_trainer.validation import Validation

_UNVALIDATED = Model().weights | {"graph": 2.0, "together": 2.0}
"""For a library with too few loans to fit weights on."""


class Blend:
    def fit(self, data: Dataset, progress: Progress) -> Fitted:
        validation = Validation.of(data)
        if not validation:
            model = with_neighbors(refit(data, Choice(), progress), progress)
            return Fitted(data, replace(model, weights=_UNVALIDATED))

        choice, vectors, graph_ndcg, _ = search(validation, progress)
        weights, ndcg = Examples(validation, with_neighbors(vectors, progress), progress).fit()
        del validation, vectors  # frees a large library's memory for the refit

        vectors = refit(data, choice, progress)
        model = replace(with_neighbors(vectors, progress), weights=weights)
        report = choice._asdict() | {
            "validation_ndcg": max(ndcg, graph_ndcg),
            "validation_ndcg_of_lightgcn": graph_ndcg,
            "weights": {name: round(weight, 3) for name, weight in weights.items() if weight},
        }
        # Where LightGCN alone does better, the blend only ranks for those who borrow meanwhile.
        return Fitted(data, model, vectors.rank_rows if graph_ndcg > ndcg else None, report)


def with_neighbors(vectors: Vectors, progress: Progress) -> Model:
    progress("Finding what is borrowed together", 0, 0)
    pairs = Coborrowing(vectors.data)
    return replace(
        vectors.model(),
        linear=pairs.linear(),
        together=pairs.together(),
        together_in_public=pairs.together_in_public(),
        after=pairs.after(),
    )
