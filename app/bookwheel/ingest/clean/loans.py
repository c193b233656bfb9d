"""Turn the rows of a table into loans of stored titles."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import tzinfo
from functools import cache, lru_cache
from typing import TypeVar

from bookwheel.ingest.clean import fields
from bookwheel.ingest.mapping.systems import Ids
from bookwheel.ingest.report import SkippedError
from bookwheel.ingest.sources.tables import Table
from bookwheel.store.catalog.copies import titles_by_copy
from bookwheel.store.catalog.titles import all_title_numbers
from bookwheel.store.db.database import Connection
from bookwheel.store.patrons.loans import NewLoan
from bookwheel.store.patrons.replace import Trace
from bookwheel.times import UNDATED

Cells = TypeVar("Cells")
Value = TypeVar("Value")

_NO_CHECKOUTS = {"renew", "renewal", "return", "checkin", "discharge", "localuse", "inhouseuse"}
_NO_CHECKOUTS |= {"payment", "writeoff", "hold", "recall", "transfer"}
_NO_CHECKOUTS |= {"retour", "prolongation", "renouvellement", "reservation"}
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


def clean_loans(
    connection: Connection,
    table: Table,
    zone: tzinfo,
    traced: Callable[[Trace], object] = lambda _: None,
) -> Iterator[NewLoan]:
    """`traced` is told of each row that may stand for a stored loan, and yet gives none."""
    marks = [name for name in _NO_READING if name in table.fields]
    numbers = {name: _numbers(connection, name) for name in _UNKNOWN if name in table.fields}
    ids = {name: Ids(known, table.system) for name, known in numbers.items()}
    usual, read_time = next(iter(numbers.values())), table.dates("loaned_at", zone).time
    earliest, latest = fields.loan_period()
    user_named, is_dated = cache(_user_id), "loaned_at" in table.fields

    def title_named(row: tuple[str, ...]) -> int:
        written = {name: cell.strip() for name, cell in zip(numbers, row[2:], strict=False)}
        for name, known in numbers.items():
            if number := known.get(ids[name].as_stored(written[name])):
                return number
        name = max(written, key=lambda name: written[name] not in fields.NULLS)
        if written[name] in fields.NULLS and row[1]:
            raise SkippedError("no title, as when the copy was weeded; a stored loan stays")
        fields.identifier(written[name], name)
        raise ValueError(_UNKNOWN[name])

    def time_of(row: tuple[str, ...]) -> int:
        at = read_time(row[1]) if row[1] else UNDATED
        if not earliest <= at <= latest and at != UNDATED:
            raise ValueError(fields.IMPLAUSIBLE)
        return at

    def clean(row: tuple[str, ...]) -> NewLoan:
        if marks and (reason := _no_reading(*zip(marks, row[-len(marks) :], strict=True))):
            raise SkippedError(reason)
        user_id = user_named(row[0])
        try:
            title, at = usual.get(row[2]) or title_named(row), time_of(row)
        except SkippedError:
            trace(row)
            raise
        if at == UNDATED and is_dated:  # its date may have gone missing since it was stored
            trace(row)
        return user_id, title, at

    def trace(row: tuple[str, ...] | ValueError) -> None:
        if isinstance(row, ValueError):
            traced(Trace())
            return
        at = _if_readable(time_of, row)
        at = None if at == UNDATED else at
        traced(Trace(_if_readable(user_named, row[0]), _if_readable(title_named, row), at))

    return table.report.convert(table.rows("user_id", "loaned_at", *numbers, *marks), clean, trace)


def _if_readable(read: Callable[[Cells], Value], cells: Cells) -> Value | None:
    with suppress(ValueError):
        return read(cells)
    return None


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


def _numbers(connection: Connection, name: str) -> dict[str, int]:
    if name == "title_id":
        return all_title_numbers(connection)
    return titles_by_copy(connection, barcodes_first=name == "barcode")
