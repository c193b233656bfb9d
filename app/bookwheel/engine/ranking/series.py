"""Reading order: which volume of a series comes next."""

import numpy as np

from bookwheel.engine.arrays import Array, run_starts
from bookwheel.engine.arrays.compiled import Float32s, Int32s, Int64s, as_int32s, compiled
from bookwheel.engine.index.catalog import Catalog
from bookwheel.engine.presets import Preset


class ReadingOrder:
    """Where one reader stands in each series."""

    def __init__(self, catalog: Catalog, read: Array) -> None:
        self._catalog = catalog
        read = read[catalog.series[read] > 0]
        read = read[np.lexsort((catalog.volume[read], catalog.series[read]))]
        self._read_series, self._read_volume = catalog.series[read], catalog.volume[read]
        furthest = read[run_starts(self._read_series[::-1])[::-1]]
        following = self.entry_points(furthest)
        self.next_volumes: Array = following[following > 0]
        """One work for each series that is started and not finished."""

    def offered(self, works: Array, preset: Preset) -> Array:
        """The works as a carousel offers them: a series by the volume to read next, if so set."""
        return self.entry_points(works) if preset.reading_order else works

    def entry_points(self, works: Array) -> Array:
        """In each volume's place, the one after the last that was read before it, or the first."""
        catalog = self._catalog
        return _entry_points(
            as_int32s(works),
            catalog.series,
            catalog.volume,
            catalog.volumes.offsets,
            catalog.volumes.values,
            self._read_series,
            self._read_volume,
        )


@compiled
def _entry_points(
    works: Int32s,
    series: Int32s,
    volume: Float32s,
    offsets: Int64s,
    volumes: Int32s,
    read_series: Int32s,
    read_volume: Float32s,
) -> Array:
    """What was read is sorted by series, then by volume."""
    entries = works.copy()
    for index, work in enumerate(works):
        if not series[work]:
            continue
        last, entries[index] = 0.0, 0
        for read in range(np.searchsorted(read_series, series[work]), len(read_series)):
            if read_series[read] != series[work] or read_volume[read] > volume[work]:
                break
            last = read_volume[read]
        for position in range(offsets[series[work]], offsets[series[work] + 1]):
            if volume[volumes[position]] > last:
                entries[index] = volumes[position]
                break
    return entries
