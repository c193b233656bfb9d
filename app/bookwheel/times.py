"""Times and days."""

from datetime import UTC, date, datetime, timedelta, tzinfo

SECOND = 1_000_000
"""Times are whole microseconds since 1970, in UTC."""
MINUTE, DAY = 60 * SECOND, 86_400 * SECOND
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
    """A stored time in a zone, or None if it is undated."""
    return None if time == UNDATED else (_EPOCH + time * _TICK).astimezone(zone)


def day_of(time: int, zone: tzinfo) -> date:
    """The day of a stored time, in a zone."""
    return (_EPOCH + time * _TICK).astimezone(zone).date()


def day_number(day: date) -> int:
    """Days since 1970."""
    return day.toordinal() - _EPOCH.toordinal()


def midnight(day: date, zone: tzinfo) -> int:
    """The time at which a day begins."""
    return to_time(datetime.combine(day, datetime.min.time()), zone)


def now() -> int:
    """The time now, as it is stored."""
    return to_time(datetime.now(UTC), UTC)
