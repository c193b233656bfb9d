"""Titles that would repeat what a reader has read, or what the page already shows."""

from functools import lru_cache, partial

import numpy as np

from bookwheel.engine.arrays import NOTHING, Array, first_of_each
from bookwheel.engine.arrays.sums import isin
from bookwheel.engine.index.bundles import holds_whole, may_hold
from bookwheel.engine.index.catalog import Catalog


class Bundles:
    """Tells which works overlap with others, as a box set does with its volumes."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog, self._overlap = catalog, lru_cache(100_000)(partial(_overlap, catalog))

    def repeating(self, works: Array, read: Array) -> Array:
        """Which works hold one that was read, or are held by one."""
        author, bundle = self._catalog.author, self._catalog.bundle
        ours, theirs = author.take(works), author.take(read)
        suspect = bundle.take(works) | isin(ours, theirs[bundle.take(read)])
        repeats = np.zeros(len(works), bool)
        for index in (suspect & (ours > 0)).nonzero()[0].tolist():
            overlap = partial(self._overlap, int(works[index]))
            repeats[index] = any(map(overlap, read[theirs == ours[index]].tolist()))
        return repeats


def first_to_read_so(catalog: Catalog, titles: Array, listed: Array = NOTHING) -> Array:
    """Which titles read like none before them, nor like one that staff have `listed`."""
    first = np.zeros(len(listed) + len(titles), bool)
    first[first_of_each(catalog.wording.take(np.concatenate((listed, titles))))] = True
    return first[len(listed) :] | isin(titles, listed)


def _overlap(catalog: Catalog, work: int, read: int) -> bool:
    ours, theirs = catalog.record(work), catalog.record(read)
    if catalog.bundle[work] and may_hold(ours, theirs):
        return True
    return bool(catalog.bundle[read]) and holds_whole(theirs, ours)
