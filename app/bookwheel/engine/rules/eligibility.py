"""The one place that decides what a reader may be shown."""

from typing import NamedTuple

import numpy as np

from bookwheel.engine.arrays import NOTHING, Array, Texts, among, distinct, known
from bookwheel.engine.arrays.compiled import Int, Int32s, Int64s, compiled
from bookwheel.engine.index.catalog import ADULT, AUDIENCES, CHILD, TEEN, UNKNOWN, Catalog
from bookwheel.engine.index.popularity import Popularity
from bookwheel.engine.index.text import fold
from bookwheel.records import Audience

_OLDER_SHARE = 0.2
"""Beyond one stray loan, how much of a young reader's borrowing may be for older readers."""
_TELLING_SHARE = 0.1
"""How much must be known to be for the young, where the rest is of unknown audience."""
_LANGUAGE_SHARE = 0.1
_EVERYWHERE = ("ebook", "eaudiobook")
"""Mediums without copies, which every branch offers."""


class Filters(NamedTuple):
    """What the caller states. Anything left out follows from the loans."""

    audience: Audience | None = None
    languages: tuple[str, ...] = ()
    medium: str | None = None
    branch: str | None = None


class PatronHistory(NamedTuple):
    """A patron as the engine sees them, in title numbers. A visitor has no loans."""

    loans: Array = NOTHING
    """Oldest first."""
    dismissed: Array = NOTHING
    predictions: Array | None = None
    """The trainer's top-N."""
    changed: bool = False
    """Whether the loans differ from those that the predictions came from."""


class Eligibility:
    def __init__(
        self,
        catalog: Catalog,
        popularity: Popularity,
        withheld: Array,
        reader: PatronHistory,
        filters: Filters,
        *,
        guarded: bool,
    ) -> None:
        """Without `guarded`, only a stated audience or language limits what is shown."""
        self._catalog, self._popularity, self._withheld = catalog, popularity, withheld
        read = _titles_read(catalog, reader.loans)
        self._seen = distinct(catalog.works_of(np.concatenate((read, reader.dismissed))))
        self._usual_medium = int(np.bincount(catalog.medium[read], minlength=1).argmax())

        judged = read if guarded else NOTHING
        self.audiences = _audiences(catalog, judged, filters.audience)
        """Whether each audience code may be shown."""
        self._languages = _languages(catalog, judged, filters.languages)
        self._mediums = _flags(catalog.mediums, (filters.medium,)) if filters.medium else None
        self._held = None
        if filters.branch:
            self._held = catalog.held[catalog.branches.find(fold(filters.branch).encode()) or 0]
            self._everywhere = _flags(catalog.mediums, _EVERYWHERE)

    def editions(self, works: Array) -> Array:
        """For each work the edition to show, or 0 if there is none."""
        catalog = self._catalog
        owner, titles = catalog.editions.gather(works)
        allowed = self._allows(titles) & ~among(works, self._seen).take(owner)
        readers = self._popularity.edition_readers
        return _likeliest(
            len(works), owner[allowed], titles[allowed], catalog.medium, self._usual_medium, readers
        )

    def _allows(self, titles: Array) -> Array:
        catalog = self._catalog
        allowed: Array = catalog.showable.take(titles) & ~among(titles, self._withheld)
        allowed &= self.audiences.take(catalog.audience.take(titles))
        allowed &= self._languages.take(catalog.language.take(titles))
        if self._mediums is not None:
            allowed &= self._mediums[catalog.medium[titles]]
        if self._held is not None:
            allowed &= among(titles, self._held) | self._everywhere[catalog.medium[titles]]
        return allowed


@compiled
def _likeliest(
    works: Int, owner: Int64s, titles: Int32s, medium: Int32s, usual: Int, readers: Int32s
) -> Array:
    """Of each work's editions one in the usual medium, else the most read."""
    chosen = np.zeros(works, np.int32)
    for index, title in enumerate(titles):
        rival = chosen[owner[index]]
        merit = (0 < usual == medium[title], readers[title])
        if not rival or merit > (0 < usual == medium[rival], readers[rival]):
            chosen[owner[index]] = title
    return chosen


def young_audience(catalog: Catalog, loans: Array) -> Audience | None:
    """`child` or `teen`, if the loans show a reader to be one."""
    allowed = _audiences(catalog, _titles_read(catalog, loans), None)
    return None if allowed[ADULT] else "teen" if allowed[TEEN] else "child"


def _titles_read(catalog: Catalog, loans: Array) -> Array:
    read = distinct(known(loans, len(catalog)))
    return read[read > 0]


def _audiences(catalog: Catalog, read: Array, stated: Audience | None) -> Array:
    allowed = np.zeros(len(AUDIENCES), bool)
    if stated:
        allowed[AUDIENCES.index(stated)] = True
        allowed[UNKNOWN] = stated == "adult"
        return allowed
    if not len(read):
        return ~allowed

    unknown, child, teen, adult = np.bincount(catalog.audience[read], minlength=4).tolist()
    grown = adult if catalog.labels_adults else adult + unknown
    tolerated = 1 + _OLDER_SHARE * (child + teen + grown)
    is_teen = child + teen >= _TELLING_SHARE * len(read) and grown <= min(tolerated, child + teen)
    is_child = is_teen and child > 0 and teen + grown <= min(tolerated, child)
    # One children's book does not make an adult a parent.
    allowed[CHILD] = child > (0 if is_teen else 1)
    allowed[TEEN] = teen > 0 and not is_child
    allowed[[UNKNOWN, ADULT]] = not is_teen
    return allowed


def _languages(catalog: Catalog, read: Array, stated: tuple[str, ...]) -> Array:
    """A title of unknown language counts as being in the library's main one."""
    if stated:
        allowed = _flags(catalog.languages, stated)
    else:
        spoken = catalog.language[read]
        spoken = np.where(spoken, spoken, catalog.main_language)
        counts = np.bincount(spoken, minlength=len(catalog.languages))
        allowed = counts >= min(2, _LANGUAGE_SHARE * len(read))
    allowed[0] = allowed[catalog.main_language] or not catalog.main_language
    return allowed


def _flags(names: Texts, wanted: tuple[str, ...]) -> Array:
    flags = np.zeros(len(names), bool)
    flags[[code for name in wanted if (code := names.find(name.encode()))]] = True
    return flags
