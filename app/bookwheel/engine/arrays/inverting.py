"""Turn a list of lists around."""

import numpy as np

from bookwheel.engine.arrays import Array, Ragged
from bookwheel.engine.arrays.compiled import Int, Int32s, Int64s, as_int32s, compiled


def invert(lists: Ragged, rows: Array, size: int) -> Ragged:
    """For each value below `size`, those of `rows` that have it, in the order given."""
    starts, stops = lists.offsets.take(rows), lists.offsets[1:].take(rows)
    return Ragged(*_invert(starts, stops, lists.values, as_int32s(rows), size))


@compiled
def _invert(
    starts: Int64s, stops: Int64s, values: Int32s, rows: Int32s, size: Int
) -> tuple[Array, Array]:
    """A counting sort. Each loop jumps about in just one array, which halves the time."""
    flat, owners = np.empty((2, (stops - starts).sum()), np.int32)
    done = 0
    for index, row in enumerate(rows):
        for position in range(starts[index], stops[index]):
            flat[done], owners[done], done = values[position], row, done + 1
    ends = np.zeros(size + 2, np.int32)
    for value in flat:
        ends[value + 2] += 1
    ends, inverted = np.cumsum(ends).astype(np.int32), np.empty_like(flat)
    for position, value in enumerate(flat):
        inverted[ends[value + 1]] = owners[position]
        ends[value + 1] += 1
    return ends[:-1].astype(np.int64), inverted
