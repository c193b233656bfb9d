"""The closed vocabularies that files, settings, routes and the engine share."""

from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import Literal, NamedTuple

Audience = Literal["child", "teen", "adult"]
Strategy = Literal["original", "diversity", "serendipity", "novelty", "combined", "long_tail"]
PickedBy = Literal["prediction", "collection", "diversity", "serendipity", "novelty", "long_tail"]
PresetName = Literal["library", "paper"]
Role = Literal["catalog", "staff"]
RowType = Literal[
    "genre", "subject", "author", "event", "list", "top_picks", "series", "like", "new", "popular"
]
Source = Literal["predictions", "loans", "library"]
EventType = Literal["impression", "click", "not_interested"]

DAY = 86_400_000_000
"""Times are whole microseconds since 1970, in UTC."""
UNDATED = -(2**62)
"""The time of a loan that has none. It sorts before every real one."""

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_NAIVE_EPOCH = _EPOCH.replace(tzinfo=None)
_TICK = timedelta(microseconds=1)
_NO_OFFSET = timedelta()


def to_time(moment: datetime, zone: tzinfo) -> int:
    """A moment without a time zone is in `zone`. Of an hour that is repeated, it is the first."""
    if moment.tzinfo:
        return (moment - _EPOCH) // _TICK
    return (moment - _NAIVE_EPOCH - (zone.utcoffset(moment) or _NO_OFFSET)) // _TICK


def to_datetime(time: int, zone: tzinfo = UTC) -> datetime | None:
    return None if time == UNDATED else (_EPOCH + time * _TICK).astimezone(zone)


def day_of(time: int, zone: tzinfo) -> date:
    return (_EPOCH + time * _TICK).astimezone(zone).date()


def day_number(day: date) -> int:
    """Days since 1970."""
    return day.toordinal() - _EPOCH.toordinal()


def midnight(day: date, zone: tzinfo) -> int:
    """The time at which a day begins."""
    return to_time(datetime.combine(day, datetime.min.time()), zone)


def now() -> int:
    return to_time(datetime.now(UTC), UTC)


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


class Holding(NamedTuple):
    """What one branch holds of one title."""

    title: int
    branch: str | None
    lendable: bool
    added: date | None


class Loan(NamedTuple):
    user_id: str
    title: int
    at: int
