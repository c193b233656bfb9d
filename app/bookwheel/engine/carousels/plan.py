"""The plan of a page: its rows, with the titles that each may show, so that each fills alone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bookwheel.engine.arrays import NOTHING, Array, among, distinct
from bookwheel.engine.arrays.sums import isin
from bookwheel.engine.carousels.layout import lay_out
from bookwheel.engine.carousels.pool import CandidatePool
from bookwheel.engine.carousels.row_types import ROW_TYPES
from bookwheel.engine.carousels.rows import Row, RowInputs
from bookwheel.engine.carousels.strategies import FillInputs, Pick, RowCandidates, fill
from bookwheel.engine.rules.sensitive import Sensitivity
from bookwheel.records import Strategy

NEUTRAL_HEADINGS = (
    "You might also like",
    "Further reading",
    "More to explore",
    "Worth a look",
    "For your next visit",
    "From a nearby shelf",
    "A few more ideas",
    "Keep browsing",
    "In case you missed these",
)


class PlannedRow(NamedTuple):
    """A row with the titles that it may show."""

    row: Row
    candidates: RowCandidates
    neutral: str = ""
    """The heading, in English, of a row that may not name its topic, author or title."""


class Plan(NamedTuple):
    """A page's rows, and all that filling one needs."""

    rows: list[PlannedRow]
    inputs: FillInputs

    def fill(self, planned: PlannedRow, strategy: Strategy, most: int = 1_000) -> list[Pick]:
        """The titles of one row, or its `most` first, in order, and what picked each."""
        row_type = ROW_TYPES[planned.row.type]
        if row_type.as_listed:
            return [
                Pick(title, "collection") for title in planned.candidates.titles[:most].tolist()
            ]
        pool = None if row_type.broad else self.inputs.preset.close_pool
        return fill(
            planned.candidates, "original" if row_type.fixed else strategy, self.inputs, most, pool
        )


def choose_rows(pool: CandidatePool, inputs: FillInputs) -> list[PlannedRow]:
    """The rows that add most, with no title in two; without a limit, all that are long enough."""
    if inputs.preset.rows:
        chosen, owner = lay_out(pool, inputs)
        return [_planned(pool, index, owner == place, inputs) for place, index in enumerate(chosen)]
    enough = np.flatnonzero(pool.members.sum(axis=1) >= inputs.preset.min_row_length).tolist()
    return [_planned(pool, index, pool.members[index], inputs) for index in enough]


def lone_row(row: Row, pool: CandidatePool, page: Plan) -> PlannedRow:
    """The pool's one row, without the titles of a page if it can spare them."""
    filled, preset = np.flatnonzero(pool.members.any(axis=1)), page.inputs.preset
    if not len(filled):
        return PlannedRow(row, RowCandidates(NOTHING, NOTHING))
    whole = _planned(pool, int(filled[0]), pool.members[filled[0]], page.inputs).candidates
    elsewhere = distinct(np.concatenate([NOTHING, *(each.candidates.titles for each in page.rows)]))
    spare = whole.where(~among(whole.titles, elsewhere))
    can_spare = preset.rows and len(spare.titles) >= preset.min_row_length
    return PlannedRow(row, spare if can_spare and not ROW_TYPES[row.type].as_listed else whole)


def with_headings(
    rows: list[PlannedRow], inputs: RowInputs, beside: Sequence[PlannedRow] = ()
) -> list[PlannedRow]:
    """The rows, with a neutral heading for each that needs one. If those run out, the row goes."""
    headed: list[PlannedRow] = []
    for planned in rows:
        row_type = ROW_TYPES[planned.row.type]
        sensitivity = row_type.sensitivity(planned.row, inputs)
        if sensitivity is Sensitivity.HARMLESS:
            headed.append(planned)
        elif sensitivity is Sensitivity.UNKNOWN:
            used = {each.neutral for each in (*beside, *headed)}
            fitting = (*row_type.neutral.get(planned.row.source, ()), *NEUTRAL_HEADINGS)
            headed += [planned._replace(neutral=each) for each in fitting if each not in used][:1]
    return headed


def _planned(pool: CandidatePool, index: int, members: Array, inputs: FillInputs) -> PlannedRow:
    row, titles, preset = pool.rows[index], pool.titles[members], inputs.preset
    if ROW_TYPES[row.type].as_listed:  # whole, since staff's lists may repeat each other
        listed, fitting = pool.listed[row.type, row.name], pool.titles[pool.members[index]]
        return PlannedRow(row, RowCandidates(NOTHING, listed[isin(listed, fitting)]))
    predicted = titles[: np.count_nonzero(members[: pool.predicted])]
    whole = RowCandidates(predicted, titles, pool.appeal[members[: len(pool.appeal)]])
    if preset.collection_order == "seeded":
        whole = whole.where(inputs.catalog.shuffle[titles].argsort(kind="stable"))
    # What no strategy could pick is dropped, so that a plan stays small.
    pools = (preset.diversity_pool, preset.serendipity_pool, preset.row_length * preset.row_pages)
    reach, few = preset.row_length + max(pools), 2 * preset.row_length
    if len(titles) > reach:
        picked = (inputs.new_titles(whole.titles)[:few], inputs.dormant_titles(whole.titles)[:few])
        whole = whole.where(distinct(np.concatenate((np.arange(reach), *picked))))
    return PlannedRow(row, whole._replace(predicted=predicted[:reach]))
