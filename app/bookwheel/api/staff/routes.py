"""What the console reads and changes, apart from experiments: status, preview and curation."""

from datetime import date, datetime
from typing import Annotated, Literal, Self

from fastapi import Query, Request, Response
from pydantic import BaseModel, Field

from bookwheel.api.routes.carousels import as_json
from bookwheel.api.routes.choices import PageQuery
from bookwheel.api.routes.replies import Carousels
from bookwheel.api.routing import caller, router_for, services
from bookwheel.engine.index.catalog import Catalog
from bookwheel.engine.index.columns import Kind
from bookwheel.engine.rules.curation import Curation, Line
from bookwheel.engine.rules.editing import Edit, title_ids
from bookwheel.errors import InvalidInputError
from bookwheel.experiments.arms import Name
from bookwheel.service import staff
from bookwheel.service.search import find_headings, find_titles
from bookwheel.store.db.database import Database

router = router_for("staff", tag="Staff")

Typed = Annotated[str, Query(max_length=500, description="The start of some words")]

_FOUND = 10
_KINDS = {"genre": Kind.GENRE, "subject": Kind.SUBJECT, "author": Kind.AUTHOR}


class PublishedModel(BaseModel):
    name: str
    trained_at: datetime


class RowClicks(BaseModel):
    type: str = Field(description="Empty for events that named no carousel")
    impressions: int
    clicks: int | None


class Status(BaseModel):
    """A figure is null, and a row left out, when fewer than five patrons stand behind it."""

    titles: int
    works: int
    copies: int
    loans: int | None
    patrons: int | None
    newest_loan: date | None = Field(description="Five patrons have borrowed since this day began")
    imported_at: datetime | None
    model: PublishedModel | None
    models: list[PublishedModel]
    completeness: dict[str, float] = Field(description="The share of titles that have each field")
    rows: list[RowClicks] = Field(description="Over the last 30 days")


class MadeUpReader(BaseModel, extra="forbid"):
    titles: list[Line] = Field([], max_length=200, description="Oldest first; none for a visitor")
    arm: Name | None = Field(None, description="Of the running experiment")


class NamedTitle(BaseModel):
    id: str
    title: str
    byline: str | None
    year: int | None

    @classmethod
    def of(cls, catalog: Catalog, title: int) -> Self:
        return cls.model_validate(catalog.record(title))


class Curated(Curation):
    titles: list[NamedTitle] = Field(description="Those that are listed or blocked")


@router.get("/staff/status")
async def read_status(request: Request) -> Status:
    """The age of the data and the model, how complete the records are, and clicks by row."""
    return Status(**await services(request).runtime.read(staff.read_overview))


@router.post("/staff/preview", response_model=Carousels)
async def preview(
    request: Request, reader: MadeUpReader, query: Annotated[PageQuery, Query()]
) -> Response:
    """The filled page of a reader who is made up from a few titles. Nothing is stored."""
    snapshot = caller(request).snapshot
    recommender = snapshot.arms.get(reader.arm) if reader.arm else snapshot.usual
    if not recommender:
        raise InvalidInputError("No running experiment has this arm. Leave it out.")
    staff.refuse_unknown(
        reader.titles, {*filter(recommender.context.index.catalog.number, reader.titles)}
    )
    recommendations = services(request).recommendations
    return as_json(recommendations.for_titles(recommender, query.choices(request), reader.titles))


@router.get("/staff/curation")
async def read_curation(request: Request) -> Curated:
    """All that staff have decided."""
    catalog = caller(request).snapshot.usual.context.index.catalog

    def read(database: Database) -> Curated:
        curation = staff.read_curation(database)
        indexed = filter(None, map(catalog.number, title_ids(curation)))
        return Curated(**dict(curation), titles=[NamedTitle.of(catalog, n) for n in indexed])

    return await services(request).runtime.read(read)


@router.patch("/staff/curation", status_code=204)
async def edit_curation(request: Request, edit: Edit) -> None:
    """Remove and add entries, all or none.

    To change an entry, remove it as you read it and add the new one. If someone else has
    changed it since, the answer is 409 and nothing is saved.
    """
    await services(request).runtime.write(staff.edit_curation, edit)


@router.get("/staff/titles")
def search_titles(request: Request, q: Typed) -> list[NamedTitle]:
    """Find titles by title, author or id."""
    index = caller(request).snapshot.usual.context.index
    return [NamedTitle.of(index.catalog, title) for title in find_titles(index, q, _FOUND)]


@router.get("/staff/headings")
def search_headings(
    request: Request, q: Typed, kind: Literal["genre", "subject", "author"] | None = None
) -> list[str]:
    """Find genres, subjects and authors as the catalog spells them."""
    kinds = [_KINDS[kind]] if kind else list(_KINDS.values())
    return find_headings(caller(request).snapshot.usual.context.index.catalog, kinds, q, _FOUND)
