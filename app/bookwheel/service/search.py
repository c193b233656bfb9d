"""Find titles and headings from a few typed letters."""

import re
from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np

from bookwheel.engine.arrays import NOTHING, Array, Texts, best, distinct
from bookwheel.engine.index.catalog import Catalog
from bookwheel.engine.index.columns import Kind, term_key
from bookwheel.engine.index.popularity import Index
from bookwheel.engine.index.text import words

_MOST_WORDS = 8
_SHORTEST_INDEXED = 3
_READ = 2_000
"""Of the works that match, how many of the most borrowed are read to rank them."""


def find_titles(
    index: Index, query: str, count: int, keep: Callable[[Array], Array] = np.asarray
) -> list[int]:
    """The title with this id, then works whose title and author have words that start so.

    `keep` narrows the works down, before the most borrowed are taken.
    """
    catalog, typed = index.catalog, words(query)
    if long := [word for word in typed if len(word) >= _SHORTEST_INDEXED][:_MOST_WORDS]:
        works = reduce(np.intersect1d, (_works_with(catalog, word) for word in long))
    else:
        works = _works_starting(catalog, query.strip()) if typed else NOTHING
    works = keep(works)
    works = works[best(index.public.readers[works], _READ)]

    def distance(work: int) -> tuple[bool, int]:
        record = catalog.record(work)
        title = words(record["title"])
        return title != typed, len(set(typed).difference(title, words(record["author"] or "")))

    found = (catalog.number(query.strip()), *sorted(works.tolist(), key=distance))
    return list(dict.fromkeys(filter(None, found)))[:count]


def find_near(index: Index, title: int, count: int) -> list[int]:
    """Other works with this title's words, such as an adaptation or a misspelled author's."""
    catalog = index.catalog
    found = find_titles(index, catalog.record(title)["title"].split(": ")[0], count + 1)
    return [each for each in found if catalog.work[each] != catalog.work[title]][:count]


def find_by_code(catalog: Catalog, codes: Sequence[str]) -> list[int | None]:
    """The title for each id or ISBN. An ISBN's two lengths have nine digits in common."""
    cores = {code: _isbn_core(code) for code in codes}
    by_core: dict[str | None, int] = {}
    if wanted := "|".join(filter(None, cores.values())):
        for title in _records_with(catalog, b'"isbn":"(?:978)?(?:%b)' % wanted.encode())[::-1]:
            by_core[_isbn_core(catalog.record(title)["isbn"])] = title
    return [catalog.number(code) or by_core.get(cores[code] or "") for code in codes]


def _isbn_core(code: str) -> str | None:
    """
    >>> _isbn_core("978-0-06-207355-6"), _isbn_core("0062073559"), _isbn_core("b12")
    ('006207355', '006207355', None)
    """
    found = re.fullmatch(r"(?:978)?([0-9]{9}|979[0-9]{9})[0-9Xx]", re.sub("[- ]", "", code))
    return found[1] if found else None


def find_headings(catalog: Catalog, kinds: Sequence[Kind], query: str, count: int) -> list[str]:
    """Genres, subjects or authors, those with the most works first."""
    matches = [
        np.concatenate([_terms(catalog, kind, word) for kind in kinds])
        for word in words(query)[:_MOST_WORDS]
    ]
    terms = reduce(np.intersect1d, matches) if matches else NOTHING
    terms = terms[catalog.first_with[terms] > 0]
    commonest = terms[best(catalog.newest_with.sizes(terms), count)]
    return list(dict.fromkeys(map(catalog.label, commonest.tolist())))


def _works_with(catalog: Catalog, word: str) -> Array:
    terms = np.concatenate([_terms(catalog, kind, word) for kind in (Kind.WORD, Kind.AUTHOR)])
    if word.endswith("s") and len(word) > _SHORTEST_INDEXED:  # its apostrophe may be left out
        stem = catalog.term_keys.find(term_key(Kind.WORD, word[:-1]))
        terms = terms if stem is None else np.append(terms, stem)
    return distinct(catalog.newest_with.gather(terms)[1])


def _works_starting(catalog: Catalog, text: str) -> Array:
    """The index leaves out short words, and "It" is a title."""
    cases = {re.escape(each.encode()) for each in (text, text.lower(), text.capitalize())}
    pattern = b'"title":"(?i:%s)(?![a-z])' % b"|".join(cases)  # ignoring case knows only ASCII
    return distinct(catalog.work[_records_with(catalog, pattern)])


def _records_with(catalog: Catalog, pattern: bytes) -> list[int]:
    newer, older = catalog.newer_records, _scan(catalog.records, pattern, 0, len(catalog.records))
    found = [title for title in older.tolist() if title not in newer]
    return found + [title for title, record in newer.items() if re.search(pattern, record)]


def _terms(catalog: Catalog, kind: Kind, word: str) -> Array:
    start = re.escape(word.encode())
    first, end = catalog.term_kind.searchsorted([kind, kind + 1]).tolist()
    # Looking back only after the word lets the search skip ahead to it.
    pattern = b"%s(?<![a-z]%s)" % (start, start)
    return _scan(catalog.term_keys, pattern, first, end, skip=1)  # past the digit of the kind


def _scan(texts: Texts, pattern: bytes, first: int, end: int, skip: int = 0) -> Array:
    """Which of the texts from `first` to `end` have a match after their first `skip` bytes."""
    hits = re.compile(pattern).finditer(texts.buffer.data, texts.offsets[first], texts.offsets[end])
    starts = np.array([hit.start() for hit in hits], np.int64)
    found = texts.offsets.searchsorted(starts, "right") - 1
    return distinct(found[starts - texts.offsets[found] >= skip])
