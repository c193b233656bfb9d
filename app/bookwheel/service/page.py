"""A planned page, and its carousels as the API shows them."""

from datetime import date
from functools import lru_cache
from typing import Any, NamedTuple, Self
from urllib.parse import urlencode

import numpy as np
import orjson

from bookwheel.engine.arrays import Array
from bookwheel.engine.carousels.plan import PlannedRow, plan_page
from bookwheel.engine.carousels.strategies import RowCandidates
from bookwheel.engine.pipeline import Visit
from bookwheel.engine.rules.eligibility import Filters
from bookwheel.presentation.cards import cards
from bookwheel.presentation.headings import caption
from bookwheel.records import Strategy
from bookwheel.service.row_ids import RowIds, row_from
from bookwheel.service.worker.snapshot import Recommender
from bookwheel.settings import Settings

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


class Plan(NamedTuple):
    """All that filling a row needs to know about the reader."""

    history: Array
    shelves: list[PlannedRow]

    @classmethod
    def of(cls, visit: Visit) -> Self:
        return cls(visit.occasion.history, plan_page(visit))

    def pack(self) -> bytes:
        shelves = [(tuple(row), neutral, *stock) for row, stock, neutral in self.shelves]
        return orjson.dumps((self.history, shelves), option=orjson.OPT_SERIALIZE_NUMPY)

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        history, shelves = orjson.loads(packed)
        return cls(
            np.array(history, np.int32),
            [
                PlannedRow(
                    row_from(row),
                    RowCandidates(*(np.array(each, np.int32) for each in stock)),
                    neutral,
                )
                for row, neutral, *stock in shelves
            ],
        )


class Page:
    def __init__(
        self,
        recommender: Recommender,
        plan: Plan,
        choices: Choices,
        settings: Settings,
        row_ids: RowIds,
        patron_key: bytes | None,
    ) -> None:
        self._library, self._plan, self._choices = recommender.library, plan, choices
        self._settings, self._row_ids = settings, row_ids
        self._strategy = choices.strategy or recommender.strategy
        self._occasion = self._library.occasion(recommender.preset, choices.today, plan.history)
        self.personal = len(plan.history) > 0
        self._owner = patron_key if self.personal else None

    def listing(self, fill: int) -> dict[str, Any]:
        """The first `fill` carousels are filled; the others are empty."""
        shelves = self._plan.shelves
        carousels = [*map(self.filled, shelves[:fill]), *map(self._empty, shelves[fill:])]
        return {"personal": self.personal, "carousels": carousels}

    def filled(self, shelf: PlannedRow, page: int = 1) -> dict[str, Any]:
        picks = shelf.fill(self._strategy, self._occasion)
        length = self._occasion.preset.row_length
        carousel = self._empty(shelf)
        return carousel | {
            "strategy": self._strategy,
            "items": cards(
                self._library, self._settings, picks[(page - 1) * length : page * length]
            ),
            "next": self._href(carousel["id"], page + 1) if len(picks) > page * length else None,
        }

    def _empty(self, shelf: PlannedRow) -> dict[str, Any]:
        row = shelf.row
        row_id = self._row_ids.seal(row, self._owner)
        title, reason = caption(self._library, shelf, self._choices.locale, personal=self.personal)
        return {
            "id": row_id,
            "type": row.type,
            "title": title,
            "reason": reason,
            "values": () if shelf.neutral else row.values,
            "source": row.source,
            "href": self._href(row_id),
        }

    def _href(self, row_id: str, page: int = 1) -> str | None:
        base, query = self._choices.base, self._choices.query
        if page > 1:
            query = (*query, ("page", str(page)))
        return base and f"{base}/{row_id}" + (f"?{_encoded(query)}" if query else "")
