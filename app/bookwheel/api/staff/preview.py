"""The route that shows staff what a reader would be offered."""

from typing import Annotated

from fastapi import Query, Request, Response
from pydantic import BaseModel, Field

from bookwheel.api.routes.carousels import as_json
from bookwheel.api.routes.choices import PageQuery
from bookwheel.api.routes.replies import Carousels
from bookwheel.api.routing import caller, router_for, services
from bookwheel.engine.rules.curation import Line
from bookwheel.errors import InvalidInputError
from bookwheel.experiments.arms import Name
from bookwheel.service import staff

router = router_for("staff", tag="Staff")


class MadeUpReader(BaseModel, extra="forbid"):
    titles: list[Line] = Field([], max_length=200, description="Oldest first; none for a visitor")
    arm: Name | None = Field(None, description="Of the running experiment")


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
