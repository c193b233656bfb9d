"""From ranked works to the titles that a reader is offered."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bookwheel.engine.arrays import Array
from bookwheel.engine.carousels.strategies import FillInputs
from bookwheel.engine.ranking.profile import Profile
from bookwheel.engine.ranking.scorers import Scorer, rank
from bookwheel.engine.rules.eligibility import Eligibility


class Ranking(NamedTuple):
    """A reader's best works, before any rule, and the means to score others."""

    works: Array
    profile: Profile
    score: Scorer


def predict(
    ranking: Ranking,
    eligibility: Eligibility,
    fill: FillInputs,
    count: int,
    offered: Callable[[Array], Array] = np.asarray,
) -> Array:
    """The eligible titles of a ranking. If fewer than `count`, the best popular ones follow."""
    titles = eligibility.admit(offered(ranking.works))
    if len(titles) >= count or not fill.preset.live_ranking:
        return titles
    popular = eligibility.first(fill.popularity.popular, 2 * count)
    more = rank(ranking.score, popular, len(popular))
    return eligibility.admit(offered(np.concatenate((ranking.works, more))))
