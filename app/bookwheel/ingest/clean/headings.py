"""Genres and subjects, and what else a catalog's headings tell.

A value with no mark of cataloging (a subdivision, a closing period, the name of a vocabulary)
is the library's own, and stays as it is.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, dropwhile
from operator import itemgetter
from typing import NamedTuple

from bookwheel.engine.rules.headings import SUBDIVIDER, is_form_term
from bookwheel.ingest.clean import fields, vocabulary
from bookwheel.ingest.clean.audiences import settle
from bookwheel.ingest.clean.names import trimmed
from bookwheel.records import Audience

LIST_LIMIT = 100_000

_KINDS = (" fiction", " stories", " films", " television programs")
_STUDIES = ("criticism", "literary criticism", "bibliograph")
_LIFE_DATES = re.compile(r"(?<=, )([^,(]+)(, \d{4}-(\d{4})?| \(?\d{4}-(\d{4})?\)?)$")
_OPEN_DATES = re.compile(r",? \(?(\d[\d.]{3}-\.{2,4}|\d\d\.\.-\d{4})\)?")
_NAMED_PERIOD = re.compile(r"(\D{4,}?)(, | \()\d{3,4}\b.*")
_SEPARATOR = re.compile(r"[;|]")
_LIST_COMMA = re.compile(r",(?! ?\d{3,4}\??-)")  # not that before a span of years
_SUBDIVISION = re.compile(r"--| (?:[—–>]|\*\*) |(?<=\w)—")
_BISAC = re.compile(r"[A-Z][A-Z &,'-]+ / (?=.*[a-z])|[A-Z ]*FICTION / ")
_SOURCE = re.compile(r"^880-\d\d\S* |(?<=[.)\d]) (fast|lcgft|gsafd|bisacsh|sears|rvm\w*|ram)\b.*")
_RUN_ON = re.compile(
    r" (?=(?:Juvenile \w+|Fiction|Drama|Poetry|Humor|Biography|History|Comic books|Periodicals"
    r"|Guidebooks|Pictorial works|Handbooks|Case studies|Congresses|Maps|Anecdotes|Dictionaries"
    r"|Criticism and|Description and|Politics and|Social (?:life|aspects|conditions)|Study and"
    r"|Psychological aspects|Popular works|United States|\d\dth century|(?<!War )\d{4} \d{4})\b)"
)


class Meaning(NamedTuple):
    """What one or more headings say about a book."""

    genres: tuple[str, ...] = ()
    subjects: tuple[str, ...] = ()
    audience: Audience | None = None
    fiction: bool | None = None
    is_study: bool = False
    """Whether the book is about a form of literature."""


class _Subdivisions(NamedTuple):
    """What those of one heading say, whatever it begins with."""

    names: list[str]
    topic: str
    """The one that says most about the subject, if any says something."""
    genres: tuple[str, ...]
    audience: Audience | None
    fiction: bool
    is_study: bool
    """Whether one names a form, and a later one makes that the topic."""


def describe(
    genres: str | Sequence[str], subjects: str | Sequence[str], *, nonfiction: bool = False
) -> Meaning:
    """What a record's genre and subject headings say together.

    In a record that is marked `nonfiction`, a subject such as Children's stories is its topic.

    >>> describe("Fiction.|Detective and mystery stories.", "Cats -- Juvenile fiction.")[:4]
    (('Mystery',), ('Cats',), 'child', True)
    """
    genres, subjects = _listed(genres), _listed(subjects)
    found = [_meaning(each, is_genre=True) for each in genres]
    found += map(_meaning, subjects)
    # Some vocabularies drop the subdivision that makes a form the topic, or make it a genre.
    if nonfiction or any(each.is_study for each in found):
        found[len(genres) :] = (_meaning(each, is_factual=True) for each in subjects)
    its_genres, its_subjects, audiences, fictions, studies = zip(Meaning(), *found, strict=True)
    lists = (once(chain(*its_genres)), once(chain(*its_subjects)))
    return Meaning(*lists, settle(audiences), any(fictions) or None, any(studies))


def are_comma_lists(cells: Sequence[str], *, are_tags: bool = False) -> bool:
    """Whether a column separates its headings with commas, and has no other punctuation."""
    filled = [cell for cell in cells if cell.strip()]
    several = sum(len(_LIST_COMMA.findall(cell)) > 1 for cell in filled)
    marked = sum(bool(re.search(r"[;|~]|--", cell)) for cell in filled)
    return (are_tags or several >= max(len(filled) / 5, 5)) and marked <= len(filled) / 50


def from_comma_list(field: str, cell: str) -> str:
    """A list that commas separate, with semicolons and with the subdivisions of subjects marked.

    >>> from_comma_list("subjects", "Rabbits Juvenile fiction, Love stories")
    'Rabbits--Juvenile fiction--;Love stories--'
    """
    if field == "genres":
        return cell.replace(",", ";")
    return ";".join(_RUN_ON.sub("--", each.strip()) + "--" for each in cell.split(","))


def _listed(value: str | Sequence[str]) -> Sequence[str]:
    values = _SEPARATOR.split(value) if isinstance(value, str) else value
    if sum(map(len, values)) + len(values) > LIST_LIMIT:
        raise ValueError(f"a list is longer than {LIST_LIMIT:,} characters")
    return values


def once(values: Iterable[str]) -> tuple[str, ...]:
    """The values in their order, without repeats."""
    return tuple(dict.fromkeys(values))


@lru_cache(50_000)
def _meaning(heading: str, *, is_genre: bool = False, is_factual: bool = False) -> Meaning:
    heading = fields.text(heading)
    heading = _OPEN_DATES.sub("", heading) if ".." in heading else heading
    bare = _SOURCE.sub("", heading)
    is_category = " / " in bare and _BISAC.match(bare)  # such as FICTION / Fantasy / Epic
    main, *written = bare.split(" / ") if is_category else _SUBDIVISION.split(bare)
    main, rest = trimmed(main.strip()), _subdivisions(*written)
    if (name := _keyword(main)) in vocabulary.UNKNOWN:
        return Meaning()
    if main.startswith("[") and main.endswith("]"):  # a form, as French catalogs write it
        return Meaning(tuple(vocabulary.GENRES.find_all(name)), audience=_audience([name]))
    if main == heading:
        return Meaning(genres=(main,)) if is_genre else Meaning(subjects=(main,))
    if is_category:
        main, is_genre = main.capitalize(), True
        name = f"{name} {rest.names[0]}" if vocabulary.GENRES.find(rest.names[0]) else name
    elif _is_studied(name, rest, is_genre=is_genre, is_factual=is_factual):
        last = [*filter(None, rest.names)][-1:]
        return Meaning(subjects=(main,), audience=_audience(last), is_study=True)
    if not (is_genre or _is_form(name) or heading.endswith(("lcgft", "gsafd"))):
        main = _LIFE_DATES.sub(r"\1", main) if "-" in main else main
        subjects = (main, f"{main}{SUBDIVIDER}{rest.topic}") if rest.topic else (main,)
        return Meaning(rest.genres, subjects, rest.audience, rest.fiction)
    return Meaning(
        (*_genres(main, name), *rest.genres),
        audience=_audience([name, *rest.names]),
        fiction=rest.fiction or bool(vocabulary.FICTION.match(name)),
        is_study=name.startswith(_STUDIES),
    )


_keyword = lru_cache(10_000)(fields.keyword)


@lru_cache(10_000)
def _subdivisions(*written: str) -> _Subdivisions:
    names = [*map(_keyword, written)]
    return _Subdivisions(
        names,
        max(map(_topic, written), key=itemgetter(0), default=(0, ""))[1],
        tuple(filter(None, map(vocabulary.SUBDIVISIONS.find, names))),
        _audience(names),
        any(map(vocabulary.FICTION.match, names)),
        not all(map(_keeps_form, dropwhile(lambda name: not _is_kind(name), names))),
    )


@lru_cache(10_000)
def _topic(subdivision: str) -> tuple[int, str]:
    """How much a subdivision says, and its words. A named period says more than "History"."""
    text, name = trimmed(subdivision.strip()), _keyword(subdivision)
    if period := _NAMED_PERIOD.fullmatch(text):
        return 2, period[1]
    is_form = is_form_term(text) or vocabulary.SUBDIVISIONS.find(name) or _is_kind(name)
    is_empty = vocabulary.FORM_DETAIL.fullmatch(name) or vocabulary.NO_TOPIC.fullmatch(name)
    return (0, "") if is_form or is_empty else (1, text)


def _audience(forms: list[str]) -> Audience | None:
    return settle(map(vocabulary.FORM_AUDIENCES.find, forms))


@lru_cache(1_000)
def _is_form(name: str) -> bool:
    if not vocabulary.FORM.search(name):
        return False
    known = vocabulary.GENRES.find(name) or vocabulary.FORM_AUDIENCES.find(name)
    return bool(known or vocabulary.NO_GENRE.fullmatch(name) or name.endswith(_KINDS))


def _is_studied(name: str, rest: _Subdivisions, *, is_genre: bool, is_factual: bool) -> bool:
    """Whether a heading names a form, such as Children's stories, as what the book is about."""
    is_form = _is_form(name)
    for_the_young = (is_form or is_genre) and bool(_audience([name]))
    if is_factual and is_form and for_the_young and not name.startswith("juvenile"):
        return True
    if name.startswith("juvenile") and name.endswith("fiction"):  # a category, with its own parts
        return False
    if not (is_form or (is_genre and for_the_young)):  # a subdivision may name one instead
        return rest.is_study
    return not all(map(_keeps_form, rest.names))


def _keeps_form(subdivision: str) -> bool:
    return _is_kind(subdivision) or bool(vocabulary.FORM_DETAIL.fullmatch(subdivision))


def _is_kind(subdivision: str) -> bool:
    return bool(vocabulary.FICTION.match(subdivision) or _audience([subdivision]))


def _genres(main: str, name: str) -> Iterable[str]:
    if vocabulary.NO_GENRE.fullmatch(name):
        return ()
    return tuple(vocabulary.GENRES.find_all(name)) or (main,)
