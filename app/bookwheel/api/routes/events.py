"""The route that hears what patrons do with their carousels."""

from typing import Annotated

from fastapi import Body, Request
from pydantic import BaseModel, Field

from bookwheel.api.routes.records import Id
from bookwheel.api.routing import caller, router_for, services
from bookwheel.engine.carousels.rows import Row
from bookwheel.errors import ForbiddenError, InvalidInputError
from bookwheel.records import EventType
from bookwheel.service.records import PostedEvent, post_events
from bookwheel.service.row_ids import NOBODY

router = router_for("catalog", "patron", tag="Events")


class NewEvent(BaseModel, extra="forbid"):
    """Something that a patron saw or did."""

    type: EventType
    title_id: Id = Field(examples=["b1234567"])
    user_id: Id | None = Field(None, description="With a catalog key; a token names its patron")
    carousel: str | None = Field(None, max_length=8_000, description="The id of the title's row")


@router.post("/events", status_code=204)
async def add_events(
    request: Request, events: Annotated[list[NewEvent], Body(max_length=1_000)]
) -> None:
    """Record impressions, clicks and "not interested", which removes a work for that patron."""
    runtime, _, recommendations = services(request)
    posted = []
    for position, event in enumerate(events):
        own = caller(request).patron_key
        key = runtime.secret.patron_key(event.user_id) if event.user_id else own
        if not key:
            raise InvalidInputError(f"body.{position}.user_id: a catalog key must name the patron.")
        if own and event.user_id:
            raise ForbiddenError("A token speaks for its own patron. Leave out user_id.")
        row, experiment = (
            recommendations.row_ids.open(event.carousel, key, NOBODY)
            if event.carousel
            else (Row(""), None)
        )
        posted.append(PostedEvent(key, event.type, event.title_id, row.type, experiment))
    await runtime.write(post_events, caller(request).snapshot, posted)
