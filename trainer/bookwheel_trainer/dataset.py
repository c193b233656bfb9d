"""The loans that a model learns from."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from bookwheel.engine.arrays import Array, Ragged, best
from bookwheel.engine.index.catalog import Catalog
from bookwheel.engine.index.figures import Loans
from bookwheel.engine.index.popularity import Index
from bookwheel.engine.ranking.model import MIN_READERS, Model
from bookwheel.engine.ranking.profile import Profile
from bookwheel.engine.ranking.spaces import Space
from bookwheel.errors import TrainingError
from bookwheel.settings import Settings
from bookwheel.times import DAY, UNDATED

_MIN_LOANS, _MIN_PATRONS = 20, 2


@dataclass(frozen=True)
class Dataset:
    """An index, and the loans to learn from."""

    index: Index
    loans: Loans
    """What may be learned from: each patron's last loan of each work."""
    histories: Ragged
    """Every patron's titles, oldest first. Filters never limit who is served."""
    seed: int = 0
    bulk_accounts: int = 0
    text: Space = field(default_factory=Space)

    @classmethod
    def of(cls, index: Index, loans: Loans, settings: Settings) -> Self:
        """What the settings allow to be learned from, of all loans."""
        everyone = loans.once_per_work(index.catalog)
        read = everyone.without_bulk_accounts(everyone)
        bulk = len(everyone.patrons()) - len(read.patrons()) if read is not everyone else 0
        usable = np.ones(len(read), bool)
        if settings.train_loans_per_year:
            usable &= borrows_between(loans, *settings.train_loans_per_year)[read.patron]
        if settings.train_months and len(read):
            start = int(everyone.at[-1]) - settings.train_months * 365 * DAY // 12
            usable &= (read.at >= start) | (read.at == UNDATED)
        return cls(index, read.where(usable), loans.by_patron(), settings.seed, bulk)

    @property
    def is_enough(self) -> bool:
        """Whether there are loans enough to learn from."""
        return len(self.loans) >= _MIN_LOANS and len(self.graph.patrons) >= _MIN_PATRONS

    def require_loans(self) -> None:
        """Refuse too few, for a model that has nothing else to learn from."""
        if not self.is_enough:
            raise TrainingError(
                f"This needs at least {_MIN_LOANS} loans by {_MIN_PATRONS} patrons, and there are "
                f"{len(self.loans)} by {len(self.graph.patrons)}. Import more loans."
            )

    @property
    def catalog(self) -> Catalog:
        return self.index.catalog

    @cached_property
    def graph(self) -> Graph:
        patrons = self.loans.patrons()
        row_of = np.full(len(self.histories), -1, np.int32)
        row_of[patrons] = np.arange(len(patrons))
        rows = row_of[self.loans.patron]
        works, columns = _compact(self.loans.title)
        ones = np.ones(len(rows), np.float32)
        matrix = csr_array((ones, (rows, columns)), (len(patrons), len(works)))
        return Graph(matrix, patrons, row_of, works)

    def profile(self, model: Model, patron: int) -> Profile:
        return Profile(self.index, model, self.histories[patron])

    def without(self, held_out: Array) -> Self:
        """As if these of the loans had not happened, popularity included."""
        loans = self.loans.where(~held_out)
        index = Index.of(self.catalog, loans)
        return replace(self, index=index, loans=loans, histories=loans.by_patron())


@dataclass(frozen=True)
class Graph:
    """Who borrowed what, over just the patrons and works that have loans."""

    matrix: csr_array
    patrons: Array
    """The patron of each row."""
    row_of: Array
    """By patron number; -1 for a patron who has no row."""
    works: Array
    """The work of each column, ascending."""

    @cached_property
    def popularity(self) -> Array:
        return np.bincount(self.matrix.indices, minlength=len(self.works))

    def most_read(self, count: int) -> Array:
        """Columns, of works with enough readers to be published."""
        columns = best(self.popularity, count)
        enough: Array = columns[self.popularity[columns] >= MIN_READERS]
        return enough


def newest_loans(loans: Loans, *, least: int, most: int) -> Array:
    """Which loans are the newest fifth, but at most `most`, of a patron with `least` or more."""
    counts = np.bincount(loans.patron)
    quota = np.where(counts >= least, np.clip(counts // 5, 1, most), 0)
    newest_first = Ragged.group(loans.patron[::-1], np.arange(len(loans))[::-1], len(counts))
    owner = newest_first.owners()
    age = np.arange(len(loans)) - newest_first.offsets[owner]
    held_out = np.zeros(len(loans), bool)
    held_out[newest_first.values[age < quota[owner]]] = True
    return held_out


def borrows_between(loans: Loans, least: int, most: int) -> Array:
    """By patron number: whether their loans per year, over their active years, are in range."""
    by_patron = Ragged.group(loans.patron, np.arange(len(loans)), loans.patron.max(initial=0) + 1)
    counts = np.diff(by_patron.offsets)
    rate = np.zeros(len(counts))
    active = counts.nonzero()[0]
    first = loans.at[by_patron.values[by_patron.offsets[active]]]
    last = loans.at[by_patron.values[by_patron.offsets[active + 1] - 1]]
    years = np.where(first == UNDATED, 1, (last - first) / (365 * DAY))
    rate[active] = counts[active] / np.maximum(years, 1)
    return (rate >= least) & (rate <= most)


def _compact(numbers: Array) -> tuple[Array, Array]:
    """The distinct numbers, and the index among those of each given one."""
    present = np.bincount(numbers) > 0
    return present.nonzero()[0].astype(np.int32), (present.cumsum(dtype=np.int32) - 1)[numbers]
