"""The Jester study's models, and their names.

UBCF and IBCF say only who votes. On ratings the votes make a weighted mean; `neighbors.py` sums
the same votes on loans.
"""

import re
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array

from bookwheel.errors import InvalidInputError
from bookwheel_trainer.models.ratings import Ratings, Scorer, Vote

_DEFAULT_NEIGHBORS = {"ubcf": 25, "ibcf": 30}
_NEIGHBORS = re.compile(r"[1-9][0-9]{0,5}")


class Feedback(Protocol):
    """Each row holds the similarities of its `count` nearest."""

    def similar_users(self, count: int) -> csr_array: ...

    def similar_items(self, count: int) -> csr_array: ...


@dataclass(frozen=True)
class Voting:
    """UBCF or IBCF.

    Under UBCF, a user's `k` most similar users vote for their items. Under IBCF, a user's own
    items vote for each item that has them among its `k` most similar.
    """

    kind: str
    k: int

    def vote(self, feedback: Feedback) -> Vote:
        if self.kind == "ubcf":
            similar = feedback.similar_users(self.k)
            return lambda train, _, users: similar[users] @ train
        similar = feedback.similar_items(self.k).T.tocsr()
        return lambda _, own, users: own[users] @ similar

    def scorer(self, ratings: Ratings) -> Scorer:
        return ratings.weighted_mean(self.vote(ratings))


class MostLiked:
    def scorer(self, ratings: Ratings) -> Scorer:
        train = ratings.train
        likes = np.bincount(train.indices, train.data >= ratings.good, train.shape[1])
        return lambda users: np.tile(likes, (len(users), 1))


class Chance:
    def scorer(self, ratings: Ratings) -> Scorer:
        random = np.random.default_rng(0)
        return lambda users: random.random((len(users), ratings.train.shape[1]))


def rater_named(name: str) -> Voting | MostLiked | Chance:
    if name in ("popular", "random"):
        return MostLiked() if name == "popular" else Chance()
    if voting := voting_named(name):
        return voting
    raise InvalidInputError(
        f"No model named {name!r} learns from ratings. Choose ubcf[:k], ibcf[:k], popular or "
        "random."
    )


def voting_named(name: str) -> Voting | None:
    kind, *size = name.split(":", 1)
    if kind not in _DEFAULT_NEIGHBORS:
        return None
    if size and not _NEIGHBORS.fullmatch(size[0]):
        raise InvalidInputError(
            f"In {name!r}, give the number of neighbors from 1 to 999999, as in {kind}:50."
        )
    return Voting(kind, int(size[0]) if size else _DEFAULT_NEIGHBORS[kind])
