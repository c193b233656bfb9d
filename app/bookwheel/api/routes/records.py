"""Routes that keep titles and loans up to date between imports."""

from datetime import UTC, date, datetime
from typing import Annotated, Self

from fastapi import Body, Request
from pydantic import AfterValidator, BaseModel, Field, model_validator

from bookwheel.api.routes.replies import StoredTitle
from bookwheel.api.routing import TitleId, router_for, services
from bookwheel.engine.index.classes import with_class
from bookwheel.errors import InvalidInputError, refuse_misspelled
from bookwheel.ingest.clean import fields
from bookwheel.ingest.clean.titles import clean_title, unreadable
from bookwheel.ingest.load.batches import post_copies
from bookwheel.records import Audience
from bookwheel.service import records
from bookwheel.times import to_time

router = router_for("catalog", tag="Titles and loans")

Id = Annotated[str, AfterValidator(lambda text: fields.identifier(text, typed=False))]
Text = Annotated[str, Field(max_length=500), AfterValidator(fields.text)]
Year = Annotated[int, Field(gt=-10_000, lt=2100)]


def _plausible(moment: datetime) -> datetime:
    earliest, latest = fields.loan_period()
    if not earliest <= to_time(moment, UTC) <= latest:  # which leave room for any zone
        raise ValueError(fields.IMPLAUSIBLE)
    return moment


class NewLoan(BaseModel, extra="allow"):
    """A loan to store."""

    user_id: Id = Field(examples=["42"])
    title_id: Id = Field(examples=["b1234567"])
    loaned_at: Annotated[datetime, AfterValidator(_plausible)] | None = Field(
        None,
        description="Without a zone, in the library's. "
        "Left out, the loan is happening now, or repeats one of the last hour",
    )

    @model_validator(mode="after")
    def _dated_as_meant(self) -> Self:
        if self.model_extra and "loaned_at" not in self.model_fields_set:
            raise ValueError("an unknown field may hold the time; give `loaned_at`, or null")
        return self


class LoanCounts(BaseModel):
    """What became of the loans that were sent."""

    added: int
    repeated: int
    withheld: int = Field(description="Not kept: anonymous, erased, opted out or too old")


class NewTitle(BaseModel, extra="allow"):
    """A title to add or replace."""

    title: str = Field(examples=["Death on the Nile"])
    author: str | None = Field(None, examples=["Christie, Agatha"])
    genres: list[str] | str | None = Field(None, examples=[["Mystery"]])
    subjects: list[str] | str | None = Field(None, examples=[["Private investigators", "Egypt"]])
    audience: Audience | None = None
    medium: str | None = None
    fiction: bool | None = None
    language: str | None = None
    year: Year | None = None
    first_published: Year | None = None
    added: date | None = None
    series: str | None = None
    series_number: float | None = Field(None, ge=0, lt=1e6, allow_inf_nan=False)
    isbn: str | None = None
    work_id: str | None = None
    hidden: bool = False
    summary: str | None = Field(None, description="Kept as plain text, up to 2,000 characters")
    call_number: str | None = None
    publisher: str | None = None


class NewCopy(BaseModel, extra="allow"):
    """A copy to add or update."""

    copy_id: Id = Field(examples=["i7654321"])
    title_id: Id = Field(examples=["b1234567"])
    branch: Text | None = Field(None, description="Left out, it stays", examples=["Central"])
    status: Text = Field(
        description="Such as `available`, `checked out`, `in transit` or `lost`",
        examples=["checked out"],
    )
    call_number: Text | None = Field(None, description="Left out, it stays")

    @model_validator(mode="after")
    def _spelled_as_meant(self) -> Self:
        refuse_misspelled(self.model_extra or (), NewCopy.model_fields)
        if not fields.keyword(self.status):
            raise ValueError("status is blank")
        return self

    def row(self) -> dict[str, str]:
        """As a file of copies would have it."""
        return {name: getattr(self, name) or "" for name in NewCopy.model_fields}


@router.post("/copies", status_code=204)
async def put_copies(
    request: Request, copies: Annotated[list[NewCopy], Body(max_length=10_000)]
) -> None:
    """Record where copies are, all or none. Send every change; an empty list says there is none."""
    await services(request).runtime.write(post_copies, [copy.row() for copy in copies])


@router.post("/loans")
async def add_loans(
    request: Request, loans: Annotated[list[NewLoan], Body(max_length=10_000)]
) -> LoanCounts:
    """Record loans, all or none. They count from the next request. Repeats are harmless."""
    zone = services(request).runtime.database.policy.zone
    posted = [
        records.PostedLoan(
            loan.user_id,
            loan.title_id,
            to_time(loan.loaned_at, zone) if loan.loaned_at else None,
        )
        for loan in loans
    ]
    return LoanCounts(
        **(await services(request).runtime.write(records.post_loans, posted))._asdict()
    )


@router.get("/titles/{title_id:id}")
async def read_title(request: Request, title_id: TitleId) -> StoredTitle:
    """A title as it is stored."""
    return StoredTitle(
        **(await services(request).runtime.read(records.read_title, title_id))._asdict()
    )


@router.put("/titles/{title_id:id}")
async def put_title(request: Request, title_id: TitleId, record: NewTitle) -> StoredTitle:
    """Add a title or replace its record. No training is needed."""
    row = record.model_dump(include=set(NewTitle.model_fields)) | {"title_id": title_id}
    try:
        refuse_misspelled(record.model_extra or (), NewTitle.model_fields)
        title = clean_title(row)
        for name in unreadable(row, title):
            raise ValueError(f"{name} cannot be read")
    except ValueError as error:
        raise InvalidInputError(f"The title was not stored: {error}.") from None
    await services(request).runtime.write(records.put_title, title)
    return StoredTitle(**with_class(title)._asdict())


@router.delete("/titles/{title_id:id}", status_code=204)
async def withdraw_title(request: Request, title_id: TitleId) -> None:
    """Stop showing a title. Loans of it still inform recommendations."""
    await services(request).runtime.write(records.withdraw_title, title_id)
