"""The rows of a title's own page: its series, read-alikes, and more by its author."""

import numpy as np

from bookwheel.engine.arrays import NOTHING, Array
from bookwheel.engine.arrays.sums import isin
from bookwheel.engine.carousels.plan import NEUTRAL_HEADINGS, PlannedRow
from bookwheel.engine.carousels.rows import Row
from bookwheel.engine.carousels.strategies import RowCandidates
from bookwheel.engine.index.columns import Kind
from bookwheel.engine.index.popularity import Index
from bookwheel.engine.presets import Preset
from bookwheel.engine.ranking.model import Model
from bookwheel.engine.ranking.series import ReadingOrder
from bookwheel.engine.ranking.similar import SimilarWorks, varied
from bookwheel.engine.rules.eligibility import Filters, PatronHistory
from bookwheel.engine.rules.library import LibraryRules

_DEPTHS = (60, 600)
_MOST_BY_AUTHOR = 500


class RecordPage:
    """One title, as one reader sees it."""

    def __init__(
        self,
        index: Index,
        model: Model,
        rules: LibraryRules,
        title: int,
        patron: PatronHistory,
        filters: Filters,
    ) -> None:
        self._index, self._catalog, self._rules, self._title = index, index.catalog, rules, title
        self._work = int(index.catalog.work[title])
        self._similar = SimilarWorks(index, model, self._work)
        self._eligibility = rules.eligibility_beside(title, index.public, patron, filters)
        self._order = ReadingOrder(
            index.catalog, index.catalog.works_of(np.append(patron.loans, title))
        )

    def read_alikes(self, count: int, shown: Array = NOTHING) -> Array:
        """Up to `count` titles, the most alike first, without those that are `shown` elsewhere."""
        taken = np.append(shown, self._title)
        for depth in _DEPTHS:
            works = self._similar.find(depth, self._eligibility.editions, self._order)
            works = self._rules.corrected(self._work, works)
            titles = self._eligibility.unrepeated(self._eligibility.as_listed(works), taken)
            titles = varied(self._catalog, titles[~isin(titles, taken)], count)
            if len(titles) == count:
                break
        return titles

    def rows(self, preset: Preset) -> list[PlannedRow]:
        """Those that have titles. No title is in two."""
        record, longest = self._catalog.record(self._title), preset.row_length * preset.row_pages
        like = Row("like", name=record["id"])
        if self._rules.why_withheld(self._title):  # so nothing names it
            titles = self.read_alikes(2 * preset.row_length)
            unnamed = PlannedRow(like, RowCandidates(NOTHING, titles), NEUTRAL_HEADINGS[0])
            return [unnamed] if len(titles) else []
        term = self._catalog.term(Kind.AUTHOR, record["author"] or "")
        is_hidden = self._rules.curation.hides(record["author"] or "")
        theirs = NOTHING if term is None or is_hidden else self._index.public.popular_with[term]
        series = self._eligibility.as_listed(self._volumes())[:longest]
        others = self._order.entry_points(theirs[:_MOST_BY_AUTHOR])
        others = self._eligibility.admit(others[others > 0])
        others = self._eligibility.unrepeated(others, np.array([self._title]))
        is_pinned = np.isin(self._catalog.work[others], self._rules.corrected(self._work, NOTHING))
        others = others[~isin(others, series) & ~is_pinned][:longest]
        alike = self.read_alikes(2 * preset.row_length, np.concatenate((series, others)))
        found = {
            Row("series", values=(record["series"],), name=record["id"]): series,
            like: alike,
            Row("author", values=(record["author"],), name=record["id"]): others,
        }
        return [
            PlannedRow(row, RowCandidates(NOTHING, titles))
            for row, titles in found.items()
            if len(titles)
        ]

    def _volumes(self) -> Array:
        """The works of its series, in order. Another author's are a publisher's collection."""
        catalog, terms = self._catalog, self._catalog.terms[self._work]
        works = catalog.newest_with.gather(terms[catalog.term_kind[terms] == Kind.SERIES])[1]
        works = works[catalog.series_hash[works] == catalog.series_hash[self._work]]
        works = works[~catalog.bundle[works]]
        volumes = catalog.volume[works]
        ordered: Array = works[np.lexsort((catalog.first_published[works], volumes, volumes == 0))]
        return ordered
