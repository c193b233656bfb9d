"""What follows what, against a plain count."""

from collections import defaultdict
from itertools import combinations

import numpy as np
import pytest

from bookwheel.store.artifacts.indexing import refresh_index
from bookwheel_trainer.dataset import Dataset
from bookwheel_trainer.models import coborrowing
from tests.support.backends import on_sqlite


@on_sqlite
@pytest.mark.parametrize("at_once", [100, 10_000])
def test_what_follows_is_the_same_in_any_number_of_parts(town, monkeypatch, at_once):
    monkeypatch.setattr(coborrowing, "_LOANS_AT_ONCE", at_once)
    data = Dataset.of(*refresh_index(town), town.settings)
    histories, nearness = data.loans.by_patron(), defaultdict(list)
    for patron in data.graph.patrons:
        for (i, earlier), (j, later) in combinations(enumerate(histories[patron].tolist()), 2):
            if j - i <= 8:
                nearness[earlier, later].append(0.7 ** (j - i - 1))
    readers = np.bincount(data.loans.title)
    expected = {
        pair: sum(each) / readers[[*pair]].prod() ** 0.5
        for pair, each in nearness.items()
        if len(each) > 1
    }
    after = coborrowing.Coborrowing(data).after()
    pairs = zip(after.works.owners().tolist(), after.works.values.tolist(), strict=True)
    assert len(expected) > 50
    assert dict(zip(pairs, after.strength.tolist(), strict=True)) == pytest.approx(expected, 1e-4)
