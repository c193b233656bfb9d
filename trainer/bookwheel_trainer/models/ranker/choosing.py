"""Fit scorers on some patrons, and choose among them on the others."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from bookwheel.engine.arrays import Array, best
from bookwheel.engine.ranking.features import SIGNALS
from bookwheel.engine.ranking.model import Model, Network
from bookwheel.engine.ranking.scorers import feature_scorer, weight_vector
from bookwheel_trainer.models.ranker.examples import Example
from bookwheel_trainer.models.ranker.network import fit_network, mean_of
from bookwheel_trainer.models.ranker.weights import fit_weights
from bookwheel_trainer.validation import FOLDS, Scores, Validation

_ROUGH_EXAMPLES, _LINEAR_EXAMPLES = 500, 2_000
_CONTENDERS = 100
_FEWEST_FOR_A_NETWORK = 200
_MIXES = (0.4, 0.1)
"""How much of the fitted weights to try against LightGCN's own."""
_CLEARLY = 2
"""By how many standard errors another scorer must beat the plain weights."""

type _Fit = tuple[Array, Network]


class Chosen(NamedTuple):
    """A model with nothing but a scorer, and how it did on patrons that it was not fitted on."""

    scorer: Model
    scores: Scores


def choose_scorer(
    validation: Validation, examples: Sequence[Example], graph: Model, without: tuple[str, ...] = ()
) -> Chosen:
    """The mean of the folds' scorers, of the kind that does best. `without` names some families.

    The first `examples` are those of `validation`.
    """
    used = np.array([name.split("_")[0] not in without for name in SIGNALS])
    alone, patrons = weight_vector(graph.weights) * used, validation.patrons.tolist()
    fold_of = {patron: place % FOLDS for place, patron in enumerate(patrons)}
    useful = [each for each in examples if each.borrowed.any()]
    # Only the top of a ranking is seen, so fit on the titles that compete for it.
    rough = fit_weights(useful[:_ROUGH_EXAMPLES], used)
    tops = [each.top(rough, _CONTENDERS) for each in useful]
    fits = [
        _fit([e for e in tops if fold_of.get(e.patron) != fold], used, fold)
        for fold in range(FOLDS)
    ]
    kinds = [[(mix * w + (1 - mix) * alone, Network()) for w, _ in fits] for mix in (1, *_MIXES)]
    kinds += [fits] * all(network.signals for _, network in fits)

    def ranked(kind: list[_Fit]) -> Array:
        scorers = [feature_scorer(_model(*fit)) for fit in kind]
        return rank_examples(examples[: len(patrons)], lambda place: scorers[place % FOLDS])

    tried = [validation.scores(ranked(kind)) for kind in kinds]
    gains = np.array([each.merits - tried[0].merits for each in tried])
    errors = gains.std(axis=1) / np.sqrt(len(patrons))
    chosen = int(np.argmax(gains.mean(axis=1) - _CLEARLY * errors))
    weights, networks = zip(*kinds[chosen], strict=True)
    scorer = _model(np.mean(weights, axis=0), mean_of(networks))
    return Chosen(scorer, tried[chosen])


def rank_examples(
    examples: Sequence[Example], scorer_at: Callable[[int], Callable[[Array], Array]]
) -> Array:
    """The first 50 works of each, by the scorer for its place."""
    ranked = np.zeros((len(examples), 50), np.int32)
    for place, (_, works, features, _) in enumerate(examples):
        ranked[place, : len(works)] = works[best(scorer_at(place)(features), 50)]
    return ranked


def _fit(examples: list[Example], used: Array, seed: int) -> _Fit:
    weights = fit_weights(examples[:_LINEAR_EXAMPLES], used)
    full = [each for each in examples if len(each.works) == _CONTENDERS and each.borrowed.any()]
    enough = len(full) >= _FEWEST_FOR_A_NETWORK
    return weights, fit_network(full, weights, used, seed) if enough else Network()


def _model(weights: Array, network: Network) -> Model:
    return Model(dict(zip(SIGNALS, weights.tolist(), strict=True)), network)
