"""Pages, carousels and lists of titles as JSON, through the cache."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import nullcontext
from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np
import orjson

from bookwheel.cache.sealed import Entry
from bookwheel.engine.carousels.plan import plan_row
from bookwheel.engine.carousels.strategies import Pick
from bookwheel.engine.pipeline import Visit
from bookwheel.engine.rules.eligibility import PatronHistory
from bookwheel.errors import InvalidInputError, NotFoundError, UnavailableError
from bookwheel.presentation.cards import cards
from bookwheel.service.access import Caller
from bookwheel.service.metrics import CACHE_HITS, CACHE_MISSES, FALLBACKS
from bookwheel.service.page import Choices, Page, Plan
from bookwheel.service.row_ids import RowIds
from bookwheel.service.worker.runtime import Runtime
from bookwheel.service.worker.snapshot import Recommender

_Maker = Callable[[Caller], Awaitable[dict[str, Any]]]


class Recommendations:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._settings = runtime, runtime.settings
        self.row_ids = RowIds(runtime.secret)
        shaping = self._settings.model_dump(include={"preset", "page", "title_url", "cover_url"})
        self._shaping = runtime.secret.derive(
            "settings", orjson.dumps([version("bookwheel"), shaping])
        ).hex()

    async def carousels(self, caller: Caller, choices: Choices, fill: int) -> bytes:
        async def make(caller: Caller) -> dict[str, Any]:
            return self._page(caller, await self._plan(caller, choices), choices).listing(fill)

        return await self._reply(caller, choices, ("carousels", fill), make)

    async def carousel(self, caller: Caller, choices: Choices, row_id: str, number: int) -> bytes:
        patron_key = caller.patron_key

        async def make(caller: Caller) -> dict[str, Any]:
            row, plan = self.row_ids.open(row_id, patron_key), await self._plan(caller, choices)
            shelf = next((shelf for shelf in plan.shelves if shelf.row == row), None)
            shelf = shelf or plan_row(await self._visit(caller, choices), row, plan.shelves)
            if not shelf:
                raise NotFoundError("This carousel is no longer offered. List the carousels again.")
            page = self._page(caller, plan, choices)
            return page.filled(shelf, number) | {"personal": page.personal}

        return await self._reply(caller, choices, ("carousel", row_id, number), make)

    async def predictions(self, caller: Caller, choices: Choices, limit: int) -> bytes:
        async def make(caller: Caller) -> dict[str, Any]:
            visit = await self._visit(caller, choices)
            ranked = set(visit.ranked.tolist() if visit.personal else ())
            work = visit.library.catalog.work
            picks = [
                Pick(title, "prediction" if work[title] in ranked else "collection")
                for title in visit.predictions(limit).tolist()
            ]
            return {
                "personal": visit.personal,
                "items": cards(visit.library, self._settings, picks),
            }

        return await self._reply(caller, choices, ("predictions", limit), make)

    async def similar(self, caller: Caller, choices: Choices, title_id: str, limit: int) -> bytes:
        async def make(caller: Caller) -> dict[str, Any]:
            library = caller.snapshot.usual.library
            title = library.catalog.number(title_id)
            if not title:
                raise NotFoundError("No title has this id.")
            similar = library.similar(title, await self._reader(caller), choices.filters, limit)
            return {
                "items": cards(
                    library, self._settings, [Pick(t, "collection") for t in similar.tolist()]
                )
            }

        return await self._reply(caller, choices, ("similar", title_id, limit), make)

    def for_titles(
        self, recommender: Recommender, choices: Choices, title_ids: Sequence[str]
    ) -> bytes:
        """The page of a reader who borrowed these, oldest first. Nothing is stored or cached."""
        numbers = list(filter(None, map(recommender.library.catalog.number, title_ids)))
        if title_ids and not numbers:
            raise InvalidInputError("None of these titles is in the catalog.")
        reader = PatronHistory(np.array(numbers, np.int32))
        plan = Plan.of(_visit(recommender, reader, choices))
        page = Page(recommender, plan, choices, self._settings, self.row_ids, b"nobody")
        return orjson.dumps(page.listing(len(plan.shelves)))

    async def _reply(
        self, caller: Caller, choices: Choices, request: tuple[object, ...], make: _Maker
    ) -> bytes:
        async def encoded(caller: Caller) -> bytes:
            async with self._runtime.anonymous.turn() if caller.role == "anyone" else nullcontext():
                return orjson.dumps(await make(caller))

        if caller.patron_state:
            try:
                return await self._cached(caller, (request, choices), partial(encoded, caller))
            except UnavailableError:
                pass
        FALLBACKS.inc()
        if caller.patron_key and not choices.filters.audience:
            raise UnavailableError(
                "The database is out of reach. State an audience to get the visitors' page."
            )
        visitor = caller._replace(patron_key=None, patron_state=None)
        return await self._cached(visitor, (request, choices), partial(encoded, visitor))

    async def _plan(self, caller: Caller, choices: Choices) -> Plan:
        async def make() -> bytes:
            return Plan.of(await self._visit(caller, choices)).pack()

        request = ("plan", choices.filters, choices.today, choices.public_by)
        return Plan.unpack(await self._cached(caller, request, make))

    async def _cached(
        self, caller: Caller, request: tuple[object, ...], make: Callable[[], Awaitable[bytes]]
    ) -> bytes:
        """The one place that builds keys. The version covers model, catalog, curation and arms."""
        stamp = caller.patron_state and caller.patron_state.stamp
        patron = (caller.patron_key or b"").hex()
        parts = (self._shaping, caller.snapshot.version, patron, stamp, request)
        cache = self._runtime.cache if patron else self._runtime.visitors_cache
        entry = Entry(cache, self._runtime.secret, parts)
        value = await entry.get()
        (CACHE_MISSES if value is None else CACHE_HITS).inc()
        if value is None:
            value = await make()
            await entry.set(value, self._settings.cache_minutes * 60)
        return value

    async def _visit(self, caller: Caller, choices: Choices) -> Visit:
        return _visit(_recommender(caller), await self._reader(caller), choices)

    async def _reader(self, caller: Caller) -> PatronHistory:
        if not (caller.patron_state and caller.patron_state.number):
            return PatronHistory()
        model = _recommender(caller).model
        return await self._runtime.reads.reader(caller.patron_state, model.id if model else None)

    def _page(self, caller: Caller, plan: Plan, choices: Choices) -> Page:
        return Page(
            _recommender(caller), plan, choices, self._settings, self.row_ids, caller.patron_key
        )


def _visit(recommender: Recommender, reader: PatronHistory, choices: Choices) -> Visit:
    library, preset = recommender.library, recommender.preset
    return Visit(library, preset, choices.today, reader, choices.filters, choices.public_by)


def _recommender(caller: Caller) -> Recommender:
    """Patrons who opted out take part in no experiment."""
    opted_out = caller.patron_state and caller.patron_state.consent == 0
    return caller.snapshot.recommender(None if opted_out else caller.patron_key)
