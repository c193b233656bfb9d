"""Whom a book is for, from the words of a column or a note. Doubt means unknown."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Literal

from bookwheel.engine.index.text import fold, words
from bookwheel.ingest.clean.vocabulary import AUDIENCES
from bookwheel.records import Audience

Evidence = Audience | Literal["doubt"] | None

_OLDEST_FIRST: tuple[Audience, ...] = ("adult", "teen", "child")
_TEEN_FROM, _ADULT_FROM, _TEEN_MIDDLE = 12, 18, 13
_SCHOOL_AGE = 5
_SMALL_PARTS_AGE = 6

_SOURCE = re.compile(r"--(?!\d)|[—(\[]")
"""What follows names who says so."""
_CLAUSE = re.compile(r"[;/]|(?<!\bgr)[.,](?!\d)")
_UNIT = r"(months?|mos?|mois|monaten?|maanden|meses|years?|yrs?|ans|jaar|jahren?|anos)"
_AGE_WORDS = re.compile(
    rf"\d{{1,3}}(st|nd|rd|th)?|{_UNIT}|ages?|aged|grades?|gr|k|pre|prek|preschool|kindergarten"
    r"|birth|newborn|and|up|or|to|through|older|old|over|above|plus|from|for|in|of|interest|level"
    r"|recommended|suitable|suggested|intended|ideal|best|readers?|listeners?|child|children|kids"
    r"|teens?|young|a|partir|de|des|et|pour|enfants|vanaf|tot|ab|bis|von|para|ninos|y|mas"
)
"""A statement of ages has no other words, so it is about nobody else and forbids nothing."""
_SHOWS_AGES = re.compile(rf"\b({_UNIT}|age[sd]?|grades?|gr|k|prek|up|plus|ab|vanaf|older|over)\b")
_AGES, _GRADES = re.compile(rf"\b({_UNIT}|age[sd]?)\b"), re.compile(r"\b(grades?|gr|k|prek)\b")
_BELOW_SCHOOL = re.compile(r"\b(k|prek|preschool|kindergarten|birth|newborn)\b")
_IN_MONTHS = re.compile(r"(\d+) (?:(?:to |a |bis |tot )?(\d+) )?(?=mo|maand|mes)")
_FORBIDS = re.compile(
    r"\b(not|no|non|pas|nicht|niet|unsuitable|inappropriate|restricted|prohibited|forbidden"
    r"|interdite?s?|deconseillee?s?|ungeeignet|prohibid[ao]|keine|keep away)\b"
)
_GROWN_UPS = re.compile(
    r"\b(parents?|mothers?|fathers?|caregivers?|teachers?|educators?|librarians?|professionals?"
    r"|therapists?|counselors?|adults|adult \w+|mature|explicit|rated r|^r$|r rated"
    r"|rating r|nc ?17|pg ?13|tv ma|tv 14|adultes|enseignante?s?|educateurs?|eltern|lehr(er|kr)\w*"
    r"|erzieher\w*|erwachsene\w*|ouders|leerkrachten|leraren|padres|maestros|docentes"
    r"|advisory|(fsk|usk|pegi) 1\d|college|staff|tutors?|professeurs?|profesores|padagog\w*)\b"
)
_TEENS = re.compile(r"(?<!pre )\b(teen\w*|young adults?|adolescents?|high school|jugendliche)\b")
_YOUNG_ADULTS = re.compile(r"\b(young|jeunes?|junge) (adulte?s?|erwachsene)\b")


@lru_cache(5_000)
def read_note(note: str, unit: str = "") -> Evidence:
    """The audience that a note names, "doubt" if it rules out the young, or None.

    `unit` is `ages` or `grades`, where the note's field says what bare numbers are.

    >>> [read_note(each) for each in ("Young Adult", "Ages 4-8", "18 months and up", "General")]
    ['teen', 'child', 'child', None]
    >>> read_note("9-12", "grades"), read_note("For parents of children ages 2-6")
    ('teen', 'doubt')
    """
    text = fold(note[:1_000]).replace("+", " plus")
    plain = " ".join(words(text))
    if named := AUDIENCES.find(plain):
        return named
    ages = [int(number) for number in re.findall(r"\d{1,3}", plain)]
    choking_hazard = ages and max(ages) <= _SMALL_PARTS_AGE
    if _GROWN_UPS.search(_YOUNG_ADULTS.sub("", plain)):
        return "doubt"
    if _FORBIDS.search(plain):
        return None if choking_hazard else "doubt"
    statement = _CLAUSE.split(_SOURCE.split(text)[0] or text)
    clauses = [clause for each in statement if (clause := " ".join(words(each)))]
    found = [AUDIENCES.find(each) or _by_age(each, unit) for each in clauses]
    if "doubt" in found:
        return "doubt"
    audience = settle([*found, "teen" if _TEENS.search(plain) else None])
    # What we cannot read may say whom those ages are about.
    return None if audience == "child" and None in found else audience


def settle(evidence: Iterable[Evidence]) -> Audience | None:
    """The oldest audience that is named. A doubt rules out the young ones.

    >>> settle(["child", None, "teen"]), settle(["child", "doubt"]), settle(["adult", "doubt"])
    ('teen', None, 'adult')
    """
    return _oldest(frozenset(evidence))


@cache
def _oldest(found: frozenset[Evidence]) -> Audience | None:
    possible = _OLDEST_FIRST[:1] if "doubt" in found else _OLDEST_FIRST
    return next((each for each in possible if each in found), None)


def _by_age(clause: str, unit: str) -> Evidence:
    is_plain = all(map(_AGE_WORDS.fullmatch, clause.split()))
    if not ((unit and is_plain) or _SHOWS_AGES.search(clause)):
        return None
    in_years = _IN_MONTHS.sub(_as_years, clause)
    in_grades = _GRADES.search(clause) or (unit == "grades" and not _AGES.search(clause))
    offset = _SCHOOL_AGE if in_grades else 0
    ages = [int(number) + offset for number in re.findall(r"\b\d{1,3}(?!\d)", in_years)]
    ages += [0] * bool(_BELOW_SCHOOL.search(clause))
    if not ages:
        return None
    youngest, oldest = min(ages), max(ages)
    if not is_plain:  # enough to doubt that it is a child's book, and never to say so
        return "doubt" if youngest >= _TEEN_FROM else None
    if youngest >= _ADULT_FROM:
        return "adult"
    # A range into adulthood, such as 9 to 99, is open, and its middle means nothing.
    mostly_teen = oldest <= _ADULT_FROM and youngest + oldest >= 2 * _TEEN_MIDDLE
    return "teen" if youngest >= _TEEN_FROM or mostly_teen else "child"


def _as_years(months: re.Match[str]) -> str:
    return "".join(f"{int(number) // 12} " for number in months.groups() if number)
