"""A carousel's id is its row, encrypted. It tells a log nothing, and needs nothing stored."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import suppress
from typing import NamedTuple

import orjson
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV

from bookwheel.engine.carousels.rows import Row
from bookwheel.errors import NotFoundError
from bookwheel.secret import Secret

NOBODY = b"nobody"
"""The owner of a page that was made for a list of titles. Its rows cannot be fetched."""

_BLOCK = 24
"""Padding to this keeps an id's length from giving the heading away."""


class Opened(NamedTuple):
    """What an id holds."""

    row: Row
    experiment: str = ""
    """The one under which its page was made."""


class RowIds:
    """Makes and reads the ids of carousels."""

    def __init__(self, secret: Secret) -> None:
        self._cipher = AESSIV(secret.derive("carousel"))

    def seal(self, row: Row, owner: bytes | None, experiment: str = "") -> str:
        """A personal row's id opens only for its owner."""
        plain = orjson.dumps((*row, experiment) if experiment else tuple(row))
        sealed = self._cipher.encrypt(plain + b" " * (-len(plain) % _BLOCK), [owner or b"anyone"])
        return urlsafe_b64encode(sealed).decode().rstrip("=")

    def open(self, row_id: str, *owners: bytes | None) -> Opened:
        """What an id holds, if it is anyone's or one of these owners'."""
        for owner in filter(None, (*owners, b"anyone")):
            with suppress(InvalidTag, ValueError):
                plain = self._cipher.decrypt(urlsafe_b64decode(row_id + "=="), [owner])
                fields, length = orjson.loads(plain), len(Row._fields)
                return Opened(row_from(fields[:length]), *fields[length:])
        raise NotFoundError("There is no such carousel. Take its id from the list of carousels.")


def row_from(fields: list[object]) -> Row:
    return Row._make(tuple(field) if isinstance(field, list) else field for field in fields)
