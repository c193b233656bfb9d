import numpy as np
from hypothesis import given
from scipy.sparse import csr_array

from bookwheel.engine.arrays import Ragged
from bookwheel.engine.arrays.sums import SparseSums
from tests.support.random_libraries import seeds


@given(seeds)
def test_tallies_equal_products_of_sparse_matrices(seed):
    draw, keys = np.random.default_rng(seed), 2**20
    values = draw.choice(draw.integers(keys, size=300), draw.integers(2_000))
    lists = Ragged.group(draw.integers(50, size=len(values)), values, 50)
    strength, rows = draw.random(len(values), np.float32), draw.integers(50, size=seed % 40)
    amounts = draw.random((len(rows), 3))
    weighted, plain = (
        csr_array((data, lists.values, lists.offsets), (50, keys))
        for data in (strength, np.ones(len(values)))
    )
    expected, tally = weighted[rows].T @ amounts, SparseSums.of(lists, rows, amounts, strength)
    assert np.allclose(tally.at(values), expected[values], atol=1e-4)
    assert np.allclose(tally.over(lists, np.arange(50)), plain @ expected, rtol=1e-4)
