"""The titles that a page is made from, and which of them each row may show."""

from bisect import bisect_left
from datetime import timedelta
from typing import NamedTuple

import numpy as np

from bookwheel.engine.arrays import NOTHING, Array, among, distinct, first_of_each
from bookwheel.engine.arrays.sums import SparseSums
from bookwheel.engine.carousels.rows import Row, discreet
from bookwheel.engine.index.catalog import CHILD, Kind
from bookwheel.engine.pipeline import Visit
from bookwheel.engine.ranking.similar import CLEARLY_ALIKE, like
from bookwheel.times import day_number

_DEPTHS = (40, 400, 4_000, 40_000)
"""How far down a row's works to look. A strict gate, such as a small branch, sends us deeper."""
_LIKE_DEPTH = 12
_LIKE_LENGTH = 24
_POPULAR_LENGTH = 100


class _Criteria(NamedTuple):
    """A row's titles are those in `works`, or else those with `needed` of its `features`."""

    works: Array = NOTHING
    features: tuple[int, ...] = ()
    needed: int = 1


class CandidatePool:
    def __init__(self, visit: Visit, rows: list[Row]) -> None:
        self._visit = visit
        catalog, predicted = visit.library.catalog, visit.carousel_predictions
        criteria = [_criteria(visit, row) for row in rows]
        self.lists = {
            row.name: visit.admit(each.works)
            for row, each in zip(rows, criteria, strict=True)
            if row.type == "list"
        }
        """Staff's lists keep their own order, and may name any volume of a series."""
        found = np.concatenate([self._search(criteria), *self.lists.values()])
        others = distinct(found[~among(found, np.sort(predicted))])

        self.predicted = len(predicted)
        """How many of the first `titles` are predictions."""
        if visit.preset.collection_order == "likely":
            others = others[np.lexsort((catalog.shuffle[others], -self._scores(others)))]
        self.titles: Array = np.concatenate((predicted, others))
        self.members = self._members(rows, criteria)
        """For each row, which of `titles` it may show."""

    def _scores(self, titles: Array) -> Array:
        return self._visit.taste.score(self._visit.library.catalog.work[titles])

    def _search(self, criteria: list[_Criteria]) -> Array:
        """Enough titles for each row, past the gate; all of them if their order is seeded."""
        visit = self._visit
        wanted = visit.preset.row_length
        found = [NOTHING]
        for depth in _DEPTHS if visit.preset.collection_order == "likely" else (None,):
            offers = [self._offer(each, depth) for each in criteria]
            works = np.concatenate([NOTHING, *(works for works, _ in offers)])
            titles = visit.gate.editions(visit.for_carousels(works))
            found.append(titles[titles > 0])
            owner = np.arange(len(offers)).repeat([len(works) for works, _ in offers])
            passed = np.bincount(owner[titles > 0], minlength=len(offers))
            criteria = [
                each
                for each, (_, more), count in zip(criteria, offers, passed, strict=True)
                if more and count < wanted
            ]
            if not criteria:
                break
        return np.concatenate(found)

    def _offer(self, criteria: _Criteria, depth: int | None) -> tuple[Array, bool]:
        """A row's most read, newest, least read and most varied works, and whether it has more."""
        if not criteria.features:
            return criteria.works[:depth], len(criteria.works) > (depth or np.inf)
        catalog, popularity = self._visit.library.catalog, self._visit.popularity
        features = criteria.features
        if criteria.needed > 1:
            features = (max(features, key=catalog.rarity.__getitem__),)
        parts, more = [], False
        for feature in features:
            works = popularity.popular_with[feature]
            if depth is None or len(works) <= depth:
                parts.append(works)
            else:
                few = depth // 6
                parts += [works[:depth], catalog.newest_with[feature][:few], works[-few:]]
                parts.append(popularity.varied_with[feature][:depth])
                more = True
        return np.concatenate(parts), more

    def _members(self, rows: list[Row], criteria: list[_Criteria]) -> Array:
        catalog = self._visit.library.catalog
        features = list({feature for each in criteria for feature in each.features})
        asked = np.zeros((len(features), len(rows)), np.float32)
        for index, each in enumerate(criteria):
            for feature in each.features:
                asked[features.index(feature), index] = 1
        matches = SparseSums(np.array(features), asked).over(catalog.features, self.titles).T

        works = catalog.work[self.titles]
        members = np.zeros((len(rows), len(works)), bool)
        for index, (row, each) in enumerate(zip(rows, criteria, strict=True)):
            if each.features:
                members[index] = matches[index] >= each.needed
            elif row.type == "new":
                members[index, self._visit.occasion.new_titles(self.titles)] = True
            else:
                members[index] = among(works, np.sort(each.works))
        return members


def _criteria(visit: Visit, row: Row) -> _Criteria:
    library, catalog = visit.library, visit.library.catalog
    match row.type:
        case "genre" | "subject" | "author":
            features = _features(visit, Kind[row.type.upper()], row.values)
            complete = len(features) == len(row.values)
            return _Criteria(features=features if complete else (), needed=len(set(features)))
        case "event":
            events = [event for event in library.curation.events if event.heading == row.name]
            genres = tuple(genre for event in events for genre in event.genres)
            subjects = tuple(subject for event in events for subject in event.subjects)
            features = _features(visit, Kind.GENRE, genres) + _features(
                visit, Kind.SUBJECT, subjects
            )
            return _Criteria(features=features)
        case "list":
            lists = (entry.titles for entry in library.curation.lists if entry.heading == row.name)
            works = library.works_named(next(lists, ()))
            return _Criteria(works[first_of_each(works)])
        case "top_picks":
            return _Criteria(catalog.work[visit.carousel_predictions])
        case "series":
            return _Criteria(
                np.array(discreet(visit, visit.taste.reading_order.next_volumes), np.int32)
            )
        case "like":
            work = library.works_named((row.name,))
            alike = like(
                library.collection, library.model, int(work[0]), _LIKE_DEPTH, CLEARLY_ALIKE
            )
            alike = visit.for_carousels(alike[:_LIKE_LENGTH])
            if catalog.audience[work[0]] == CHILD:
                alike = alike[catalog.audience[alike] == CHILD]
            return _Criteria(alike)
        case "new":
            return _Criteria(_new_works(visit))
        case "popular":
            return _Criteria(
                visit.first_admitted(library.collection.public.trending, _POPULAR_LENGTH)
            )


def _features(visit: Visit, kind: Kind, values: tuple[str, ...]) -> tuple[int, ...]:
    found = (visit.library.catalog.feature(kind, value) for value in values)
    return tuple(feature for feature in found if feature is not None)


def _new_works(visit: Visit) -> Array:
    catalog = visit.library.catalog
    start = visit.today - timedelta(visit.preset.new_days + 1)
    first, last = (
        bisect_left(catalog.newest, -day_number(day), key=lambda work: -int(catalog.added[work]))
        for day in (visit.today, start)
    )
    return catalog.newest[first:last]
