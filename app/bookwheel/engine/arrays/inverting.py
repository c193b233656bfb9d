"""Turn a list of lists around."""

import numpy as np

from bookwheel.engine.arrays import Array, Ragged
from bookwheel.engine.arrays.compiled import Int, Int32s, Int64s, as_int32s, compiled


def invert(lists: Ragged, rows: Array, size: int) -> Ragged:
    """For each value below `size`, those of `rows` that have it, in the order given."""
    return Ragged(*_invert(lists.offsets, lists.values, as_int32s(rows), size))


@compiled
def _invert(offsets: Int64s, values: Int32s, rows: Int32s, size: Int) -> tuple[Array, Array]:
    ends = np.zeros(size + 2, np.int64)
    for row in np.sort(rows):  # in the order of memory, which is several times quicker
        for position in range(offsets[row], offsets[row + 1]):
            ends[values[position] + 2] += 1
    ends = np.cumsum(ends)
    owners = np.empty(ends[-1], np.int32)
    for row in rows:
        for position in range(offsets[row], offsets[row + 1]):
            owners[ends[values[position] + 1]] = row
            ends[values[position] + 1] += 1
    return ends[:-1], owners
