"""Every failure that a user can cause or mend. A message names the cause and the way out."""

import re
import shlex
from collections.abc import Collection, Iterable, Mapping, Sequence
from difflib import get_close_matches
from itertools import islice
from typing import Any

_UNION_MEMBER = re.compile(r"function-\w+\[|constrained-")
"""How Pydantic names the choice of a union within a field's place."""
_PLAINER = {
    "extra_forbidden": "this name is unknown; check its spelling",
    "too_long": "there is room for {max_length} at most",
    "string_too_long": "use {max_length} characters at most",
    "string_pattern_mismatch": "this has a character or a form that cannot be used here",
}


class BookwheelError(Exception):
    """The command line prints it as one line; the API sends it as a problem document."""

    status = 500


class InvalidInputError(BookwheelError):
    status = 422


class MissingColumnsError(InvalidInputError):
    """A table lacks some fields. `likeliest` has a header for each, or a blank."""

    def __init__(self, cause: str, likeliest: Mapping[str, str]) -> None:
        self.cause, self.likeliest = cause, {k: name or "HEADER" for k, name in likeliest.items()}
        named = (f"--column {shlex.quote(f'{k}={name}')}" for k, name in self.likeliest.items())
        super().__init__(f"{cause} Name the columns with {' '.join(named)}")


class UnauthorizedError(BookwheelError):
    status = 401


class ForbiddenError(BookwheelError):
    status = 403


class NotFoundError(BookwheelError):
    status = 404


class ConflictError(BookwheelError):
    status = 409


class RateLimitedError(BookwheelError):
    status = 429


class UnavailableError(BookwheelError):
    status = 503


class BusyError(UnavailableError):
    """Another transaction holds a lock. Nothing was changed, so trying again is safe."""


class SettingsError(BookwheelError):
    pass


class SourceError(BookwheelError):
    """The library's system cannot be reached, or its answer cannot be trusted."""


class TrainingError(BookwheelError):
    pass


def near_miss(name: str, known: Collection[str]) -> str | None:
    """The known name that an unknown one was probably meant to be."""
    return next(iter(get_close_matches(name[:40].lower(), known, 1, 0.8)), None)


def refuse_misspelled(names: Iterable[str], known: Collection[str]) -> None:
    """Ignoring `audiance` would drop a guard. Names like none of ours may be another program's."""
    for name in islice((name for name in names if name not in known), 30):
        if meant := near_miss(name, known):
            raise ValueError(f"a name is nearly `{meant}`; write just that")


def first_complaint(errors: Sequence[Mapping[str, Any]]) -> str:
    """Pydantic's first error, without the input, which may be a secret or a patron's id."""
    parts = (str(part) for part in errors[0]["loc"])
    place = ".".join(part[:40] for part in parts if not _UNION_MEMBER.match(part))
    plainer = _PLAINER.get(errors[0].get("type", ""), "").format_map(errors[0].get("ctx", {}))
    message = plainer or errors[0]["msg"].removeprefix("Value error, ")
    return f"{place}: {message}".removeprefix(": ").encode(errors="replace").decode()
