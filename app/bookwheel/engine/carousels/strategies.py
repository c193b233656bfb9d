"""Fill one row: predictions first, then the picks of a strategy."""

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from bookwheel.engine.arrays import NOTHING, Array
from bookwheel.engine.arrays.sums import isin
from bookwheel.engine.carousels.similarity import bis
from bookwheel.engine.index.catalog import Catalog
from bookwheel.engine.index.columns import FICTION, NONFICTION
from bookwheel.engine.index.popularity import Index, Popularity
from bookwheel.engine.presets import Preset
from bookwheel.records import PickedBy, Strategy
from bookwheel.times import day_number

UNSUITED = -(2**20)
"""The appeal of a title that is no pick for this reader."""

_SEASON_DAYS = 91
_DIFFERENCE = 1_500
"""The appeal that it is worth to be wholly unlike, by BIS."""

_TURNS: dict[Strategy, tuple[PickedBy, ...]] = {
    "original": (),
    "diversity": ("diversity",),
    "serendipity": ("serendipity",),
    "novelty": ("novelty",),
    "combined": ("novelty", "serendipity", "diversity"),
    "long_tail": ("long_tail",),
}


class Pick(NamedTuple):
    """A title in a row, and what put it there."""

    title: int
    picked_by: PickedBy


class RowCandidates(NamedTuple):
    """What one row may show."""

    predicted: Array
    """Best first."""
    titles: Array
    """In the preset's order. It holds the predicted titles too."""
    appeal: Array = NOTHING
    """Of each of those as a pick, in hundredths. Without it, only difference counts."""

    def where(self, keep: Array) -> RowCandidates:
        """The titles that a mask or some indexes select."""
        titles, appeal = self.titles[keep], self.appeal[keep] if len(self.appeal) else NOTHING
        return RowCandidates(self.predicted[isin(self.predicted, titles)], titles, appeal)


class FillInputs(NamedTuple):
    """What a strategy needs to know besides the row."""

    catalog: Catalog
    popularity: Popularity
    preset: Preset
    today: date
    history: Array
    """The patron's last loans."""
    familiar: Array
    """Whether picks may be in each medium, or an odd record would be everyone's surprise."""
    picked: bool = False
    """Whether titles that they picked are among those."""

    @classmethod
    def of(cls, index: Index, preset: Preset, today: date, loans: Array) -> Self:
        """The inputs for a reader with these loans."""
        catalog, history = index.catalog, loans[-preset.history_length :]
        borrowed = np.bincount(catalog.medium.take(history), minlength=len(catalog.mediums))
        familiar = (borrowed > 0) | (not (preset.familiar_media and borrowed[1:].any()))
        familiar[0] = True
        return cls(
            catalog, index.popularity(guarded=preset.guarded), preset, today, history, familiar
        )

    @property
    def personal(self) -> bool:
        """Whether the reader has loans."""
        return len(self.history) > 0

    def new_titles(self, titles: Array) -> Array:
        """The indexes of the recently added: recently published first, then the last added."""
        start = self.today - timedelta(self.preset.new_days)
        age = day_number(self.today) - self.catalog.added.take(titles)
        new = ((age >= 0) & (age <= self.preset.new_days)).nonzero()[0]
        reprint = self.catalog.first_published.take(titles.take(new)) < start.year
        return new.take(np.lexsort((age.take(new), reprint)))

    def dormant_titles(self, titles: Array) -> Array:
        """The indexes of those that have not gone out for long; if guarded, not to a crowd."""
        cutoff = day_number(self.today) - self.preset.dormant_days
        if self.preset.guarded:  # or trying one day after another would find that of a loan
            cutoff -= cutoff % _SEASON_DAYS
        return (self.popularity.last_loan[self.catalog.work[titles]] < cutoff).nonzero()[0]

    def likeness(self, titles: Array, others: Array) -> Array:
        """For each title, the sum of its BIS to the others."""
        weights, blanks_match = self.preset.weights, self.preset.blanks_match
        sums: Array = bis(self.catalog, titles, others, weights, blanks_match=blanks_match).sum(1)
        return sums


def fill(
    candidates: RowCandidates, strategy: Strategy, inputs: FillInputs, most: int, pool: int | None
) -> list[Pick]:
    """A row, up to the `most` titles. The strategy shapes its first page, and the rest follow.

    `pool` replaces the preset's pools for diversity and serendipity.
    """
    preset = inputs.preset
    leads = {"original": preset.row_length, "combined": preset.combined_lead}
    count = min(leads.get(strategy, preset.lead), preset.row_length)
    if len(candidates.appeal):  # a short row has its share of picks too
        count = min(count, -(-count * len(candidates.titles) // preset.row_length))
    lead = candidates.predicted[:count].tolist()
    picker = _Picker(lead, candidates, inputs, pool)
    picks = picker.pick(_TURNS[strategy], preset.row_length - len(lead))
    first = _arrange([Pick(title, "prediction") for title in lead], picks, preset.pick_every)

    most, taken = min(most, preset.row_length * preset.row_pages), {title for title, _ in first}
    predicted = set(candidates.predicted.tolist()) if preset.collection_order == "likely" else ()
    top_ups = [
        Pick(title, "prediction" if title in predicted else "collection")
        for title in candidates.titles[:most].tolist()
        if title not in taken
    ]
    row = (first + top_ups)[:most]
    if inputs.personal:
        return row
    return [Pick(title, "collection" if by == "prediction" else by) for title, by in row]


def _arrange(lead: list[Pick], picks: list[Pick], every: int | None) -> list[Pick]:
    """Put a pick in every so-manyth place, where it will be seen."""
    row, waiting = list(lead), list(picks)
    place = every or len(row) + 1
    while every and waiting and place <= len(row):
        row.insert(place - 1, waiting.pop(0))
        place += every
    return row + waiting


class _Picker:
    """Takes titles from `rest`, one strategy after another. Titles go by their index in it."""

    def __init__(
        self, lead: list[int], candidates: RowCandidates, inputs: FillInputs, pool: int | None
    ) -> None:
        self.inputs, self.pool, self.lead = inputs, pool, np.array(lead, np.int32)
        predicted, titles, appeal = candidates
        usable = inputs.familiar.take(inputs.catalog.medium.take(titles)) & ~isin(titles, self.lead)
        self.by_appeal = len(appeal) > 0
        if self.by_appeal:
            places = (usable & (appeal > UNSUITED) & self._belong(titles)).nonzero()[0]
            liked, cost = isin(titles.take(places), predicted), appeal.take(places) / -_DIFFERENCE
            order = np.lexsort((cost, ~liked))
            self.rest, self.cost = titles.take(places.take(order)), cost.take(order)
            """`cost` is what each title's likeness must make up for."""
        else:
            self.rest, liked = titles[usable], usable
            self.cost = np.zeros(len(self.rest))
        self.liked = int(np.count_nonzero(liked))
        """How many come first as likely enough to be picked just for being different."""
        self.picked: dict[int, PickedBy] = {}

    def pick(self, turns: tuple[PickedBy, ...], room: int) -> list[Pick]:
        offers = {
            "novelty": self._novel,
            "serendipity": self._surprising,
            "diversity": self._diverse,
            "long_tail": self._dormant,
        }
        queue = [(name, offers[name]()) for name in turns]
        if self.by_appeal and len(turns) == 1:
            queue = [(name, chain(offer, self._nearly(name))) for name, offer in queue]
        while queue and len(self.picked) < min(room, len(self.rest)):
            name, offer = queue.pop(0)
            index = next((index for index in offer if index not in self.picked), None)
            if index is not None:
                self.picked[index] = name
                queue.append((name, offer))
        return [Pick(int(self.rest[index]), name) for index, name in self.picked.items()]

    def _belong(self, titles: Array) -> Array | bool:
        """Whatever its record says, a book about horror is no pick for a row of horror novels."""
        fiction = self.inputs.catalog.fiction
        are_novels = set(fiction.take(self.lead).tolist()) == {FICTION}
        return not are_novels or fiction.take(titles) != NONFICTION

    def _novel(self) -> Iterator[int]:
        new = self.inputs.new_titles(self.rest).tolist()
        yield from sorted(new) if self.by_appeal else new

    def _dormant(self) -> Iterator[int]:
        yield from self.inputs.dormant_titles(self.rest).tolist()

    def _nearly(self, name: PickedBy) -> list[int]:
        """For a strategy that was asked for by itself and has run out: the next best third."""
        catalog, liked = self.inputs.catalog, self.rest[: self.liked]
        if name == "novelty":
            order = np.lexsort((-catalog.first_published[liked], -catalog.added[liked]))
        elif name == "long_tail":
            order = self.inputs.popularity.readers[catalog.work[liked]].argsort(kind="stable")
        else:
            return []
        return list(order[: -(-len(liked) // 3)].tolist())

    def _surprising(self) -> Iterator[int]:
        if not len(self.inputs.history):
            yield from self._diverse()
            return
        pool = self.rest[: min(self.pool or self.inputs.preset.serendipity_pool, self.liked)]
        to_history = self.inputs.likeness(pool, self.inputs.history)
        to_history += len(self.inputs.history) * self.cost[: len(pool)]
        yield from _exact(to_history).argsort(kind="stable").tolist()

    def _diverse(self) -> Iterator[int]:
        pool = self.rest[
            : min(self.pool, self.liked) if self.pool else self.inputs.preset.diversity_pool
        ]
        to_row, counted = np.zeros(len(pool)), 0
        while len(pool):
            row = np.concatenate((self.lead, self.rest.take(list(self.picked))))
            to_row += self.inputs.likeness(pool, row[counted:])
            to_row[[index for index in self.picked if index < len(pool)]] = np.inf
            counted = len(row)
            index = int(
                _exact(to_row + max(counted, self.by_appeal) * self.cost[: len(pool)]).argmin()
            )
            if index in self.picked:
                return
            yield index


def _exact(sums: Array) -> Array:
    """Equal sums must tie, whatever the order in which they were added up."""
    rounded: Array = np.rint(sums * 1e9)
    return rounded
