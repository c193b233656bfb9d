"""What each title's terms amount to. A million titles take one pass and no temporary arrays."""

from typing import NamedTuple, Self

import numpy as np

from bookwheel.engine.arrays import Array, Ragged
from bookwheel.engine.arrays.compiled import Float32s, Int8s, Int32s, Int64s, compiled
from bookwheel.engine.index.columns import Columns, Kind

_KINDS, _AUTHOR = len(Kind), int(Kind.AUTHOR)


class TermSummary(NamedTuple):
    """Some fields of `Catalog`, which describes them."""

    rarity_by_kind: Array
    author: Array
    first_with: Array
    respelled: Array
    genres: Ragged
    subjects: Ragged

    @classmethod
    def of(cls, columns: Columns, term_kind: Array, rarity: Array) -> Self:
        """The summary of all titles."""
        terms, spellings = columns.terms, columns.spellings.values
        sizes, kinds, *found = _summarize(terms.offsets, terms.values, spellings, term_kind, rarity)
        headings = (
            Ragged.of_sizes(sizes[kind], terms.values.compress(kinds == kind.value))
            for kind in (Kind.GENRE, Kind.SUBJECT)
        )
        return cls._make((*found, *headings))


@compiled
def _summarize(
    offsets: Int64s, terms: Int32s, spellings: Int32s, term_kind: Int8s, rarity: Float32s
) -> tuple[Array, ...]:
    titles = len(offsets) - 1
    sizes, kinds = np.zeros((_KINDS, titles), np.int32), term_kind[terms]
    by_kind, sums = np.empty((titles, _KINDS), np.float32), np.zeros(_KINDS)
    author, respelled = np.zeros(titles, np.int32), np.zeros(titles, np.bool_)
    first_with, usual = np.zeros((2, len(term_kind)), np.int32)
    for title in range(titles):
        for position in range(offsets[title], offsets[title + 1]):
            term, kind = terms[position], kinds[position]
            sizes[kind, title] += 1
            sums[kind] += rarity[term]
            if kind <= _AUTHOR:
                if not first_with[term]:
                    first_with[term], usual[term] = title, spellings[position]
                respelled[title] |= spellings[position] != usual[term]
                author[title] = term + 1 if kind == _AUTHOR else 0
        for each in range(_KINDS):
            by_kind[title, each], sums[each] = 1 + sums[each], 0
    return sizes, kinds, by_kind, author, first_with, respelled
