"""Authors as people say their names."""

import re
from functools import lru_cache

from bookwheel.engine.index.text import words

_NAME_NOISE = re.compile(r"\s*\(.*?\)|,?\s*(\b(b|d|ca|fl)\.\s*)?\d\d[\d.?]{1,2}\??\s*-.*$")
_SUFFIX = re.compile(r"(jr|sr|ii|iii|iv)\.?", re.IGNORECASE)
_AND = re.compile(r"[;&]| (?:and|with|et|und) ")
_HONORS = frozenset(("jr", "sr", "ii", "iii", "iv", "dr", "sir", "mr", "mrs", "phd", "md"))


@lru_cache(10_000)
def byline(author: str) -> str:
    """An author as on a book's cover. Of several in a catalog's order, the first.

    >>> byline("Christie, Agatha, 1890-1976"), byline("Marsh, Edith & Okafor, Ben")
    ('Agatha Christie', 'Edith Marsh')
    >>> byline("King, Martin Luther, Jr.")
    'Martin Luther King Jr.'
    >>> byline("Terry Pratchett, Neil Gaiman"), byline("Earth, Wind & Fire")
    ('Terry Pratchett, Neil Gaiman', 'Earth, Wind & Fire')
    """
    name = _NAME_NOISE.sub("", first_inverted(author)).strip(" ,") or author
    surname, *rest = (part.strip() for part in name.split(","))
    if not rest or _AND.search(name) or _SUFFIX.fullmatch(rest[0]) or _two_people(surname, rest[0]):
        return name
    return " ".join((rest[0], surname, *filter(_SUFFIX.fullmatch, rest[1:])))


def first_inverted(authors: str) -> str:
    """The first of several names if it has the surname first, or else all of the text."""
    first, *others = _AND.split(authors, maxsplit=1)
    is_list = others and "," in first.rstrip(", ") and " " in others[0].strip()
    return first.rstrip(", ") if is_list and not _two_people(*first.split(",")[:2]) else authors


@lru_cache(10_000)
def name_words(author: str) -> list[str]:
    """The words of the first author's name, from the first name to the surname.

    >>> name_words("Harari, Yuval N."), name_words("Dr. Seuss & Roy McKie")
    (['yuval', 'n', 'harari'], ['seuss'])
    """
    first = _AND.split(byline(author).partition(",")[0])[0]
    return [word for word in words(first) if word not in _HONORS] or words(author)


def _two_people(first: str, second: str) -> bool:
    """Two full names. A double surname looks the same, and is better left than garbled."""
    return all(re.fullmatch(r"\w{3,} \w{3,}", name.strip()) for name in (first, second))
