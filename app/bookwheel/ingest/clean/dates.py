"""Dates and times, as people and library systems write them."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache

from dateutil import parser

from bookwheel.engine.index.text import fold
from bookwheel.errors import InvalidInputError
from bookwheel.ingest.clean import fields
from bookwheel.times import UNDATED, to_datetime, to_time

_CLOCK = re.compile(
    r"T?((?<!\d)\d\d?[:h]\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AaPp]\.?[Mm]\b\.?)?"
    r"(?: ?(?:Z|UTC|GMT)?(?:[+-]\d\d(?::?\d\d)?)?)?)(?: [A-Z]{1,3}T\b)?"
)
_DAY_AND_MONTH = re.compile(r"\D*(\d\d?)[-/., ] ?(\d\d?)[-/., ] ?(\d{4}|\d\d)\b(?!:)")
_UNAMBIGUOUS = re.compile(r".*[^\W\d]{3}|\s*(1[89]|20)\d\d(\D|\d{4})")  # a month, or the year first
_NO_DATE = re.compile(r"[-/.:0\s]*")
_SERIAL = re.compile(r"(?!1[89]\d\d\b|20\d\d\b)\d{4,5}([.,]\d+)?")
_UNIX = re.compile(r"(?=\d{9,10}\b|\d{13}$)(\d{9,10})(\.\d+|\d{3})?")
_SERIAL_ZERO = datetime.combine(date(1899, 12, 30), time())

_MONTHS = """janvier janv januar enero ene januari gennaio
    fevrier fevr fev februar febrero februari febbraio
    mars marz marzo maart mrt
    avril avr abril abr aprile
    mai mayo mei maggio
    juin juni junio giugno
    juillet juil juli julio luglio
    aout agosto ago augustus
    septembre septiembre settembre
    octobre oktober okt octubre ottobre
    novembre noviembre
    decembre dezember dez diciembre dic dicembre"""
_FILLERS = "lundi mardi mercredi jeudi vendredi samedi dimanche le er a de um om"


class _Words(parser.parserinfo):
    """English, French, German, Spanish, Dutch and Italian months, without accents."""

    MONTHS = [  # noqa: RUF012
        (*english, *others.split())  # type: ignore[misc]
        for english, others in zip(parser.parserinfo.MONTHS, _MONTHS.splitlines(), strict=True)
    ]
    JUMP = parser.parserinfo.JUMP + _FILLERS.split()
    AMPM = [("am",), ("pm",)]  # type: ignore[list-item]  # noqa: RUF012


_PARSER = parser.parser(_Words())


class Dates:
    """A reader of one column's dates, whose other values settle whether 03/04 is in March."""

    def __init__(
        self,
        order: str | None = None,
        column: Callable[[], Iterable[str]] = tuple,
        name: str = "",
        zone: tzinfo = UTC,
    ) -> None:
        self._order, self._column, self._name, self._zone = order, column, name, zone
        self._day = lru_cache(50_000)(self._read_day)
        self.day = lru_cache(10_000)(self._calendar_day)

    def time(self, text: str) -> int:
        """The time in microseconds, or `UNDATED`. Without a zone, it is in the column's."""
        if text[4:5] == "-":
            try:
                return to_time(datetime.fromisoformat(text), self._zone)
            except ValueError:
                pass
        try:
            return self._spelled(fields.text(text, limit=100))
        except ValueError, OverflowError:
            raise ValueError("the date cannot be read") from None

    def _calendar_day(self, text: str) -> date | None:
        with suppress(ValueError, OverflowError):
            moment = to_datetime(self.time(_CLOCK.sub("", text[:100]).strip()), self._zone)
            return moment.date() if moment and moment.year >= 1800 else None
        return None

    def _spelled(self, text: str) -> int:
        """Days and times of day repeat, so each is parsed once."""
        if _NO_DATE.fullmatch(text):
            return UNDATED
        if clock := _CLOCK.search(text):
            day = text[: clock.start()] + text[clock.end() :]
            moment = datetime.combine(self._day(day), _time_of_day(clock[1].replace("h", ":")))
        elif _SERIAL.fullmatch(text):
            seconds = round(float(text.replace(",", ".")) * 86_400)
            moment = _SERIAL_ZERO + timedelta(seconds=seconds)
        elif unix := _UNIX.fullmatch(text):
            return int(unix[1]) * 1_000_000
        else:
            moment = self._day(text)
        return to_time(moment, self._zone)

    def _read_day(self, text: str) -> datetime:
        today = datetime.now(UTC)
        if numbers := _DAY_AND_MONTH.match(text):
            day, month, year = map(int, numbers.groups())
            if day != month and self._settled(text[numbers.start(1) :]) == "mdy":
                day, month = month, day
            if year < 100:
                year += 2000 if year <= today.year - 2000 else 1900
            return datetime.combine(date(year, month, day), time())
        if not _UNAMBIGUOUS.match(text := fold(text)):
            raise ValueError("the order of the numbers is unknown")
        defaults = (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 3, tzinfo=UTC))
        one, other = (_PARSER.parse(text, default=each, ignoretz=True) for each in defaults)
        if one != other:
            raise ValueError("part of the date is missing")
        one = one.replace(tzinfo=None)
        return one.replace(year=one.year - 100) if one.year > today.year + 20 else one

    def _settled(self, text: str) -> str:
        if not self._order:
            votes = Counter(map(_order_shown, self._column()))
            votes[_order_shown(text)] += 1
            self._order = max(("dmy", "mdy"), key=votes.__getitem__)
            if votes[self._order] <= 10 * min(votes["dmy"], votes["mdy"]):  # allow a few slips
                raise InvalidInputError(
                    f"{self._name}the dates do not settle whether {text.strip()[:10]} has the day "
                    "or the month first. Say so with --date-order dmy or --date-order mdy."
                )
        return self._order


def _order_shown(text: str) -> str | None:
    numbers = _DAY_AND_MONTH.match(text)
    first, second = (int(numbers[1]), int(numbers[2])) if numbers else (0, 0)
    return "dmy" if second <= 12 < first else "mdy" if first <= 12 < second else None


@lru_cache(90_000)
def _time_of_day(clock: str) -> time:
    with suppress(ValueError):
        return time.fromisoformat(clock)
    plain = re.sub("(UTC|GMT)(?=[+-])", "", clock)  # dateutil would reverse the sign
    return parser.parse(f"1970-01-01 {plain}").timetz()
