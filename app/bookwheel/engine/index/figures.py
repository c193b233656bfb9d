"""The library's loans, and the figures that they give for each work."""

from dataclasses import dataclass
from datetime import timedelta, tzinfo
from typing import ClassVar, Self

import numpy as np

from bookwheel.engine.arrays import Array, Ragged, distinct, first_of_each
from bookwheel.engine.index.catalog import Catalog
from bookwheel.engine.index.columns import NEVER
from bookwheel.times import DAY, UNDATED, day_number, day_of, midnight

MIN_PATRONS = 5
"""How many different patrons must stand behind a figure before the public sees its effect."""
LATEST_LOANS = 1_000

_LATELY_DAYS = 90
_LATELY_LOANS = 20_000


@dataclass(frozen=True)
class Loans:
    """Patron number, title number and time of each loan, in the order of borrowing."""

    patron: Array
    title: Array
    at: Array

    def __len__(self) -> int:
        return len(self.patron)

    def where(self, keep: Array) -> Self:
        """The loans that a mask or some indexes select."""
        return type(self)(self.patron[keep], self.title[keep], self.at[keep])

    def patrons(self) -> Array:
        """Those with loans, in the order of their first, since their numbers follow the secret."""
        patrons: Array = self.patron[first_of_each(self.patron)]
        return patrons

    def by_patron(self) -> Ragged:
        """Each patron's titles."""
        return Ragged.group(self.patron, self.title, self.patron.max(initial=0) + 1)

    def once_per_work(self, catalog: Catalog) -> Self:
        """Each patron's last loan of each work, under the work's number."""
        works = catalog.works_of(self.title)
        pairs = self.patron.astype(np.int64) << 32 | works
        last = (len(self) - 1 - first_of_each(pairs[::-1]))[::-1]
        last = last[works[last] > 0]
        return type(self)(self.patron[last], works[last], self.at[last])

    def without_bulk_accounts(self, read: Loans) -> Self:
        """Less those of schools and the like, or of whoever has `read` nearly everything."""
        counts = np.bincount(read.patron, minlength=1)
        usual = np.median(counts[counts > 0]) if len(read) else 0
        nearly_all = 0.8 * np.count_nonzero(np.bincount(read.title))
        bulk = counts > min(max(1_000, 50 * usual), max(20, 3 * usual, nearly_all))
        return self.where(~bulk.take(self.patron, mode="clip")) if bulk.any() else self


@dataclass(frozen=True)
class LoanFigures:
    """Exact counts by title number. Nothing here says who borrowed."""

    FORMAT: ClassVar[int] = 1

    work: Array
    """The work that each title was counted under."""
    readers: Array
    """How many patrons borrowed each work."""
    lately: Array
    edition_readers: Array
    last_loan: Array
    """The day on which each work last went out."""
    last_loan_in_public: Array
    """The day since which `MIN_PATRONS` have read it."""
    latest: Array
    """The works of the library's last loans, newest first."""

    @classmethod
    def count(cls, catalog: Catalog, loans: Loans, zone: tzinfo) -> Self:
        """Count all loans, but those of bulk accounts."""
        size, read = len(catalog), loans.once_per_work(catalog)
        loans, read = (each.without_bulk_accounts(read) for each in (loans, read))
        editions = distinct(loans.patron.astype(np.int64) << 32 | loans.title) & 0xFFFFFFFF
        readers, lately, edition_readers = (
            np.bincount(titles, minlength=size)[:size].astype(np.int32)
            for titles in (read.title, read.title[_lately(read.at)], editions)
        )
        by_work = Ragged.group(read.title[::-1], _days(read.at, zone)[::-1], size)
        last_loans = np.full((2, size), NEVER, np.int32)
        for days, patrons in zip(last_loans, (1, MIN_PATRONS), strict=True):
            enough = (readers >= patrons).nonzero()[0]
            days[enough] = by_work.values[by_work.offsets[enough] + patrons - 1]
        latest = catalog.works_of(loans.title[::-1][:LATEST_LOANS])
        exact, public = last_loans
        return cls(
            catalog.work, readers, lately, edition_readers, exact, public, latest[latest > 0]
        )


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
