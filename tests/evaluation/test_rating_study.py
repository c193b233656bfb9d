import math
import random
from statistics import fmean

import numpy as np
import pytest
from scipy.sparse import csr_array

from bookwheel.errors import InvalidInputError
from bookwheel.ingest.ratings import Rating
from bookwheel.progress import silent
from bookwheel_trainer.models.raters import rater_named
from bookwheel_trainer.models.ratings import Ratings
from bookwheel_trainer.studies.jester import study_ratings


def rows(user, part, **ratings):
    return [Rating(user, item, rating, part) for item, rating in ratings.items()]


def test_a_worked_case():
    """The list is b, c, d. Of the hidden ratings, b (a 0 is good) and e are liked."""
    train = rows("u", "train", a=1, b=3, c=4) + rows("v", "train", b=4, c=3, d=-1)
    asked = rows("w", "known", a=2) + rows("w", "unknown", b=0, c=-5, e=1)
    figures = study_ratings(train + asked, ["ubcf"], silent).scoreboard.models["ubcf"]
    assert figures["precision"] == figures["recall"] == 0  # one revealed rating has no direction

    asked += rows("w", "known", f=-2)
    train += rows("u", "train", f=-4) + rows("v", "train", f=-2)
    figures = study_ratings(train + asked, ["ubcf"], silent).scoreboard.models["ubcf"]
    assert figures == pytest.approx(
        {
            "precision": 1 / 3,
            "recall": 1 / 2,
            "fpr": 2 / (6 - 2 - 2),
            "diversity": 1 - ((1 + 24 / 25) / 2 + 0 + 0) / 3,
            "novelty": 1 - (1 + 1 + 1 / 2) / 3,
            "coverage": 3 / 6,
        }
    )


def similarity(one, other):
    both = one.keys() & other.keys()
    norms = math.sqrt(sum(one[n] ** 2 for n in both) * sum(other[n] ** 2 for n in both))
    return round((1 + sum(one[n] * other[n] for n in both) / norms) / 2, 12) if norms else 0


def by_the_book(kind, k, train, own, items):
    """One user's list, from the definitions and with plain loops."""

    def centered(user):
        return {item: rating - fmean(user.values()) for item, rating in user.items()}

    def nearest(one, others):
        alike = [(similarity(one, other), name) for name, other in others.items()]
        return sorted(alike, key=lambda pair: -pair[0])[:k]

    train, own = dict(enumerate(map(centered, train))), centered(own)
    columns = {n: {u: user[n] for u, user in train.items() if n in user} for n in range(items)}
    scores = {}
    for item in columns.keys() - own.keys():
        if kind == "ubcf":
            votes = [(s, train[u][item]) for s, u in nearest(own, train) if item in train[u]]
        else:
            others = {n: column for n, column in columns.items() if n != item}
            votes = [(s, own[n]) for s, n in nearest(columns[item], others) if n in own]
        if weight := sum(s for s, _ in votes):
            scores[item] = round(sum(s * rating for s, rating in votes) / weight, 9)
    return sorted(scores, key=lambda item: (-scores[item], item))[:10]


@pytest.mark.parametrize("rated", [4, 15], ids=["sparse", "dense"])
@pytest.mark.parametrize(("kind", "k"), [("ubcf", 3), ("ubcf", 99), ("ibcf", 4), ("ibcf", 99)])
def test_lists_follow_the_definitions(kind, k, rated):
    draw, items = random.Random(rated), 24

    def users(count, each):
        return [
            {item: draw.randint(-9, 9) for item in draw.sample(range(items), each)}
            for _ in range(count)
        ]

    def matrix(users):
        row, item, rating = zip(
            *((u, *pair) for u, user in enumerate(users) for pair in user.items()), strict=True
        )
        return csr_array((np.array(rating, float), (row, item)), (len(users), items))

    train, asking = users(40, rated), users(6, 4)
    ratings = Ratings(matrix(train), matrix(asking), good=0)
    found = ratings.top(rater_named(f"{kind}:{k}").scorer(ratings), 10)
    assert [each[each >= 0].tolist() for each in found] == [
        by_the_book(kind, k, train, own, items) for own in asking
    ]


def test_ties_go_to_the_lower_number_however_the_file_is_ordered():
    train = rows("u", "train", **{f"j{n}": 1 for n in range(12, 0, -1)})
    asked = rows("w", "known", j1=1) + rows("w", "unknown", j12=1, j9=-1)
    board = study_ratings(train + asked, ["popular"], silent, good=0).scoreboard
    assert board.models["popular"]["recall"] == 0


def test_stars_are_good_from_the_middle_of_the_scale():
    stars = [Rating(f"u{u}", f"i{i}", (u + i) % 5 + 1, None) for u in range(9) for i in range(12)]
    assert study_ratings(stars, ["ibcf"], silent).data.good_rating == 3


@pytest.mark.parametrize(
    ("ratings", "name", "message"),
    [
        ([], "ubcf", "at least 5 users"),
        (rows("u", None, a=1), "ubcf", "at least 5 users, one with more than 10"),
        (rows("u", "train", a=1), "ubcf", "known and unknown"),
        (rows("u", "train", a=1) + rows("u", "unknown", b=1), "ubcf", "only train rows"),
        (rows("u", "train", a=1) + rows("v", None, b=1), "ubcf", "every rating"),
        (rows("u", "train", a=1), "blend", "learns from ratings"),
    ],
)
def test_what_cannot_be_studied_says_why(ratings, name, message):
    with pytest.raises(InvalidInputError, match=message):
        study_ratings(ratings, [name], silent)
