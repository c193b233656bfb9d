"""Routes for "tell us three books you liked". They store and cache nothing."""

from typing import Annotated

from fastapi import Query, Request, Response
from pydantic import BaseModel, Field

from bookwheel.api.routes.carousels import as_json
from bookwheel.api.routes.choices import Code, PageQuery, locale_of
from bookwheel.api.routes.records import Id
from bookwheel.api.routes.replies import Carousels
from bookwheel.api.routing import caller, router_for, services
from bookwheel.errors import InvalidInputError
from bookwheel.presentation.headings import words_in
from bookwheel.records import Audience
from bookwheel.service.account import Book
from bookwheel.service.picks import Picker

router = router_for("anyone", tag="Recommendations")

_Audience = Annotated[Audience | None, Query(description="Only what suits this audience")]


class Picks(BaseModel, extra="forbid"):
    """What a reader likes."""

    titles: list[Id] = Field([], max_length=10)
    genres: list[Code] = Field([], max_length=3)


class Genre(BaseModel):
    """One that can be picked."""

    value: str
    name: str = Field(description="In the reader's language")


@router.get("/picks/titles")
async def find_titles(
    request: Request,
    response: Response,
    q: Annotated[
        str,
        Query(max_length=200, description="The start of a title or an author", examples=["nile"]),
    ],
    audience: _Audience = None,
) -> list[Book]:
    """Titles to pick."""
    context = caller(request).snapshot.context
    response.headers["cache-control"] = "no-store"
    async with services(request).runtime.anonymous.turn():
        found = Picker(context, audience).titles(q).tolist()
    return [Book(**context.index.catalog.record(title)) for title in found]


@router.get("/picks/genres")
async def list_genres(request: Request, audience: _Audience = None) -> list[Genre]:
    """Genres to pick."""
    context = caller(request).snapshot.context
    words, shown_as = (
        words_in(locale_of(request), context.index.catalog),
        context.rules.curation.shown_as,
    )
    async with services(request).runtime.anonymous.turn():
        genres = Picker(context, audience).genres()
    named = {words.genres([shown_as(genre)]): genre for genre in genres}
    return [Genre(value=genre, name=name) for name, genre in named.items()]


@router.post("/picks", **PageQuery.documented(Carousels))
async def recommend_for_picks(request: Request, picks: Picks) -> Response:
    """Filled carousels for a reader who likes these. Only what five patrons did has a part."""
    if not picks.titles + picks.genres:
        raise InvalidInputError("Pick at least one title or genre.")
    runtime, _, recommendations = services(request)
    usual, choices = caller(request).snapshot.usual, PageQuery.of(request).choices(request)
    async with runtime.anonymous.turn():
        liked = Picker(usual.context, choices.filters.audience).checked(picks.titles, picks.genres)
        return as_json(recommendations.for_picks(usual, choices, liked))
