"""Routes that recommend."""

from urllib.parse import quote

from fastapi import Request, Response
from pydantic import BaseModel, Field

from bookwheel.api.routes.choices import (
    ListQuery,
    PageQuery,
    RowQuery,
    SimilarQuery,
    TopQuery,
    choices,
)
from bookwheel.api.routes.records import Id
from bookwheel.api.routes.replies import Carousels, Items, OneCarousel, Predictions
from bookwheel.api.routing import TitleId, UserId, caller, router_for, services

catalog = router_for("catalog", tag="Recommendations")
patron = router_for("patron", tag="Recommendations")
public = router_for("anyone", tag="Recommendations")
public_or_patron = router_for("anyone", "patron", tag="Recommendations")


class Borrowed(BaseModel, extra="forbid"):
    """The titles that an unknown reader has borrowed."""

    titles: list[Id] = Field(max_length=1_000, description="Oldest first", examples=[["b1234567"]])


@catalog.get(
    "/users/{user_id:id}/carousels/{carousel:id}",
    response_model=OneCarousel,
    openapi_extra=RowQuery.documented(),
)
async def patron_carousel(request: Request, user_id: UserId, carousel: str) -> Response:
    """One of a patron's carousels, filled."""
    return await _carousel(request, _base(user_id), carousel)


@catalog.get(
    "/users/{user_id:id}/carousels", response_model=Carousels, openapi_extra=ListQuery.documented()
)
async def patron_carousels(request: Request, user_id: UserId) -> Response:
    """A patron's empty carousels. An unknown patron gets the visitors' page."""
    return await _carousels(request, _base(user_id))


@catalog.get(
    "/users/{user_id:id}/predictions",
    response_model=Predictions,
    openapi_extra=TopQuery.documented(),
)
async def patron_predictions(request: Request, user_id: UserId) -> Response:
    """The titles that a patron is most likely to borrow next, as one list."""
    query = TopQuery.of(request)
    recommendations = services(request).recommendations
    return as_json(
        await recommendations.predictions(caller(request), choices(request, query), query.limit)
    )


@catalog.post("/recommendations", response_model=Carousels, openapi_extra=PageQuery.documented())
async def recommend_for_titles(request: Request, borrowed: Borrowed) -> Response:
    """Filled carousels for a reader of these titles. Nothing is stored."""
    query = PageQuery.of(request)
    recommender, recommendations = caller(request).snapshot.usual, services(request).recommendations
    return as_json(
        recommendations.for_titles(recommender, choices(request, query), borrowed.titles)
    )


@patron.get(
    "/me/carousels/{carousel:id}", response_model=OneCarousel, openapi_extra=RowQuery.documented()
)
async def my_carousel(request: Request, carousel: str) -> Response:
    """One carousel of the token's patron, filled."""
    return await _carousel(request, "/me/carousels", carousel)


@patron.get("/me/carousels", response_model=Carousels, openapi_extra=ListQuery.documented())
async def my_carousels(request: Request) -> Response:
    """The empty carousels of the token's patron."""
    return await _carousels(request, "/me/carousels")


@public.get(
    "/carousels/{carousel:id}", response_model=OneCarousel, openapi_extra=RowQuery.documented()
)
async def visitor_carousel(request: Request, carousel: str) -> Response:
    """One carousel for visitors, filled."""
    return await _carousel(request, "/carousels", carousel)


@public.get("/carousels", response_model=Carousels, openapi_extra=ListQuery.documented())
async def visitor_carousels(request: Request) -> Response:
    """The empty carousels for visitors."""
    return await _carousels(request, "/carousels")


@public_or_patron.get(
    "/titles/{title_id:id}/similar", response_model=Items, openapi_extra=SimilarQuery.documented()
)
async def similar_titles(request: Request, title_id: TitleId) -> Response:
    """Titles like this one, for its record page. With a patron's token, those that suit them."""
    query = SimilarQuery.of(request)
    asked = (caller(request), choices(request, query), title_id, query.limit)
    return as_json(await services(request).recommendations.similar(*asked))


def as_json(body: bytes) -> Response:
    """A reply with JSON that is already encoded."""
    return Response(
        body, headers={"vary": "Accept-Language, Authorization"}, media_type="application/json"
    )


def _base(user_id: str) -> str:
    # Clients would resolve an id of bare dots as a step in the path.
    segment = quote(user_id, safe="") if user_id.strip(".") else "%2E" * len(user_id)
    return f"/users/{segment}/carousels"


async def _carousels(request: Request, base: str) -> Response:
    query = ListQuery.of(request)
    asked = (caller(request), choices(request, query, base), query.fill)
    return as_json(await services(request).recommendations.carousels(*asked))


async def _carousel(request: Request, base: str, row_id: str) -> Response:
    query = RowQuery.of(request)
    asked = (caller(request), choices(request, query, base), row_id, query.page)
    return as_json(await services(request).recommendations.carousel(*asked))
