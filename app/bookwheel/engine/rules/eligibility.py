"""Eligibility: which edition of a work, if any, a reader may be shown."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from bookwheel.engine.arrays import NOTHING, Array, among, distinct
from bookwheel.engine.arrays.compiled import Int, Int32s, Int64s, compiled
from bookwheel.engine.arrays.sums import Memo, isin, once_each
from bookwheel.engine.index.catalog import Catalog
from bookwheel.engine.index.popularity import Popularity
from bookwheel.engine.index.shelves import Shelves
from bookwheel.engine.rules.audience import audiences_for, flags, languages_for, titles_read
from bookwheel.engine.rules.repeats import Bundles, first_to_read_so
from bookwheel.records import Audience, Preferences

type Offer = Callable[[int], tuple[Array, bool]]
"""Gives some works down to a depth, and whether there are more below."""

_EVERYWHERE = ("ebook", "eaudiobook")
"""Mediums without copies, which every branch offers."""


class Filters(NamedTuple):
    """What the caller states. Anything left out follows from the loans."""

    audience: Audience | None = None
    languages: tuple[str, ...] = ()
    medium: str | None = None
    branch: str | None = None
    available: bool = False


class PatronHistory(NamedTuple):
    """A patron as the engine sees them, in title numbers. A visitor has no loans."""

    loans: Array = NOTHING
    """Oldest first."""
    dismissed: Array = NOTHING
    """Marked as of no interest, or on hold."""
    predictions: Array | None = None
    """The trainer's top-N."""
    changed: bool = False
    """Whether the loans differ from those that the predictions came from."""
    passed_over: Array = NOTHING
    """Shown on many earlier days, and never opened."""
    branch: str | None = None
    preferences: Preferences = Preferences()

    def has_loans_in(self, catalog: Catalog) -> bool:
        """Whether the catalog knows any of the loans, so that a page can be personal."""
        return bool(catalog.works_of(self.loans).any())


class Eligibility:
    """The rules for one reader. Every title that is shown has come through `editions`."""

    def __init__(
        self,
        catalog: Catalog,
        popularity: Popularity,
        withheld: Array,
        bundles: Bundles,
        shelves: Shelves,
        patron: PatronHistory,
        filters: Filters,
        *,
        guarded: bool,
    ) -> None:
        """Without `guarded`, audience and language count only if stated, and bundles not at all."""
        self._catalog, self._popularity, self._withheld = catalog, popularity, withheld
        self._bundles, self._guarded = bundles, guarded
        self._judged = Memo(np.int32)
        read = titles_read(catalog, patron.loans)
        self._seen = distinct(catalog.works_of(np.concatenate((read, patron.dismissed))))
        self._usual_medium = int(np.bincount(catalog.medium[read], minlength=1).argmax())

        judged, own = read if guarded else NOTHING, patron.preferences
        self.audiences = audiences_for(catalog, judged, filters.audience)
        """Whether each audience code may be shown."""
        self._languages = languages_for(catalog, judged, filters.languages or own.languages)
        self._mediums = None
        if mediums := (filters.medium,) if filters.medium else own.mediums:
            self._mediums = flags(catalog.mediums, mediums)
            self._mediums[0] = not filters.medium and "book" in mediums
        self._on_shelf = partial(shelves.has, branch=filters.branch) if filters.available else None
        self._held = None
        if filters.branch and not filters.available:
            self._held = catalog.held_by(filters.branch)
            self._everywhere = flags(catalog.mediums, _EVERYWHERE)

    def editions(self, works: Array) -> Array:
        """For each work the edition to show, or 0 if there is none. No work is judged twice."""
        return self._judged.lookup(works, self._judge)

    def as_listed(self, works: Array) -> Array:
        """The editions to show, in the order given and each once."""
        titles = self.editions(once_each(works))
        return titles[titles > 0]

    def in_editions(self, titles: Array, chosen: Array) -> Array:
        """Each eligible title, or the `chosen` edition of its work if that may be shown."""
        work, chosen = self._catalog.work, chosen[self._allows(chosen)][::-1]
        by_work = dict(zip(work[chosen].tolist(), chosen.tolist(), strict=True))
        return np.array([by_work.get(int(work[each]), each) for each in titles], np.int32)

    def admit(self, works: Array) -> Array:
        """The same, without cards that read alike."""
        return self.unrepeated(self.as_listed(works))

    def unrepeated(self, titles: Array, listed: Array = NOTHING) -> Array:
        """Without a card that reads like an earlier one, or like one that staff have `listed`."""
        return titles[first_to_read_so(self._catalog, titles, listed)] if self._guarded else titles

    def first(self, works: Array, count: int) -> Array:
        """The first `count` of some works that are eligible, however strict the rules are."""
        [titles] = self.deepen([partial(head, works)], count, (2 * count, 20 * count, 400 * count))
        return self._catalog.work.take(titles[:count])

    def deepen(
        self,
        offers: Sequence[Offer],
        wanted: int,
        depths: Sequence[int],
        through: Callable[[Array], Array] = np.asarray,
    ) -> list[Array]:
        """Each offer's eligible titles, from the first depth that has as many as are wanted."""
        found, short = [NOTHING] * len(offers), list(range(len(offers)))
        for depth in depths:
            if not short:
                break
            offered = [offers[index](depth) for index in short]
            titles = self.editions(through(np.concatenate([works for works, _ in offered])))
            deeper, end = [], 0
            for index, (works, more) in zip(short, offered, strict=True):
                part, end = titles[end : end + len(works)], end + len(works)
                found[index] = part[part > 0]
                if more and len(found[index]) < wanted:
                    deeper.append(index)
            short = deeper
        return found

    def _judge(self, works: Array) -> Array:
        catalog = self._catalog
        owner, titles = catalog.editions.gather(works)
        seen = isin(works, self._seen)
        if self._guarded:
            seen |= self._bundles.repeating(works, self._seen)
        allowed = self._allows(titles) & ~seen.take(owner)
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
        if self._on_shelf:
            allowed &= self._on_shelf(titles)
        return allowed


def head(works: Array, depth: int) -> tuple[Array, bool]:
    """An `Offer` of a plain list."""
    return works[:depth], len(works) > depth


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
