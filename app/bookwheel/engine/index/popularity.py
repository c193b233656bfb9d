"""The index: a catalog, with its works in the order that the loan figures give them."""

from dataclasses import dataclass
from datetime import UTC, tzinfo
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from bookwheel.engine.arrays import Array, Ragged, first_of_each, stable_order
from bookwheel.engine.arrays.inverting import invert
from bookwheel.engine.index.catalog import Catalog
from bookwheel.engine.index.columns import NEVER
from bookwheel.engine.index.figures import LATEST_LOANS, MIN_PATRONS, LoanFigures, Loans


@dataclass(frozen=True)
class Popularity:
    """The loan figures as far as enough patrons stand behind each, and the orders they give."""

    FORMAT: ClassVar[int] = 1

    readers: Array
    lately: Array
    edition_readers: Array
    last_loan: Array
    newest_day: int
    """The day of the library's last dated loan, from which recency counts."""
    latest: Array
    popular: Array
    """All works that can be shown, the most read first."""
    trending: Array
    """The works that were read lately, the most read first."""
    popular_with: Ragged
    """For each term its works, the most read first."""
    varied_with: Ragged
    """The same, with just the most read work of each set of `traits`."""

    @classmethod
    def of(cls, catalog: Catalog, figures: LoanFigures, *, public: bool = True) -> Self:
        """For the public, or else exact. Titles that are newer than the figures have no loans."""
        newer, least = (0, len(catalog) - len(figures.work)), MIN_PATRONS if public else 1
        counts = (figures.readers, figures.lately, figures.edition_readers)
        readers, lately, edition_readers = (
            np.pad(each * (each >= least), newer) for each in counts
        )
        days = figures.last_loan_in_public if public else figures.last_loan
        popular = catalog.newest[stable_order(-(readers + lately)[catalog.newest])]
        trending = popular[lately[popular] > 0]
        trending = trending[stable_order(-lately[trending])]
        varied = popular[first_of_each(catalog.traits[popular])]
        return cls(
            readers=readers,
            lately=lately,
            edition_readers=edition_readers,
            last_loan=np.pad(days, newer, constant_values=NEVER),
            newest_day=int(days.max(initial=NEVER, where=days < -NEVER)),
            latest=trending[:LATEST_LOANS] if public else figures.latest,
            popular=popular,
            trending=trending,
            popular_with=invert(catalog.terms, popular, len(catalog.term_keys)),
            varied_with=invert(catalog.terms, varied, len(catalog.term_keys)),
        )


@dataclass(frozen=True)
class Index:
    """A catalog with its loan figures."""

    catalog: Catalog
    figures: LoanFigures
    public: Popularity
    """What anyone may learn from a page."""

    @classmethod
    def of(cls, catalog: Catalog, loans: Loans, zone: tzinfo = UTC) -> Self:
        """The index of a catalog and all its loans."""
        figures = LoanFigures.count(catalog, loans, zone)
        return cls(catalog, figures, Popularity.of(catalog, figures))

    @cached_property
    def fits(self) -> bool:
        """Whether each borrowed title still belongs to the work that it was counted under."""
        borrowed = self.figures.edition_readers.nonzero()[0]
        return np.array_equal(self.figures.work[borrowed], self.catalog.work[borrowed])

    @cached_property
    def exact(self) -> Popularity:
        """For evaluation, and for a preset that is not guarded."""
        return Popularity.of(self.catalog, self.figures, public=False)

    def popularity(self, *, guarded: bool) -> Popularity:
        """The one that a preset may use."""
        return self.public if guarded else self.exact
