"""Routes that recommend."""

from urllib.parse import quote

from fastapi import Request, Response
from pydantic import BaseModel, Field

from bookwheel.api.routes.choices import ListQuery, PageQuery, RowQuery, SimilarQuery, TopQuery
from bookwheel.api.routes.records import Id
from bookwheel.api.routes.replies import Carousels, Items, OneCarousel, Predictions
from bookwheel.api.routing import CarouselId, TitleId, UserId, caller, router_for, services

catalog = router_for("catalog", tag="Recommendations")
patron = router_for("patron", tag="Recommendations")
public = router_for("anyone", tag="Recommendations")
public_or_patron = router_for("anyone", "patron", tag="Recommendations")


class Borrowed(BaseModel, extra="forbid"):
    """The titles that an unknown reader has borrowed."""

    titles: list[Id] = Field(max_length=1_000, description="Oldest first")


@catalog.get("/users/{user_id:id}/carousels/{carousel:id}", **RowQuery.documented(OneCarousel))
async def patron_carousel(request: Request, user_id: UserId, carousel: CarouselId) -> Response:
    """One of a patron's carousels, filled."""
    return await _carousel(request, _base("users", user_id), carousel)


@catalog.get("/users/{user_id:id}/carousels", **ListQuery.documented(Carousels))
async def patron_carousels(request: Request, user_id: UserId) -> Response:
    """A patron's empty carousels. An unknown patron gets the visitors' page."""
    return await _carousels(request, _base("users", user_id))


@catalog.get("/users/{user_id:id}/predictions", **TopQuery.documented(Predictions))
async def patron_predictions(request: Request, user_id: UserId) -> Response:
    """The titles that a patron is most likely to borrow next, as one list."""
    query = TopQuery.of(request)
    asked = (caller(request), query.choices(request), query.limit)
    return as_json(await services(request).recommendations.predictions(*asked))


@catalog.post("/recommendations", **PageQuery.documented(Carousels))
async def recommend_for_titles(request: Request, borrowed: Borrowed) -> Response:
    """Filled carousels for a reader of these titles. Nothing is stored."""
    query = PageQuery.of(request)
    asked = (caller(request).snapshot.usual, query.choices(request), borrowed.titles)
    return as_json(services(request).recommendations.for_titles(*asked))


@patron.get("/me/carousels/{carousel:id}", **RowQuery.documented(OneCarousel))
async def my_carousel(request: Request, carousel: CarouselId) -> Response:
    """One carousel of the token's patron, filled."""
    return await _carousel(request, "/me/carousels", carousel)


@patron.get("/me/carousels", **ListQuery.documented(Carousels))
async def my_carousels(request: Request) -> Response:
    """The empty carousels of the token's patron."""
    return await _carousels(request, "/me/carousels")


@public.get("/carousels/{carousel:id}", **RowQuery.documented(OneCarousel))
async def visitor_carousel(request: Request, carousel: CarouselId) -> Response:
    """One carousel for visitors, filled."""
    return await _carousel(request, "/carousels", carousel)


@public.get("/carousels", **ListQuery.documented(Carousels))
async def visitor_carousels(request: Request) -> Response:
    """The empty carousels for visitors."""
    return await _carousels(request, "/carousels")


@public_or_patron.get("/titles/{title_id:id}/similar", **SimilarQuery.documented(Items))
async def similar_titles(request: Request, title_id: TitleId) -> Response:
    """Titles like this one, for its record page. With a patron's token, those that suit them."""
    query = SimilarQuery.of(request)
    asked = (caller(request), query.choices(request), title_id, query.limit)
    return as_json(await services(request).recommendations.similar(*asked))


@public_or_patron.get(
    "/titles/{title_id:id}/carousels/{carousel:id}", **RowQuery.documented(OneCarousel)
)
async def record_carousel(request: Request, title_id: TitleId, carousel: CarouselId) -> Response:
    """One carousel of a title's own page, filled."""
    query = RowQuery.of(request)
    choices = query.choices(request, _base("titles", title_id))
    asked = (caller(request), choices, title_id, carousel, query.page)
    return as_json(await services(request).recommendations.record_carousel(*asked))


@public_or_patron.get("/titles/{title_id:id}/carousels", **ListQuery.documented(Carousels))
async def record_carousels(request: Request, title_id: TitleId) -> Response:
    """The empty carousels of a title's own page: its series, read-alikes and more by its author."""
    query = ListQuery.of(request)
    asked = (
        caller(request),
        query.choices(request, _base("titles", title_id)),
        title_id,
        query.fill,
    )
    return as_json(await services(request).recommendations.record_carousels(*asked))


def as_json(body: bytes) -> Response:
    """A reply with JSON that is already encoded."""
    return Response(
        body, headers={"vary": "Accept-Language, Authorization"}, media_type="application/json"
    )


def _base(kind: str, owner: str) -> str:
    # Clients would resolve an id of bare dots as a step in the path.
    segment = quote(owner, safe="") if owner.strip(".") else "%2E" * len(owner)
    return f"/{kind}/{segment}/carousels"


async def _carousels(request: Request, base: str) -> Response:
    query = ListQuery.of(request)
    asked = (caller(request), query.choices(request, base), query.fill)
    return as_json(await services(request).recommendations.carousels(*asked))


async def _carousel(request: Request, base: str, row_id: str) -> Response:
    query = RowQuery.of(request)
    asked = (caller(request), query.choices(request, base), row_id, query.page)
    return as_json(await services(request).recommendations.carousel(*asked))
