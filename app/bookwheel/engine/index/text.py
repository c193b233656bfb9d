"""Comparing catalog text regardless of how it was typed."""

import re
import unicodedata

_ACCENTS = re.compile("[\u0300-\u036f\ufe20-\ufe2f]")
_WORD = re.compile(r"\w+")


def fold(text: str) -> str:
    """Without case or accents.

    >>> fold("Brontë")
    'bronte'
    """
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))


def words(text: str) -> list[str]:
    """The folded words of a text.

    >>> words("L'Étranger, 2")
    ['l', 'etranger', '2']
    """
    return _WORD.findall(fold(text))
