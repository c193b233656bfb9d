"""The number of a volume in its series. What is not plainly one number is unknown."""

import re
from contextlib import suppress
from functools import cache, lru_cache

from roman_numerals import InvalidRomanNumeralError, RomanNumeral

from bookwheel.engine.index.text import fold, words
from bookwheel.ingest.clean import fields

_LABEL = (
    r"(?:v|vols?|volumes?|bk|book|n[or]?|num|number|numero|nummer|pt|part|partie|parte|t|tome|tomo"
    r"|livre|libro|band|bd|buch|teil|folge|heft|deel|dl|boek|ep|episode|issue|season|saison|the)"
)
_LABELS = re.compile(
    rf"^(?:{_LABEL}(?:\.|\b|(?=\d))[ .:#°]*(?=.)|[#第] ?)+|(?<=\S)\.? {_LABEL}$|[巻卷]$"
)
_AFTERWORD = re.compile(r" (?:of|sur|von|van|de) \d+$|(?: ?[:;]|,| -) \D{8,}$")
_NUMBER = re.compile(
    r"(\d{1,6}(?:\.\d+|,\d\d?)?|[.,]\d\d?)(e[+-]?0?\d)?(?:st|nd|rd|th|e|er|re|eme)?"
)
_FRACTIONS = {"½": ".5", " 1/2": ".5", "¼": ".25", "¾": ".75"}
_FRACTION = re.compile(f" ?({'|'.join(_FRACTIONS)})")
_LANGUAGES = ("en", "fr", "de", "nl", "es", "it", "pt")
_ROMAN_BELOW = 50  # L, C, D and M are more often letters


@lru_cache(5_000)
def volume(value: str) -> float | None:
    """The number in a value such as "bk. 3".

    >>> [volume(each) for each in ("v. 03", "1½", "Book twenty-one", "tome XI", "SE 1", "1-3")]
    [3.0, 1.5, 21.0, 11.0, None, None]
    """
    text = fold(_FRACTION.sub(lambda found: _FRACTIONS[found[1]], fields.text(value)[:200]))
    text = re.sub(r"[()\[\]]", "", text).rstrip(" .,;:")
    text = _LABELS.sub("", _AFTERWORD.sub("", text))
    if found := _NUMBER.fullmatch(text):
        return float(found[1].replace(",", ".") + (found[2] or ""))
    with suppress(InvalidRomanNumeralError, ValueError):
        roman = int(RomanNumeral.from_string(text))
        return float(roman) if roman < _ROMAN_BELOW else None
    spelling = "".join(words(text))
    return _spelled().get(spelling) if spelling.isalpha() else None


@cache
def _spelled() -> dict[str, float]:
    from unicode_rbnf import FormatPurpose, RbnfEngine  # slow to load

    return {
        "".join(words(spelling)): float(number)
        for engine in map(RbnfEngine.for_language, _LANGUAGES)
        for purpose in (FormatPurpose.CARDINAL, FormatPurpose.ORDINAL)
        for number in range(100)
        for spelling in engine.format_number(number, purpose).text_by_ruleset.values()
    }
