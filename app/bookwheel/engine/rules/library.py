"""The rules of one library, from which those for each reader follow."""

from collections.abc import Iterable
from copy import copy
from typing import Self

import numpy as np

from bookwheel.engine.arrays import NOTHING, Array, distinct
from bookwheel.engine.index.catalog import Catalog
from bookwheel.engine.index.columns import CHILD, Kind
from bookwheel.engine.index.popularity import Popularity
from bookwheel.engine.index.shelves import Shelves
from bookwheel.engine.rules.audience import young_audience
from bookwheel.engine.rules.curation import Curation, SeasonalRow
from bookwheel.engine.rules.eligibility import Eligibility, Filters, PatronHistory
from bookwheel.engine.rules.headings import Headings
from bookwheel.engine.rules.repeats import Bundles
from bookwheel.engine.rules.sensitive import Discretion, SensitiveTopics


class LibraryRules:
    """Staff's curation, applied to a catalog. `withdrawn` titles are hidden since its indexing."""

    def __init__(self, catalog: Catalog, curation: Curation, withdrawn: Array = NOTHING) -> None:
        self.catalog, self.curation = catalog, curation
        self.topics = SensitiveTopics(catalog, curation)
        self.headings, self._bundles = Headings(catalog, curation), Bundles(catalog)
        blocked = catalog.editions.gather(self.works_named(curation.blocked))[1]
        self._withheld = distinct(np.concatenate((blocked, withdrawn)))
        self.shelves = Shelves()

    def with_shelves(self, shelves: Shelves) -> Self:
        """The same rules, knowing what is on the shelves."""
        knowing = copy(self)
        knowing.shelves = shelves
        return knowing

    def works_named(self, title_ids: Iterable[str]) -> Array:
        """The works of the titles with these ids."""
        return self.catalog.works_of(self.catalog.numbers(title_ids))

    def terms_of(self, event: SeasonalRow) -> tuple[int, ...]:
        """Those of its genres and subjects that the catalog has."""
        named = ((Kind.GENRE, event.genres), (Kind.SUBJECT, event.subjects))
        found = (self.catalog.term(kind, name) for kind, names in named for name in names)
        return tuple(term for term in found if term is not None)

    def discretion(self, read: Array) -> Discretion:
        """What may be named on the page of a reader of these works. With none, everything."""
        return Discretion(self.topics, read)

    def eligibility(
        self, popularity: Popularity, patron: PatronHistory, filters: Filters, *, guarded: bool
    ) -> Eligibility:
        """What a reader may be shown."""
        return Eligibility(
            self.catalog,
            popularity,
            self._withheld,
            self._bundles,
            self.shelves,
            patron,
            filters,
            guarded=guarded,
        )

    def eligibility_beside(
        self, title: int, popularity: Popularity, patron: PatronHistory, filters: Filters
    ) -> Eligibility:
        """The same on a record's page: in its language, for its audience or a young patron's."""
        if not filters.audience and self.catalog.audience[title] != CHILD:
            filters = filters._replace(audience=young_audience(self.catalog, patron.loans))
        seen = np.concatenate((patron.loans, patron.dismissed))
        return self.eligibility(
            popularity, PatronHistory(np.array([title]), seen), filters, guarded=True
        )
