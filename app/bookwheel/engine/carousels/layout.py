"""Lay a page out without repeats: choose rows for what they add, then deal the titles among them.

Titles go by their index in a list that is ordered best first.
"""

import math
from collections import Counter
from collections.abc import Collection

import numpy as np

from bookwheel.engine.arrays import Array, first_of_each
from bookwheel.engine.arrays.compiled import Bools, BoolTable, Int, Int64s, compiled
from bookwheel.engine.carousels.appeal import RANK_OFFSET
from bookwheel.engine.carousels.pool import CandidatePool
from bookwheel.engine.carousels.row_types import ROW_TYPES
from bookwheel.engine.carousels.rows import Row, RowType
from bookwheel.engine.carousels.strategies import UNSUITED, FillInputs
from bookwheel.engine.index.catalog import Catalog
from bookwheel.engine.presets import Preset

FREE = -1

_MOST_FROM_STAFF = 3
"""Lists and events. Each may have a row for each audience."""
_SAME_TYPE = 0.6
"""What a row is worth for each earlier row of its type."""
_SEEN_AT_ONCE = 5


def lay_out(pool: CandidatePool, inputs: FillInputs) -> tuple[list[int], Array]:
    """The chosen rows in order, and for each title the place of the row that may show it."""
    preset, titles, types = inputs.preset, pool.titles, [ROW_TYPES[row.type] for row in pool.rows]
    chooser = _Chooser(pool.rows, pool.members, preset)
    chooser.choose()
    chosen, owner = chooser.chosen, chooser.reserved
    members = pool.members.take(chosen, axis=0)
    best = (owner == FREE).nonzero()[0][: 2 * preset.combined_lead * len(chosen)]
    owner[best] = _deal_best(members, best, preset.combined_lead)

    length = preset.row_length
    narrow_first = members.sum(axis=1).argsort(kind="stable")
    # Each strategy needs something to pick from: the new, the dormant and the varied.
    for order in (inputs.new_titles(titles), inputs.dormant_titles(titles)):
        owner = _deal(owner, members, narrow_first, order, length // 3)
    owner = _deal(owner, members, narrow_first, (-pool.appeal).argsort(kind="stable"), length)
    suited = pool.appeal > UNSUITED if len(pool.appeal) else True
    for place in narrow_first.tolist():
        if types[chosen[place]].broad:
            varied = _varied(inputs.catalog, titles, members[place] & suited & (owner == FREE))
            owner[varied[: length + length // 2]] = place
    for count in (length // 2, length, length // 2):
        owner = _deal(owner, members, narrow_first, np.arange(len(titles)), count)
    return chosen, owner


def _varied(catalog: Catalog, titles: Array, free: Array) -> Array:
    """The best free title of each set of traits, those of an unusual audience or form first."""
    varied = free.nonzero()[0]
    varied = varied[first_of_each(catalog.traits[titles[varied]])]
    traits = np.array(
        [codes[titles[varied]] for codes in (catalog.audience, catalog.medium, catalog.fiction)]
    )
    differences = ((traits != traits[:, :1]) & (traits > 0)).sum(axis=0)
    unusual_first: Array = varied[(-differences).argsort(kind="stable")]
    return unusual_first


@compiled
def _deal_best(members: BoolTable, free: Int64s, count: Int) -> Array:
    """The eye starts at the top left, so each title takes the free cell nearest to that corner."""
    places, dealt = np.full(len(free), FREE), np.zeros(len(members), np.int64)
    for index, title in enumerate(free):
        distance = len(members) + count
        for place in range(len(members)):
            if members[place, title] and dealt[place] < count and place + dealt[place] <= distance:
                places[index], distance = place, place + dealt[place]
        if places[index] != FREE:
            dealt[places[index]] += 1
    return places


@compiled
def _deal(owner: Int64s, members: BoolTable, places: Int64s, order: Int64s, count: Int) -> Array:
    """The owners, after each row in turn has taken its first `count` free titles in some order."""
    dealt = owner.copy()
    for place in places:
        left = count
        for title in order:
            if left and members[place, title] and dealt[title] == FREE:
                dealt[title], left = place, left - 1
    return dealt


@compiled
def _worth(titles: Int64s, unspoken: Bools, lead: Int) -> tuple[int, float]:
    """How many of a row's titles are not spoken for, and the chance of a loan among the first."""
    count, worth = 0, 0.0
    for rank in titles:
        count += unspoken[rank]
        if unspoken[rank] and count <= lead:
            worth += 1 / (rank + RANK_OFFSET)
    return count, worth


class _Chooser:
    """Adds one row at a time: the one whose titles are worth most, of those not yet spoken for."""

    def __init__(self, rows: list[Row], members: Array, preset: Preset) -> None:
        self._rows, self._types, self._preset = rows, [ROW_TYPES[row.type] for row in rows], preset
        self._values = [math.inf] * len(rows)
        self._open = {index: row.nonzero()[0] for index, row in enumerate(members)}
        self._unspoken = np.ones(members.shape[1], bool)
        self._used: Counter[RowType] = Counter()
        self.chosen: list[int] = []
        self.reserved: Array = np.full(members.shape[1], FREE)

    def choose(self) -> None:
        staff, first, expected = (
            [each for each in ROW_TYPES.values() if each.place == place]
            for place in ("staff", "first", "expected")
        )
        self._add_from_staff([index for index in self._open if self._types[index] in staff])
        total = (self._preset.rows or 0) + max(len(self.chosen) - 1, 0)
        for each in first:
            while len(self.chosen) < total and self._add([each]) and each.repeats_freely:
                pass
        others = set(self._types).difference(staff)
        while room := total - len(self.chosen):
            possible = {self._types[index] for index in self._open}
            missing = [each for each in expected if each in possible and not self._used[each]]
            if not ((len(missing) >= room and self._add(missing)) or self._add(others)):
                break

    def _add_from_staff(self, offers: list[int]) -> None:
        """In staff's order, whatever they are worth."""
        entries = set[tuple[str, str]]()
        for index in offers:
            entry, titles = (self._rows[index].type, self._rows[index].name), self._open[index]
            count = len(titles) if self._types[index].as_listed else self._unspoken[titles].sum()
            if count >= self._fewest(index) and len(entries | {entry}) <= _MOST_FROM_STAFF:
                entries.add(entry)
                self._take(index)

    def _add(self, types: Collection[RowType]) -> bool:
        """Values only fall, so a row that still leads after a fresh look is the best."""
        offers, fresh = [index for index in self._open if self._types[index] in types], None
        lead = self._preset.combined_lead or 1
        while offers:
            index = max(offers, key=self._values.__getitem__)
            if index == fresh:
                self._take(index)
                return True
            row_type, fresh = self._types[index], index
            count, worth = _worth(self._open[index], self._unspoken, lead)
            if count < self._fewest(index):
                del self._open[index]
                offers.remove(index)
            self._values[index] = worth * row_type.weight * _SAME_TYPE ** self._used[row_type]
        return False

    def _fewest(self, index: int) -> int:
        return 1 if self._types[index].as_listed else self._preset.min_row_length

    def _take(self, index: int) -> None:
        preset, row_type, titles = self._preset, self._types[index], self._open.pop(index)
        titles = titles[self._unspoken.take(titles)]
        # Its least wanted titles keep the row from ending up short, at no cost to the others.
        spare = max(preset.row_length - preset.combined_lead, preset.min_row_length)
        kept = titles if row_type.fixed else titles[-spare:]
        self.reserved[kept] = len(self.chosen)
        self._unspoken[kept] = self._unspoken[titles[:_SEEN_AT_ONCE]] = False
        self._used[row_type] += not row_type.repeats_freely
        self.chosen.append(index)
