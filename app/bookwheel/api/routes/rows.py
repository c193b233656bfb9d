"""Routes for one chosen row, and for what a card shows on request."""

from typing import Self

import orjson
from fastapi import Request, Response
from pydantic import BaseModel, Field, model_validator

from bookwheel.api.routes.carousels import as_json
from bookwheel.api.routes.choices import Code, FilterQuery, locale_of
from bookwheel.api.routes.replies import ChosenRow
from bookwheel.api.routing import TitleId, caller, router_for, services
from bookwheel.engine.carousels.chosen import Chosen, Order
from bookwheel.errors import NotFoundError
from bookwheel.presentation.atom import atom_feed
from bookwheel.service.records import NO_SUCH_TITLE, read_summaries

public = router_for("anyone", tag="Recommendations")
public_or_patron = router_for("anyone", "patron", tag="Recommendations")

_TYPES = ("list", "event", "genre", "subject", "author")
_ATOM = "application/atom+xml"


class ChosenQuery(FilterQuery):
    """Which row, in which order."""

    list: Code | None = Field(None, description="The heading of a staff list")
    event: Code | None = Field(None, description="The heading of an event, in or out of season")
    genre: Code | None = Field(None, description="As the catalog has it", examples=["Mystery"])
    subject: Code | None = Field(None, description="As the catalog has it")
    author: Code | None = Field(None, description="With the surname first or last")
    order: Order | None = Field(None, description="Left out, a list's own, or else `popular`")
    limit: int = Field(30, ge=1, le=100, description="How many titles at most")

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if sum(bool(getattr(self, name)) for name in _TYPES) != 1:
            raise ValueError(f"give just one of {', '.join(_TYPES)}")
        return self

    @property
    def chosen(self) -> Chosen:
        """The row that it names."""
        kind = next(name for name in _TYPES if getattr(self, name))
        return Chosen(kind, getattr(self, kind), self.order)


class Summary(BaseModel):
    """What a book is about."""

    summary: str | None


@public_or_patron.get("/row", **ChosenQuery.documented(ChosenRow))
async def chosen_row(request: Request) -> Response:
    """One row. With a patron's token, it keeps to their audience and leaves out what they know."""
    return as_json(await _row(request))


@public.get(
    "/row.atom",
    response_class=Response,
    responses={200: {"content": {_ATOM: {}}}},
    openapi_extra=ChosenQuery.documented(ChosenRow)["openapi_extra"],
)
async def chosen_feed(request: Request) -> Response:
    """The same row as an Atom feed."""
    row, settings = orjson.loads(await _row(request)), services(request).runtime.settings
    summaries = await _summaries(request, [card["id"] for card in row["items"]])
    site, locale = (
        next(iter(settings.origins), str(request.base_url)),
        locale_of(request),
    )
    return Response(atom_feed(row, summaries, site, locale), media_type=_ATOM)


@public.get("/titles/{title_id:id}/summary")
async def read_summary(request: Request, title_id: TitleId) -> Summary:
    """That of a title that can be shown, or of another of its editions."""
    summaries = await _summaries(request, [title_id])
    if title_id not in summaries:
        raise NotFoundError(NO_SUCH_TITLE)
    return Summary(summary=summaries[title_id] or None)


async def _row(request: Request) -> bytes:
    query = ChosenQuery.of(request)
    asked = (caller(request), query.choices(request), query.chosen, query.limit)
    return await services(request).recommendations.chosen(*asked)


async def _summaries(request: Request, title_ids: list[str]) -> dict[str, str]:
    runtime, catalog = (
        services(request).runtime,
        caller(request).snapshot.catalog,
    )
    async with runtime.anonymous.entry():
        return await runtime.read(read_summaries, catalog, title_ids)
