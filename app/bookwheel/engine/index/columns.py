"""Catalog records as arrays. This step goes title by title, so it is the slow one."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from hashlib import blake2b
from typing import Any, Self
from zlib import crc32

import numpy as np
import orjson

from bookwheel.engine.arrays import Array, Ragged, Texts
from bookwheel.engine.index.bundles import is_bundle
from bookwheel.engine.index.bylines import byline, name_words
from bookwheel.engine.index.text import fold, words
from bookwheel.engine.index.tokens import tokens_of
from bookwheel.engine.index.works import find_works
from bookwheel.records import Audience, Holding, KeyedTitle, Title
from bookwheel.times import day_number

AUDIENCES: tuple[Audience | None, ...] = (None, "child", "teen", "adult")
UNKNOWN, CHILD, TEEN, ADULT = range(4)
NONFICTION, FICTION = 1, 2
NEVER = -(2**30)
"""The day of what has not happened, or not on any known day."""


class Kind(IntEnum):
    """What a term says about a work."""

    GENRE = 0
    SUBJECT = 1
    AUTHOR = 2
    SERIES = 3
    WORD = 4


@dataclass(frozen=True, kw_only=True)
class Columns:
    """What the records of some whole sets of namesakes say, with a row for each title.

    No value depends on a title with another work key. Codes are 0 where the record has no value.
    """

    records: Texts
    """What a card shows, as JSON."""
    id_hash: Array
    work_hash: Array
    work: Array
    """The number of the work's first edition, which the work goes by."""
    shuffle: Array
    """A fixed, seeded order that breaks ties."""
    wording: Array
    """Equal for titles whose cards read the same."""
    bundle: Array
    """Whether it is a box set, an omnibus or a sampler."""
    showable: Array
    """Neither hidden nor without a lendable copy."""

    terms: Ragged
    """The genres, subjects, author, series and title words of the work, sorted."""
    spellings: Ragged
    """A checksum of how the work spells each of those, where a card shows it."""
    tokens: Ragged
    """Those of the work, under its first edition."""
    audience: Array
    """This and the next three are the edition's own. A work goes by its first edition's."""
    medium: Array
    fiction: Array
    """`NONFICTION`, `FICTION` or 0."""
    language: Array
    traits: Array
    """Equal for titles with the same genres, audience, medium and fiction."""
    first_published: Array
    """The work's year, or 0."""
    added: Array
    """The day on which the work first came, counted from 1970; or `NEVER`."""
    series_hash: Array
    """Of the series and the author."""
    volume: Array
    held_at: Ragged
    """The branches that have a lendable copy."""

    term_keys: Texts
    """Like the next three, the sorted names that the codes stand for."""
    mediums: Texts
    languages: Texts
    branches: Texts

    @classmethod
    def of(
        cls, keyed: Sequence[KeyedTitle], holdings: Iterable[Holding], main_language: str
    ) -> Self:
        """The titles come in the order of their numbers."""
        originals = find_works(keyed, main_language)
        titles = _share_among_editions([each.title for each in keyed], originals)
        lendable, held_at, marks = _holdings(holdings)
        terms, spellings, term_keys = _terms(titles, originals)
        held = [sorted(held_at.get(each.number, ())) for each in keyed]
        branch, branches = _codes([name for names in held for name in names])
        medium, mediums = _codes([title.medium for title in titles])
        language, languages = _codes([title.language for title in titles])
        showable = [not t.hidden and lendable.get(number, True) for number, _, t in keyed]
        return cls(
            records=Texts.of(
                orjson.dumps(_record(t, marks.get(k.number)))
                for k, t in zip(keyed, titles, strict=True)
            ),
            id_hash=hashes(title.id for title in titles),
            work_hash=hashes(each.work_key for each in keyed),
            work=np.array([keyed[row].number for row in originals], np.int32),
            shuffle=hashes((title.id for title in titles), 4),
            wording=hashes(map(_wording, titles), 4).view(np.int32),
            bundle=np.array([is_bundle(title.title) for title in titles], bool),
            showable=np.array(showable, bool),
            terms=terms,
            spellings=spellings,
            tokens=_tokens(titles, originals),
            audience=np.array([AUDIENCES.index(title.audience) for title in titles], np.int8),
            medium=medium,
            fiction=np.array([(None, False, True).index(t.fiction) for t in titles], np.int8),
            language=language,
            traits=hashes(map(_traits, titles), 4).view(np.int32),
            first_published=np.array([t.first_published or t.year or 0 for t in titles], np.int16),
            added=np.array([day_number(t.added) if t.added else NEVER for t in titles], np.int32),
            series_hash=hashes(map(_reading_order, titles)),
            volume=np.array([title.series_number or 0 for title in titles], np.float32),
            held_at=Ragged.of_sizes(np.array([*map(len, held)], np.int64), branch),
            term_keys=term_keys,
            mediums=mediums,
            languages=languages,
            branches=branches,
        )


def term_key(kind: Kind, text: str) -> bytes:
    """What a term is known by, however it is spelled. Keys sort by kind, then by name."""
    return f"{kind.value}{fold(text)}".encode()


def hashes(texts: Iterable[str], size: int = 8) -> Array:
    """An unsigned number for each text, and 0 for an empty one."""
    digests = (blake2b(t.encode(), digest_size=size).digest() if t else bytes(size) for t in texts)
    return np.frombuffer(b"".join(digests), f"<u{size}")


def _holdings(
    holdings: Iterable[Holding],
) -> tuple[dict[int, bool], dict[int, set[str]], dict[int, str]]:
    """For the titles that have copies: if any is lendable, at which branches, under what mark."""
    lendable: dict[int, bool] = defaultdict(bool)
    held_at, marks = defaultdict(set), dict[int, str]()
    for title, branch, is_lendable, mark in holdings:
        lendable[title] |= is_lendable
        if is_lendable and branch:
            held_at[title].add(fold(branch))
        if is_lendable and mark:
            marks[title] = min(mark, marks.get(title, mark))
    return lendable, held_at, marks


def _share_among_editions(titles: list[Title], originals: list[int]) -> list[Title]:
    """The titles, with what is true of their whole work."""
    later = defaultdict(list)
    for row, original in enumerate(originals):
        if row != original:
            later[original].append(row)
    for original, others in later.items():
        shared = _shared_fields([titles[row] for row in (original, *others)])
        for row in (original, *others):
            titles[row] = titles[row]._replace(**shared)
    return titles


def _shared_fields(editions: Sequence[Title]) -> dict[str, Any]:
    in_series = max(editions, key=lambda e: (e.series_number is not None, e.series is not None))
    return {
        "author": next((e.author for e in editions if e.author), None),
        "genres": tuple(dict.fromkeys(genre for e in editions for genre in e.genres)),
        "subjects": tuple(dict.fromkeys(subject for e in editions for subject in e.subjects)),
        "first_published": _earliest(
            year for e in editions for year in (e.first_published, e.year)
        ),
        "added": _earliest(e.added for e in editions),
        "summary": max((e.summary or "" for e in editions), key=len),
        "series": in_series.series,
        "series_number": in_series.series_number,
    }


def _earliest(values: Iterable[Any]) -> Any:
    return min(filter(None, values), default=None)


def _described(title: Title) -> Iterator[tuple[Kind, Iterable[str]]]:
    yield Kind.GENRE, title.genres
    yield Kind.SUBJECT, title.subjects
    yield Kind.AUTHOR, (title.author,) if title.author else ()
    yield Kind.SERIES, (title.series,) if title.series else ()
    yield Kind.WORD, [word for word in words(title.title) if len(word) > 2]


def _terms(titles: list[Title], originals: list[int]) -> tuple[Ragged, Ragged, Texts]:
    """Each title's terms, numbered in the order of their keys, their spellings, and the keys."""
    spelled: dict[Kind, dict[str, int]] = {kind: {} for kind in Kind}
    keys, checksums, owners, owned = list[bytes](), array("I"), array("i"), array("i")
    for row in sorted(set(originals)):
        for kind, texts in _described(titles[row]):
            seen = spelled[kind]
            for text in texts:
                if text not in seen:
                    seen[text] = len(keys)
                    keys.append(term_key(kind, text))
                    checksums.append(crc32(text.encode()) if kind <= Kind.AUTHOR else 0)
                owners.append(row)
                owned.append(seen[text])
    code = {key: index for index, key in enumerate(sorted(set(keys)))}
    terms = np.array([code[key] for key in keys], np.int32)[np.array(owned, np.int32)]
    pairs = np.array(owners, np.int64) << 32 | terms
    first = np.unique(pairs, return_index=True)[1]
    spellings = np.array(checksums, np.uint32)[np.array(owned, np.int32)].view(np.int32)
    of_works = (
        Ragged.group(pairs[first] >> 32, each[first], len(titles)) for each in (terms, spellings)
    )
    rows = np.array(originals, np.int64)
    by_title, spelled_as = (
        Ragged.of_sizes(each.sizes(rows), each.gather(rows)[1]) for each in of_works
    )
    return by_title, spelled_as, Texts.of(code)


def _tokens(titles: list[Title], originals: list[int]) -> Ragged:
    values, offsets = array("i"), array("q", [0])
    for row, title in enumerate(titles):
        if originals[row] == row:
            values.extend(tokens_of(title))
        offsets.append(len(values))
    return Ragged(np.array(offsets, np.int64), np.array(values, np.int32))


def _reading_order(title: Title) -> str:
    """By author too, since a publisher's numbered series is no reading order."""
    if not title.series:
        return ""
    return f"{words(title.series)} {sorted(name_words(title.author or ''))}"


def _wording(title: Title) -> str:
    return " ".join(words(f"{title.title} {byline(title.author or '')}"))


def _traits(title: Title) -> str:
    return f"{sorted(set(map(fold, title.genres)))} {title.audience} {title.medium} {title.fiction}"


def _codes(values: Sequence[str | None]) -> tuple[Array, Texts]:
    """Number the values in sorted order, from 1, with 0 for a missing one."""
    names = sorted({"", *filter(None, values)}, key=str.encode)
    code = {name: index for index, name in enumerate(names)}
    return np.array([code[value or ""] for value in values], np.int32), Texts.of(
        map(str.encode, names)
    )


def _record(title: Title, shelf_mark: str | None) -> dict[str, Any]:
    record = title._asdict()
    if shelf_mark and shelf_mark != title.call_number:
        record["shelf_mark"] = shelf_mark
    del record["work_id"], record["hidden"], record["summary"]
    record["genres"], record["subjects"] = _once(title.genres), _once(title.subjects)
    record["byline"] = title.author and byline(title.author)
    return record


def _once(headings: tuple[str, ...]) -> Sequence[str]:
    """In the first spelling of each."""
    first: dict[str, str] = {}
    for heading in headings:
        first.setdefault(fold(heading), heading)
    return [*first.values()]
