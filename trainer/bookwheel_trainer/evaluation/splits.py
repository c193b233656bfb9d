"""Ways to set loans aside, so that a model can be asked to predict them."""

from dataclasses import dataclass
from datetime import UTC, date, tzinfo
from functools import cache
from typing import NamedTuple, Self

import numpy as np

from bookwheel.engine.arrays import Array, Ragged, among, distinct
from bookwheel.engine.index.catalog import Catalog
from bookwheel.engine.index.figures import Loans
from bookwheel.errors import InvalidInputError
from bookwheel.times import UNDATED, day_of, midnight, now
from bookwheel_trainer.dataset import newest_loans

_LEAST_LOANS, _MOST_HELD_OUT = 5, 5
_BEFORE_CUT = 0.9
_PAPER_PATRONS = 100


@dataclass(frozen=True)
class Split:
    train: Loans
    test: Loans
    description: str
    needs: str
    """What it takes for a patron to be tested."""
    cut: date | None = None

    @classmethod
    def by(cls, loans: Loans, held_out: Array, description: str, needs: str) -> Self:
        return cls(loans.where(~held_out), loans.where(held_out), description, needs)

    def today(self, zone: tzinfo = UTC) -> date:
        newest = int(self.train.at.max(initial=UNDATED))
        return self.cut or day_of(now() if newest == UNDATED else newest, zone)


class HeldOut(NamedTuple):
    """Patrons, and for each the works that they went on to borrow."""

    patrons: Array
    works: list[Array]

    @classmethod
    def of(cls, catalog: Catalog, split: Split) -> Self:
        """Only patrons with training loans, and only works that they had not borrowed before."""
        train, test = (loans.once_per_work(catalog) for loans in (split.train, split.test))
        before, after = (each.patron.astype(np.int64) << 32 | each.title for each in (train, test))
        test = test.where(~among(after, np.sort(before)))
        patrons, works = train.patrons(), test.by_patron()
        patrons = patrons[among(patrons, distinct(test.patron))]
        return cls(patrons, [works[patron] for patron in patrons])

    def sample(self, size: int, seed: int = 0) -> Self:
        """In random order, so that its start is a sample too."""
        chosen = np.random.default_rng(seed).permutation(len(self.patrons))[:size]
        return type(self)(self.patrons[chosen], [self.works[index] for index in chosen])


def newest(loans: Loans) -> Split:
    return Split.by(
        loans,
        newest_loans(loans, least=_LEAST_LOANS, most=_MOST_HELD_OUT),
        "Each patron's newest loans (a fifth of them, five at most)",
        f"{_LEAST_LOANS} or more loans each",
    )


def at_cut(loans: Loans, cut: date | None = None, zone: tzinfo = UTC) -> Split:
    """By default on the day that leaves a tenth of the loans. Undated loans are training."""
    times = loans.at[loans.at != UNDATED]
    if not len(times):
        raise InvalidInputError("A cut in time needs loans with dates. Use --split newest.")
    cut = cut or day_of(int(times[int(_BEFORE_CUT * len(times))]), zone)
    later = loans.at >= midnight(cut, zone)
    description, needs = f"All loans from {cut} on", f"loans both before and from {cut}"
    return Split(loans.where(~later), loans.where(later), description, needs, cut)


def at_random(loans: Loans) -> Split:
    """The paper's split, which permutes each patron's loans with a fresh RandomState(42)."""

    @cache
    def last_quarter(count: int) -> Array:
        return np.random.RandomState(42).permutation(count)[round(0.75 * count) :]

    rows = Ragged.group(loans.patron, np.arange(len(loans)), 0)
    held_out = np.zeros(len(loans), bool)
    for patron in range(len(rows)):
        held_out[rows[patron][last_quarter(len(rows[patron]))]] = True
    return Split.by(
        loans, held_out, "A random quarter of each patron's loans", "3 or more loans each"
    )


def hundred_patrons(loans: Loans, seed: int = 0) -> Split:
    """The paper's other split: five loans of each of a hundred patrons."""
    patrons = loans.patrons()
    able = patrons[np.bincount(loans.patron)[patrons] >= 2 * _MOST_HELD_OUT]
    chosen = np.random.default_rng(seed).permutation(able)[:_PAPER_PATRONS]
    newest_first = Ragged.group(loans.patron[::-1], np.arange(len(loans))[::-1], 0)
    held_out = np.zeros(len(loans), bool)
    held_out[newest_first.gather(chosen, _MOST_HELD_OUT)[1]] = True
    description = f"The five newest loans of {len(chosen)} patrons drawn at random"
    return Split.by(loans, held_out, description, f"{2 * _MOST_HELD_OUT} or more loans each")


def given(loans: Loans, test: Loans) -> Split:
    needs = "both imported loans and, in the test file, loans of other titles"
    return Split(loans, test, "The loans in the test file", needs)
