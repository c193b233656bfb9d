"""A planned page, and its carousels as the API shows them."""

from collections.abc import Sequence
from datetime import date
from functools import lru_cache, partial
from typing import Any, NamedTuple
from urllib.parse import urlencode

import numpy as np
import orjson

from bookwheel.engine.carousels.plan import Plan, PlannedRow
from bookwheel.engine.carousels.row_types import ROW_TYPES
from bookwheel.engine.carousels.rows import Row
from bookwheel.engine.carousels.strategies import FillInputs, RowCandidates
from bookwheel.engine.rules.eligibility import Filters
from bookwheel.presentation.headings import caption
from bookwheel.presentation.reasons import notes, reasons
from bookwheel.records import Strategy
from bookwheel.service.row_ids import RowIds, row_from
from bookwheel.service.worker.snapshot import Recommender

_encoded = lru_cache(1_000)(urlencode)


class Choices(NamedTuple):
    """What a caller asks of a page."""

    filters: Filters
    today: date
    public_by: date
    strategy: Strategy | None = None
    locale: str = "en"
    base: str | None = None
    """The path under which the carousels can be fetched, if they can."""
    query: tuple[tuple[str, str], ...] = ()
    """The choices as the caller wrote them, for links to carry on."""


def pack(plan: Plan) -> bytes:
    """A plan for the cache, with all that filling a row needs to know about the reader."""
    rows = [(tuple(row), neutral, *candidates) for row, candidates, neutral in plan.rows]
    return orjson.dumps(
        (plan.inputs.history, plan.inputs.picked, rows), option=orjson.OPT_SERIALIZE_NUMPY
    )


def unpack(packed: bytes, recommender: Recommender, today: date) -> Plan:
    """The reverse of `pack`."""
    (history, picked, rows), titles = orjson.loads(packed), partial(np.array, dtype=np.int32)
    return Plan(
        [
            PlannedRow(row_from(row), RowCandidates(*map(titles, lists)), neutral)
            for row, neutral, *lists in rows
        ],
        FillInputs.of(
            recommender.context.index, recommender.preset, today, titles(history)
        )._replace(picked=picked),
    )


class Page:
    """A plan, as one caller gets to see it."""

    def __init__(
        self,
        recommender: Recommender,
        plan: Plan,
        choices: Choices,
        row_ids: RowIds,
        patron_key: bytes | None,
    ) -> None:
        self._context, self._plan, self._choices = recommender.context, plan, choices
        self._cards, self._row_ids, self._experiment = (
            recommender.cards,
            row_ids,
            recommender.experiment,
        )
        self._strategy = choices.strategy or recommender.strategy
        if self._strategy != recommender.strategy:  # then the page is not the arm's
            self._experiment = ""
        self.personal = plan.inputs.personal or any(each.row.type == "liked" for each in plan.rows)
        self._owner = patron_key if self.personal else None

    def listing(self, fill: int) -> dict[str, Any]:
        """The page's carousels, of which the first `fill` are filled."""
        rows = self._plan.rows
        carousels = [*map(self.filled, rows[:fill]), *map(self._empty, rows[fill:])]
        return {"personal": self.personal, "carousels": carousels}

    def planned(self, row: Row) -> PlannedRow | None:
        """The row with its titles, if the page has it."""
        return next((each for each in self._plan.rows if each.row == row), None)

    def filled(self, planned: PlannedRow, page: int = 1) -> dict[str, Any]:
        """One carousel, with one page of its titles."""
        if ROW_TYPES[planned.row.type].on_shelf:
            row, candidates, _ = planned
            are_in = self._context.rules.shelves.has(candidates.titles, row.values[0])
            planned = planned._replace(candidates=candidates.where(are_in))
        length, carousel = self._plan.inputs.preset.row_length, self._empty(planned)
        if ROW_TYPES[planned.row.type].as_listed and not self._choices.base:
            length = len(planned.candidates.titles)  # the rest could not be fetched
        picks = self._plan.fill(planned, self._strategy, page * length + 1)
        shown = picks[(page - 1) * length : page * length]
        why: Sequence[str | None] = notes(self._context, planned.row, shown)
        if planned.row.type == "like" and not planned.neutral:
            title = self._context.index.catalog.number(planned.row.name) or 0
            why = reasons(self._context, title, shown, self._choices.locale)
        return carousel | {
            "strategy": self._strategy,
            "items": self._cards(shown, why),
            "next": self._href(carousel["id"], page + 1) if len(picks) > page * length else None,
        }

    def _empty(self, planned: PlannedRow) -> dict[str, Any]:
        row, inputs = planned.row, self._plan.inputs
        row_id = self._row_ids.seal(row, self._owner, self._experiment)
        title, reason = caption(
            self._context,
            planned,
            self._choices.locale,
            personal=inputs.personal,
            picked=inputs.picked,
        )
        return {
            "id": row_id,
            "type": row.type,
            "title": title,
            "reason": reason,
            "values": () if planned.neutral else row.values,
            "source": row.source,
            "href": self._href(row_id),
        }

    def _href(self, row_id: str, page: int = 1) -> str | None:
        base, query = self._choices.base, self._choices.query
        if page > 1:
            query = (*query, ("page", str(page)))
        return base and f"{base}/{row_id}" + (f"?{_encoded(query)}" if query else "")
