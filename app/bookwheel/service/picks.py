"""A reader's picks: finding titles and genres, and checking those that were chosen."""

from collections.abc import Sequence

import numpy as np

from bookwheel.engine.arrays import Array, best, evenly
from bookwheel.engine.index.columns import Kind
from bookwheel.engine.pipeline import ServingContext
from bookwheel.engine.rules.eligibility import Eligibility, Filters, PatronHistory
from bookwheel.engine.rules.sensitive import Sensitivity
from bookwheel.errors import InvalidInputError
from bookwheel.records import Audience, Preferences
from bookwheel.service.search import find_titles

_FOUND = 8
_GENRES, _SAMPLE, _FEWEST = 12, 2_000, 4


class Picker:
    """For a reader of one audience, or of any. It never gives away a title that is not shown."""

    def __init__(self, context: ServingContext, audience: Audience | None) -> None:
        self._context, self._catalog = context, context.index.catalog
        self._eligibility: Eligibility = context.rules.eligibility(
            context.index.public, PatronHistory(), Filters(audience), guarded=True
        )

    def titles(self, typed: str) -> Array:
        """Those whose title and author have words that start so."""
        editions = self._eligibility.editions
        found = find_titles(self._context.index, typed, 4 * _FOUND, lambda w: w[editions(w) > 0])
        return self._eligibility.admit(self._catalog.work[np.array(found, np.int32)])[:_FOUND]

    def genres(self) -> list[str]:
        """The commonest that may head a personal row, as the catalog spells them."""
        catalog, rules = self._catalog, self._context.rules
        sample = self._eligibility.as_listed(evenly(catalog.newest, _SAMPLE))
        terms, counts = np.unique(catalog.genres.gather(sample)[1], return_counts=True)
        commonest = terms[best(counts, min(3 * _GENRES, int((counts >= _FEWEST).sum())))]
        names = map(catalog.label, rules.headings.printable(tuple(commonest.tolist())))
        return [name for name in names if self._is_fit(name)][:_GENRES]

    def checked(self, title_ids: Sequence[str], genres: Sequence[str]) -> Preferences:
        """The picks, if each is one that could have been offered."""
        catalog, title_ids = self._catalog, tuple(dict.fromkeys(title_ids))
        numbers = catalog.numbers(title_ids)
        are_known = len(numbers) == len(title_ids) and catalog.showable[numbers].all()
        if not (are_known and self._eligibility.editions(catalog.work[numbers]).all()):
            raise InvalidInputError("One of these titles is not in the catalog for this reader.")
        terms = [catalog.term(Kind.GENRE, name) for name in genres]
        names = tuple(dict.fromkeys(catalog.label(term) for term in terms if term is not None))
        if None in terms or not all(map(self._is_fit, names)):
            raise InvalidInputError("One of these genres cannot be picked.")
        return Preferences(titles=title_ids, genres=names)

    def _is_fit(self, genre: str) -> bool:
        return self._context.rules.topics.of_text(genre) is not Sensitivity.SENSITIVE
