"""LightGCN, with its temperature, ranking score and stopping point chosen on validation loans."""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import normalize

from bookwheel.progress import Progress
from bookwheel_trainer import cluster
from bookwheel_trainer.dataset import Dataset
from bookwheel_trainer.models.base import Fitted
from bookwheel_trainer.models.graph.softmax import descend
from bookwheel_trainer.models.graph.vectors import Vectors
from bookwheel_trainer.validation import Scores, Validation, cross_validated

_TEMPERATURES = (0.2, 0.1, 0.3)
_CHECKPOINTS = (35, 70, 110, 160)
_WORTHWHILE = 0.005
"""The relative gain from one checkpoint to the next for which training goes on."""
_SCORES = ((0, 0.0), (0, 0.25), (0, 0.5), (0, 1.0), (0.5, 0.25), (0.5, 0.5), (1, 0.0), (1, 0.25))
"""Pairs of `length` and `popularity`."""
_SHORTLIST = 100
"""All scores are tried on one shortlist for each patron, to spare a pass over the catalog."""


class Choice(NamedTuple):
    """The settings that are chosen for each library."""

    temperature: float = 0.2
    steps: int = 70
    length: float = 0
    """The power of a work vector's length in its score: 0 for the cosine, 1 for the dot product."""
    popularity: float = 0.5


class Trial(NamedTuple):
    """The best choice so far, and how each that was tried did on the validation loans."""

    choice: Choice
    vectors: Vectors
    tried: list[Scores]

    @property
    def merit(self) -> float:
        """That of the choice."""
        return max(each.merit for each in self.tried)


class LightGcn:
    """The trainer of LightGCN under a softmax loss."""

    def fit(self, data: Dataset, progress: Progress) -> Fitted:
        """Choose the settings on validation loans, and train on all loans."""
        choice, report = Choice(), {}
        if validation := Validation.of(data):
            choice, _, tried = search(validation, progress)
            report["validation_ndcg"] = cross_validated(tried).ndcg
        vectors = refit(data, choice, progress)
        return Fitted(data, vectors.model(), vectors.rank_rows, choice._asdict() | report)


def refit(data: Dataset, choice: Choice, progress: Progress) -> Vectors:
    """The vectors from training on all loans with the chosen settings."""
    run = descend(data.graph.matrix, choice.temperature, data.seed)
    for step in range(choice.steps):
        progress("Training LightGCN", step, choice.steps)
        next(run)
    patrons, works = next(run)
    return scored(data, _all_rows(patrons), works, choice)


def quick_trial(validation: Validation) -> Trial:
    """The usual temperature, to the first checkpoint."""
    return next(_trials(validation, _TEMPERATURES[0]))


def search(validation: Validation, progress: Progress) -> Trial:
    """Race the temperatures to the first checkpoint; go on with the winner while it improves."""
    step, total = "Choosing LightGCN's settings", len(_TEMPERATURES) + len(_CHECKPOINTS) - 1
    tried: list[Scores] = []

    def heats() -> Iterator[tuple[Trial, Iterator[Trial]]]:
        for done, temperature in enumerate(_TEMPERATURES):
            progress(step, done, total)
            run = _trials(validation, temperature)
            trial = next(run)
            tried.extend(trial.tried)
            yield trial, run

    best, run = max(heats(), key=lambda heat: heat[0].merit)
    for done, trial in enumerate(run, len(_TEMPERATURES) + 1):
        progress(step, done, total)
        tried.extend(trial.tried)
        gain = trial.merit / (best.merit or 1) - 1
        best = trial if gain > 0 else best
        if gain < _WORTHWHILE:
            break
    return best._replace(tried=tried)


def _trials(validation: Validation, temperature: float) -> Iterator[Trial]:
    data = validation.data
    for step, (patrons, works) in enumerate(descend(data.graph.matrix, temperature, data.seed)):
        if step in _CHECKPOINTS:
            yield _best_score(validation, _all_rows(patrons), works, Choice(temperature, step))
        if step == _CHECKPOINTS[-1]:
            return


def _best_score(validation: Validation, patrons: Tensor, works: Tensor, start: Choice) -> Trial:
    data, graph = validation.data, validation.data.graph
    blocks = scored(data, patrons, works, start).top(graph.row_of[validation.patrons], _SHORTLIST)
    scores, columns = map(torch.cat, zip(*blocks, strict=True))
    fame = torch.as_tensor(graph.popularity, device=works.device).log()[columns]
    cosines, lengths = scores - start.popularity * fame, _lengths(works)[columns, 0]

    figures = {}
    for length, popularity in _SCORES:
        order = (cosines * lengths**length + popularity * fame).argsort(dim=1, descending=True)
        ranked = graph.works[columns.gather(1, order[:, :50]).cpu().numpy()]
        choice = start._replace(length=length, popularity=popularity)
        figures[choice] = validation.scores(ranked)
    choice = max(figures, key=lambda choice: figures[choice].merit)
    return Trial(choice, scored(data, patrons, works, choice), [*figures.values()])


def scored(data: Dataset, patrons: Tensor, works: Tensor, choice: Choice) -> Vectors:
    """The vectors, scaled so that their dot products are the scores."""
    works = normalize(works) * _lengths(works) ** choice.length
    return Vectors(data, normalize(patrons) / choice.temperature, works, choice.popularity)


def _lengths(works: Tensor) -> Tensor:
    lengths: Tensor = works.norm(dim=1, keepdim=True)
    return lengths / lengths.mean()


def _all_rows(patrons: Tensor) -> Tensor:
    return torch.cat([part.to(patrons.device) for part in cluster.gather([patrons.cpu()])])
