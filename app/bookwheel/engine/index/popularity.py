"""The index: a catalog, with its works in the order that the loan figures give them."""

from dataclasses import dataclass
from datetime import UTC, tzinfo
from functools import cached_property
from typing import Self

import numpy as np

from bookwheel.engine.arrays import Array, Ragged, first_of_each, stable_order
from bookwheel.engine.arrays.inverting import invert
from bookwheel.engine.index.catalog import Catalog
from bookwheel.engine.index.columns import NEVER
from bookwheel.engine.index.figures import LATEST_LOANS, MIN_PATRONS, LoanFigures, Loans


class Popularity:
    """The loan figures, as far as `patrons` different ones stand behind each, and their orders."""

    def __init__(self, catalog: Catalog, figures: LoanFigures, patrons: int) -> None:
        def padded(values: Array, blank: int = 0) -> Array:
            return np.pad(values, (0, len(catalog) - len(values)), constant_values=blank)

        counts = (figures.readers, figures.lately, figures.edition_readers)
        readers, lately, self.edition_readers = (padded(c * (c >= patrons)) for c in counts)
        self.readers, self.lately = readers, lately
        days = figures.last_loan if patrons == 1 else figures.last_loan_in_public
        self.last_loan = padded(days, NEVER)
        self.newest_day = int(days.max(initial=NEVER, where=days < -NEVER))
        """The day of the library's last dated loan, from which recency counts."""

        self.popular = catalog.newest[stable_order(-(readers + lately)[catalog.newest])]
        """All works that can be shown, the most read first."""
        trending = self.popular[lately[self.popular] > 0]
        self.trending = trending[stable_order(-lately[trending])]
        """The works that were read lately, the most read first."""
        self.latest = figures.latest if patrons == 1 else self.trending[:LATEST_LOANS]
        varied = self.popular[first_of_each(catalog.traits[self.popular])]
        self.popular_with: Ragged = invert(catalog.terms, self.popular, len(catalog.term_keys))
        """For each term its works, the most read first."""
        self.varied_with: Ragged = invert(catalog.terms, varied, len(catalog.term_keys))
        """The same, with just the most read work of each set of `traits`."""


@dataclass(frozen=True)
class Index:
    """A catalog with its loan figures, which may be older than its newest titles."""

    catalog: Catalog
    figures: LoanFigures

    @classmethod
    def of(cls, catalog: Catalog, loans: Loans, zone: tzinfo = UTC) -> Self:
        """The index of a catalog and all its loans."""
        return cls(catalog, LoanFigures.count(catalog, loans, zone))

    @cached_property
    def fits(self) -> bool:
        """Whether each borrowed title still belongs to the work that it was counted under."""
        borrowed = self.figures.edition_readers.nonzero()[0]
        return np.array_equal(self.figures.work[borrowed], self.catalog.work[borrowed])

    @cached_property
    def public(self) -> Popularity:
        """What anyone may learn from a page."""
        return Popularity(self.catalog, self.figures, MIN_PATRONS)

    @cached_property
    def exact(self) -> Popularity:
        """For evaluation, and for a preset that is not guarded."""
        return Popularity(self.catalog, self.figures, 1)

    def popularity(self, *, guarded: bool) -> Popularity:
        """The one that a preset may use."""
        return self.public if guarded else self.exact
