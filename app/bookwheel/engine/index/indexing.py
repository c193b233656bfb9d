"""Turn catalog records into a `Catalog`."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from hashlib import blake2b
from typing import Any

import numpy as np
import orjson

from bookwheel.engine.arrays import Array, Ragged, Texts, distinct
from bookwheel.engine.index.bylines import byline
from bookwheel.engine.index.catalog import (
    ADULT,
    AUDIENCES,
    NEVER,
    UNKNOWN,
    Catalog,
    Kind,
    feature_key,
)
from bookwheel.engine.index.text import fold, words
from bookwheel.engine.index.works import work_key
from bookwheel.records import Holding, Title
from bookwheel.times import day_number

_NO_TITLE = Title(id="", title="", hidden=True)


def index_catalog(
    numbered: Iterable[tuple[int, Title]], holdings: Iterable[Holding] = ()
) -> Catalog:
    titles = _by_number(numbered)
    held = _apply_holdings(titles, holdings)
    work = _group_editions(titles)
    size = len(titles)
    everyone = np.arange(size, dtype=np.int32)
    present = np.array([bool(title.id) for title in titles])
    showable = np.array([not title.hidden for title in titles])
    shuffle = np.frombuffer(
        b"".join(blake2b(title.id.encode(), digest_size=4).digest() for title in titles), "<u4"
    )
    added = np.array([day_number(t.added) if t.added else NEVER for t in titles], np.int32)
    offered = distinct(work[showable])
    newest = offered[np.lexsort((shuffle[offered], -added[offered]))]

    features, keys, labels = _features(titles, work)
    kind = np.array([int(key[:1]) for key in keys], np.int8)
    owner, owned_kind = features.owners(), kind[features.values]
    genres, subjects, authors = (
        Ragged.group(owner[owned_kind == each], features.values[owned_kind == each], size)
        for each in (Kind.GENRE, Kind.SUBJECT, Kind.AUTHOR)
    )
    author = np.zeros(size, np.int32)
    author[authors.owners()] = authors.values + 1
    newest_with = works_by_feature(features, newest, len(keys))
    rarity = np.log((len(offered) + 2) / (np.diff(newest_with.offsets) + 1), dtype=np.float32)
    by_kind = np.bincount(owner * len(Kind) + owned_kind, rarity[features.values], size * len(Kind))

    medium, mediums = _codes([title.medium for title in titles])
    language, languages = _codes([title.language for title in titles])
    series, orders = _codes([_reading_order(title) for title in titles])
    volume = np.array([title.series_number or 0 for title in titles], np.float32)
    in_series = offered[(series[offered] > 0) & (volume[offered] % 1 == 0)]
    in_series = in_series[volume[in_series].argsort(kind="stable")]
    audience = np.array([AUDIENCES.index(title.audience) for title in titles], np.int8)
    audiences = np.bincount(audience[present], minlength=len(AUDIENCES))
    numbers = sorted(everyone[present].tolist(), key=lambda number: titles[number].id.encode())
    branch, branches = _codes([name for name, _ in held])

    return Catalog(
        records=Texts.of(orjson.dumps(_record(title)) for title in titles),
        ids=Texts.of(titles[number].id.encode() for number in numbers),
        numbers=np.array(numbers, np.int32),
        shuffle=shuffle,
        work=work,
        editions=Ragged.group(work, everyone, size),
        showable=showable,
        features=features,
        feature_keys=Texts.of(keys),
        feature_labels=Texts.of(label.encode() for label in labels),
        feature_kind=kind,
        rarity=rarity,
        newest_with=newest_with,
        rarity_by_kind=(1 + by_kind).astype(np.float32).reshape(size, len(Kind)),
        genres=genres,
        subjects=subjects,
        author=author,
        audience=audience,
        medium=medium,
        fiction=np.array([(None, False, True).index(title.fiction) for title in titles], np.int8),
        language=language,
        profile=_profiles(titles),
        first_published=np.array(
            [title.first_published or title.year or 0 for title in titles], np.int16
        ),
        added=added,
        newest=newest[added[newest] > NEVER],
        series=series,
        volume=volume,
        volumes=Ragged.group(series[in_series], in_series, len(orders)),
        mediums=mediums,
        languages=languages,
        branches=branches,
        held=Ragged.group(branch, np.array([title for _, title in held], np.int32), len(branches)),
        main_language=int(np.bincount(language[language > 0], minlength=1).argmax()),
        labels_adults=bool(audiences[ADULT] > audiences[UNKNOWN]),
    )


def works_by_feature(features: Ragged, works: Array, feature_count: int) -> Ragged:
    """For each feature those of `works` that have it, in the order given."""
    owner, owned = features.gather(works)
    return Ragged.group(owned, works[owner], feature_count)


def _by_number(numbered: Iterable[tuple[int, Title]]) -> list[Title]:
    found = dict(numbered)
    return [found.get(number, _NO_TITLE) for number in range(max(found, default=0) + 1)]


def _apply_holdings(titles: list[Title], holdings: Iterable[Holding]) -> list[tuple[str, int]]:
    """Date titles by their first copy, hide those with none to lend, and say who holds what."""
    lendable: dict[int, bool] = defaultdict(bool)
    held = set()
    for holding in holdings:
        title = titles[holding.title]
        if holding.added and holding.added < (title.added or date.max):
            titles[holding.title] = title._replace(added=holding.added)
        lendable[holding.title] |= holding.lendable
        if holding.lendable and holding.branch:
            held.add((fold(holding.branch), holding.title))
    for number, any_lendable in lendable.items():
        if not any_lendable:
            titles[number] = titles[number]._replace(hidden=True)
    return sorted(held)


def _group_editions(titles: list[Title]) -> Array:
    """The work of each title. Editions come to share what is true of the whole work."""
    first: dict[str, int] = {}
    work = [first.setdefault(work_key(title), number) for number, title in enumerate(titles)]
    later = defaultdict(list)
    for number, original in enumerate(work):
        if original and number != original:
            later[original].append(number)
    for original, others in later.items():
        shared = _shared_fields([titles[number] for number in (original, *others)])
        for number in (original, *others):
            titles[number] = titles[number]._replace(**shared)
    return np.array(work, np.int32)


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


def _features(titles: list[Title], work: Array) -> tuple[Ragged, list[bytes], list[str]]:
    """Each title's features, numbered in the order of their keys, with those keys and labels."""
    spellings: dict[Kind, dict[str, int]] = {kind: {} for kind in Kind}
    found: list[tuple[bytes, str]] = []
    owners, owned = array("i"), array("i")
    for number in distinct(work).tolist():
        for kind, texts in _described(titles[number]):
            seen = spellings[kind]
            for text in texts:
                if text not in seen:
                    seen[text] = len(found)
                    found.append((feature_key(kind, text), text))
                owners.append(number)
                owned.append(seen[text])
    labels = dict(reversed(found))  # the first spelling wins
    keys = sorted(labels)
    code = {key: index for index, key in enumerate(keys)}
    codes = np.array([code[key] for key, _ in found], np.int64)[np.array(owned, np.int32)]
    pairs = distinct(np.array(owners, np.int64) << 32 | codes)
    of_works = Ragged.group(pairs >> 32, pairs & 0xFFFFFFFF, len(titles))
    _respell(titles, {text: labels[key] for key, text in found if text != labels[key]})
    return Ragged.group(*of_works.gather(work), len(titles)), keys, [labels[key] for key in keys]


def _respell(titles: list[Title], spelling: dict[str, str]) -> None:
    """Give each genre, subject and author one spelling, so that cards agree with their row."""

    def respelled(texts: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(spelling.get(text, text) for text in texts))

    for number, title in enumerate(titles if spelling else ()):
        if not spelling.keys().isdisjoint((title.author, *title.genres, *title.subjects)):
            titles[number] = title._replace(
                author=title.author and spelling.get(title.author, title.author),
                genres=respelled(title.genres),
                subjects=respelled(title.subjects),
            )


def _reading_order(title: Title) -> str | None:
    """By author too, since a publisher's numbered series is no reading order."""
    if not title.series or (title.series_number or 0) < 1:
        return None
    return fold(f"{title.series}/{title.author}/{title.language}")


def _profiles(titles: list[Title]) -> Array:
    code: dict[tuple[object, ...], int] = {}
    profiles = ((frozenset(t.genres), t.audience, t.medium, t.fiction) for t in titles)
    return np.array([code.setdefault(profile, len(code)) for profile in profiles], np.int32)


def _codes(values: Sequence[str | None]) -> tuple[Array, Texts]:
    """Number the values in sorted order, from 1, with 0 for a missing one."""
    names = sorted({"", *filter(None, values)}, key=str.encode)
    code = {name: index for index, name in enumerate(names)}
    return np.array([code[value or ""] for value in values], np.int32), Texts.of(
        map(str.encode, names)
    )


def _record(title: Title) -> dict[str, Any]:
    record = title._asdict()
    del record["work_id"], record["hidden"]
    record["byline"] = title.author and byline(title.author)
    return record
