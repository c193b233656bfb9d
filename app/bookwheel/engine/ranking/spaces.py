"""A vector for each work, and the search for those nearest to another."""

from dataclasses import dataclass, field

import numpy as np

from bookwheel.engine.arrays import NOTHING, Array, Ragged, best, known, unit
from bookwheel.engine.arrays.compiled import Int8s, Int8Table, Int32s, as_int32s, compiled

_SCALE = 127
_LEAST_SEARCHED, _SEARCHED_FOR_EACH = 2_000, 10
"""How many works a search looks at, in the nearest cells."""


@dataclass(frozen=True)
class Space:
    """Unit vectors, at a byte a number, grouped in cells. The default knows no work."""

    codes: Array = field(default_factory=lambda: np.zeros((1, 1), np.int8))
    centers: Array = field(default_factory=lambda: np.zeros((0, 1), np.float32))
    cells: Ragged = field(default_factory=lambda: Ragged(np.zeros(1, np.int64), NOTHING))
    newer: Array = field(default_factory=lambda: NOTHING)
    """Works that came after the training, sorted. They are in no cell."""
    newer_codes: Array = field(default_factory=lambda: np.zeros((0, 1), np.int8))

    def __bool__(self) -> bool:
        return len(self.centers) > 0

    def at(self, works: Array) -> Array:
        """The vector of each work, or zeros."""
        codes = self.codes.take(known(works, len(self.codes)), axis=0)
        if len(self.newer):
            places = self.newer.searchsorted(works)
            found = self.newer.take(places, mode="clip") == works
            codes[found] = self.newer_codes[places[found]]
        vectors: Array = codes * np.float32(1 / _SCALE)
        return vectors

    def nearest(self, vector: Array, count: int) -> Array:
        """About the `count` works with the highest cosine, best first."""
        if not (self and vector.any()):
            return NOTHING
        searched = max(_LEAST_SEARCHED, _SEARCHED_FOR_EACH * count)
        cells = best(self.centers @ vector, 64)
        cells = cells[: 1 + self.cells.sizes(cells).cumsum().searchsorted(searched)]
        works, query = as_int32s(self.cells.gather(cells)[1]), encode(vector)
        dots = _dots(self.codes, works, query)
        if len(self.newer):
            works = np.concatenate((works, self.newer))
            dots = np.concatenate((dots, self.newer_codes @ query.astype(np.int32)))
        return works.take(best(dots, count))


def encode(vectors: Array) -> Array:
    """Vectors as a `Space` keeps them."""
    codes: Array = np.rint(_SCALE * unit(vectors)).astype(np.int8)
    return codes


@compiled
def _dots(codes: Int8Table, works: Int32s, query: Int8s) -> Array:
    dots = np.empty(len(works), np.int32)
    for index, work in enumerate(works):
        total = np.int32(0)
        for column in range(len(query)):
            total = np.int32(total + codes[work, column] * query[column])
        dots[index] = total
    return dots
