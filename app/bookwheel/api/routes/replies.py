"""The shapes of recommendations, for the OpenAPI document. A test holds real replies to them."""

from datetime import date

from pydantic import BaseModel, ConfigDict, Field

from bookwheel.engine.carousels.row_types import ROW_TYPES
from bookwheel.records import Audience, PickedBy, Source, Strategy


class _Reply(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Record(_Reply):
    """A title's catalog record."""

    id: str = Field(examples=["b1234567"])
    title: str = Field(examples=["Death on the Nile"])
    author: str | None = Field(examples=["Christie, Agatha"])
    genres: list[str] = Field(examples=[["Mystery"]])
    subjects: list[str] = Field(examples=[["Private investigators", "Egypt"]])
    audience: Audience | None = Field(examples=["adult"])
    medium: str | None = Field(examples=["book"])
    fiction: bool | None
    language: str | None = Field(examples=["en"])
    year: int | None = Field(examples=[2011])
    first_published: int | None = Field(examples=[1937])
    added: date | None
    series: str | None = Field(examples=["Hercule Poirot"])
    series_number: float | None = Field(examples=[17])
    isbn: str | None = Field(examples=["9780062073556"])
    call_number: str | None = Field(examples=["FIC CHR"])
    publisher: str | None = Field(examples=["Harper"])


class StoredTitle(Record):
    """A record as it is stored."""

    work_id: str | None
    hidden: bool
    summary: str | None


class Card(Record):
    """A title as a carousel shows it."""

    byline: str | None = Field(description="The author as on a cover", examples=["Agatha Christie"])
    url: str | None = Field(description="From the `title_url` setting")
    cover: str | None = Field(description="From the `cover_url` setting")
    second_cover: str | None = Field(description="To try if `cover` gives no picture")
    hold_url: str | None = Field(description="From the `hold_url` setting")
    available: bool | None = Field(description="On the shelf now, at `branch` if one was given")
    picked_by: PickedBy
    reason: str | None = Field(
        description="Of a read-alike, or staff's note in a list", examples=["Same theme: Egypt"]
    )


class Carousel(_Reply):
    """A carousel without its titles."""

    id: str = Field(description="Opaque. It still fills after a new loan or a new model")
    type: str = Field(json_schema_extra={"enum": [*ROW_TYPES]})
    title: str = Field(examples=["Mystery and thriller"])
    reason: str = Field(examples=["Suggested by what you borrow"])
    values: list[str] = Field(
        description="As stored; none under a neutral heading", examples=[["Mystery", "Thriller"]]
    )
    source: Source
    href: str | None = Field(examples=["/users/42/carousels/kq3VZ1"])


class FilledCarousel(Carousel):
    """A carousel with one page of its titles."""

    strategy: Strategy
    items: list[Card]
    next: str | None = Field(description="The next page of this row, if it has one")


class OneCarousel(FilledCarousel):
    """A carousel that was asked for by itself."""

    personal: bool


class Carousels(_Reply):
    """The carousels of a page."""

    personal: bool = Field(description="False for the visitors' page")
    remembers: bool | None = Field(
        None, description="Under `/me`: whether this patron's marks are kept"
    )
    carousels: list[FilledCarousel | Carousel]


class Items(_Reply):
    """A list of titles."""

    items: list[Card]


class ChosenRow(Items):
    """A row that was asked for by name."""

    type: str
    title: str
    reason: str


class Predictions(Items):
    """A patron's top-N."""

    personal: bool
