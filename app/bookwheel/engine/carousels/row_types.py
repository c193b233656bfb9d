"""The types of row. To add one, write a subclass of `RowType` here."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import islice
from typing import ClassVar

import numpy as np

from bookwheel.engine.arrays import Array, among, evenly
from bookwheel.engine.arrays.sums import once_each
from bookwheel.engine.carousels.rows import ROW_TYPES, Row, RowInputs, RowType, Wanted, Words
from bookwheel.engine.carousels.seeds import Seeds, Terms
from bookwheel.engine.index.columns import CHILD, Kind
from bookwheel.engine.presets import Preset
from bookwheel.engine.ranking.similar import SimilarWorks, varied
from bookwheel.engine.rules.curation import Curation
from bookwheel.engine.rules.sensitive import Sensitivity
from bookwheel.errors import SettingsError
from bookwheel.records import Source
from bookwheel.times import day_number

__all__ = ["ROW_TYPES", "types_of"]

_LIKE_ROWS, _LIKE_DEPTH, _LIKE_LENGTH = 2, 12, 24
_POPULAR_LENGTH, _SURE_PICKS, _SHELF_DEPTH = 100, 10, 1_000


def types_of(preset: Preset) -> list[RowType]:
    """The types that a preset offers, in the order of proposing."""
    optional = [name for name, each in ROW_TYPES.items() if each.optional]
    more = optional if preset.more_rows is None else preset.more_rows
    if not set(more) <= set(optional):
        raise SettingsError(f"Setting page.more_rows: choose from {', '.join(optional)}.")
    others = [each for each in ROW_TYPES.values() if not each.optional]
    staff = [each for each in others if each.place == "staff"]
    return [*staff, *map(ROW_TYPES.__getitem__, more), *others[len(staff) :]]


class StaffPicks(RowType, name="list"):
    """Titles that staff chose."""

    reason = "Chosen by our staff"
    optional, place, fixed, as_listed = False, "staff", True, True

    def propose(self, inputs: RowInputs) -> list[Row]:
        lists, today = inputs.rules.curation.lists, inputs.fill.today
        return [Row(self.name, name=e.heading) for e in lists if e.active(today, inputs.public_by)]

    def wanted(self, row: Row, inputs: RowInputs) -> Wanted:
        [entry] = (each for each in inputs.rules.curation.lists if each.heading == row.name)
        titles = inputs.index.catalog.numbers(entry.titles)
        works = inputs.index.catalog.works_of(titles)
        return Wanted(once_each(works), editions=titles)

    def is_offered(self, row: Row, inputs: RowInputs) -> bool:
        return row._replace(audience=None) in self.propose(inputs)

    def title(self, row: Row, words: Words) -> str:
        return words.genres([row.name])


class Seasonal(RowType, name="event"):
    """The genres and subjects of a time of year."""

    reason = "For this time of year"
    optional, place = False, "staff"

    def propose(self, inputs: RowInputs) -> Iterable[Row]:
        active = (each for each in inputs.rules.curation.events if each.active(inputs.fill.today))
        return (Row(self.name, values=e.genres + e.subjects, name=e.heading) for e in active)

    def wanted(self, row: Row, inputs: RowInputs) -> Wanted:
        events = (each for each in inputs.rules.curation.events if each.heading == row.name)
        terms = tuple(term for event in events for term in inputs.rules.terms_of(event))
        return Wanted(terms=(terms,) if terms else ())

    def title(self, row: Row, words: Words) -> str:
        return words.genres([row.name])


class TopPicks(RowType, name="top_picks"):
    """The best predictions. A parent has such a row for each audience."""

    repeats_freely = True

    def propose(self, inputs: RowInputs) -> list[Row]:
        return [Row(self.name, "predictions")] * inputs.fill.personal

    def wanted(self, row: Row, inputs: RowInputs) -> Wanted:
        titles = inputs.predictions
        if inputs.fill.preset.pick_share:  # in a small catalog, the good ones soon run out
            titles = titles[inputs.habits.suit(titles) | (np.arange(len(titles)) < _SURE_PICKS)]
        return Wanted(inputs.index.catalog.work[titles])

    def title(self, row: Row, words: Words) -> str:
        own = row.source != "library" and row.audience not in ("child", "teen")
        return words.say("Top picks for you" if own else "Top picks")

    def why(self, row: Row, *, neutral: bool) -> str:
        own = row.source != "library"
        return "The best matches for what you borrow" if own else super().why(row, neutral=neutral)


class NextInSeries(RowType, name="series"):
    """The next volume of each series. It is placed before other rows scatter those."""

    heading, reason = "Next in your series", "Carry on where you left off"
    place, fixed = "first", True

    def propose(self, inputs: RowInputs) -> list[Row]:
        return [Row(self.name, "loans")] * inputs.fill.personal

    def wanted(self, row: Row, inputs: RowInputs) -> Wanted:
        volumes = inputs.discretion.usable(inputs.profile.reading_order.next_volumes)
        return Wanted(np.array(volumes, np.int32))

    def title(self, row: Row, words: Words) -> str:
        return (
            words.say("In the series {name}", name=row.values[0])
            if row.name
            else super().title(row, words)
        )

    def why(self, row: Row, *, neutral: bool) -> str:
        return "In reading order" if row.name else super().why(row, neutral=neutral)


class MoreLike(RowType, name="like"):
    """Works like one of the last loans."""

    reason, names_a_title = "Because you borrowed it", True
    neutral: ClassVar = {"loans": ("Like one of your recent loans", "In a similar vein")}

    def propose(self, inputs: RowInputs) -> Iterable[Row]:
        read = inputs.profile.works
        works = inputs.discretion.usable(read[~inputs.rules.is_blocked(read)], _LIKE_ROWS)
        return (Row(self.name, "loans", name=inputs.index.catalog.record(w)["id"]) for w in works)

    def wanted(self, row: Row, inputs: RowInputs) -> Wanted:
        audience, work = inputs.index.catalog.audience, self._work(row, inputs)
        order = inputs.profile.reading_order if inputs.fill.preset.reading_order else None
        similar = SimilarWorks(inputs.index, inputs.profile.model, work)
        alike = similar.find(_LIKE_DEPTH, inputs.eligibility.editions, order)
        alike = varied(inputs.index.catalog, inputs.rules.corrected(work, alike), _LIKE_LENGTH)
        return Wanted(alike[audience[alike] == CHILD] if audience[work] == CHILD else alike)

    def is_offered(self, row: Row, inputs: RowInputs) -> bool:
        work = self._work(row, inputs)
        return work in inputs.profile.works and inputs.rules.why_withheld(work) != "blocked"

    def sensitivity(self, row: Row, inputs: RowInputs) -> Sensitivity:
        return inputs.discretion.of_title(self._work(row, inputs))

    def title(self, row: Row, words: Words) -> str:
        return words.say("More like {name}", name=words.title(row.name))

    def why(self, row: Row, *, neutral: bool) -> str:
        return (
            "Alike in what they are about"
            if row.source == "library"
            else super().why(row, neutral=neutral)
        )

    def _work(self, row: Row, inputs: RowInputs) -> int:
        return int(inputs.rules.works_named([row.name]).max(initial=0))


class NewArrivals(RowType, name="new"):
    """What was added lately."""

    heading, reason = "New at the library", "Recently added to the collection"
    place = "expected"

    def wanted(self, row: Row, inputs: RowInputs) -> Wanted:
        catalog, today = inputs.index.catalog, inputs.fill.today
        first, last = (
            bisect_left(
                catalog.newest, -day_number(day), key=lambda work: -int(catalog.added[work])
            )
            for day in (today, today - timedelta(inputs.fill.preset.new_days + 1))
        )
        return Wanted(catalog.newest[first:last], among=inputs.fill.new_titles)


class Popular(RowType, name="popular"):
    """What was read most lately."""

    heading, reason = "Popular now", "Often borrowed lately"
    place = "expected"

    def wanted(self, row: Row, inputs: RowInputs) -> Wanted:
        return Wanted(inputs.eligibility.first(inputs.index.public.trending, _POPULAR_LENGTH))


class OnTheShelf(RowType, name="shelf"):
    """What one branch holds. Copies that are out give way when it is filled, not in the plan."""

    heading, reason = "On the shelf now", "Ready to borrow at your branch"
    place, weight, on_shelf = "expected", 0.85, True

    def propose(self, inputs: RowInputs) -> list[Row]:
        branch = inputs.branch
        return [Row(self.name, values=(branch,))] if branch and inputs.rules.shelves else []

    def wanted(self, row: Row, inputs: RowInputs) -> Wanted:
        catalog = inputs.index.catalog
        held, popular = catalog.held_by(row.values[0]), inputs.fill.popularity.popular
        titles = np.concatenate((inputs.predictions, popular[:_SHELF_DEPTH], evenly(held, 100)))

        def belonging(titles: Array) -> Array:
            return (among(titles, held) & inputs.habits.suit(titles)).nonzero()[0]

        return Wanted(catalog.work[titles[belonging(titles)]], among=belonging)


class _Frequent(RowType):
    """The paper's rows: the most frequent terms of one kind among the seeds."""

    kind: Kind
    optional, broad = False, True

    def groups(self, seeds: Seeds, inputs: RowInputs) -> list[tuple[Counter[Terms], int, int]]:
        """Each count to draw from, how many rows it gives, and how many titles a row needs."""
        raise NotImplementedError

    def propose(self, inputs: RowInputs) -> Iterator[Row]:
        liked = (inputs.index.catalog.term(Kind.GENRE, name) for name in inputs.liked_genres)
        picked: list[Terms] = [(term,) for term in liked if term is not None]
        for seeds in inputs.seeds:
            for counts, limit, support in self.groups(seeds, inputs):
                frequent = (terms for terms, count in counts.most_common() if count >= support)
                yield from islice(self._rows(frequent, seeds.source, picked, inputs), limit)

    def _rows(
        self, frequent: Iterable[Terms], source: Source, picked: list[Terms], inputs: RowInputs
    ) -> Iterator[Row]:
        """Those that say something other than the `picked` ones, which they join."""
        headings, guarded = inputs.rules.headings, inputs.fill.preset.guarded
        for found in frequent:
            terms = headings.printable(found) if guarded else found
            if not terms or terms in picked or (guarded and headings.repeats(terms, picked)):
                continue
            row = Row(self.name, source, tuple(map(inputs.index.catalog.label, terms)))
            if self.is_offered(row, inputs):
                picked.append(terms)
                yield row

    def wanted(self, row: Row, inputs: RowInputs) -> Wanted:
        terms = tuple(inputs.rules.headings.alike(self.kind, value) for value in row.values)
        return Wanted(terms=terms if all(terms) else ())

    def is_offered(self, row: Row, inputs: RowInputs) -> bool:
        is_hidden = any(map(inputs.rules.curation.hides, row.values))
        return not (is_hidden or inputs.discretion.forbids(self.kind, row.values))

    def sensitivity(self, row: Row, inputs: RowInputs) -> Sensitivity:
        return max(inputs.discretion.of_term(self.kind, value) for value in row.values)


class ByGenre(_Frequent, name="genre"):
    """One genre, or several that a title has together."""

    kind = Kind.GENRE

    def groups(self, seeds: Seeds, inputs: RowInputs) -> list[tuple[Counter[Terms], int, int]]:
        preset = inputs.fill.preset
        singles = preset.genre_rows if inputs.fill.personal or preset.live_ranking else 0
        return [(seeds.single[self.kind], singles, 1), (seeds.genres, preset.combination_rows, 1)]

    def title(self, row: Row, words: Words) -> str:
        return words.genres(row.values)


class LikedGenre(ByGenre, name="liked"):
    """A genre that the reader picked."""

    reason, place, repeats_freely = "One of your choices", "first", True

    def propose(self, inputs: RowInputs) -> Iterator[Row]:
        rows = (Row(self.name, values=(name,)) for name in inputs.liked_genres)
        return (row for row in rows if self.is_offered(row, inputs))

    def sensitivity(self, row: Row, inputs: RowInputs) -> Sensitivity:
        return Sensitivity.HARMLESS  # they named it themselves


class BySubject(_Frequent, name="subject"):
    """One subject."""

    kind = Kind.SUBJECT
    neutral: ClassVar = {"loans": ("More on what you have been reading",)}

    def groups(self, seeds: Seeds, inputs: RowInputs) -> list[tuple[Counter[Terms], int, int]]:
        preset = inputs.fill.preset
        return [(seeds.single[self.kind], preset.subject_rows, preset.subject_support)]

    def title(self, row: Row, words: Words) -> str:
        return words.say("Theme: {name}", name=row.values[0])


class ByAuthor(_Frequent, name="author"):
    """One author."""

    kind, broad = Kind.AUTHOR, False
    neutral: ClassVar = {
        "loans": ("From an author you have read", "Another familiar name"),
        "predictions": ("An author to try",),
    }

    def groups(self, seeds: Seeds, inputs: RowInputs) -> list[tuple[Counter[Terms], int, int]]:
        return [(seeds.single[self.kind], inputs.fill.preset.author_rows, 1)]

    def shown_as(self, value: str, curation: Curation) -> str:
        return curation.byline_of(value)

    def title(self, row: Row, words: Words) -> str:
        phrase = "More by {name}" if row.source == "loans" or row.name else "Books by {name}"
        return words.say(phrase, name=row.values[0])
