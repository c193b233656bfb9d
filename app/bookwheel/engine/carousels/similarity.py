"""Basic item similarity (BIS): how alike two titles are by six fields of their records."""

import numpy as np

from bookwheel.engine.arrays import Array
from bookwheel.engine.arrays.compiled import (
    Float,
    Float64s,
    Int,
    Int8s,
    Int32s,
    Int64s,
    as_int32s,
    compiled,
)
from bookwheel.engine.index.catalog import Catalog
from bookwheel.engine.presets import SimilarityWeights


def bis(
    catalog: Catalog,
    left: Array,
    right: Array,
    weights: SimilarityWeights,
    *,
    blanks_match: bool = False,
) -> Array:
    """BIS of each of `left` to each of `right`.

    Genres and subjects compare by Jaccard similarity, the other fields by equality. A blank
    field matches nothing, or with `blanks_match` everything. A title is fully like itself.
    """
    return _bis(
        as_int32s(left),
        as_int32s(right),
        catalog.genres.offsets,
        catalog.genres.values,
        catalog.subjects.offsets,
        catalog.subjects.values,
        catalog.author,
        catalog.audience,
        catalog.medium,
        catalog.fiction,
        catalog.work,
        np.array(weights.shares),
        float(blanks_match),
    )


@compiled
def _jaccard(offsets: Int64s, values: Int32s, a: Int, b: Int, blank: Float) -> float:
    """Of two sorted rows."""
    ours, our_end, theirs, their_end = offsets[a], offsets[a + 1], offsets[b], offsets[b + 1]
    if ours == our_end or theirs == their_end:
        return blank
    shared, total = 0, our_end - ours + their_end - theirs
    while ours < our_end and theirs < their_end:
        x, y = values[ours], values[theirs]
        shared += x == y
        ours += x <= y
        theirs += y <= x
    return shared / np.float64(total - shared)


@compiled
def _equality(x: Int, y: Int, blank: Float) -> float:
    return np.float64(x == y) if x and y else blank


@compiled
def _bis(
    left: Int32s,
    right: Int32s,
    genre_offsets: Int64s,
    genres: Int32s,
    subject_offsets: Int64s,
    subjects: Int32s,
    author: Int32s,
    audience: Int8s,
    medium: Int32s,
    fiction: Int8s,
    work: Int32s,
    shares: Float64s,
    blank: Float,
) -> Array:
    alike = np.empty((len(left), len(right)))
    for row, a in enumerate(left):
        for column, b in enumerate(right):
            total = (
                shares[0] * _equality(author[a], author[b], blank)
                + shares[1] * _jaccard(genre_offsets, genres, a, b, blank)
                + shares[2] * _jaccard(subject_offsets, subjects, a, b, blank)
                + shares[3] * _equality(audience[a], audience[b], blank)
                + shares[4] * _equality(medium[a], medium[b], blank)
                + shares[5] * _equality(fiction[a], fiction[b], blank)
            )
            alike[row, column] = 1 if work[a] == work[b] else total
    return alike
