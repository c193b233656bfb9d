"""The works that are worth scoring for a reader."""

import numpy as np

from bookwheel.engine.arrays import Array, best, distinct
from bookwheel.engine.arrays.sums import isin
from bookwheel.engine.ranking.profile import Profile


def find_candidates(profile: Profile, count: int) -> Array:
    """Unread works that some signal speaks for: at least `count`, if there are so many."""
    catalog, popularity, model = profile.catalog, profile.popularity, profile.model

    def unread(*found: Array) -> Array:
        works = distinct(catalog.works_of(np.concatenate(found)))
        kept: Array = works[(works > 0) & ~isin(works, profile.works)]
        return kept

    telling = profile.terms.strongest(40, catalog.rarity[profile.terms.keys] ** 2)
    by_graph = model.head_vectors @ profile.vectors[:2].mean(axis=0) + model.head_bias
    works = unread(
        model.head[best(by_graph, 150 + len(profile.works))],
        model.sequence.nearest(profile.sequence.means[:2].sum(axis=0), 80 + len(profile.recent)),
        model.text.nearest(profile.text.means[:2].sum(axis=0), 60 + len(profile.recent)),
        profile.together.strongest(100),
        profile.after.strongest(50),
        popularity.popular_with.gather(telling, limit=20)[1],
        profile.reading_order.next_volumes,
        popularity.trending[:20],
    )
    more = popularity.popular[: count + len(profile.works)]
    return works if len(works) >= count else unread(works, more)
