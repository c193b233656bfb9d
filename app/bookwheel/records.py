"""The records, and the closed vocabularies, that all layers share."""

from datetime import date
from typing import Literal, NamedTuple

Audience = Literal["child", "teen", "adult"]
Strategy = Literal["original", "diversity", "serendipity", "novelty", "combined", "long_tail"]
PickedBy = Literal["prediction", "collection", "diversity", "serendipity", "novelty", "long_tail"]
PresetName = Literal["library", "paper"]
Role = Literal["catalog", "staff"]
Source = Literal["predictions", "loans", "library"]
EventType = Literal["impression", "click", "not_interested"]


class Title(NamedTuple):
    """One catalog record, cleaned."""

    id: str
    title: str
    author: str | None = None
    genres: tuple[str, ...] = ()
    subjects: tuple[str, ...] = ()
    audience: Audience | None = None
    medium: str | None = None
    fiction: bool | None = None
    language: str | None = None
    year: int | None = None
    first_published: int | None = None
    added: date | None = None
    series: str | None = None
    series_number: float | None = None
    isbn: str | None = None
    work_id: str | None = None
    hidden: bool = False
    summary: str | None = None
    call_number: str | None = None
    publisher: str | None = None


class KeyedTitle(NamedTuple):
    """A title under its number, with the key that it shares with its namesakes."""

    number: int
    work_key: str
    title: Title


class Copy(NamedTuple):
    """One physical item of a title, cleaned."""

    id: str
    barcode: str | None
    title_id: str
    branch: str | None
    lendable: bool
    added: date | None
    audience: Audience | None
    medium: str | None
    call_number: str | None = None
    out: bool | None = None
    """Whether it is away from the shelf for now, as on loan."""
    current_branch: str | None = None
    """Where it stands, if that is not its own branch."""


class Holding(NamedTuple):
    """What one branch holds of one title."""

    title: int
    branch: str | None
    lendable: bool
    call_number: str | None = None


class Loan(NamedTuple):
    """A patron borrowed a title. `at` is in microseconds since 1970."""

    user_id: str
    title: int
    at: int


type NewLoan = tuple[str, int, int]
"""A `Loan`, or a plain tuple like it, of which a million are made a second sooner."""


class Trace(NamedTuple):
    """What could be read of a row that gave no loan. None stands for the rest."""

    user_id: str | None = None
    title: int | None = None
    at: int | None = None


class Borrowing(NamedTuple):
    """A loan or a hold, as the library's system has it."""

    id: int
    title_id: str
    """Empty where the system no longer knows it."""
    at: int


class History(NamedTuple):
    """All that the library's system tells of one patron."""

    user_id: str
    branch: str | None
    digest: str
    loans: list[Borrowing]
    holds: list[Borrowing]


class Preferences(NamedTuple):
    """What a reader has told us themselves."""

    titles: tuple[str, ...] = ()
    """The ids of those that they picked as liked."""
    genres: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    mediums: tuple[str, ...] = ()
