"""The library's loans, and what they say about each work."""

from dataclasses import dataclass
from datetime import UTC, timedelta, tzinfo
from typing import Self

import numpy as np

from bookwheel.engine.arrays import Array, Ragged, distinct, first_of_each
from bookwheel.engine.index.catalog import NEVER, Catalog
from bookwheel.engine.index.indexing import works_by_feature
from bookwheel.times import DAY, UNDATED, day_number, day_of, midnight

MIN_PATRONS = 5
"""How many different patrons must stand behind a figure before the public sees its effect."""

_LATELY_DAYS = 90
_LATELY_LOANS = 20_000
_LATEST_LOANS = 1_000


@dataclass(frozen=True)
class Loans:
    """Patron number, title number and time of each loan, in the order of borrowing."""

    patron: Array
    title: Array
    at: Array

    def __len__(self) -> int:
        return len(self.patron)

    def where(self, keep: Array) -> Self:
        return type(self)(self.patron[keep], self.title[keep], self.at[keep])

    def patrons(self) -> Array:
        """In the order of their first loans, since their numbers differ with the secret."""
        patrons: Array = self.patron[first_of_each(self.patron)]
        return patrons

    def by_patron(self) -> Ragged:
        return Ragged.group(self.patron, self.title, self.patron.max(initial=0) + 1)

    def bulk_accounts(self) -> Array:
        """By patron number: schools and the like, or whoever has borrowed nearly everything."""
        counts = np.bincount(self.patron, minlength=1)
        usual = np.median(counts[counts > 0]) if len(self) else 0
        nearly_all = 0.8 * np.count_nonzero(np.bincount(self.title))
        bulk: Array = counts > min(max(1_000, 50 * usual), max(20, 3 * usual, nearly_all))
        return bulk

    def once_per_work(self, catalog: Catalog) -> Self:
        """Each patron's last loan of each work, under the work's number."""
        works = catalog.works_of(self.title)
        pairs = self.patron.astype(np.int64) << 32 | works
        last = (len(self) - 1 - first_of_each(pairs[::-1]))[::-1]
        last = last[works[last] > 0]
        return type(self)(self.patron[last], works[last], self.at[last])


@dataclass(frozen=True)
class Popularity:
    """Figures by title number. Nothing here says who borrowed."""

    readers: Array
    """How many patrons borrowed each work."""
    readers_lately: Array
    edition_readers: Array
    last_loan: Array
    """The day on which each work last went out or, for the public, since which a crowd read it."""
    newest_day: int
    """The day of the library's last dated loan, from which recency counts."""
    latest: Array
    """The works of the library's last loans, newest first. For the public, those read lately."""
    popular: Array
    """All works that can be shown, the most read first."""
    trending: Array
    """The works that were read lately, the most read first."""
    popular_with: Ragged
    """For each feature its works, the most read first."""
    varied_with: Ragged
    """The same, with just the most read work of each profile."""


@dataclass(frozen=True)
class Index:
    """A catalog with its circulation, exact and as far as a crowd stands behind it."""

    catalog: Catalog
    popularity: Popularity
    public: Popularity

    @classmethod
    def of(cls, catalog: Catalog, loans: Loans, zone: tzinfo = UTC) -> Self:
        size = len(catalog)
        read = loans.once_per_work(catalog)
        if (bulk := read.bulk_accounts()).any():
            loans, read = (
                each.where(~bulk.take(each.patron, mode="clip")) for each in (loans, read)
            )
        readers = np.bincount(read.title, minlength=size)
        lately = np.bincount(read.title[_lately(read.at)], minlength=size)
        editions = distinct(loans.patron.astype(np.int64) << 32 | loans.title) & 0xFFFFFFFF
        edition_readers = np.bincount(editions, minlength=size)[:size]
        latest = catalog.works_of(loans.title[::-1][:_LATEST_LOANS])
        by_work = Ragged.group(read.title[::-1], _days(read.at, zone)[::-1], size)

        def seen_through(crowd: int) -> Popularity:
            counts = [
                (c * (c >= crowd)).astype(np.int32) for c in (readers, lately, edition_readers)
            ]
            enough = (readers >= crowd).nonzero()[0]
            last_loan = np.full(size, NEVER, np.int32)
            last_loan[enough] = by_work.values[by_work.offsets[enough] + crowd - 1]
            return _ranked(catalog, counts, last_loan, latest[latest > 0] if crowd == 1 else None)

        return cls(catalog, seen_through(1), seen_through(MIN_PATRONS))


def _days(times: Array, zone: tzinfo) -> Array:
    """The day of each of some sorted times. A loan without a date may have been yesterday's."""
    days, dated = np.full(len(times), -NEVER), times[times != UNDATED]
    if len(dated):
        first, last = (day_of(int(time), zone) for time in dated[[0, -1]])
        starts = [midnight(first + timedelta(n), zone) for n in range((last - first).days + 1)]
        days[-len(dated) :] = day_number(first) - 1 + np.searchsorted(starts, dated, "right")
    return days


def _lately(times: Array) -> slice:
    """The 90 days up to the newest loan; more if those hold few, as after a gap."""
    dated = len(times) and times[-1] != UNDATED
    start = int(times.searchsorted(times[-1] - _LATELY_DAYS * DAY)) if dated else len(times)
    return slice(min(start, len(times) - min(len(times) // 10, _LATELY_LOANS)), None)


def _ranked(
    catalog: Catalog, counts: list[Array], last_loan: Array, latest: Array | None
) -> Popularity:
    readers, lately, edition_readers = counts
    works = distinct(catalog.work[catalog.showable])
    order = (catalog.shuffle[works], -catalog.added[works], -(readers + lately)[works])
    popular = works[np.lexsort(order)]
    trending = popular[lately[popular] > 0]
    trending = trending[(-lately[trending]).argsort(kind="stable")]
    varied = popular[first_of_each(catalog.profile[popular])]
    return Popularity(
        readers=readers,
        readers_lately=lately,
        edition_readers=edition_readers,
        last_loan=last_loan,
        newest_day=int(last_loan.max(initial=NEVER, where=last_loan < -NEVER)),
        latest=trending[:_LATEST_LOANS] if latest is None else latest,
        popular=popular,
        trending=trending,
        popular_with=works_by_feature(catalog.features, popular, len(catalog.feature_kind)),
        varied_with=works_by_feature(catalog.features, varied, len(catalog.feature_kind)),
    )
