"""Everything that one page depends on."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

import numpy as np

from bookwheel.engine.arrays import NOTHING, Array, best, distinct, first_of_each, known
from bookwheel.engine.carousels.strategies import FillInputs
from bookwheel.engine.index.catalog import CHILD, Catalog
from bookwheel.engine.index.popularity import Index, Popularity
from bookwheel.engine.presets import Preset
from bookwheel.engine.ranking.model import Model
from bookwheel.engine.ranking.profile import Profile
from bookwheel.engine.ranking.similar import like
from bookwheel.engine.rules.curation import Curation
from bookwheel.engine.rules.eligibility import Eligibility, Filters, PatronHistory, young_audience
from bookwheel.engine.rules.sensitive import SensitiveTopics

_UNTRAINED = Model()
_ENOUGH_FOR_A_PAGE = 60


@dataclass(frozen=True)
class ServingContext:
    """What is the same for every reader."""

    collection: Index
    model: Model = _UNTRAINED
    curation: Curation = field(default_factory=Curation)
    withdrawn: Array = field(default_factory=lambda: NOTHING)
    """Titles that were hidden after the catalog was indexed."""

    @property
    def catalog(self) -> Catalog:
        return self.collection.catalog

    @cached_property
    def withheld(self) -> Array:
        blocked = self.catalog.editions.gather(self.works_named(self.curation.blocked))[1]
        return distinct(np.concatenate((blocked, self.withdrawn)))

    @cached_property
    def discretion(self) -> SensitiveTopics:
        return SensitiveTopics(self.catalog, self.curation.sensitive, self.curation.allowed)

    def works_named(self, title_ids: tuple[str, ...]) -> Array:
        numbers = [number for id_ in title_ids if (number := self.catalog.number(id_))]
        return self.catalog.works_of(np.array(numbers, np.int32))

    def occasion(self, preset: Preset, today: date, history: Array) -> FillInputs:
        """A guarded page knows only what a crowd has borrowed."""
        popularity = self.collection.public if preset.guarded else self.collection.popularity
        return FillInputs(self.catalog, popularity, preset, today, history)

    def similar(self, title: int, patron: PatronHistory, filters: Filters, count: int) -> Array:
        """Unseen titles like this one, in its language, for its audience or a young patron's."""
        collection, seen = self.collection, np.concatenate((patron.loans, patron.dismissed))
        if not filters.audience and self.catalog.audience[title] != CHILD:
            filters = filters._replace(audience=young_audience(self.catalog, patron.loans))
        reader = PatronHistory(np.array([title], np.int32), seen)
        gate = Eligibility(
            self.catalog, collection.public, self.withheld, reader, filters, guarded=True
        )
        for depth in (40, 1_000):
            titles = gate.editions(like(collection, self.model, self.catalog.work[title], depth))
            if np.count_nonzero(titles) >= count:
                break
        return titles[titles > 0][:count]


@dataclass(frozen=True)
class Visit:
    """One reader, on one day."""

    library: ServingContext
    preset: Preset
    today: date
    reader: PatronHistory = field(default_factory=PatronHistory)
    filters: Filters = field(default_factory=Filters)
    public_by: date = date.max
    """The real date, for all but staff: `today` must not show a list before its start."""

    @cached_property
    def loans(self) -> Array:
        loans = known(self.reader.loans, len(self.library.catalog))
        return loans[loans > 0]

    @property
    def personal(self) -> bool:
        return len(self.loans) > 0

    @cached_property
    def occasion(self) -> FillInputs:
        history = self.loans[-self.preset.history_length :]
        return self.library.occasion(self.preset, self.today, history)

    @property
    def popularity(self) -> Popularity:
        return self.occasion.popularity

    @cached_property
    def gate(self) -> Eligibility:
        library = self.library
        return Eligibility(
            library.catalog,
            self.popularity,
            library.withheld,
            self.reader,
            self.filters,
            guarded=self.preset.guarded,
        )

    @cached_property
    def taste(self) -> Profile:
        model = self.library.model if self.personal else _UNTRAINED
        return Profile(self.library.catalog, self.library.collection.public, model, self.loans)

    @cached_property
    def ranked(self) -> Array:
        """The reader's top-N works, before the gate."""
        stored, preset = self.reader.predictions, self.preset
        if (
            self.personal
            and stored is not None
            and not (self.reader.changed and preset.live_ranking)
        ):
            return self.library.catalog.works_of(stored[: preset.predictions])
        return self.taste.rank(preset.predictions) if preset.live_ranking else NOTHING

    def predictions(self, count: int) -> Array:
        """The flat top-N, as titles to show."""
        return self._topped_up(lambda works: works, count)[:count]

    @cached_property
    def carousel_predictions(self) -> Array:
        return self._topped_up(self.for_carousels, _ENOUGH_FOR_A_PAGE)

    def _topped_up(self, offered: Callable[[Array], Array], count: int) -> Array:
        """If the gate leaves too few predictions, the likeliest popular titles that pass follow."""
        titles = self.admit(offered(self.ranked))
        if len(titles) >= count or not self.preset.live_ranking:
            return titles
        more = self.first_admitted(self.popularity.popular, 2 * count)
        more = more[best(self.taste.score(more), len(more))]
        return self.admit(offered(np.concatenate((self.ranked, more))))

    def first_admitted(self, works: Array, count: int) -> Array:
        """The first `count` of some works that pass the gate, however strict that is."""
        for depth in (2 * count, 20 * count, 400 * count):
            passed = works[:depth][self.gate.editions(works[:depth]) > 0]
            if len(passed) >= count or depth >= len(works):
                break
        return passed[:count]

    def admit(self, works: Array) -> Array:
        """The editions that pass the gate, in the order given and each once."""
        titles = self.gate.editions(works[first_of_each(works)])
        return titles[titles > 0]

    def for_carousels(self, works: Array) -> Array:
        """In a carousel, a series is offered by the volume to read next."""
        return self.taste.reading_order.entry_points(works) if self.preset.reading_order else works
