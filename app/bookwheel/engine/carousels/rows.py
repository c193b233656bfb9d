"""Which rows a page could have."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from bookwheel.engine.arrays import Array
from bookwheel.engine.index.catalog import Kind
from bookwheel.engine.index.popularity import MIN_PATRONS
from bookwheel.engine.pipeline import Visit
from bookwheel.engine.rules.sensitive import Sensitivity
from bookwheel.records import Audience, RowType, Source

TOPICS: tuple[RowType, ...] = ("genre", "subject")

_LIKE_ROWS = 2


class Row(NamedTuple):
    """An empty carousel. It means the same under any catalog or model."""

    type: RowType
    source: Source = "library"
    values: tuple[str, ...] = ()
    name: str = ""
    """The heading of an event or list, or the id of the title that the row is like."""
    audience: Audience | None = None
    """Set where the reader borrows for several audiences."""


class _Counts(NamedTuple):
    """How often each value occurs among some titles, in the order that breaks ties."""

    genres: Counter[tuple[int, ...]]
    combinations: Counter[tuple[int, ...]]
    subjects: Counter[tuple[int, ...]]
    authors: Counter[tuple[int, ...]]


def propose(visit: Visit) -> list[Row]:
    """Staff's rows, the preset's further types, then the paper's genres, subjects and authors."""
    curation = visit.library.curation
    rows = staff_lists(visit)
    rows += [
        Row("event", values=event.genres + event.subjects, name=event.heading)
        for event in curation.events
        if event.active(visit.today)
    ]
    return [*rows, *_further_rows(visit), *_frequent_rows(visit)]


def staff_lists(visit: Visit) -> list[Row]:
    active = (e for e in visit.library.curation.lists if e.active(visit.today, visit.public_by))
    return [Row("list", name=entry.heading) for entry in active]


def _further_rows(visit: Visit) -> Iterator[Row]:
    for row_type in visit.preset.more_rows:
        if row_type in ("new", "popular"):
            yield Row(row_type)
        elif row_type == "like":
            for work in discreet(visit, visit.taste.works, _LIKE_ROWS):
                yield Row("like", "loans", name=visit.library.catalog.record(work)["id"])
        elif visit.personal:
            yield Row(row_type, "loans" if row_type == "series" else "predictions")


def _frequent_rows(visit: Visit) -> Iterator[Row]:
    preset, catalog = visit.preset, visit.library.catalog
    counted = [(source, _count(visit, seeds)) for source, seeds in _seeds(visit)]
    single_genres = preset.genre_rows if visit.personal or preset.live_ranking else 0
    wanted: dict[RowType, list[tuple[str, int, int]]] = {
        "genre": [("genres", single_genres, 1), ("combinations", preset.combination_rows, 1)],
        "subject": [("subjects", preset.subject_rows, preset.subject_support)],
        "author": [("authors", preset.author_rows, 1)],
    }
    for row_type, groups in wanted.items():
        picked = set()
        for source, counts in counted:
            for group, limit, support in groups:
                labelled = (
                    tuple(map(catalog.label, features))
                    for features, count in getattr(counts, group).most_common()
                    if count >= support
                )
                fresh = (
                    Row(row_type, source, values) for values in labelled if values not in picked
                )
                for row in list(islice(filter(partial(_is_discreet, visit), fresh), limit)):
                    picked.add(row.values)
                    yield row


def sensitivity(visit: Visit, row: Row) -> Sensitivity:
    """Of the topic, author or title that the row would name on this reader's page."""
    library, discretion = visit.library, visit.library.discretion
    if not (visit.preset.guarded and visit.personal):
        return Sensitivity.HARMLESS
    if row.type == "author":
        return discretion.of_author(row.values[0], visit.taste.works)
    if row.type == "like":
        return discretion.of_title(int(library.works_named((row.name,))[0]))
    if row.type not in TOPICS:
        return Sensitivity.HARMLESS
    if _has_sensitive_word(visit, row):
        return Sensitivity.SENSITIVE
    kind, read = Kind[row.type.upper()], visit.taste.works
    return max(discretion.of_topic(kind, value, read) for value in row.values)


def _is_discreet(visit: Visit, row: Row) -> bool:
    """Whether the row may be on the page at all."""
    if row.type == "author":
        return sensitivity(visit, row) < Sensitivity.SENSITIVE
    return not (visit.preset.guarded and visit.personal and _has_sensitive_word(visit, row))


def _has_sensitive_word(visit: Visit, row: Row) -> bool:
    spellings = (*row.values, *map(visit.library.curation.shown_as, row.values))
    return Sensitivity.SENSITIVE in map(visit.library.discretion.of_text, spellings)


def _seeds(visit: Visit) -> list[tuple[Source, Iterable[tuple[int, int]]]]:
    """The two sets of titles that rows are drawn from, best or newest first, with their counts."""
    preset, model = visit.preset, visit.library.model
    if visit.personal or preset.live_ranking:
        top = [
            (title, 1)
            for title in discreet(visit, visit.carousel_predictions, preset.seed_predictions)
        ]
        recent = [(work, 1) for work in discreet(visit, visit.taste.works, preset.seed_loans)]
    else:
        shared = model.first_choice_counts >= (MIN_PATRONS if preset.guarded else 1)
        works = visit.library.catalog.works_of(model.first_choices[shared])
        top = list(zip(works.tolist(), model.first_choice_counts[shared].tolist(), strict=True))
        recent = [(work, 1) for work in visit.popularity.latest.tolist()]
    seeds: list[tuple[Source, Iterable[tuple[int, int]]]] = [
        ("predictions", top),
        ("loans", recent),
    ]
    return seeds[::-1] if preset.loans_first else seeds


def discreet(visit: Visit, titles: Array, count: int | None = None) -> list[int]:
    """The first titles that a personal row may rest on."""
    private = visit.library.discretion.is_private
    guarded = visit.preset.guarded and visit.personal
    return list(islice((t for t in titles.tolist() if not (guarded and private(t))), count))


def _count(visit: Visit, seeds: Iterable[tuple[int, int]]) -> _Counts:
    catalog = visit.library.catalog
    counts = _Counts(Counter(), Counter(), Counter(), Counter())
    singles = {
        Kind.GENRE: counts.genres,
        Kind.SUBJECT: counts.subjects,
        Kind.AUTHOR: counts.authors,
    }
    titles, weights = np.array(list(seeds), np.int64).reshape(-1, 2).T
    owner, features = catalog.features.gather(titles)
    kinds = catalog.feature_kind[features]
    genres: dict[int, list[int]] = {}
    named = kinds <= Kind.AUTHOR
    columns = (owner[named], features[named], kinds[named], weights[owner[named]])
    for seed, feature, kind, weight in zip(*(column.tolist() for column in columns), strict=True):
        singles[kind][feature,] += weight
        if kind == Kind.GENRE:
            genres.setdefault(seed, []).append(feature)
    for seed, combination in genres.items():
        if len(combination) > 1:
            counts.combinations[tuple(combination)] += int(weights[seed])
    return counts
