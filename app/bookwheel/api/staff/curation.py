"""Routes for lists, events, blocked titles, renamed headings and sensitive terms."""

from typing import Annotated, Literal, Self

from fastapi import Query, Request
from pydantic import BaseModel, Field

from bookwheel.api.routing import caller, router_for, services
from bookwheel.engine.index.catalog import Catalog
from bookwheel.engine.index.columns import Kind
from bookwheel.engine.rules.curation import Curation
from bookwheel.engine.rules.editing import Edit, title_ids
from bookwheel.service import staff
from bookwheel.service.search import find_headings, find_titles
from bookwheel.store.db.database import Database

router = router_for("staff", tag="Staff")

Typed = Annotated[str, Query(max_length=500, description="The start of some words")]

_FOUND = 10
_KINDS = {"genre": Kind.GENRE, "subject": Kind.SUBJECT, "author": Kind.AUTHOR}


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
