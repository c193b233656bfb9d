"""Turn the rows of a source into loans of stored titles."""

from collections.abc import Callable, Collection, Mapping
from functools import cache, lru_cache

from bookwheel.ingest.clean import fields
from bookwheel.ingest.clean.dates import Dates
from bookwheel.ingest.clean.fields import if_readable
from bookwheel.ingest.clean.ids import Ids
from bookwheel.ingest.report import SkippedError, UnsplitError
from bookwheel.records import NewLoan, Trace
from bookwheel.times import UNDATED

type Numbers = Callable[[str], Mapping[str, int]]

_NO_CHECKOUTS = {"renew", "renewal", "return", "checkin", "discharge", "localuse", "inhouseuse"}
_NO_CHECKOUTS |= {"payment", "writeoff", "hold", "recall", "transfer", "holdplaced", "placehold"}
_NO_CHECKOUTS |= {"retour", "prolongation", "renouvellement", "reservation"}
"""Not "returned" or "renewed", which some systems give as the state of a loan."""
_NO_READING: dict[str, tuple[Callable[[str], object], str]] = {
    "event": (lambda word: word.replace(" ", "") in _NO_CHECKOUTS, "a renewal, return or the like"),
    "op_code": (lambda word: word not in ("o", ""), "a renewal, return or the like"),
    "renewal": (fields.flag, "a renewal, return or the like"),
    "privacy": (lambda word: word in ("2", "never"), "the patron keeps no history"),
}
_UNKNOWN = {
    "title_id": "no imported title has this title_id. Import titles first or, if you have, "
    "check that both exports name a title by the same id",
    "copy_id": "no imported copy has this id. Import copies first or, if these are the ids of "
    "titles, say so with --column title_id=HEADER",
    "barcode": "no imported copy has this barcode. Import copies first",
}


class LoanCleaner:
    """A cleaner of rows that hold the fields in `names`. It adds bad ones to `traces`.

    `numbers` gives the number of the stored title for each value of `title_id`, `copy_id` or
    `barcode`.
    """

    def __init__(
        self,
        given: Collection[str],
        numbers: Numbers,
        dates: Dates,
        traces: set[Trace],
        *,
        check_digits: bool,
    ) -> None:
        self._marks, self._traces = [name for name in _NO_READING if name in given], traces
        self._numbers = {name: numbers(name) for name in _UNKNOWN if name in given}
        self._ids = [Ids(known, check_digits=check_digits) for known in self._numbers.values()]
        self._usual, self._read_time = next(iter(self._numbers.values())), dates.time
        self._earliest, self._latest = fields.loan_period()
        self._user, self._is_dated = cache(_user_id), "loaned_at" in given
        self.names = ("user_id", "loaned_at", *self._numbers, *self._marks)

    def clean(self, row: tuple[str, ...]) -> NewLoan:
        """The loan in a row. Raises ValueError, with the reason, if there is none."""
        marks = self._marks
        if marks and (reason := _no_reading(*zip(marks, row[-len(marks) :], strict=True))):
            raise SkippedError(reason)
        user_id = self._user(row[0])
        try:
            title, at = self._usual.get(row[2]) or self._title(row), self._time(row[1])
        except SkippedError:
            self.trace(row)
            raise
        if at == UNDATED and self._is_dated:  # its date may have gone missing since it was stored
            self.trace(row)
        return user_id, title, at

    def trace(self, row: tuple[str, ...] | ValueError) -> None:
        """Keep what can be read of a row that gives no loan, and yet may stand for a stored one."""
        if isinstance(row, ValueError):
            cells = row.cells if isinstance(row, UnsplitError) else ()  # any may be the patron
            named = {if_readable(_user_id, each) for each in cells} - {None}
            self._traces.update([*map(Trace, named)] or [Trace()])
            return
        user_id, title = if_readable(self._user, row[0]), if_readable(self._title, row)
        at = if_readable(self._time, row[1])
        self._traces.add(Trace(user_id, title, None if at == UNDATED else at))

    def _title(self, row: tuple[str, ...]) -> int:
        written = {name: cell.strip() for name, cell in zip(self._numbers, row[2:], strict=False)}
        for name, ids in zip(written, self._ids, strict=True):
            if number := self._numbers[name].get(ids.as_stored(written[name])):
                return number
        name = max(written, key=lambda name: written[name] not in fields.NULLS)
        if written[name] in fields.NULLS and row[1]:
            raise SkippedError("no title, as when the copy was weeded; a stored loan stays")
        fields.identifier(written[name], name)
        raise ValueError(_UNKNOWN[name])

    def _time(self, cell: str) -> int:
        at = self._read_time(cell) if cell else UNDATED
        if not self._earliest <= at <= self._latest and at != UNDATED:
            raise ValueError(fields.IMPLAUSIBLE)
        return at


def _user_id(cell: str) -> str:
    if cell.strip() in fields.NULLS:
        raise SkippedError("no patron, as on an anonymized loan")
    return fields.identifier(fields.code(cell), "user_id")


@lru_cache(1_000)
def _no_reading(*marks: tuple[str, str]) -> str | None:
    for name, value in marks:
        applies, reason = _NO_READING[name]
        if applies(fields.keyword(value)):
            return reason
    return None
