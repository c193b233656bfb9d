"""Find a stored id by the way that an export writes it."""

import re
from collections.abc import Collection

from bookwheel.ingest.clean import fields

_SIERRA_NUMBER = re.compile(r"\.?([bi])(\d{6,9})([xa]?)")


class Ids:
    """Stored ids, found also with a `.0` or, with `check_digits`, in any of Sierra's forms."""

    def __init__(self, stored: Collection[str], *, check_digits: bool) -> None:
        self._stored = stored
        loosely = stored if check_digits else ()
        self._by_record = {record: each for each in loosely for record in _sierra_records(each)}

    def as_stored(self, written: str) -> str:
        """The stored id that a written one means, or else the written one, tidied."""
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
