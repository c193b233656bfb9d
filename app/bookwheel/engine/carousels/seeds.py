"""The titles that suggest a page's genres, subjects and authors."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from bookwheel.engine.arrays import Array, evenly
from bookwheel.engine.carousels.strategies import FillInputs
from bookwheel.engine.index.catalog import Catalog
from bookwheel.engine.index.columns import Kind
from bookwheel.engine.index.figures import MIN_PATRONS
from bookwheel.engine.ranking.model import Model
from bookwheel.engine.rules.eligibility import Eligibility
from bookwheel.engine.rules.sensitive import Discretion
from bookwheel.records import Source

type Terms = tuple[int, ...]

_SAMPLE = 500


class Seeds:
    """How often each term occurs among some titles, in the order that breaks ties."""

    def __init__(
        self, catalog: Catalog, source: Source, titles: Sequence[int], weights: Sequence[int] = ()
    ) -> None:
        self.source = source
        self.single: dict[int, Counter[Terms]] = defaultdict(Counter)
        """By `Kind`."""
        self.genres: Counter[Terms] = Counter()
        """Two or more that one title has."""
        owner, terms = catalog.terms.gather(np.array(titles, np.int64))
        kinds, weights = catalog.term_kind[terms], weights or [1] * len(titles)
        named, genres = kinds <= Kind.AUTHOR, defaultdict(list)
        for seed, term, kind in np.column_stack((owner, terms, kinds))[named].tolist():
            self.single[kind][term,] += weights[seed]
            if kind == Kind.GENRE:
                genres[seed].append(term)
        for seed, combination in genres.items():
            if len(combination) > 1:
                self.genres[tuple(combination)] += weights[seed]


def find_seeds(
    predictions: Array, read: Array, discretion: Discretion, model: Model, fill: FillInputs
) -> list[Seeds]:
    """The best predictions and the last loans: the reader's or, as in the paper, everyone's."""
    catalog, preset, weights = fill.catalog, fill.preset, []
    if fill.personal or preset.live_ranking:
        top = discretion.usable(predictions, preset.seed_predictions)
        recent = discretion.usable(read, preset.seed_loans)
    else:
        shared = model.first_choice_counts >= (MIN_PATRONS if preset.guarded else 1)
        top = catalog.works_of(model.first_choices[shared]).tolist()
        weights, recent = (
            model.first_choice_counts[shared].tolist(),
            fill.popularity.latest.tolist(),
        )
    seeds = [Seeds(catalog, "predictions", top, weights), Seeds(catalog, "loans", recent)]
    return seeds[::-1] if preset.loans_first else seeds


def seeds_of_catalog(eligibility: Eligibility, fill: FillInputs) -> Seeds:
    """A sample of the shelves, which gives visitors rows however few loans there are."""
    sample = eligibility.admit(evenly(fill.catalog.newest, _SAMPLE))
    return Seeds(fill.catalog, "library", sample.tolist())
