"""What staff decide: lists, events, blocks, read-alikes, headings and sensitive topics."""

from datetime import date, timedelta
from functools import cached_property
from typing import Annotated, Literal, Self

from dateutil.easter import easter
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)

from bookwheel.engine.index.bylines import byline
from bookwheel.engine.index.text import fold
from bookwheel.engine.rules.topics import SENSITIVE_TOPICS

Line = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True, min_length=1, max_length=500, pattern=r"^[^\x00-\x1f]*$"
    ),
]


def _real_day(month_day: str) -> str:
    try:
        date.fromisoformat(f"2000-{month_day}")
    except ValueError:
        raise ValueError("that month has no such day") from None
    return month_day


def _some_titles(titles: tuple[str, ...]) -> tuple[str, ...]:
    if not titles:
        raise ValueError("add at least one title")
    return titles


Note = Annotated[Line, Field(max_length=200)]
MonthDay = Annotated[str, Field(pattern=r"^\d\d-\d\d$"), AfterValidator(_real_day)]
FeastOffset = Annotated[int, Field(ge=-120, le=120)]


class _Entry(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class SeasonalRow(_Entry):
    """A row that returns each year, for titles with any of its genres or subjects."""

    heading: Line
    feast: Literal["easter"] | None = None
    """With a feast, `start` and `end` are days from it. Without, they are month and day."""
    start: MonthDay | FeastOffset
    end: MonthDay | FeastOffset
    genres: tuple[Line, ...] = Field((), max_length=50)
    subjects: tuple[Line, ...] = Field((), max_length=50)

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if {type(self.start), type(self.end)} != {int if self.feast else str}:
            raise ValueError("give start and end as MM-DD, or as days from a feast")
        if self.feast and int(self.start) > int(self.end):
            raise ValueError("the first day must not be after the last")
        if not self.genres + self.subjects:
            raise ValueError("give at least one genre or subject")
        return self

    def active(self, today: date) -> bool:
        """Whether it is in season."""
        if self.feast:
            feasts = (easter(today.year), easter(today.year + 1))
            start, end = timedelta(int(self.start)), timedelta(int(self.end))
            return any(start <= today - feast <= end for feast in feasts)
        first, last, now = str(self.start), str(self.end), today.isoformat()[5:]
        return first <= now <= last if first <= last else now >= first or now <= last


class StaffList(_Entry):
    """A row of titles that staff chose, between two optional dates."""

    heading: Line
    titles: Annotated[tuple[Line, ...], Field(max_length=200), AfterValidator(_some_titles)]
    start: date | None = None
    end: date | None = None
    notes: dict[Line, Note] = Field({}, max_length=200)
    """For patrons, by title id."""

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if self.start and self.end and self.start > self.end:
            raise ValueError("the first day must not be after the last")
        return self

    def active(self, today: date, public_by: date) -> bool:
        """Whatever day is asked for, a list must have started by `public_by`."""
        return (self.start or date.min) <= min(today, public_by) and today <= (self.end or today)


class Alike(_Entry):
    """Staff's word on one read-alike of a title. It holds for all editions of both."""

    title: Line
    other: Line
    pinned: bool
    """If not, it is removed."""

    @model_validator(mode="after")
    def _two_titles(self) -> Self:
        if self.title == self.other:
            raise ValueError("a title is no read-alike of itself")
        return self


CALENDAR = (
    SeasonalRow(
        heading="Love stories", start="02-01", end="02-14", genres=("Romance", "Love stories")
    ),
    SeasonalRow(
        heading="Spring and Easter",
        feast="easter",
        start=-14,
        end=1,
        subjects=("Easter", "Spring", "Rabbits", "Gardens", "Gardening"),
    ),
    SeasonalRow(heading="Poetry month", start="04-01", end="04-30", genres=("Poetry",)),
    SeasonalRow(
        heading="Summer reading",
        start="06-21",
        end="08-15",
        subjects=("Summer", "Vacations", "Beaches", "Camping", "Islands"),
    ),
    SeasonalRow(
        heading="Halloween",
        start="10-17",
        end="10-31",
        genres=("Horror", "Ghost stories"),
        subjects=("Halloween", "Ghosts", "Witches", "Vampires", "Monsters"),
    ),
    SeasonalRow(
        heading="Winter holidays",
        start="12-01",
        end="01-01",
        genres=("Christmas stories",),
        subjects=("Christmas", "Hanukkah", "Kwanzaa", "Winter", "Snow"),
    ),
)


class Curation(_Entry):
    """All that staff have decided."""

    lists: tuple[StaffList, ...] = Field((), max_length=100)
    events: tuple[SeasonalRow, ...] = Field(CALENDAR, max_length=100)
    blocked: tuple[Line, ...] = Field((), max_length=10_000)
    """Title ids. Blocking one edition blocks the work."""
    renamed: dict[Line, Line] = Field({}, max_length=5_000)
    hidden: tuple[Line, ...] = Field((), max_length=5_000)
    """Genres, subjects and authors that head no row."""
    alikes: tuple[Alike, ...] = Field((), max_length=5_000)
    sensitive: tuple[Line, ...] = Field(SENSITIVE_TOPICS, max_length=5_000)
    allowed: tuple[Line, ...] = Field((), max_length=5_000)
    """Genres, subjects, authors and titles that a personal heading may name."""

    @model_validator(mode="after")
    def _distinct_headings(self) -> Self:
        for entries in (self.lists, self.events):
            if len({entry.heading for entry in entries}) < len(entries):
                raise ValueError("give each list and each event a heading of its own")
        return self

    def shown_as(self, value: str) -> str:
        """A genre, subject or author under the name that staff prefer."""
        return self._renamed.get(fold(value), value) if self.renamed else value

    def byline_of(self, author: str) -> str:
        """An author as on a cover, or else just as staff wrote the name."""
        return self._renamed.get(fold(author)) or byline(author)

    def hides(self, value: str) -> bool:
        """Whether a heading is hidden, by the catalog's name for it or by staff's."""
        return bool(self.hidden) and fold(self.shown_as(value)) in self._hidden

    @cached_property
    def _hidden(self) -> set[str]:
        return {fold(self.shown_as(name)) for name in self.hidden}

    @cached_property
    def _renamed(self) -> dict[str, str]:
        return {fold(old): new for old, new in self.renamed.items()}
