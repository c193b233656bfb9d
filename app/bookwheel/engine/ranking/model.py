"""What a training run leaves for serving: arrays about titles, and nothing about any patron."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

import numpy as np

from bookwheel.engine.arrays import NOTHING, Array, Ragged, known
from bookwheel.engine.arrays.sums import SparseSums
from bookwheel.engine.ranking.spaces import Space

MIN_READERS = 2
"""A vector or a pair with just one patron behind it would record that patron's reading."""


@dataclass(frozen=True)
class Neighbors:
    """For each work the works most related to it."""

    works: Ragged = field(default_factory=lambda: Ragged(np.zeros(2, np.int64), NOTHING))
    strength: Array = field(default_factory=lambda: np.empty(0, np.float32))

    def sums(self, works: Array, amounts: Array) -> SparseSums:
        """What these works give their neighbors. Those newer than the model have none."""
        return SparseSums.of(self.works, known(works, len(self.works)), amounts, self.strength)


@dataclass(frozen=True)
class Network:
    """One hidden layer over the signals, whose output corrects their weighted sum."""

    LIMIT: ClassVar[float] = 4.0
    """Of the output, since it is also asked about works unlike any that it was fitted on."""

    signals: list[str] = field(default_factory=list)
    hidden: Array = field(default_factory=lambda: np.zeros((0, 0), np.float32))
    """A row for each signal."""
    bias: Array = field(default_factory=lambda: np.zeros(0, np.float32))
    output: Array = field(default_factory=lambda: np.zeros(0, np.float32))

    def __call__(self, features: Array) -> Array:
        """The correction for each row of features, which are those of `signals`."""
        outputs: Array = np.maximum(features @ self.hidden + self.bias, 0) @ self.output
        return np.multiply(self.LIMIT, np.tanh(outputs / self.LIMIT))


@dataclass(frozen=True)
class Model:
    """The weights of the signals, and the arrays behind them. The default needs no training."""

    FORMAT: ClassVar[int] = 1

    weights: dict[str, float] = field(
        default_factory=lambda: {
            "author": 2.0,
            "series": 2.0,
            "volume_next": 2.0,
            "subject": 2.0,
            "genre": 2.0,
            "word": 0.5,
            "tokens": 2.0,
            "text": 2.0,
            "popularity": 0.5,
        }
    )
    network: Network = field(default_factory=Network)
    text: Space = field(default_factory=Space)
    """What each work is about. No loan has a part in it."""
    sequence: Space = field(default_factory=Space)
    """The next-loan model, in which a work is near those that are borrowed before and after it."""
    exposure: Array = field(default_factory=lambda: np.zeros(1, np.float32))
    """For each work, the share of all patrons who have it among their predictions."""
    vectors: Array = field(default_factory=lambda: np.zeros((1, 1), np.float32))
    """LightGCN's vector for each work; zero for one with too few readers."""
    fold_in: Array = field(default_factory=lambda: np.ones((1, 1), np.float32))
    """Turns the mean vector of a patron's works into a stand-in for the patron's own."""
    head: Array = field(default_factory=lambda: NOTHING)
    """The most borrowed works, few enough to compare them all with a taste."""
    head_vectors: Array = field(default_factory=lambda: np.zeros((0, 1), np.float32))
    head_bias: Array = field(default_factory=lambda: np.zeros(0, np.float32))
    """What popularity adds to the score of each."""
    linear: Neighbors = field(default_factory=Neighbors)
    """A linear model (EASE) among the most borrowed works. Strengths may be negative."""
    together: Neighbors = field(default_factory=Neighbors)
    """Borrowed by the same patrons."""
    together_in_public: Neighbors = field(default_factory=Neighbors)
    """Just the pairs that a crowd stands behind."""
    after: Neighbors = field(default_factory=Neighbors)
    """Borrowed soon afterwards."""
    first_choices: Array = field(default_factory=lambda: NOTHING)
    """The works that are somebody's top prediction, the most frequent first."""
    first_choice_counts: Array = field(default_factory=lambda: NOTHING)

    @cached_property
    def public(self) -> Model:
        """Just what anyone may probe: the text, and the pairs that a crowd stands behind."""
        pairs, weights = self.together_in_public, Model().weights | {"together": 2.0}
        return Model(weights, text=self.text, together=pairs, together_in_public=pairs)

    def vectors_of(self, works: Array) -> Array:
        """The vector of each work; zero for one that is newer than the model."""
        return self.vectors.take(known(works, len(self.vectors)), axis=0)
