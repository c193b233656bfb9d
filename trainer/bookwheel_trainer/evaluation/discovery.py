"""How well pages help to discover the collection: by their picks, and by read-alikes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from bookwheel.engine.arrays import Array
from bookwheel.engine.pipeline import similar_titles
from bookwheel.engine.rules.eligibility import Filters, PatronHistory
from bookwheel_trainer.evaluation.carousels import Page
from bookwheel_trainer.evaluation.serving import Served
from bookwheel_trainer.evaluation.splits import HeldOut

_ROW = 10


@dataclass(frozen=True)
class PickFigures:
    """Of the cards that the `combined` strategy picked, on the first page of each row."""

    per_page: float
    works: int
    """How many different ones."""
    most_shared: float
    """The share of the patrons who got the commonest."""
    borrowed_per_1000: float


@dataclass(frozen=True)
class ReadAlikeFigures:
    """Of the first ten read-alikes of each patron's last loan."""

    hit_rate: float
    """The share of the rows that hold a work which the patron went on to borrow."""
    full: float
    empty: float
    same_author: float
    """Of the cards."""
    works: int


def measure_picks(pages: Sequence[Page]) -> PickFigures:
    """The figures of some patrons' pages."""
    picked, borrowed = Counter[int](), 0
    for plan, _, wanted in pages:
        rows = (plan.fill(row, "combined")[: plan.inputs.preset.row_length] for row in plan.rows)
        picks = (pick for row in rows for pick in row)
        titles = [title for title, by in picks if by not in ("prediction", "collection")]
        works = set(plan.inputs.catalog.work[titles].tolist())
        picked.update(works)
        borrowed += len(works.intersection(wanted.tolist()))
    return PickFigures(
        per_page=picked.total() / len(pages),
        works=len(picked),
        most_shared=max(picked.values(), default=0) / len(pages),
        borrowed_per_1000=1_000 * borrowed / (picked.total() or 1),
    )


def measure_read_alikes(served: Served, held_out: HeldOut) -> ReadAlikeFigures:
    """As a visitor sees them. Loans are a weak test of likeness, but every library has it."""
    catalog = served.context.index.catalog
    lasts = [int(served.readers[patron].loans[-1]) for patron in held_out.patrons.tolist()]

    def row_of(title: int) -> Array:
        picks = similar_titles(served.context, title, PatronHistory(), Filters(), _ROW)
        return catalog.works_of(np.array([pick.title for pick in picks], np.int32))

    rows = [*map(row_of, lasts)]
    cards, authors = np.concatenate(rows), catalog.author[lasts].repeat([*map(len, rows)])
    same_author = np.count_nonzero((catalog.author[cards] == authors) & (authors > 0))
    return ReadAlikeFigures(
        hit_rate=fmean(np.isin(*each).any() for each in zip(rows, held_out.works, strict=True)),
        full=fmean(len(row) == _ROW for row in rows),
        empty=fmean(len(row) == 0 for row in rows),
        same_author=int(same_author) / (len(cards) or 1),
        works=len(set(cards.tolist())),
    )
