"""What a reader usually borrows, which a pick must have something of."""

import numpy as np

from bookwheel.engine.arrays import Array
from bookwheel.engine.arrays.sums import SparseSums
from bookwheel.engine.index.columns import FICTION, Kind
from bookwheel.engine.ranking.profile import Profile

_TELLING_LOANS = 6
_USUAL_SHARE, _OF_THE_FAVORITE = 0.15, 0.35
"""A usual heading has this share of a history, and this much of the favorite heading's share."""
_NEARLY_FAVORITE = 0.6


class Habits:
    """One reader's authors, usual headings, and leaning to fiction or to facts."""

    def __init__(self, profile: Profile) -> None:
        self._catalog, (terms, shares) = profile.catalog, profile.terms
        kinds = self._catalog.term_kind.take(terms)
        self._has_genres = Kind.GENRE in kinds.tolist()
        share, is_author = shares[:, 0] * (kinds < Kind.AUTHOR), kinds == Kind.AUTHOR
        most = float(share.max(initial=0))
        least = (max(_USUAL_SHARE, _OF_THE_FAVORITE * most), _NEARLY_FAVORITE * most)
        self._liked = SparseSums(
            terms, is_author[:, None] | (share[:, None] >= np.array(least, "f4"))
        )
        _, facts, novels = np.bincount(
            self._catalog.fiction.take(profile.works), minlength=3
        ).tolist()
        self._is_usual = np.array([facts + novels, facts, novels]) >= _USUAL_SHARE * (
            facts + novels
        )
        self._reads_novels = novels > 0 or facts < _TELLING_LOANS

    def suit(self, titles: Array) -> Array:
        """Which titles have an author whom the reader has borrowed, or one of their usual headings.

        Facts for a reader of novels, or novels for a reader of facts, need a favorite heading.
        Without genres on both sides there is no telling, and all do.
        """
        if not self._has_genres:
            return np.ones(len(titles), bool)
        usual, favorite = self._liked.over(self._catalog.terms, titles).T
        liked = np.where(self._is_usual.take(self._catalog.fiction.take(titles)), usual, favorite)
        suited: Array = (liked > 0) | (self._catalog.genres.sizes(titles) == 0)
        return suited

    def allow(self, titles: Array) -> Array:
        """False for novels if the reader keeps to facts. Most who read novels stray at times."""
        allowed: Array = (self._catalog.fiction.take(titles) != FICTION) | self._reads_novels
        return allowed
