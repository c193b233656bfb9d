"""The route that shows staff how the service is doing."""

from datetime import date, datetime

from fastapi import Request
from pydantic import BaseModel, Field

from bookwheel.api.routing import router_for, services
from bookwheel.service import staff

router = router_for("staff", tag="Staff")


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


@router.get("/staff/status")
async def read_status(request: Request) -> Status:
    """The age of the data and the model, how complete the records are, and clicks by row."""
    return Status(**await services(request).runtime.read(staff.read_overview))
