"""Compact structures over plain arrays, which can be mapped from disk and shared by workers."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

NOTHING: Array = np.empty(0, np.int32)


@dataclass(frozen=True)
class Ragged:
    """A list of lists: row `i` is `values[offsets[i]:offsets[i + 1]]`."""

    offsets: Array
    values: Array

    @classmethod
    def group(cls, rows: Array, values: Array, size: int) -> Self:
        """Collect `values` by row, keeping their order within each."""
        order = stable_order(rows)
        return cls(offsets_of(np.bincount(rows, minlength=size)), values[order].astype(np.int32))

    @classmethod
    def of_sizes(cls, sizes: Array, values: Array) -> Self:
        """Cut `values` into rows of these sizes."""
        return cls(offsets_of(sizes), values)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> Array:
        return self.values[self.offsets.item(row) : self.offsets.item(row + 1)]

    def sizes(self, rows: Array) -> Array:
        """The lengths of some rows."""
        sizes: Array = self.offsets[1:].take(rows) - self.offsets.take(rows)
        return sizes

    def owners(self) -> Array:
        """The row of each value."""
        return np.arange(len(self), dtype=np.int32).repeat(np.diff(self.offsets))

    def gather(self, rows: Array, limit: int | None = None) -> tuple[Array, Array]:
        """The first `limit` values of each of `rows`, after the index in `rows` of each."""
        starts = self.offsets.take(rows)
        sizes = self.offsets[1:].take(rows) - starts
        if limit is not None:
            sizes = np.minimum(sizes, limit)
        owner = np.arange(len(rows)).repeat(sizes)
        positions = np.arange(len(owner)) + (starts - sizes.cumsum() + sizes).take(owner)
        return owner, self.values.take(positions)


@dataclass(frozen=True)
class Texts:
    """A list of byte strings in one buffer."""

    offsets: Array
    buffer: Array

    @classmethod
    def of(cls, texts: Iterable[bytes]) -> Self:
        """Pack them one at a time, since each of orjson's results holds on to spare room."""
        buffer, offsets = bytearray(), [0]
        for text in texts:
            buffer += text
            offsets.append(len(buffer))
        return cls(np.array(offsets, np.int64), np.frombuffer(buffer, np.uint8))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> bytes:
        return self.buffer[self.offsets.item(index) : self.offsets.item(index + 1)].tobytes()

    def __iter__(self) -> Iterator[bytes]:
        return map(self.__getitem__, range(len(self)))

    def find(self, text: bytes) -> int | None:
        """Where `text` stands, if the list is sorted and has it."""
        index = bisect_left(self, text)
        return index if index < len(self) and self[index] == text else None


def offsets_of(sizes: Array) -> Array:
    """Where rows of these sizes start, and where the last ends."""
    return np.concatenate(([0], np.cumsum(sizes)), dtype=np.int64)


def among(values: Array, ordered: Array) -> Array:
    """Which `values` occur in the sorted array `ordered`."""
    if not len(ordered):
        return np.zeros(len(values), bool)
    found: Array = ordered.take(ordered.searchsorted(values), mode="clip") == values
    return found


def distinct(values: Array) -> Array:
    """Sorted and without repeats; on short arrays several times quicker than `np.unique`."""
    ordered = np.sort(values)
    return ordered[run_starts(ordered)]


def stable_order(values: Array) -> Array:
    """A stable argsort of 32-bit integers, by way of a plain sort, which is much quicker."""
    keyed = values.astype(np.int64) << 32 | np.arange(len(values))
    keyed.sort()
    return keyed & 0xFFFFFFFF


def run_starts(ordered: Array) -> Array:
    """Which values differ from the one before."""
    starts = np.empty(len(ordered), bool)
    starts[:1] = True
    np.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
    return starts


def first_of_each(values: Array) -> Array:
    """The index of each value's first occurrence, in the order given."""
    order = stable_order(values) if values.itemsize <= 4 else values.argsort(kind="stable")
    return np.sort(order[run_starts(values.take(order))])


def best(scores: Array, count: int) -> Array:
    """The indexes of the highest scores, best first; among equals, the earlier."""
    if len(scores) > 2 * count > 0:
        contenders = (scores >= np.partition(scores, -count)[-count]).nonzero()[0]
        order: Array = contenders[(-scores[contenders]).argsort(kind="stable")[:count]]
        return order
    return (-scores).argsort(kind="stable")[:count]


def evenly(values: Array, count: int) -> Array:
    """At most `count` of the values, at equal steps from the first."""
    return values[:: len(values) // count + 1]


def unit(vectors: Array) -> Array:
    """Each row at length 1, or 0 if it has none."""
    scaled: Array = vectors / np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True) + 1e-12)
    return scaled


def known(numbers: Array, size: int) -> Array:
    """Send title numbers that are newer than an array of `size` to 0, which is no title."""
    kept: Array = numbers * (numbers < size)
    return kept
