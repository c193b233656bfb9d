"""Pages, carousels and lists of titles as JSON, through the cache."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import nullcontext, suppress
from functools import partial
from importlib.metadata import version
from typing import Any

import orjson

from bookwheel.cache.sealed import Entry
from bookwheel.engine.carousels.chosen import Chosen
from bookwheel.engine.carousels.plan import Plan
from bookwheel.engine.carousels.row_types import ROW_TYPES
from bookwheel.engine.pipeline import (
    PageRequest,
    ServingContext,
    chosen_titles,
    plan_page,
    plan_picks,
    plan_record_page,
    plan_row,
    similar_titles,
    top_titles,
    with_picks,
)
from bookwheel.engine.rules.eligibility import PatronHistory
from bookwheel.errors import InvalidInputError, NotFoundError, UnavailableError
from bookwheel.presentation.availability import with_availability
from bookwheel.presentation.cards import LINKS
from bookwheel.presentation.headings import chosen_caption
from bookwheel.presentation.reasons import notes, reasons
from bookwheel.records import Preferences
from bookwheel.service.access import Caller
from bookwheel.service.metrics import CACHE_HITS, CACHE_MISSES, FALLBACKS
from bookwheel.service.page import Choices, Page, pack, unpack
from bookwheel.service.records import title_number
from bookwheel.service.row_ids import NOBODY, RowIds
from bookwheel.service.worker.runtime import Runtime
from bookwheel.service.worker.snapshot import Recommender
from bookwheel.store.patrons.accounts import is_kept
from bookwheel.times import day_number

type _Request = tuple[ServingContext, PageRequest]
type _Maker = Callable[[Caller], Awaitable[dict[str, Any]]]
type _Made = tuple[bytes, bool]
"""A value for the cache, and whether it holds only while the shelves stay as they are."""

_GONE = "This carousel is no longer offered. List the carousels again."


class Recommendations:
    """Answers the routes that recommend, each with the bytes of its reply."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._settings = runtime, runtime.settings
        self.row_ids = RowIds(runtime.secret)
        shaping = self._settings.model_dump(include={"preset", "page", *LINKS.values()})
        self._shaping = runtime.secret.derive(
            "settings", orjson.dumps([version("bookwheel"), shaping])
        ).hex()

    async def carousels(self, caller: Caller, choices: Choices, fill: int) -> bytes:
        own = {"remembers": self._remembers(caller)} if caller.role == "patron" else {}

        async def make(caller: Caller) -> dict[str, Any]:
            return (
                self._page(caller, await self._plan(caller, choices), choices).listing(fill) | own
            )

        return await self._reply(caller, choices, ("carousels", fill, own), make)

    async def carousel(self, caller: Caller, choices: Choices, row_id: str, number: int) -> bytes:
        patron_key = caller.patron_key

        async def make(caller: Caller) -> dict[str, Any]:
            row, plan = self.row_ids.open(row_id, patron_key).row, await self._plan(caller, choices)
            page = self._page(caller, plan, choices)
            planned = page.planned(row) or plan_row(
                *await self._request(caller, choices), row, plan
            )
            if not planned:
                raise NotFoundError(_GONE)
            return page.filled(planned, number) | {"personal": page.personal}

        return await self._reply(caller, choices, ("carousel", row_id, number), make)

    async def predictions(self, caller: Caller, choices: Choices, limit: int) -> bytes:
        async def make(caller: Caller) -> dict[str, Any]:
            context, request = await self._request(caller, choices)
            personal = request.patron.has_loans_in(context.index.catalog)
            picks = top_titles(context, request, limit)
            return {"personal": personal, "items": _usual(caller).cards(picks)}

        return await self._reply(caller, choices, ("predictions", limit), make)

    async def similar(self, caller: Caller, choices: Choices, title_id: str, limit: int) -> bytes:
        async def make(caller: Caller) -> dict[str, Any]:
            context, title = _usual(caller).context, title_number(caller.snapshot.catalog, title_id)
            patron = await self._history(caller, choices)
            picks = similar_titles(context, title, patron, choices.filters, limit)
            why = reasons(context, title, picks, choices.locale)
            return {"items": _usual(caller).cards(picks, why)}

        return await self._reply(caller, choices, ("similar", title_id, limit), make)

    async def record_carousels(
        self, caller: Caller, choices: Choices, title_id: str, fill: int
    ) -> bytes:
        async def make(caller: Caller) -> dict[str, Any]:
            return (await self._record_page(caller, choices, title_id)).listing(fill)

        return await self._reply(caller, choices, ("record", title_id, fill), make)

    async def record_carousel(
        self, caller: Caller, choices: Choices, title_id: str, row_id: str, number: int
    ) -> bytes:
        async def make(caller: Caller) -> dict[str, Any]:
            row, page = (
                self.row_ids.open(row_id, None).row,
                await self._record_page(caller, choices, title_id),
            )
            if not (planned := page.planned(row)):
                raise NotFoundError(_GONE)
            return page.filled(planned, number) | {"personal": False}

        return await self._reply(caller, choices, ("record", title_id, row_id, number), make)

    async def chosen(self, caller: Caller, choices: Choices, chosen: Chosen, limit: int) -> bytes:
        async def make(caller: Caller) -> dict[str, Any]:
            usual, patron = _usual(caller), await self._history(caller, choices)
            context, request = usual.context, _page_request(usual, patron, choices)
            row, picks = chosen_titles(context, request, chosen, limit)
            heading = chosen_caption(context, row, chosen.order, choices.locale)._asdict()
            items = usual.cards(picks, notes(context, row, picks))
            return {"type": row.type, **heading, "items": items}

        return await self._reply(caller, choices, ("chosen", chosen, limit), make)

    def for_picks(self, recommender: Recommender, choices: Choices, picks: Preferences) -> bytes:
        """The page of a reader who likes these, guarded whatever the preset."""
        guarded = recommender._replace(preset=self._settings.arm_preset("library"))
        return self._unstored(plan_picks, guarded, choices, PatronHistory(preferences=picks))

    def for_titles(
        self, recommender: Recommender, choices: Choices, title_ids: Sequence[str]
    ) -> bytes:
        """The page of a reader who borrowed these, oldest first. Nothing is stored or cached."""
        numbers = recommender.context.index.catalog.numbers(title_ids)
        if title_ids and not len(numbers):
            raise InvalidInputError("None of these titles is in the catalog.")
        return self._unstored(plan_page, recommender, choices, PatronHistory(numbers))

    def _unstored(
        self,
        planner: Callable[[ServingContext, PageRequest], Plan],
        recommender: Recommender,
        choices: Choices,
        reader: PatronHistory,
    ) -> bytes:
        shelves = self._runtime.shelves
        recommender = recommender.with_shelves(shelves)
        plan = planner(recommender.context, _page_request(recommender, reader, choices))
        page = Page(recommender, plan, choices, self.row_ids, NOBODY)
        reply = orjson.dumps(page.listing(len(plan.rows)))
        return with_availability(reply, shelves, choices.filters.branch)

    async def _reply(
        self, caller: Caller, choices: Choices, request: tuple[object, ...], make: _Maker
    ) -> bytes:
        async def encoded(caller: Caller) -> _Made:
            async with self._runtime.anonymous.turn() if caller.role == "anyone" else nullcontext():
                reply = await make(caller)
                body = orjson.dumps(reply)
                if not caller.shelves:  # then it can be finished before it is cached
                    body = with_availability(body, caller.shelves, None)
                return body, choices.filters.available or _has_shelf_row(reply)

        async def answer(caller: Caller) -> bytes:
            reply = await self._cached(caller, (request, choices), partial(encoded, caller))
            shelves = caller.shelves
            return with_availability(reply, shelves, choices.filters.branch) if shelves else reply

        if caller.patron_state:
            with suppress(UnavailableError):
                return await answer(caller)
        FALLBACKS.inc()
        if caller.patron_key and not choices.filters.audience:
            raise UnavailableError(
                "The database is out of reach. State an audience to get the visitors' page."
            )
        return await answer(caller._replace(patron_key=None, patron_state=None))

    async def _plan(self, caller: Caller, choices: Choices) -> Plan:
        made: list[Plan] = []

        async def make() -> _Made:
            made.append(plan_page(*await self._request(caller, choices)))
            return pack(made[0]), choices.filters.available

        request = ("plan", choices.filters, choices.today, choices.public_by)
        packed = await self._cached(caller, request, make)
        return made[0] if made else unpack(packed, _recommender(caller), choices.today)

    async def _record_page(self, caller: Caller, choices: Choices, title_id: str) -> Page:
        usual, title = _usual(caller), title_number(caller.snapshot.catalog, title_id)
        request = _page_request(usual, await self._history(caller, choices), choices)
        plan = plan_record_page(usual.context, request, title)
        in_order = choices._replace(strategy="original")
        return Page(usual, plan, in_order, self.row_ids, None)

    async def _cached(
        self, caller: Caller, request: tuple[object, ...], make: Callable[[], Awaitable[_Made]]
    ) -> bytes:
        """The one place that builds keys. The version covers model, catalog, curation and arms."""
        stamp, shelves = caller.patron_state and caller.patron_state.stamp, caller.shelves
        patron = (caller.patron_key or b"").hex()
        parts = (self._shaping, caller.snapshot.version, bool(shelves), patron, stamp, request)
        cache = self._runtime.cache if patron else self._runtime.visitors_cache
        entry, current = Entry(cache, self._runtime.secret, parts), b"%d" % shelves.version
        made_for, found, value = (await entry.get() or b"").partition(b" ")
        if found and made_for in (b"", current):
            CACHE_HITS.inc()
            return value
        CACHE_MISSES.inc()
        value, follows_shelves = await make()
        made_for = current if follows_shelves else b""
        await entry.set(b"%b %b" % (made_for, value), self._settings.cache_minutes * 60)
        return value

    async def _request(self, caller: Caller, choices: Choices) -> _Request:
        recommender, patron = _recommender(caller), await self._history(caller, choices)
        return with_picks(recommender.context, _page_request(recommender, patron, choices))

    async def _history(self, caller: Caller, choices: Choices) -> PatronHistory:
        if not (caller.patron_state and caller.patron_state.number):
            return PatronHistory()
        model = _recommender(caller).model
        asked = model.id if model else None, day_number(choices.today)
        return await self._runtime.reads.reader(caller.patron_state, *asked)

    def _remembers(self, caller: Caller) -> bool:
        state = caller.patron_state
        return state is not None and is_kept(state.consent, self._runtime.database.policy.opt_in)

    def _page(self, caller: Caller, plan: Plan, choices: Choices) -> Page:
        return Page(_recommender(caller), plan, choices, self.row_ids, caller.patron_key)


def _page_request(recommender: Recommender, patron: PatronHistory, choices: Choices) -> PageRequest:
    preset = recommender.preset
    return PageRequest(preset, choices.today, patron, choices.filters, choices.public_by)


def _recommender(caller: Caller) -> Recommender:
    """Patrons who opted out take part in no experiment."""
    opted_out = caller.patron_state and caller.patron_state.consent == 0
    recommender = caller.snapshot.recommender(None if opted_out else caller.patron_key)
    return recommender.with_shelves(caller.shelves)


def _usual(caller: Caller) -> Recommender:
    return caller.snapshot.usual.with_shelves(caller.shelves)


def _has_shelf_row(reply: dict[str, Any]) -> bool:
    filled = (each for each in reply.get("carousels", [reply]) if each.keys() >= {"type", "items"})
    return any(ROW_TYPES[each["type"]].on_shelf for each in filled)
