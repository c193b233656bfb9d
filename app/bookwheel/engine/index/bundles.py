"""Box sets, omnibuses and samplers, and which books they hold."""

import re
from collections.abc import Mapping
from typing import Any

from bookwheel.engine.index.text import fold, words

_RANGE = re.compile(
    r"(?:#|\b(?:books|bks|vols?|volumes?|tomes?|bande?|delen)\.? ?)"
    r"(\d{1,3}(?:\.\d)?) ?(?:[-–&]|to|and|a|et) ?#?(\d{1,3}(?:\.\d)?)\b"
)
_EXTRACTS = r"sampler|(free|chapter) (preview|excerpt)s?"
_KINDS = (
    rf"{_EXTRACTS}|box(ed)? ?set|omnibus|bundle|\d\W?(books?|in\W1)\b"
    r"|(complete|collected) (novels|series|works)|(two|three|four|five) (complete |great )?novels"
    r"|(duo|tri|tetra)log(y|ie|ia)|quartet\b|collection$|integrale|coffret|gesamtausgabe|sammelband"
)
_BUNDLE = re.compile(rf"{_RANGE.pattern}|\b(?:{_KINDS})|\w / \w.* / \w")
_OF_A_SERIES = re.compile(r"\b(book|vol|volume|part|tome) (\d+|one|two|three|[iv]+) (of|in|de)\b")
_EMPTY = frozenset(
    """the a an of and s le la les l de du des et der die das series saga cycle sequence chronicles
    trilogy trilogie quartet collection complete collected box boxed set boxset omnibus sampler
    bundle novels novel works book books volume volumes vol edition two three four five great
    integrale coffret""".split()  # noqa: SIM905
)


def is_bundle(title: str) -> bool:
    """Whether a title is that of several books in one, or of extracts from them.

    >>> is_bundle("Eragon & Eldest (Inheritance, #1-2)"), is_bundle("The Boxcar Children")
    (True, False)
    """
    text = fold(title)
    return bool(_BUNDLE.search(text)) and not _OF_A_SERIES.search(text)


def may_hold(bundle: Mapping[str, Any], book: Mapping[str, Any]) -> bool:
    """Whether a bundle has some of a book or of its earlier volumes, or names just its author."""
    return _names(bundle, book, earlier=True) or _telling(bundle["title"]) <= _telling(
        bundle["author"]
    )


def holds_whole(bundle: Mapping[str, Any], book: Mapping[str, Any]) -> bool:
    """Whether a bundle has all of a book by the same author."""
    return _names(bundle, book) and not re.search(_EXTRACTS, fold(bundle["title"]))


def _names(bundle: Mapping[str, Any], book: Mapping[str, Any], *, earlier: bool = False) -> bool:
    named, series = (
        _telling(f"{bundle['title']} {bundle['series'] or ''}"),
        _telling(book["series"]),
    )
    if series and series <= named:
        volumes, number = _RANGE.findall(fold(bundle["title"])), book["series_number"]
        if volumes and number is not None:
            return any(
                float(first) <= number and (earlier or number <= float(last))
                for first, last in volumes
            )
        return True
    title = _telling(book["title"].partition(":")[0])
    return bool(title) and title <= named


def _telling(text: str | None) -> set[str]:
    return {word for word in words(text or "") if word not in _EMPTY and not word.isdigit()}
