"""The rules of one library, from which those for each reader follow."""

from collections import defaultdict
from collections.abc import Iterable
from copy import copy
from typing import Literal, Self

import numpy as np

from bookwheel.engine.arrays import NOTHING, Array, among, distinct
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

Withheld = Literal["blocked", "withdrawn"]


class LibraryRules:
    """Staff's curation, applied to a catalog. `withdrawn` titles are hidden since its indexing."""

    def __init__(self, catalog: Catalog, curation: Curation, withdrawn: Array = NOTHING) -> None:
        self.catalog, self.curation = catalog, curation
        self.topics = SensitiveTopics(catalog, curation)
        self.headings, self._bundles = Headings(catalog, curation), Bundles(catalog)
        self._blocked = distinct(self.works_named(curation.blocked))
        blocked = catalog.editions.gather(self._blocked)[1]
        self._withheld = distinct(np.concatenate((blocked, withdrawn)))
        self.shelves = Shelves()
        self._alikes: dict[int, dict[int, bool]] = defaultdict(dict)
        for each in curation.alikes:
            if len(pair := self.works_named((each.title, each.other)).tolist()) == 2:
                self._alikes[pair[0]][pair[1]] = each.pinned

    def with_shelves(self, shelves: Shelves) -> Self:
        """The same rules, knowing what is on the shelves."""
        knowing = copy(self)
        knowing.shelves = shelves
        return knowing

    def works_named(self, title_ids: Iterable[str]) -> Array:
        """The works of the titles with these ids."""
        return self.catalog.works_of(self.catalog.numbers(title_ids))

    def is_blocked(self, titles: Array) -> Array:
        """Whether staff have blocked each title, in any edition."""
        return among(self.catalog.work[titles], self._blocked)

    def why_withheld(self, title: int) -> Withheld | None:
        """Why no patron is offered a title."""
        titles = np.array([title])
        if self.is_blocked(titles)[0]:
            return "blocked"
        is_out = not self.catalog.showable[title] or among(titles, self._withheld)[0]
        return "withdrawn" if is_out else None

    def corrected(self, work: int, alike: Array) -> Array:
        """A work's read-alikes: those that staff pinned first, and none that they removed."""
        if not (stated := self._alikes.get(work)):
            return alike
        pinned = [other for other, is_pinned in stated.items() if is_pinned and other != work]
        return np.concatenate((np.array(pinned, np.int32), alike[~np.isin(alike, [*stated])]))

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
