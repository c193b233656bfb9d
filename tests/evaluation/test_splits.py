from datetime import timedelta

import numpy as np
import pytest

from bookwheel.errors import InvalidInputError
from bookwheel.records import Title
from bookwheel.times import DAY, UNDATED
from bookwheel_trainer.evaluation import splits
from bookwheel_trainer.evaluation.splits import HeldOut
from bookwheel_trainer.studies.jester import KNOWN, TRAIN, given_n
from tests.support.library import NOW, TODAY, collect

TITLES = [Title(str(n), f"Book {n}", work_id=f"w{n % 40}") for n in range(1, 42)]
"""Titles 1 and 41 are editions of one work."""


def borrowed(*histories, dated=True):
    """A loan a day for each patron, the last of them yesterday."""
    loans = [
        (patron, str(title), NOW - (len(titles) - day) * DAY if dated else UNDATED)
        for patron, titles in enumerate(histories)
        for day, title in enumerate(titles)
    ]
    collection, arrays = collect(TITLES, loans)
    return collection.catalog, arrays


def targets(catalog, split):
    held_out = HeldOut.of(catalog, split)
    return {int(p): works.tolist() for p, works in zip(*held_out, strict=True)}


def test_the_newest_fifth_is_held_out_and_five_at_most():
    catalog, loans = borrowed(range(1, 5), range(1, 11), range(1, 41))
    assert targets(catalog, splits.newest(loans)) == {2: [9, 10], 3: [36, 37, 38, 39, 40]}


def test_a_work_borrowed_before_is_no_target():
    catalog, loans = borrowed([1, 2, 3, 4, 41], [*range(1, 9), 2, 20])
    assert targets(catalog, splits.newest(loans)) == {2: [20]}


def test_today_is_the_newest_training_loan():
    assert splits.newest(borrowed(range(1, 11))[1]).today() == TODAY - timedelta(3)


def test_one_cut_holds_for_everybody():
    catalog, loans = borrowed(range(1, 11), [20, 21])
    split = splits.at_cut(loans, TODAY - timedelta(2))
    assert split.train.at.max() < NOW - 2 * DAY == split.test.at.min()
    assert split.today() == TODAY - timedelta(2)
    assert targets(catalog, split) == {1: [9, 10]}
    assert len(splits.at_cut(borrowed(range(1, 41))[1]).test) == 4


def test_a_cut_needs_dates():
    with pytest.raises(InvalidInputError, match="needs loans with dates"):
        splits.at_cut(borrowed(range(1, 11), dated=False)[1])


def test_the_random_split_is_the_papers():
    catalog, loans = borrowed(range(1, 9), range(11, 21), dated=False)
    # RandomState(42) permutes 8 rows to 1 5 0 7 2 4 3 6, and 10 to 8 1 5 0 7 2 9 4 3 6.
    assert targets(catalog, splits.at_random(loans)) == {1: [4, 7], 2: [14, 17]}


def test_a_hundred_patrons_give_five_loans_each():
    catalog, loans = borrowed(*[range(1, 11)] * 120, *[range(1, 10)] * 30)
    found = targets(catalog, splits.hundred_patrons(loans))
    assert list(found.values()) == [[6, 7, 8, 9, 10]] * 100


def test_given_n_reveals_exactly_n_for_a_fifth_of_the_users():
    user = np.random.default_rng(0).permutation(np.arange(50).repeat([3, 12] * 25))
    part = given_n(user, 4)
    tested = np.unique(user[part != TRAIN])
    assert np.bincount(user[part == KNOWN])[tested].tolist() == [4] * 10
    assert not np.isin(user[part == TRAIN], tested).any()
