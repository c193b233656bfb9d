"""Authors as people say their names."""

import re
from functools import lru_cache

_NAME_NOISE = re.compile(r"\s*\(.*?\)|,?\s*(\b(b|d|ca|fl)\.\s*)?\d{3,4}\??\s*-.*$")
_SUFFIX = re.compile(r"(jr|sr|ii|iii|iv)\.?", re.IGNORECASE)


@lru_cache(10_000)
def byline(author: str) -> str:
    """An author as on a book's cover.

    >>> byline("Christie, Agatha, 1890-1976")
    'Agatha Christie'
    >>> byline("King, Martin Luther, Jr.")
    'Martin Luther King Jr.'
    >>> byline("Terry Pratchett, Neil Gaiman")
    'Terry Pratchett, Neil Gaiman'
    """
    name = _NAME_NOISE.sub("", author).strip(" ,") or author
    surname, *rest = (part.strip() for part in name.split(","))
    if not rest or ";" in name or _SUFFIX.fullmatch(rest[0]) or _two_people(surname, rest[0]):
        return name
    return " ".join((rest[0], surname, *filter(_SUFFIX.fullmatch, rest[1:])))


def _two_people(first: str, second: str) -> bool:
    """Two full names. A double surname looks the same, and is better left than garbled."""
    return all(re.fullmatch(r"\w{3,} \w{3,}", name) for name in (first, second))
