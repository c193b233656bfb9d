"""How good a pick each title would be for one reader this week, before its difference counts."""

from zlib import crc32

import numpy as np

from bookwheel.engine.arrays import Array, known
from bookwheel.engine.arrays.sums import SparseSums
from bookwheel.engine.carousels.rows import RowInputs
from bookwheel.engine.carousels.strategies import UNSUITED
from bookwheel.engine.index.columns import FICTION, Kind
from bookwheel.engine.ranking.profile import Profile

RANK_OFFSET = 5
"""The chance of a loan falls about as 1 / (rank + this)."""

_SPREAD, _RARE, _UNLIKELY = 0.5, 0.01, 1.0
_UNPREDICTED = 0.5
"""The exposure of a title that is no prediction, since all who have its row meet it."""
_TELLING_LOANS = 6
_USUAL_SHARE, _OF_THE_FAVORITE = 0.15, 0.35
"""A usual heading has this share of a history, and this much of the favorite heading's share."""
_NEARLY_FAVORITE = 0.6


def appeal_of(titles: Array, predicted: int, inputs: RowInputs) -> Array:
    """In hundredths of the log of a chance, for titles that are ordered best first."""
    preset, profile, luck = inputs.fill.preset, inputs.profile, weekly_luck(titles, inputs)
    works = known(profile.catalog.work[titles], len(profile.model.exposure))
    exposure = profile.model.exposure.take(works)
    appeal = log_chances(len(titles)) + preset.rotation * luck - _SPREAD * np.log(exposure + _RARE)
    appeal[predicted:] -= _UNLIKELY
    # Of all who might like a title, only the week's luckiest may have it as a pick.
    exposure[predicted:] = _UNPREDICTED
    unavoidable = 2 * predicted / max(len(profile.catalog.newest), 1)  # in a small catalog
    allowed = exposure * (1 - luck) / 2 <= max(preset.pick_share or 1, unavoidable)
    return np.where(allowed & suits(profile, titles), np.rint(100 * appeal), UNSUITED).astype("i4")


def log_chances(count: int) -> Array:
    """Those of the first ranks."""
    return -np.log(np.arange(count) + RANK_OFFSET)


def weekly_seed(inputs: RowInputs) -> int:
    """The same from Monday to Sunday, and each reader's own."""
    first_loan = inputs.index.catalog.shuffle[inputs.profile.works[-1:]].tolist()
    return crc32(f"{(inputs.fill.today.toordinal() - 1) // 7} {first_loan}".encode())


def weekly_luck(titles: Array, inputs: RowInputs) -> Array:
    """From -1 to 1 for each title, by the `weekly_seed`."""
    mixed = inputs.index.catalog.shuffle[titles].astype(np.uint64) + np.uint64(weekly_seed(inputs))
    for _ in range(2):  # the steps of SplitMix64
        mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    luck: Array = (mixed >> np.uint64(32)) / 2**31 - 1
    return luck


def suits(profile: Profile, titles: Array) -> Array:
    """Which titles have an author whom the reader has borrowed, or one of their usual headings.

    Facts for a reader of novels, or novels for a reader of facts, need a favorite heading.
    Without genres on both sides there is no telling, and all do.
    """
    catalog, (terms, shares) = profile.catalog, profile.terms
    kinds = catalog.term_kind[terms]
    if not (kinds == Kind.GENRE).any():
        return np.ones(len(titles), bool)
    share = shares[:, 0] * (kinds < Kind.AUTHOR)
    liked = (kinds == Kind.AUTHOR) | (share >= max(_USUAL_SHARE, _OF_THE_FAVORITE * share.max()))
    loved = (kinds == Kind.AUTHOR) | (share >= _NEARLY_FAVORITE * share.max())
    usual, favorite = (
        SparseSums(terms, np.column_stack((liked, loved))).over(catalog.terms, titles).T
    )
    read = np.bincount(catalog.fiction[profile.works], minlength=3)
    is_habit = np.append(True, read[1:] >= _USUAL_SHARE * read[1:].sum())[catalog.fiction[titles]]
    suited: Array = (np.where(is_habit, usual, favorite) > 0) | (catalog.genres.sizes(titles) == 0)
    return suited


def is_of_their_kind(profile: Profile, titles: Array) -> Array:
    """False for novels if the reader keeps to non-fiction. Most who read novels stray at times."""
    fiction = profile.catalog.fiction
    _, facts, novels = np.bincount(fiction[profile.works], minlength=3).tolist()
    allowed: Array = (fiction[titles] != FICTION) | (novels > 0 or facts < _TELLING_LOANS)
    return allowed
