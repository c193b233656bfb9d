"""The default model: LightGCN and what a librarian knows, weighted by this library's own loans."""

from dataclasses import replace

from bookwheel.engine.ranking.model import Model
from bookwheel.progress import Progress
from bookwheel_trainer.dataset import Dataset
from bookwheel_trainer.models.base import Fitted
from bookwheel_trainer.models.coborrowing import Coborrowing
from bookwheel_trainer.models.graph.lightgcn import Choice, quick_trial, refit, search
from bookwheel_trainer.models.graph.vectors import Vectors
from bookwheel_trainer.models.ranker.choosing import choose_scorer
from bookwheel_trainer.models.ranker.examples import Example, examples_of
from bookwheel_trainer.models.spaces.sequence import sequence_space
from bookwheel_trainer.validation import Validation, cross_validated

_UNVALIDATED = Model().weights | {"graph": 2.0, "together": 2.0, "sequence_recent": 1.0}
"""For a library with too few loans to fit weights on."""
_LOANS_FOR_ALL_CUTS, _MOST_CUTS = 150_000, 5
"""A smaller library has too few newest loans to learn from, and can afford to go further back."""
_WORTH_A_SEARCH = 0.7
"""As a signal LightGCN gains little from a search. With this share of the merit, it might win."""


class Blend:
    """The trainer of the default model."""

    def fit(self, data: Dataset, progress: Progress) -> Fitted:
        """With too few loans, a model of the catalog alone."""
        if not data.is_enough:
            return Fitted(data, Model(text=data.text))
        validation = Validation.of(data)
        if not validation:
            model = with_signals(refit(data, Choice(), progress), progress)
            return Fitted(data, replace(model, weights=_UNVALIDATED))

        progress("Training LightGCN", 0, 0)
        graph = quick_trial(validation)
        choice, model = graph.choice, with_signals(graph.vectors, progress)
        examples = gather_examples(validation, model, choice, progress)
        progress("Fitting the ranker", 0, 0)
        scorer, scores = choose_scorer(validation, examples, model)
        if graph.merit > _WORTH_A_SEARCH * scores.merit:
            graph = search(validation, progress)
        # Where LightGCN alone does better, the blend only ranks for those who borrow meanwhile.
        of_graph = cross_validated(graph.tried)
        alone = graph.choice if of_graph.merit > scores.merit else None
        del validation, graph, examples, model  # frees a large library's memory for the refit

        model = with_signals(refit(data, choice, progress), progress)
        model = replace(model, weights=scorer.weights, network=scorer.network)
        report = (alone or choice)._asdict() | {
            "validation_ndcg": (of_graph if alone else scores).ndcg,
            "validation_ndcg_of_lightgcn": of_graph.ndcg,
            "weights": {name: round(weight, 3) for name, weight in model.weights.items() if weight},
            "network": bool(model.network.signals),
        }
        return Fitted(
            data, model, refit(data, alone, progress).rank_rows if alone else None, report
        )


def gather_examples(
    validation: Validation, model: Model, choice: Choice, progress: Progress
) -> list[Example]:
    """Those of the validation loans, then of the loans before those, under earlier models."""
    examples = examples_of(validation, model, progress)
    for _ in range(1, min(_LOANS_FOR_ALL_CUTS // len(validation.data.loans), _MOST_CUTS)):
        if earlier := Validation.of(validation.data):
            validation = earlier
            model = with_signals(refit(earlier.data, choice, progress), progress)
            examples += examples_of(earlier, model, progress)
    return examples


def with_signals(vectors: Vectors, progress: Progress) -> Model:
    """LightGCN's model, with the arrays behind the other signals."""
    progress("Finding what is borrowed together", 0, 0)
    pairs = Coborrowing(vectors.data)
    return replace(
        vectors.model(),
        linear=pairs.linear(),
        together=pairs.together(),
        together_in_public=pairs.together_in_public(),
        after=pairs.after(),
        text=vectors.data.text,
        sequence=sequence_space(vectors.data, progress),
    )
