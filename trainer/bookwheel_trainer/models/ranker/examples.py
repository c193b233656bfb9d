"""What the scorer learns from: a patron's candidates, and which of them were borrowed next."""

from typing import NamedTuple, Self

import numpy as np

from bookwheel.engine.arrays import Array, among, best
from bookwheel.engine.ranking.candidates import find_candidates
from bookwheel.engine.ranking.features import compute_features
from bookwheel.engine.ranking.model import Model
from bookwheel.progress import Progress
from bookwheel_trainer import cores
from bookwheel_trainer.validation import Validation


class Example(NamedTuple):
    """One patron at one moment."""

    patron: int
    works: Array
    features: Array
    borrowed: Array

    def top(self, weights: Array, count: int) -> Self:
        """With just the candidates that these weights put first."""
        top = best(self.features @ weights, count)
        return type(self)(self.patron, self.works[top], self.features[top], self.borrowed[top])


def examples_of(validation: Validation, model: Model, progress: Progress) -> list[Example]:
    """One for each validation patron, under a model that has not seen the held-out loans."""

    def describe(place: int) -> Example:
        profile = validation.data.profile(model, patron := int(validation.patrons[place]))
        works = find_candidates(profile, 250)
        features = np.ascontiguousarray(compute_features(profile, works))
        return Example(patron, works, features, among(works, np.sort(validation.held_out[place])))

    examples: list[Example] = []
    for example in cores.for_each(describe, np.arange(len(validation.patrons))):
        progress("Weighing the signals", len(examples), len(validation.patrons))
        examples.append(example)
    return examples
