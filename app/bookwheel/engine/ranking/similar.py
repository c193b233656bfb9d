"""Read-alikes: works like one work. They are public, so they know only what five patrons did."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from bookwheel.engine.arrays import Array, best, distinct
from bookwheel.engine.arrays.sums import SparseSums
from bookwheel.engine.index.catalog import Catalog
from bookwheel.engine.index.columns import Kind
from bookwheel.engine.index.popularity import Index
from bookwheel.engine.ranking.model import Model
from bookwheel.engine.ranking.series import ReadingOrder
from bookwheel.engine.ranking.spaces import Space, encode
from bookwheel.engine.ranking.tfidf import token_cosines, token_profile

# The weights are set by eye: a library has no lists of read-alikes to fit them to.
_TERMS = np.array([1, 1.5, 0.5, 0.3, 0], np.float32)
"""Of sharing all terms of each `Kind`."""
_TEXT, _TOKENS, _TOKENS_ALONE, _TOGETHER = 2, 4, 7, 3
_TRAITS = np.array([0.5, 0.7, 1, 0.3])
"""Of the same audience, fiction or not, medium, and being in a series or not."""
_PERIOD, _BUNDLE = 1, -0.7
_FLOOR, _FLOOR_WITHOUT_TEXT = 1.4, 0.8
"""Of what two works have in common beyond their kind and period. One genre alone is under it."""
_OF_THE_BEST, _HIGHEST_FLOOR = 0.6, 1.9
"""Where there are good matches, the floor is this share of the third best by another author."""
_TELLING_COSINE, _TELLING_TOKENS, _RARE_TOKEN = 0.3, 3, 15
"""Words alone link two records by this cosine, or by so many of at least this rarity."""

_BY_ONE_AUTHOR, _SEEN_AT_ONCE = 2, 10
_MOST_NEWER, _NEIGHBORS, _KNOWN_DEPTH = 1_000, 8, 300


class SimilarWorks:
    """Finds the works that are like one work."""

    def __init__(self, index: Index, model: Model, work: int) -> None:
        self._catalog, self._public, self._text = index.catalog, index.public, model.text
        self._work, one = np.array([work], np.int32), np.ones((1, 1), np.float32)
        self._vector = model.text.at(self._work)[0]
        self._tokens = token_profile(self._catalog, self._work, one)
        is_rare = self._catalog.token_rarity[self._tokens.keys, None] >= _RARE_TOKEN
        self._telling = self._tokens._replace(sums=is_rare)
        self._together = model.together_in_public.sums(self._work, one)
        terms = self._catalog.terms[work]
        kinds, rarity = self._catalog.term_kind[terms], self._catalog.rarity[terms]
        self._terms = SparseSums(terms, np.eye(len(Kind))[kinds] * rarity[:, None])
        self._rarest = terms[best(rarity + 10 * (kinds != Kind.WORD), 16)]

    def find(
        self, depth: int, editions: Callable[[Array], Array], order: ReadingOrder | None
    ) -> Array:
        """The most alike first, down to the floor. `depth` works of each shared term are tried.

        `editions` is 0 for a work that the reader may not see. With an `order`, the volume to read
        next stands for its series.
        """
        found = (
            self._together.keys,
            self._public.popular_with.gather(self._rarest, depth)[1],
            self._text.nearest(self._vector, 6 * depth),
        )
        works = distinct(self._catalog.works_of(np.concatenate(found)))
        works = works[(works != self._work) & (editions(works) > 0)]
        common, is_certain = self._in_common(works)
        floor = _FLOOR if self._vector.any() else _FLOOR_WITHOUT_TEXT
        by_others = common[self._catalog.author[works] != self._catalog.author[self._work]]
        third_best = sum(np.sort(by_others)[-3:][:1].tolist())
        floor = min(max(_OF_THE_BEST * third_best, floor), _HIGHEST_FLOOR)
        enough = is_certain & (common >= floor)
        works, common = works[enough], common[enough]
        works = works.take(best(common + self._same_kind(works), len(works)))
        works = order.entry_points(works) if order else works
        return works[(works != self._work) & (works > 0)]

    def nearest_known(self, known: int) -> Array:
        """Of the works under a number, the most alike by their records alone."""
        sharing = self._public.popular_with.gather(self._rarest, _KNOWN_DEPTH)[1]
        works = distinct(np.concatenate((sharing, self._public.popular[:_KNOWN_DEPTH])))
        works = works[works < known]
        common, _ = self._in_common(works)
        return works.take(best(common, int(np.count_nonzero(common > _FLOOR / 4))))

    def _in_common(self, works: Array) -> tuple[Array, Array]:
        """How much, and whether it is more than a stray word or the vectors' noise."""
        catalog, sizes = self._catalog, self._catalog.rarity_by_kind
        terms = self._terms.over(catalog.terms, works) / np.sqrt(sizes[works] * sizes[self._work])
        by_terms = terms @ _TERMS
        tokens = token_cosines(catalog, self._tokens, works)[:, 0]
        text = _TEXT * self._text.at(works) @ self._vector
        about = by_terms + text + (_TOKENS if self._vector.any() else _TOKENS_ALONE) * tokens
        # Best sellers share readers whatever they are about.
        together = _TOGETHER * self._together.at(works)[:, 0] * about.clip(0.7, 1)
        shared = self._telling.over(catalog.tokens, works)[:, 0]
        # Long blurbs of a record and of a film share some rare words by chance.
        medium, own = (catalog.broad_medium[catalog.medium[each]] for each in (works, self._work))
        by_words = (tokens >= _TELLING_COSINE) | ((shared >= _TELLING_TOKENS) & (medium == own))
        return about + together, (by_terms > 0) | (together > 0) | by_words

    def _same_kind(self, works: Array) -> Array:
        catalog, both = self._catalog, np.concatenate((self._work, works))
        years = catalog.first_published.take(both)
        # Ten years matter between recent books, and not between old ones.
        ages = np.maximum(catalog.latest_year - years.astype(np.float32), 0) + 5
        period = np.where(
            years * (years[0] != 0), np.minimum(ages / ages[0], ages[0] / ages) ** 2, 0.4
        )
        codes = np.array(
            [
                catalog.audience.take(both),
                catalog.fiction.take(both),
                1 + catalog.broad_medium.take(catalog.medium.take(both)),
                1 + (catalog.series.take(both) > 0),
            ]
        )
        agreement = np.where(codes * codes[:, :1], codes == codes[:, :1], 0.5)  # a blank is half
        return (_PERIOD * period + _TRAITS @ agreement + _BUNDLE * catalog.bundle.take(both))[1:]


def varied(catalog: Catalog, titles: Array, count: int) -> Array:
    """The first `count` with one volume of each series, and two by each author in each ten."""
    series, authors = catalog.series_hash[titles].tolist(), catalog.author[titles].tolist()
    kept, met, by_author = list[int](), {0}, Counter[int]()
    for index, author in enumerate(authors):
        is_repeat = series[index] and series[index] in met
        if not is_repeat and by_author[author] < _BY_ONE_AUTHOR * (1 + len(kept) // _SEEN_AT_ONCE):
            kept.append(index)
            met.add(series[index])
            by_author[author] += author > 0
            if len(kept) == count:
                break
    return titles.take(kept)


def with_newer_works(model: Model, index: Index) -> Model:
    """The model, with the latest works that it lacks placed among the known ones most like them."""
    catalog, known = index.catalog, len(model.text.codes)
    newer = distinct(catalog.work[known:])
    newer = newer[newer >= known][-_MOST_NEWER:]
    if not (model.text and len(newer)):
        return model
    alike = np.zeros((len(newer), _NEIGHBORS), np.int32)
    for row, work in zip(alike, newer.tolist(), strict=True):
        found = SimilarWorks(index, model, work).nearest_known(known)[:_NEIGHBORS]
        row[: len(found)] = found

    def placed(space: Space) -> Space:
        vectors = space.at(alike.ravel()).reshape(*alike.shape, -1)
        means = np.arange(1, _NEIGHBORS + 1) ** -1.5 @ vectors
        return replace(space, newer=newer, newer_codes=encode(means))

    return replace(model, text=placed(model.text), sequence=placed(model.sequence))
