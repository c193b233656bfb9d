"""The Jester study, on any file of ratings: reveal a few, and predict what else is liked."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from operator import itemgetter

import numpy as np
from scipy.sparse import csr_array

from bookwheel.engine.arrays import Array, Ragged, among, distinct, first_of_each
from bookwheel.errors import InvalidInputError
from bookwheel.ingest.ratings import RatingRow
from bookwheel.progress import Progress
from bookwheel_trainer.evaluation.scoreboard import BASELINES, Scoreboard, Scores, with_baselines
from bookwheel_trainer.evaluation.summaries import Histogram
from bookwheel_trainer.evaluation.variety import diversity, novelty
from bookwheel_trainer.evaluation.verdict import against_popular
from bookwheel_trainer.models.raters import rater_named
from bookwheel_trainer.models.ratings import Ratings, ratio, similarities

LIST_LENGTH = 10
TRAIN, KNOWN, UNKNOWN = range(3)

_PARTS = {"train": TRAIN, "known": KNOWN, "unknown": UNKNOWN}
_TRAINING_SHARE = 0.8
_GIVEN = 10
_MIN_USERS = 5


@dataclass(frozen=True)
class RatingData:
    """What a report says about the ratings that it was made from."""

    split: str
    ratings: int
    users: int
    items: int
    tested_users: int
    good_rating: float
    histograms: list[Histogram]


@dataclass(frozen=True)
class RatingStudy:
    """What was measured on ratings."""

    data: RatingData
    scoreboard: Scoreboard


def study_ratings(
    rows: Sequence[RatingRow],
    names: list[str],
    progress: Progress,
    *,
    given: int | None = None,
    good: float | None = None,
) -> RatingStudy:
    """The file's own split is used, unless it has none or `given` asks for a fresh one."""
    raters = {name: rater_named(name) for name in with_baselines(names)}
    user, item, value, part = _columns(rows)
    split = "The file's own split"
    if given or part is None:
        given = given or _GIVEN
        part = given_n(user, given)
        split = f"80% of the users train, and the others reveal {given} ratings each"
    asking = distinct(user[part == UNKNOWN])
    training = distinct(user[part == TRAIN])
    if not len(asking) or not len(training) or np.isin(asking, training).any():
        raise InvalidInputError(
            "The column `part` needs some users with only train rows, and others with known and "
            "unknown rows. Mend it, or leave it out to have the split made."
        )

    def matrix(chosen: Array, users: Array) -> csr_array:
        chosen = chosen & np.isin(user, users)
        cells = (users.searchsorted(user[chosen]), item[chosen])
        return csr_array((value[chosen], cells), (len(users), item.max() + 1))

    good = _middle(value) if good is None else good
    ratings = Ratings(matrix(part == TRAIN, training), matrix(part == KNOWN, asking), good)
    liked = matrix((part == UNKNOWN) & (value >= good), asking)
    lists = {}
    for done, (name, rater) in enumerate(raters.items()):
        progress("Recommending with each model", done, len(raters))
        lists[name] = ratings.top(rater.scorer(ratings), LIST_LENGTH)
    within = _similarities_within(ratings.train, np.stack(list(lists.values())))
    scores = {
        name: _score_lists(ratings, lists[name], alike, liked)
        for name, alike in zip(lists, within, strict=True)
    }
    counts = len(value), int(user.max() + 1), int(item.max() + 1), len(asking)
    data = RatingData(split, *counts, good, _histograms(user, item, value))
    return RatingStudy(data, Scoreboard.of(names, scores, "precision"))


def verdict(study: RatingStudy) -> Iterator[str]:
    """The figures in a few plain sentences."""
    board = study.scoreboard
    figures = board.everything
    yield against_popular(board, study.data.tested_users)
    yield (
        f"Users liked {figures[board.best]['precision']:.0%} of its picks, against "
        + " and ".join(
            f"{figures[name]['precision']:.0%} for {name}"
            for name in BASELINES
            if name != board.best
        )
        + "."
    )
    rivals = [name for name in figures if name != "random"]
    varied, novel = (max(rivals, key=lambda n: figures[n][f]) for f in ("diversity", "novelty"))
    who = "" if novel == varied else f"{novel} "
    yield (
        f"Chance aside, {varied} makes the most varied lists and {who}recommends the least "
        f"known items: a novelty of {figures[novel]['novelty']:.2f}, where the most popular items "
        f"have {figures['popular']['novelty']:.2f}."
    )


def given_n(user: Array, given: int) -> Array:
    """The part of each rating. Only a user with more than `given` ratings can be tested."""
    random, counts = np.random.default_rng(0), np.bincount(user)
    able = (counts > given).nonzero()[0]
    if len(counts) < _MIN_USERS or not len(able):
        raise InvalidInputError(
            f"Evaluating needs at least {_MIN_USERS} users, one with more than {given} ratings, "
            f"and there are {len(counts)} and {len(able)}. Add ratings, or lower --given."
        )
    tested = random.permutation(able)[: len(counts) - round(_TRAINING_SHARE * len(counts))]
    shuffled = random.permutation(np.isin(user, tested).nonzero()[0])
    by_user = Ragged.group(user[shuffled], shuffled, len(counts))
    part = np.full(len(user), TRAIN)
    part[shuffled] = UNKNOWN
    part[by_user.gather(tested, given)[1]] = KNOWN
    return part


def _score_lists(ratings: Ratings, lists: Array, within: Array, liked: csr_array) -> Scores:
    """An item that the user did not rate is a false positive."""
    items, filled = ratings.train.shape[1], lists >= 0
    users, positives = np.arange(len(lists)), np.diff(liked.indptr)
    wanted = np.sort(users.repeat(positives) * items + liked.indices)
    cells = users[:, None] * items + lists
    hits = (among(cells.ravel(), wanted).reshape(lists.shape) & filled).sum(axis=1)
    listed = filled.sum(axis=1)
    negatives = items - np.diff(ratings.revealed.indptr) - positives
    by_user = {
        "precision": ratio(hits, listed),
        "recall": ratio(hits, positives),
        "fpr": ratio(listed - hits, negatives),
        "diversity": diversity(within, filled),
        "novelty": novelty(lists, filled, np.bincount(ratings.train.indices, minlength=items)),
    }
    return Scores(by_user, {"coverage": len(distinct(lists[filled])) / items})


def _similarities_within(train: csr_array, lists: Array) -> Array:
    """For each list a square matrix, on the raw ratings."""
    listed = distinct(lists.clip(0).ravel())
    places = listed.searchsorted(lists).reshape(-1, lists.shape[-1])
    within = np.zeros((*places.shape, places.shape[1]))
    by_item = train.T.tocsr()[listed]
    for rows, block in similarities(by_item, by_item):
        user, place = ((places >= rows[0]) & (places <= rows[-1])).nonzero()
        within[user, place] = block[places[user, place, None] - rows[0], places[user]]
    return within.reshape(*lists.shape, -1)


def _columns(rows: Sequence[RatingRow]) -> tuple[Array, Array, Array, Array | None]:
    """Users are numbered as they come, and items by id. Of repeated ratings the last counts."""
    if not rows:
        raise InvalidInputError(
            f"The file holds no ratings. Evaluating needs those of at least {_MIN_USERS} users."
        )
    users, items, values, parts = (list(map(itemgetter(field), rows)) for field in range(4))
    user = _numbered(users, defaultdict(count().__next__))
    item = _numbered(items, {id_: n for n, id_ in enumerate(sorted(set(items), key=_natural))})
    last = (len(rows) - 1 - first_of_each((user << 32 | item)[::-1]))[::-1]
    named = set(parts)
    if any(named) and not named <= _PARTS.keys():
        raise InvalidInputError("Give every rating a `part` of train, known or unknown, or none.")
    part = _numbered(parts, _PARTS)[last] if any(named) else None
    return user[last], item[last], np.array(values, float)[last], part


def _numbered(texts: list[str], numbers: Mapping[str, int]) -> Array:
    return np.fromiter(map(numbers.__getitem__, texts), np.int64, len(texts))


def _natural(text: str) -> tuple[str, str]:
    """Sorts j2 before j10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), text), text


def _middle(values: Array) -> float:
    """Zero on a scale that has negative ratings; otherwise halfway up the scale."""
    return 0.0 if values.min() < 0 else float(values.min() + values.max()) / 2


def _histograms(user: Array, item: Array, value: Array) -> list[Histogram]:
    by_user, by_item = np.bincount(user), np.bincount(item)
    return [
        Histogram.of("Rating", "Ratings", value),
        Histogram.of("Mean rating of an item", "Items", np.bincount(item, value) / by_item),
        Histogram.of("Mean rating by a user", "Users", np.bincount(user, value) / by_user),
        Histogram.of_counts("Ratings per item", "Items", by_item),
        Histogram.of_counts("Ratings per user", "Users", by_user),
    ]
