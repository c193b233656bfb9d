"""How good a pick each title would be for one reader this week, before its difference counts."""

from zlib import crc32

import numpy as np

from bookwheel.engine.arrays import Array, known
from bookwheel.engine.carousels.rows import RowInputs
from bookwheel.engine.carousels.strategies import UNSUITED

RANK_OFFSET = 5
"""The chance of a loan falls about as 1 / (rank + this)."""

_SPREAD, _RARE, _UNLIKELY = 0.5, 0.01, 1.0
_UNPREDICTED = 0.5
"""The exposure of a title that is no prediction, since all who have its row meet it."""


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
    return np.where(allowed & inputs.habits.suit(titles), np.rint(100 * appeal), UNSUITED).astype(
        "i4"
    )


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
