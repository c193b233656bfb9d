"""The titles that a page is made from, and which of them each row may show."""

from functools import partial, reduce
from operator import and_
from typing import NamedTuple

import numpy as np

from bookwheel.engine.arrays import NOTHING, Array, among, distinct
from bookwheel.engine.arrays.sums import SparseSums, isin
from bookwheel.engine.carousels.appeal import (
    appeal_of,
    log_chances,
    weekly_luck,
    weekly_seed,
)
from bookwheel.engine.carousels.row_types import ROW_TYPES
from bookwheel.engine.carousels.rows import Row, RowInputs, Wanted
from bookwheel.engine.carousels.strategies import FillInputs
from bookwheel.engine.index.catalog import Catalog
from bookwheel.engine.index.columns import ADULT, AUDIENCES, CHILD, TEEN, UNKNOWN
from bookwheel.engine.ranking.scorers import Scorer
from bookwheel.engine.rules.eligibility import head

_DEPTHS = (40, 400, 4_000, 40_000)
"""How far down a row's works to look. Strict rules, such as a small branch, send us deeper."""
_ALL = (2**31,)
_LEAD_ROTATION = 0.3
"""The best predictions move less from week to week than the picks do."""


class CandidatePool(NamedTuple):
    """Eligible titles, best first, and the rows that could show them."""

    titles: Array
    predicted: int
    """How many of the first titles are predictions."""
    appeal: Array
    """Of each title as a pick, where the preset spreads its picks."""
    rows: list[Row]
    members: Array
    """For each row, which of the titles it may show."""
    listed: dict[tuple[str, str], Array]
    """By its type and name, the titles of each row that keeps its own order."""


def gather(rows: list[Row], inputs: RowInputs, score: Scorer) -> CandidatePool:
    """The predictions, and enough other titles for each row; all of them if the order is seeded."""
    catalog, preset, predicted = inputs.fill.catalog, inputs.fill.preset, inputs.predictions
    wanted, eligibility = (
        [ROW_TYPES[row.type].wanted(row, inputs) for row in rows],
        inputs.eligibility,
    )
    listed = {
        (row.type, row.name): eligibility.in_editions(
            eligibility.as_listed(each.works), each.editions
        )
        for row, each in zip(rows, wanted, strict=True)
        if ROW_TYPES[row.type].as_listed
    }
    by_score = preset.collection_order == "likely"
    seed = weekly_seed(inputs)
    offers = [partial(_offer, each, inputs.fill, seed) for each in wanted]
    in_order = partial(inputs.profile.reading_order.offered, preset=preset)
    found = eligibility.deepen(offers, preset.row_length, _DEPTHS if by_score else _ALL, in_order)
    others = np.concatenate([NOTHING, *found, *listed.values()])
    others = distinct(others[~isin(others, predicted)])
    if by_score:
        others = others[np.lexsort((catalog.shuffle[others], -score(catalog.work[others])))]
    by_staff = np.concatenate([NOTHING, *listed.values()])
    if preset.rotation:
        predicted, others = _rotated(predicted, others, inputs)
    titles = eligibility.unrepeated(np.concatenate((predicted, others)), by_staff)
    if preset.familiar_media:
        titles = titles[inputs.habits.allow(titles) | isin(titles, by_staff)]
    predicted = predicted[isin(predicted, titles)]
    appeal = NOTHING if preset.pick_share is None else appeal_of(titles, len(predicted), inputs)
    mixed = preset.guarded and all(eligibility.audiences[[CHILD, ADULT]])
    rows, members = _by_audience(
        rows, _members(catalog, titles, wanted), catalog.audience[titles], mixed
    )
    return CandidatePool(titles, len(predicted), appeal, rows, members, listed)


def _rotated(predicted: Array, others: Array, inputs: RowInputs) -> tuple[Array, Array]:
    """In this week's order. What the reader has often seen and never opened goes to the end."""
    luck = _LEAD_ROTATION * inputs.fill.preset.rotation * weekly_luck(predicted, inputs)
    predicted = predicted[(-log_chances(len(predicted)) - luck).argsort(kind="stable")]
    work, passed_over = inputs.index.catalog.work, np.sort(inputs.passed_over)
    stale, others_stale = (among(work[each], passed_over) for each in (predicted, others))
    last = (others[~others_stale], predicted[stale], others[others_stale])
    return predicted[~stale], np.concatenate(last)


def _offer(wanted: Wanted, fill: FillInputs, seed: int, depth: int) -> tuple[Array, bool]:
    """A row's most and least read, newest, most varied and weekly works, and if it has more."""
    if not wanted.terms:
        return head(wanted.works, depth)
    catalog, popularity, parts, more = fill.catalog, fill.popularity, [], False
    for term in max(wanted.terms, key=lambda any_of: min(map(catalog.rarity.item, any_of))):
        works, few = popularity.popular_with[term], depth // 6
        parts.append(works[:depth])
        if len(works) > depth:
            parts += [
                catalog.newest_with[term][:few],
                works[-few:],
                popularity.varied_with[term][:depth],
            ]
            if fill.preset.rotation:
                step = len(works) // depth + 1
                parts.append(works[seed % step :: step])
            more = True
    return np.concatenate(parts), more


def _members(catalog: Catalog, titles: Array, wanted: list[Wanted]) -> Array:
    groups = list({any_of for each in wanted for any_of in each.terms})
    terms = list({term for any_of in groups for term in any_of})
    asked = np.zeros((len(terms), len(groups)), np.float32)
    for index, any_of in enumerate(groups):
        for term in any_of:
            asked[terms.index(term), index] = 1
    matches = SparseSums(np.array(terms), asked).over(catalog.terms, titles).T > 0

    works, members = catalog.work[titles], np.zeros((len(wanted), len(titles)), bool)
    for index, each in enumerate(wanted):
        if each.terms:
            members[index] = reduce(and_, (matches[groups.index(any_of)] for any_of in each.terms))
        elif each.among:
            members[index, each.among(titles)] = True
        else:
            members[index] = isin(works, each.works)
    return members


def _by_audience(
    rows: list[Row], members: Array, audience: Array, mixed: bool
) -> tuple[list[Row], Array]:
    """Where children's and adults' books may both be shown, each row keeps to one audience."""
    audience = np.where(audience == UNKNOWN, ADULT, audience)
    codes = [code for code in (ADULT, TEEN, CHILD) if mixed and (audience == code).any()]
    if not codes and not any(row.audience for row in rows):
        return rows, members
    split = []
    for index, row in enumerate(rows):
        own = [AUDIENCES.index(row.audience)] if row.audience else codes or [UNKNOWN]
        split += [(index, row._replace(audience=AUDIENCES[code]), code) for code in own]
    origin, code = np.array([(i, c) for i, _, c in split], np.int64).reshape(-1, 2).T
    fits = (audience == code[:, None]) | (code[:, None] == UNKNOWN)
    return [row for _, row, _ in split], members[origin] & fits
