"""How good whole pages are under each strategy, planned and filled as the server does it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, get_args

import numpy as np

from bookwheel.engine.arrays import Array, distinct
from bookwheel.engine.carousels.plan import Plan, PlannedRow
from bookwheel.engine.carousels.row_types import ROW_TYPES
from bookwheel.engine.carousels.similarity import bis
from bookwheel.engine.pipeline import plan_page
from bookwheel.engine.presets import Preset
from bookwheel.progress import Progress, silent
from bookwheel.records import Strategy
from bookwheel_trainer import cores
from bookwheel_trainer.accuracy import page_gains
from bookwheel_trainer.evaluation.serving import Served
from bookwheel_trainer.evaluation.splits import HeldOut
from bookwheel_trainer.evaluation.summaries import Estimate, Spread, estimate
from bookwheel_trainer.evaluation.variety import set_similarity

STRATEGIES: tuple[Strategy, ...] = get_args(Strategy)

_HISTORY = 200


@dataclass(frozen=True)
class RowFigures:
    """Of all rows, or of those of one type."""

    rows: int
    n2dcg: Estimate
    """Of the first 8 rows x 15. The figures of the types add up to that of the page."""
    internal_similarity: Spread
    history_similarity: Spread
    """AvgSetBIS to the patron's last 200 loans."""
    new_share: Spread
    repeat_share: float
    """Of the cards, those whose work stands in an earlier row too."""


@dataclass(frozen=True)
class StrategyFigures(RowFigures):
    n2dcg_change: Estimate
    """Patron by patron, from the first strategy measured."""
    by_row_type: dict[str, RowFigures]


type Figures = dict[Strategy, StrategyFigures]


class Page(NamedTuple):
    """A patron's planned rows, and the works that they went on to borrow."""

    plan: Plan
    loans: Array
    wanted: Array


class _Row(NamedTuple):
    patron: int
    type: str
    gain: float
    internal_similarity: float
    history_similarity: float
    cards: int
    new: int
    repeats: int


def measure_carousels(
    served: Served, preset: Preset, held_out: HeldOut, strategies: Sequence[Strategy] = STRATEGIES
) -> Figures:
    return measure_pages(plan_pages(served, preset, held_out), strategies)


def plan_pages(
    served: Served, preset: Preset, held_out: HeldOut, progress: Progress = silent
) -> list[Page]:
    pages: list[Page] = []
    for patron, wanted in zip(held_out.patrons.tolist(), held_out.works, strict=True):
        progress("Planning the pages", len(pages), len(held_out.works))
        request = served.request(preset, patron)
        pages.append(Page(plan_page(served.context, request), request.patron.loans, wanted))
    return pages


def measure_pages(
    pages: Sequence[Page], strategies: Sequence[Strategy] = STRATEGIES, progress: Progress = silent
) -> Figures:
    """Empty if none of the pages has a row."""
    rows: dict[Strategy, list[_Row]] = {strategy: [] for strategy in strategies}
    patrons = len(pages)
    measured = cores.for_each(
        lambda at: list(_measure_rows(at, pages[at], strategies)), np.arange(patrons), batch=10
    )
    for done, of_patron in enumerate(measured):
        progress("Measuring the carousels", done, patrons)
        for strategy, row in of_patron:
            rows[strategy].append(row)
    first = _n2dcg(rows[strategies[0]], patrons)
    return {
        strategy: StrategyFigures(
            **vars(_summarize(found, patrons)),
            n2dcg_change=estimate(_n2dcg(found, patrons) - first),
            by_row_type={
                row_type: _summarize(of_type, patrons)
                for row_type in ROW_TYPES
                if (of_type := [row for row in found if row.type == row_type])
            },
        )
        for strategy, found in rows.items()
        if found
    }


def _measure_rows(
    patron: int, page: Page, strategies: Sequence[Strategy]
) -> Iterator[tuple[Strategy, _Row]]:
    plan, work = page.plan, page.plan.inputs.catalog.work
    filled = [[_visible(plan, each, strategy) for strategy in strategies] for each in plan.rows]
    similarities = [_similarities(page, versions) for versions in filled]
    for version, strategy in enumerate(strategies):
        shown = [versions[version] for versions in filled]
        gains = page_gains([work[titles] for titles in shown], page.wanted)
        seen: set[int] = set()
        for planned, titles, gain, alike in zip(plan.rows, shown, gains, similarities, strict=True):
            works, new = work[titles].tolist(), len(plan.inputs.new_titles(titles))
            counts = len(titles), new, len(seen.intersection(works))
            yield strategy, _Row(patron, planned.row.type, gain, *alike[version], *counts)
            seen.update(works)


def _visible(plan: Plan, planned: PlannedRow, strategy: Strategy) -> Array:
    picks = plan.fill(planned, strategy)[: plan.inputs.preset.row_length]
    return np.array([pick.title for pick in picks], np.int32)


def _similarities(page: Page, versions: list[Array]) -> list[tuple[float, float]]:
    """Of each version of one row, to itself and to the history. They share most of their titles."""
    titles = distinct(np.concatenate(versions))
    others = np.concatenate((titles, page.loans[-_HISTORY:]))
    alike = bis(page.plan.inputs.catalog, titles, others, page.plan.inputs.preset.weights)
    return [
        (set_similarity(alike[at][:, at]), set_similarity(alike[at, len(titles) :]))
        for at in map(titles.searchsorted, versions)
    ]


def _summarize(rows: list[_Row], patrons: int) -> RowFigures:
    return RowFigures(
        rows=len(rows),
        n2dcg=estimate(_n2dcg(rows, patrons)),
        internal_similarity=Spread.of(np.array([row.internal_similarity for row in rows])),
        history_similarity=Spread.of(np.array([row.history_similarity for row in rows])),
        new_share=Spread.of(np.array([row.new / row.cards for row in rows])),
        repeat_share=sum(row.repeats for row in rows) / sum(row.cards for row in rows),
    )


def _n2dcg(rows: list[_Row], patrons: int) -> Array:
    owners = np.array([row.patron for row in rows], np.int64)
    return np.bincount(owners, [row.gain for row in rows], patrons)
