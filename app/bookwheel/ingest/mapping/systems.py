"""What is particular to each library system's exports."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from bookwheel.ingest.clean import fields


class System(NamedTuple):
    name: str
    headers: tuple[str, ...] = ()
    """Columns that give the system away."""
    misleading: tuple[str, ...] = ()
    """Columns that do not mean here what they usually do."""
    marc_id: str = "001"
    marc_mark: str = ""
    """Matches that whole field, with `$` before each subfield, only if this system wrote it."""
    marc_copies: tuple[str, Mapping[str, str]] = ("852", {"barcode": "p", "branch": "b"})
    not_lendable: tuple[str, ...] = ()
    """Status codes."""


ANY_SYSTEM = System("")
# fmt: off
SYSTEMS = {
    "koha": System(
        "Koha",
        headers=("biblionumber", "borrowernumber", "itemnumber"),
        misleading=("timestamp",),
        marc_id="999$c",
        marc_mark=r"(\$[ab][^$]*)*\$c\d+(\$d\d+)?",
        marc_copies=("952", {
            "copy_id": "9", "barcode": "p", "branch": "a", "added": "d", "withdrawn": "0",
            "lost": "1", "not_for_loan": "7", "shelf": "c", "collection": "8", "item_type": "y",
            "call_number": "o",
        }),
    ),
    "evergreen": System(
        "Evergreen",
        headers=("circlib", "targetcopy", "xactstart"),
        marc_id="901$c",
        marc_mark=r"(\$a[^$]*)?(\$b[^$]*)?\$c\d+(\$.*)?",
        marc_copies=("852", {
            "barcode": "p", "branch": "b", "shelf": "c", "item_type": "g", "call_number": "j",
            "status": "szx",
        }),
        not_lendable=("3", "4", "9", "13", "14", "16", "17"),
    ),
    "sierra": System(
        "Sierra",
        headers=("record", "recordbiblio", "recorditem", "opcode"),
        marc_id="907$a",
        marc_mark=r"\$a\.?b\d{6,}.*",
        marc_copies=("945", {
            "copy_id": "y", "barcode": "i", "branch": "l", "shelf": "l", "item_type": "t",
            "status": "s",
        }),
        not_lendable=("m", "n", "o", "s", "w", "z", "$"),
    ),
    "folio": System(
        "FOLIO",
        headers=("holdingsrecordid", "itemeffectivelocationidatcheckout"),
        misleading=("action",),
        marc_id="999$i",
        marc_mark=r".*\$i[\da-f]{8}-[\da-f-]{27}.*",
    ),
}
# fmt: on
SIERRA = SYSTEMS["sierra"]

_SIERRA_NUMBER = re.compile(r"\.?([bi])(\d{6,9})([xa]?)")


class Ids:
    """Finds a stored id by the way that a file writes it."""

    def __init__(self, stored: Iterable[str], system: System) -> None:
        self._stored = stored
        loosely = stored if system is SIERRA else ()
        self._by_record = {record: each for each in loosely for record in _sierra_records(each)}

    def as_stored(self, written: str) -> str:
        if written not in self._stored:
            written = fields.code(written)
        if not self._by_record or written in self._stored:
            return written
        found = (self._by_record.get(record) for record in _sierra_records(written))
        return next(filter(None, found), written)


def _sierra_records(written: str) -> list[str]:
    """The records that a number may mean, since its last digit may be a check digit.

    >>> _sierra_records(".b12345672"), _sierra_records("b1234567a")
    (['b12345672', 'b1234567'], ['b1234567'])
    """
    if not (match := _SIERRA_NUMBER.fullmatch(written)):
        return []
    kind, digits, letter = match.groups()
    check = sum(weight * int(digit) for weight, digit in enumerate(digits[-2::-1], 2)) % 11
    checked = not letter and len(digits) > 7 and check == int(digits[-1])
    return [kind + digits, kind + digits[:-1]] if checked else [kind + digits]
