"""Works like one work. It serves a public route, so loans count only behind a crowd."""

import numpy as np

from bookwheel.engine.arrays import Array, best, distinct
from bookwheel.engine.arrays.sums import SparseSums
from bookwheel.engine.index.popularity import Index
from bookwheel.engine.ranking.model import Model

_WEIGHTS = np.array([0.6, 1.2, 0.8, 0.8, 0.3])
"""Of sharing all of the work's features of each `Kind`."""
_TOGETHER = 3.0
_NOTHING_SHARED = 0.4
_POPULARITY = 0.03

CLEARLY_ALIKE = 0.55
"""More than one shared genre, or a faint link through other readers, can give."""


def like(collection: Index, model: Model, work: int, depth: int, floor: float = 0) -> Array:
    """Most alike first. `depth` is how many works of each shared feature are considered."""
    catalog, public = collection.catalog, collection.public
    features = catalog.features[work]
    kinds, rarity = catalog.feature_kind[features], catalog.rarity[features]
    together = model.together_in_public.tally(np.array([work]), np.array([[_TOGETHER]]))
    sharing = public.popular_with.gather(features[best(rarity, 16)], depth)[1]
    works = distinct(np.concatenate((catalog.works_of(together.keys), sharing)))

    worth = _WEIGHTS[kinds] * rarity / catalog.rarity_by_kind[work, kinds]
    shared = SparseSums(features, worth[:, None]).over(catalog.features, works)[:, 0]
    # Best sellers share readers whatever they are about.
    scores = shared + together.at(works)[:, 0] * np.where(shared > 0, 1, _NOTHING_SHARED)
    scores += _POPULARITY * np.log1p(public.readers[works])
    ranked = works[best(scores, int(np.count_nonzero(scores >= floor)))]
    others: Array = ranked[(ranked != work) & (ranked > 0)]
    return others
