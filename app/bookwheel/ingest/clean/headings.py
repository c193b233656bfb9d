"""Genres and subjects, and what else a catalog's headings tell.

A value with no mark of cataloging (a subdivision, a closing period, the name of a vocabulary)
is the library's own, and stays as it is.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, dropwhile
from typing import NamedTuple

from bookwheel.ingest.clean import fields, vocabulary
from bookwheel.ingest.clean.audiences import settle
from bookwheel.ingest.clean.names import trimmed
from bookwheel.records import Audience

LIST_LIMIT = 100_000

_KINDS = (" fiction", " stories", " films", " television programs")
_STUDIES = ("criticism", "literary criticism", "bibliograph")
_LIFE_DATES = re.compile(r"(?<=, )([^,]+), \d{4}-(\d{4})?$")
_SEPARATOR = re.compile(r"[;|]")
_LIST_COMMA = re.compile(r",(?! ?\d{3,4}\??-)")  # not that before a span of years
_SUBDIVISION = re.compile(r"--| (?:[—–]|\*\*) |(?<=\w)—")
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


def are_comma_lists(cells: Sequence[str]) -> bool:
    """Whether a column separates its headings with commas, and has no other punctuation."""
    filled = [cell for cell in cells if cell.strip()]
    several = sum(len(_LIST_COMMA.findall(cell)) > 1 for cell in filled)
    marked = sum(bool(re.search(r"[;|~]|--", cell)) for cell in filled)
    return several >= max(len(filled) / 5, 5) and marked <= len(filled) / 50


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
    bare = _SOURCE.sub("", heading)
    main, *rest = bare.split(" / ") if _BISAC.match(bare) else _SUBDIVISION.split(bare)
    main = trimmed(main.strip())
    name, *parts = map(_keyword, (main, *rest))
    if name in vocabulary.UNKNOWN:
        return Meaning()
    if main == heading:
        return Meaning(genres=(main,)) if is_genre else Meaning(subjects=(main,))
    if _BISAC.match(bare):  # a category, such as FICTION / Fantasy / Epic
        main, is_genre = main.capitalize(), True
        name = f"{name} {parts[0]}" if vocabulary.GENRES.find(parts[0]) else name
    elif _is_studied(name, parts, is_genre=is_genre, is_factual=is_factual):
        last = [*filter(None, parts)][-1:]
        return Meaning(subjects=(main,), audience=_audience(last), is_study=True)
    is_genre = is_genre or heading.endswith(("lcgft", "gsafd")) or _is_form(name)
    forms = [name, *parts] if is_genre else parts
    genres = [*_genres(main, name)] if is_genre else []
    genres += filter(None, map(vocabulary.SUBDIVISIONS.find, parts))
    return Meaning(
        tuple(genres),
        () if is_genre else (_LIFE_DATES.sub(r"\1", main),),
        _audience(forms),
        any(map(vocabulary.FICTION.match, forms)),
        is_study=is_genre and name.startswith(_STUDIES),
    )


_keyword = lru_cache(10_000)(fields.keyword)


def _audience(forms: list[str]) -> Audience | None:
    return settle(map(vocabulary.FORM_AUDIENCES.find, forms))


def _is_form(name: str) -> bool:
    if not vocabulary.FORM.search(name):
        return False
    known = vocabulary.GENRES.find(name) or vocabulary.FORM_AUDIENCES.find(name)
    return bool(known or vocabulary.NO_GENRE.fullmatch(name) or name.endswith(_KINDS))


def _is_studied(name: str, parts: list[str], *, is_genre: bool, is_factual: bool) -> bool:
    """Whether a heading names a form, such as Children's stories, as what the book is about."""
    is_form, for_the_young = _is_form(name), bool(_audience([name]))
    if is_factual and is_form and for_the_young and not name.startswith("juvenile"):
        return True
    if name.startswith("juvenile") and name.endswith("fiction"):  # a category, with its own parts
        return False
    if not (is_form or (is_genre and for_the_young)):  # a subdivision may name one instead
        parts = list(dropwhile(lambda part: not _is_kind(part), parts))
    return not all(_is_kind(part) or vocabulary.FORM_DETAIL.fullmatch(part) for part in parts)


def _is_kind(subdivision: str) -> bool:
    return bool(vocabulary.FICTION.match(subdivision) or _audience([subdivision]))


def _genres(main: str, name: str) -> Iterable[str]:
    if vocabulary.NO_GENRE.fullmatch(name):
        return ()
    return tuple(vocabulary.GENRES.find_all(name)) or (main,)
