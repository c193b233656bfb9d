"""Lay the few titles that have changed over a base, which gives what a full indexing would."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np

from bookwheel.engine.arrays import Array, Ragged, Texts, distinct, known
from bookwheel.engine.arrays.compiled import Bytes, Int64s, compiled
from bookwheel.engine.index.catalog import Catalog
from bookwheel.engine.index.columns import Columns, hashes
from bookwheel.engine.index.works import commonest_language
from bookwheel.records import Holding, KeyedTitle

_CODED = {
    "terms": "term_keys",
    "medium": "mediums",
    "language": "languages",
    "held_at": "branches",
}
"""The columns of codes, and their names."""


def affected_titles(base: Catalog, changed: Sequence[KeyedTitle]) -> list[int]:
    """The changed titles, with all namesakes that they have left or joined."""
    numbers = np.array([each.number for each in changed], np.int32)
    keys = [base.work_hash[known(numbers, len(base))], hashes(each.work_key for each in changed)]
    if _main_language(base, changed) != base.languages[base.main_language].decode():
        blank = base.language == 0
        keys.append(np.intersect1d(base.work_hash[blank], base.work_hash[~blank]))
    namesakes = np.isin(base.work_hash, np.concatenate(keys)) & (base.work > 0)
    return list(distinct(np.concatenate((numbers, namesakes.nonzero()[0]))).tolist())


def with_additions(
    base: Catalog, affected: Iterable[KeyedTitle], holdings: Iterable[Holding]
) -> Catalog:
    """The catalog in which the `affected_titles` are as given."""
    keyed = sorted(affected)
    added = Columns.of(keyed, holdings, _main_language(base, keyed))
    numbers = np.array([each.number for each in keyed])
    old, new = (
        {each.name: getattr(columns, each.name) for each in fields(Columns)}
        for columns in (base, added)
    )
    merged: dict[str, Any] = {"records": base.records}
    for codes, names in _CODED.items():
        merged[names], old_codes, new_codes = _union(old[names], new[names])
        old[codes], new[codes] = _recoded(old[codes], old_codes), _recoded(new[codes], new_codes)
    size = max(len(base), keyed[-1].number + 1)
    for name in old.keys() - merged.keys():
        replacing = _replacing_lists if isinstance(old[name], Ragged) else _replacing
        merged[name] = replacing(old[name], numbers, new[name], size)
    catalog = Catalog.completing(Columns(**merged))
    return replace(catalog, added_titles=numbers, added_records=added.records)


def _main_language(base: Catalog, changed: Sequence[KeyedTitle]) -> str:
    rest = np.delete(base.language, [each.number for each in changed if each.number < len(base)])
    counts = Counter(each.title.language for each in changed)
    counts.update(dict(zip(map(bytes.decode, base.languages), np.bincount(rest), strict=False)))
    return commonest_language(counts)


def _union(old: Texts, new: Texts) -> tuple[Texts, Array, Array]:
    """Two sorted lists as one, and where each text of either stands in it."""
    places, fresh = _places(old.offsets, old.buffer, new.offsets, new.buffer)
    sizes, before = np.diff(new.offsets), places[fresh]
    starts, letters = old.offsets[before].repeat(sizes[fresh]), new.buffer[fresh.repeat(sizes)]
    union = Ragged.of_sizes(
        np.insert(np.diff(old.offsets), before, sizes[fresh]),
        np.insert(old.buffer, starts, letters),
    )
    moved = np.arange(len(old)) + before.searchsorted(np.arange(len(old)), "right")
    return Texts(union.offsets, union.values), moved, places + fresh.cumsum() - fresh


@compiled
def _places(offsets: Int64s, old: Bytes, bounds: Int64s, new: Bytes) -> tuple[Array, Array]:
    """By bisection, where each new text belongs among the old, and whether they lack it."""
    places, fresh = np.zeros(len(bounds) - 1, np.int64), np.ones(len(bounds) - 1, np.bool_)
    for index in range(len(places)):
        text, end = new[bounds[index] : bounds[index + 1]], len(offsets) - 1
        while places[index] < end:
            middle = (places[index] + end) // 2
            other, same = old[offsets[middle] : offsets[middle + 1]], 0
            while same < min(len(text), len(other)) and text[same] == other[same]:
                same += 1
            fresh[index] &= not same == len(text) == len(other)
            if same < len(text) and (same == len(other) or other[same] < text[same]):
                places[index] = middle + 1
            else:
                end = middle
    return places, fresh


def _recoded(column: Array | Ragged, codes: Array) -> Array | Ragged:
    if isinstance(column, Ragged):
        return replace(column, values=codes.astype(np.int32)[column.values])
    return codes.astype(np.int32).take(column)


def _replacing(old: Array, rows: Array, new: Array, size: int) -> Array:
    """A number that neither has is no title, like 0."""
    merged = np.concatenate((old, np.full(size - len(old), old[0])))
    merged[rows] = new
    return merged


def _replacing_lists(old: Ragged, rows: Array, new: Ragged, size: int) -> Ragged:
    """The rows ascend, so the values are stretches of the old with a new list after each."""
    starts, ends = (old.offsets.take(each, mode="clip").tolist() for each in (rows, rows + 1))
    pieces = [old.values[: starts[0]]]
    for index, (end, following) in enumerate(zip(ends, [*starts[1:], None], strict=True)):
        pieces += (new[index], old.values[end:following])
    sizes = _replacing(np.diff(old.offsets), rows, np.diff(new.offsets), size)
    return Ragged.of_sizes(sizes, np.concatenate(pieces))
