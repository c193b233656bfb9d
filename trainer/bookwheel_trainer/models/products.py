"""The largest entries of a sparse product that is too large to hold whole."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.sparse import csr_array

from bookwheel.engine.arrays import Array, offsets_of
from bookwheel.engine.arrays.compiled import (
    Float,
    Float32s,
    Int,
    Int32s,
    Int64s,
    as_int32s,
    compiled,
)
from bookwheel_trainer import cores

_BLOCKS_PER_CORE = 16
"""Rows differ widely in their work, so each core takes many small shares."""


def top_products(left: csr_array, right: csr_array, count: int, above: float = 0) -> csr_array:
    """Each row's `count` largest entries over `above`, largest first. No factor may be negative.

    >>> matrix = csr_array([[1.0, 2.0, 0.0], [0.0, 1.0, 3.0]])
    >>> top_products(matrix.T, matrix, 1).toarray().tolist()
    [[0.0, 2.0, 0.0], [0.0, 5.0, 0.0], [0.0, 0.0, 9.0]]
    """
    (starts, middles, factors), theirs = _arrays(left), _arrays(right)
    rows, width = left.shape[0], right.shape[1]
    edges = np.linspace(0, rows, _BLOCKS_PER_CORE * cores.count() + 1).astype(int)

    def block(first: int, end: int) -> tuple[Array, Array, Array]:
        return _top(starts[first : end + 1], middles, factors, *theirs, width, count, above)

    with ThreadPoolExecutor(cores.count()) as pool:
        blocks = list(pool.map(block, edges, edges[1:]))
    sizes, columns, values = map(np.concatenate, zip(*blocks, strict=True))
    return csr_array((values, columns, offsets_of(sizes)), (rows, width))


def _arrays(matrix: csr_array) -> tuple[Array, Array, Array]:
    rows = matrix.tocsr()
    return rows.indptr.astype(np.int64), as_int32s(rows.indices), rows.data.astype(np.float32)


@compiled
def _top(
    starts: Int64s,
    middles: Int32s,
    factors: Float32s,
    right_starts: Int64s,
    right_columns: Int32s,
    right_values: Float32s,
    width: Int,
    count: Int,
    above: Float,
) -> tuple[Array, Array, Array]:
    sizes = np.zeros(len(starts) - 1, np.int64)
    columns, values = (
        np.empty(len(sizes) * count, np.int32),
        np.empty(len(sizes) * count, np.float32),
    )
    sums, touched, start = np.zeros(width, np.float32), np.empty(width + 1, np.int32), 0
    for row in range(len(sizes)):
        found = 0
        for ours in range(starts[row], starts[row + 1]):
            for theirs in range(right_starts[middles[ours]], right_starts[middles[ours] + 1]):
                column, product = right_columns[theirs], factors[ours] * right_values[theirs]
                touched[found] = column
                found += (sums[column] == 0) & (product > 0)
                sums[column] += product
        end, floor = start, above
        for column in touched[:found]:  # each is sorted into the row's best so far
            value, sums[column] = sums[column], 0
            if value > floor:
                end = min(end + 1, start + count)
                place = end - 1
                while place > start and values[place - 1] < value:
                    columns[place], values[place] = columns[place - 1], values[place - 1]
                    place -= 1
                columns[place], values[place] = column, value
                floor = values[end - 1] if end - start == count else above
        sizes[row], start = end - start, end
    return sizes, columns[:start].copy(), values[:start].copy()
