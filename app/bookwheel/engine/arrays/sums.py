"""Sums and other values by work or by term, for the few of them that one page touches."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from bookwheel.engine.arrays import NOTHING, Array, Ragged, best
from bookwheel.engine.arrays.compiled import (
    Float32s,
    Int,
    Int32s,
    Int64s,
    Table,
    as_int32s,
    compiled,
)

_ONES = np.empty(0, np.float32)
"""Stands for a strength of 1 throughout."""


class SparseSums(NamedTuple):
    """Rows of sums for just those keys that have any."""

    keys: Array
    sums: Array
    """A row for each key."""

    @classmethod
    def of(cls, lists: Ragged, rows: Array, amounts: Array, strength: Array = _ONES) -> Self:
        """Each of `rows` gives its row of `amounts` to all on its list, times their `strength`."""
        return cls(
            *_add_up(lists.offsets, lists.values, strength, as_int32s(rows), _table(amounts))
        )

    def at(self, keys: Array) -> Array:
        """The sums of these keys; zeros for those that have none."""
        return _at(as_int32s(keys), as_int32s(self.keys), _table(self.sums))

    def over(self, lists: Ragged, rows: Array) -> Array:
        """For each of `rows`, the total over the keys on its list."""
        keys, sums = as_int32s(self.keys), _table(self.sums)
        return _total(lists.offsets, lists.values, as_int32s(rows), keys, sums)

    def strongest(self, count: int, weights: Array | float = 1) -> Array:
        """The keys with the highest weighted totals."""
        keys: Array = self.keys[best(self.sums @ np.ones(self.sums.shape[1]) * weights, count)]
        return keys


class Memo:
    """Remembers a value for each key, so that no stage does a work twice for one page."""

    def __init__(self, dtype: type) -> None:
        self._keys = NOTHING
        self._values: Array = np.empty(0, dtype)

    def lookup(self, keys: Array, compute: Callable[[Array], Array]) -> Array:
        """The value of each key. `compute` is given those that are new."""
        held = len(self._keys)
        self._keys, places = _number(np.concatenate((self._keys, keys), dtype=np.int32))
        if len(self._keys) > held:
            self._values = np.concatenate((self._values, compute(self._keys[held:])))
        return self._values.take(places[held:])


def isin(values: Array, others: Array) -> Array:
    """As `np.isin`, for the numbers of titles and terms, and many times quicker on a page's few."""
    return _isin(as_int32s(values), as_int32s(others))


def once_each(values: Array) -> Array:
    """Such numbers without repeats, as they first come."""
    return _number(as_int32s(values))[0]


def _table(amounts: Array) -> Array:
    return np.ascontiguousarray(amounts, np.float32)


@compiled
def _slots(keys: Int) -> Array:
    """An empty hash table with room for so many keys."""
    size = 2_048
    while size < 4 * keys:
        size *= 2
    return np.zeros(size, np.int32)


@compiled
def _slot(slots: Int32s, keys: Int32s, key: Int) -> int:
    """The slot that holds 1 + the index of `key` in `keys`, or else the free one for it."""
    slot = (key * 0x9E3779B1 >> 12) & (len(slots) - 1)
    while slots[slot] and keys[slots[slot] - 1] != key:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@compiled
def _filled(keys: Int32s) -> Array:
    """A hash table of these keys."""
    slots = _slots(len(keys))
    for index, key in enumerate(keys):
        slots[_slot(slots, keys, key)] = index + 1
    return slots


@compiled
def _isin(values: Int32s, keys: Int32s) -> Array:
    slots, found = _filled(keys), np.empty(len(values), np.bool_)
    for index, value in enumerate(values):
        found[index] = slots[_slot(slots, keys, value)] > 0
    return found


@compiled
def _at(values: Int32s, keys: Int32s, sums: Table) -> Array:
    slots, rows = _filled(keys), np.zeros((len(values), sums.shape[1]), np.float32)
    for index, value in enumerate(values):
        found = slots[_slot(slots, keys, value)]
        for column in range(sums.shape[1] if found else 0):
            rows[index, column] = sums[found - 1, column]
    return rows


@compiled
def _number(values: Int32s) -> tuple[Array, Array]:
    """The distinct values as they first come, and the index of each value among those."""
    slots, keys, places, count = _slots(len(values)), values.copy(), values.copy(), 0
    for index, value in enumerate(values):
        slot = _slot(slots, keys, value)
        if not slots[slot]:
            keys[count], slots[slot], count = value, count + 1, count + 1
        places[index] = slots[slot] - 1
    return keys[:count], places


@compiled
def _add_up(
    offsets: Int64s, values: Int32s, strength: Float32s, rows: Int32s, amounts: Table
) -> tuple[Array, Array]:
    most = 0
    for row in rows:
        most += offsets[row + 1] - offsets[row]
    slots, keys, count = _slots(most), np.empty(most, np.int32), 0
    sums = np.zeros((most, amounts.shape[1]), np.float32)
    for giver, row in enumerate(rows):
        for position in range(offsets[row], offsets[row + 1]):
            slot = _slot(slots, keys, values[position])
            if not slots[slot]:
                keys[count] = values[position]
                count += 1
                slots[slot] = count
            factor = strength[position] if len(strength) else 1
            for column in range(amounts.shape[1]):
                sums[slots[slot] - 1, column] += factor * amounts[giver, column]
    return keys[:count], sums[:count]


@compiled
def _total(offsets: Int64s, values: Int32s, rows: Int32s, keys: Int32s, sums: Table) -> Array:
    # Loops without a branch fetch all the lists at once, rather than wait for each in turn.
    starts, stops, firsts = offsets[rows], offsets[rows + 1], np.zeros(len(rows), np.int32)
    for taker in range(len(rows) if len(values) else 0):
        firsts[taker] = values[min(starts[taker], len(values) - 1)]
    slots, totals = _filled(keys), np.zeros((len(rows), sums.shape[1]), np.float32)
    for taker in range(len(rows)):
        key = firsts[taker]
        for position in range(starts[taker], stops[taker]):
            key = key if position == starts[taker] else values[position]
            found = slots[_slot(slots, keys, key)]
            for column in range(sums.shape[1] if found else 0):
                totals[taker, column] += sums[found - 1, column]
    return totals
