"""What the console reads and changes, apart from experiments: status, preview and curation."""

from datetime import date, datetime
from typing import Annotated

from fastapi import Query, Request, Response
from pydantic import BaseModel, Field

from bookwheel.api.routes.carousels import as_json
from bookwheel.api.routes.choices import PageQuery
from bookwheel.api.routes.replies import Carousels
from bookwheel.api.routing import caller, router_for, services
from bookwheel.api.staff.titles import NamedTitle
from bookwheel.engine.rules.curation import Curation, Line
from bookwheel.engine.rules.editing import Edit, title_ids
from bookwheel.errors import InvalidInputError
from bookwheel.experiments.arms import Name
from bookwheel.service import staff
from bookwheel.service.outlook import Outlook, read_outlook
from bookwheel.store.db.database import Database
from bookwheel.store.runs import Outcome
from bookwheel.store.verdict import Finding
from bookwheel.times import day_of, now

router = router_for("staff", tag="Staff")


class PublishedModel(BaseModel):
    name: str
    trained_at: datetime


class RowClicks(BaseModel):
    type: str = Field(description="Empty for events that named no carousel")
    impressions: int
    clicks: int | None


class Run(Outcome):
    at: datetime


class Status(BaseModel):
    """A figure is null, and a row left out, when fewer than five patrons stand behind it."""

    problems: list[Finding] = Field(description="With none, all is well")
    runs: list[Run] = Field(description="The latest imports, syncs and trainings, newest first")
    titles: int
    works: int
    copies: int
    loans: int | None
    patrons: int | None
    newest_loan: date | None = Field(description="Five patrons have borrowed since this day began")
    imported_at: datetime | None = Field(description="When a record last changed")
    model: PublishedModel | None
    models: list[PublishedModel]
    completeness: dict[str, float] = Field(description="The share of titles that have each field")
    rows: list[RowClicks] = Field(description="Over the last 30 days")


class MadeUpReader(BaseModel, extra="forbid"):
    titles: list[Line] = Field([], max_length=200, description="Oldest first; none for a visitor")
    arm: Name | None = Field(None, description="Of the running experiment")


class Curated(Curation):
    titles: list[NamedTitle] = Field(description="Those that the other fields name")


@router.get("/staff/status")
async def read_status(request: Request) -> Status:
    """What is wrong, the latest runs, how complete the records are, and clicks by row."""
    catalog = caller(request).snapshot.catalog
    return Status(**await services(request).runtime.read(staff.read_overview, catalog))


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
    rules = caller(request).snapshot.context.rules

    def read(database: Database) -> Curated:
        curation = staff.read_curation(database)
        indexed = filter(None, map(rules.catalog.number, title_ids(curation)))
        return Curated(**dict(curation), titles=[NamedTitle.of(rules, n) for n in indexed])

    return await services(request).runtime.read(read)


@router.patch("/staff/curation", status_code=204)
async def edit_curation(request: Request, edit: Edit) -> None:
    """Remove and add entries, all or none.

    To change an entry, remove it as you read it and add the new one. If someone else has
    changed it since, the answer is 409 and nothing is saved.
    """
    staff.refuse_uncataloged(caller(request).snapshot.context.rules, edit)
    await services(request).runtime.write(staff.edit_curation, edit)


@router.get("/staff/outlook")
def outlook(request: Request) -> Outlook:
    """Which lists and events are on a visitor's page today, and why the others are not."""
    zone = services(request).runtime.database.policy.zone
    return read_outlook(caller(request).snapshot.usual, day_of(now(), zone))
