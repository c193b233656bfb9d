"""Plan a page: choose its rows, and settle which row may show which title."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bookwheel.engine.arrays import NOTHING, Array, among, distinct
from bookwheel.engine.carousels.layout import compose
from bookwheel.engine.carousels.pool import CandidatePool
from bookwheel.engine.carousels.rows import TOPICS, Row, propose, sensitivity, staff_lists
from bookwheel.engine.carousels.strategies import FillInputs, Pick, RowCandidates, fill
from bookwheel.engine.index.catalog import ADULT, AUDIENCES, CHILD, TEEN, UNKNOWN
from bookwheel.engine.pipeline import Visit
from bookwheel.engine.rules.sensitive import Sensitivity
from bookwheel.presentation.phrases import NEUTRAL_HEADINGS
from bookwheel.records import Strategy


class PlannedRow(NamedTuple):
    """A row with the titles that it may show."""

    row: Row
    stock: RowCandidates
    neutral: str = ""
    """The phrase that heads the row, if it may not name its topic, author or title."""

    def fill(self, strategy: Strategy, occasion: FillInputs) -> list[Pick]:
        """Staff's lists and next volumes leave a strategy nothing to choose."""
        fixed = self.row.type in ("list", "series")
        pool = None if self.row.type in TOPICS else occasion.preset.close_pool
        picks = fill(self.stock, "original" if fixed else strategy, occasion, pool)
        if len(occasion.history):
            return picks
        return [
            p._replace(picked_by="collection") if p.picked_by == "prediction" else p for p in picks
        ]


def plan_page(visit: Visit) -> list[PlannedRow]:
    planner = _Planner(visit, propose(visit))
    if not visit.preset.rows:
        return _headed(visit, planner.keep_all())
    # A catalog with no loans and bare records can still show something.
    return _headed(visit, planner.share_out() or _Planner(visit, [Row("top_picks")]).share_out())


def plan_row(visit: Visit, row: Row, page: list[PlannedRow]) -> PlannedRow | None:
    """A row that was listed earlier and is no longer on the page, if it may still be shown."""
    if not _still_offered(visit, row):
        return None
    shelves = _Planner(visit, [row]).keep_all(min_length=1)
    stock = shelves[0].stock if shelves else RowCandidates(NOTHING, NOTHING)
    if visit.preset.rows:
        elsewhere = distinct(np.concatenate([NOTHING, *(s.stock.collection for s in page)]))
        spare = RowCandidates(*(titles[~among(titles, elsewhere)] for titles in stock))
        if len(spare.collection) >= visit.preset.min_row_length:
            stock = spare
    return next(iter(_headed(visit, [PlannedRow(row, stock)], beside=page)), None)


def _still_offered(visit: Visit, row: Row) -> bool:
    if row.type == "list":
        return row._replace(audience=None) in staff_lists(visit)
    if row.type == "like":
        works = visit.library.works_named((row.name,))
        if not among(works, np.sort(visit.taste.works)).any():
            return False
    return sensitivity(visit, row) < Sensitivity.SENSITIVE


def _headed(
    visit: Visit, shelves: list[PlannedRow], beside: Sequence[PlannedRow] = ()
) -> list[PlannedRow]:
    """With a neutral heading for each row that needs one. If those run out, the row goes."""
    headed: list[PlannedRow] = []
    for shelf in shelves:
        if sensitivity(visit, shelf.row) is Sensitivity.HARMLESS:
            headed.append(shelf)
            continue
        used = {each.neutral for each in (*beside, *headed)}
        fitting = NEUTRAL_HEADINGS.get(f"{shelf.row.type} {shelf.row.source}", ())
        unused = [each for each in (*fitting, *NEUTRAL_HEADINGS["any"]) if each not in used]
        headed += [shelf._replace(neutral=phrase) for phrase in unused[:1]]
    return headed


class _Planner:
    def __init__(self, visit: Visit, rows: list[Row]) -> None:
        self.visit, self.preset = visit, visit.preset
        self.shortlist = CandidatePool(visit, rows)
        self.titles = self.shortlist.titles
        self.rows, self.members = self._by_audience(rows, self.shortlist.members)

    def _by_audience(self, rows: list[Row], members: Array) -> tuple[list[Row], Array]:
        """Where children's and adults' books may both be shown, each row keeps to one audience."""
        allowed = self.visit.gate.audiences
        audience = self.visit.library.catalog.audience[self.titles]
        audience = np.where(audience == UNKNOWN, ADULT, audience)
        mixed = self.preset.guarded and allowed[CHILD] and allowed[ADULT]
        codes = [code for code in (ADULT, TEEN, CHILD) if mixed and (audience == code).any()]
        split = []
        for index, row in enumerate(rows):
            own = [AUDIENCES.index(row.audience)] if row.audience else codes or [UNKNOWN]
            split += [(index, row._replace(audience=AUDIENCES[code]), code) for code in own]
        origin, code = np.array([(i, c) for i, _, c in split], np.int64).reshape(-1, 2).T
        fits = (audience == code[:, None]) | (code[:, None] == UNKNOWN)
        return [row for _, row, _ in split], members[origin] & fits

    def keep_all(self, min_length: int | None = None) -> list[PlannedRow]:
        """Every row that has something to show. Rows may repeat each other's titles."""
        enough = self.members.sum(axis=1) >= (min_length or self.preset.min_row_length)
        return [self._shelf(index, self.members[index]) for index in enough.nonzero()[0]]

    def share_out(self) -> list[PlannedRow]:
        """The rows that add most, with no title in two of them."""
        chosen, owner = compose(self.rows, self.members, self.titles, self.visit.occasion)
        return [self._shelf(index, owner == place) for place, index in enumerate(chosen)]

    def _shelf(self, index: int, members: Array) -> PlannedRow:
        row, catalog = self.rows[index], self.visit.library.catalog
        if row.type == "list":
            listed = self.shortlist.lists[row.name]
            return PlannedRow(
                row, RowCandidates(NOTHING, listed[among(listed, np.sort(self.titles[members]))])
            )
        titles = self.titles[members]
        predicted = titles[: np.count_nonzero(members[: self.shortlist.predicted])]
        if self.preset.collection_order == "seeded":
            titles = titles[catalog.shuffle[titles].argsort(kind="stable")]
        return PlannedRow(row, RowCandidates(predicted[: self._reach], self._within_reach(titles)))

    @property
    def _reach(self) -> int:
        preset = self.preset
        pool = max(preset.diversity_pool, preset.serendipity_pool)
        return preset.row_length + max(pool, preset.row_length * preset.row_pages)

    def _within_reach(self, collection: Array) -> Array:
        """Drop what no strategy could pick, so that a plan stays small."""
        if len(collection) <= self._reach:
            return collection
        occasion, few = self.visit.occasion, 2 * self.preset.row_length
        picked = (occasion.new_titles(collection)[:few], occasion.dormant_titles(collection)[:few])
        kept: Array = collection[distinct(np.concatenate((np.arange(self._reach), *picked)))]
        return kept
