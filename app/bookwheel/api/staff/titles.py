"""Routes with which staff look titles and headings up."""

from typing import Annotated, Literal, Self

from fastapi import Body, Query, Request
from pydantic import BaseModel, Field

from bookwheel.api.examples import TITLE
from bookwheel.api.routing import TitleId, caller, router_for
from bookwheel.engine.index.columns import Kind
from bookwheel.engine.pipeline import similar_titles
from bookwheel.engine.rules.curation import Line
from bookwheel.engine.rules.eligibility import Filters, PatronHistory
from bookwheel.engine.rules.library import LibraryRules, Withheld
from bookwheel.service.records import title_number
from bookwheel.service.search import find_by_code, find_headings, find_near, find_titles

router = router_for("staff", tag="Staff")

Typed = Annotated[
    str, Query(max_length=500, description="The start of some words", examples=["christie"])
]

_FOUND, _ALIKES, _EDITIONS = 10, 30, 100
_KINDS = {"genre": Kind.GENRE, "subject": Kind.SUBJECT, "author": Kind.AUTHOR}


class NamedTitle(BaseModel):
    """A title, as staff tell it from others."""

    id: str
    title: str
    byline: str | None
    year: int | None
    medium: str | None
    withheld: Withheld | None = Field(description="Why no patron is offered it")

    @classmethod
    def of(cls, rules: LibraryRules, title: int) -> Self:
        return cls(**rules.catalog.record(title), withheld=rules.why_withheld(title))


class Relatives(BaseModel):
    """The titles that go with one title."""

    editions: list[NamedTitle] = Field(description="The records that a block on it covers")
    near: list[NamedTitle] = Field(description="Other works with much the same title")
    read_alikes: list[NamedTitle] = Field(description="As a visitor gets them")


@router.get("/staff/titles")
def search_titles(request: Request, q: Typed) -> list[NamedTitle]:
    """Find titles by title, author or id."""
    context = caller(request).snapshot.context
    return [NamedTitle.of(context.rules, title) for title in find_titles(context.index, q, _FOUND)]


@router.post("/staff/lookups")
def look_up(
    request: Request,
    codes: Annotated[list[Line], Body(max_length=200, examples=[[TITLE]])],
) -> list[NamedTitle | None]:
    """The title for each id or ISBN, or null."""
    rules = caller(request).snapshot.context.rules
    found = find_by_code(rules.catalog, codes)
    return [NamedTitle.of(rules, title) if title else None for title in found]


@router.get("/staff/titles/{title_id:id}")
def read_relatives(request: Request, title_id: TitleId) -> Relatives:
    """A title's editions, near matches and read-alikes."""
    context = caller(request).snapshot.context
    catalog = context.index.catalog
    title = title_number(catalog, title_id)
    picks = similar_titles(context, title, PatronHistory(), Filters(), _ALIKES)
    groups = {
        "editions": catalog.editions[int(catalog.work[title])][:_EDITIONS].tolist() or [title],
        "near": find_near(context.index, title, _FOUND),
        "read_alikes": [pick.title for pick in picks],
    }
    return Relatives(
        **{name: [NamedTitle.of(context.rules, t) for t in each] for name, each in groups.items()}
    )


@router.get("/staff/headings")
def search_headings(
    request: Request,
    q: Typed,
    kind: Annotated[
        Literal["genre", "subject", "author"] | None, Query(description="Left out, all three")
    ] = None,
) -> list[str]:
    """Find genres, subjects and authors as the catalog spells them."""
    kinds = [_KINDS[kind]] if kind else list(_KINDS.values())
    return find_headings(caller(request).snapshot.catalog, kinds, q, _FOUND)
