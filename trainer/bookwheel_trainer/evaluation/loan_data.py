"""What a report says about the loans and the catalog that it was made from."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from bookwheel_trainer.dataset import Dataset
from bookwheel_trainer.evaluation.splits import HeldOut, Split
from bookwheel_trainer.evaluation.summaries import Histogram

_BIS_FIELDS = ("author", "genres", "subjects", "audience", "medium", "fiction")


@dataclass(frozen=True)
class LoanData:
    split: str
    today: date
    works: int
    patrons: int
    training_loans: int
    held_out_loans: int
    testable_patrons: int
    tested_patrons: int
    targets: int
    """The held-out works of the tested patrons, without those that they had borrowed before."""
    completeness: dict[str, float]
    """For each field of BIS, the share of the titles that have it."""
    histograms: list[Histogram]


def describe(
    data: Dataset,
    split: Split,
    today: date,
    testable: int,
    held_out: HeldOut,
    completeness: dict[str, float],
) -> LoanData:
    catalog, works = data.catalog, data.index.exact.popular
    by_patron = np.bincount(split.train.patron)
    by_work = np.bincount(catalog.works_of(split.train.title))
    return LoanData(
        split=split.description,
        today=today,
        works=len(works),
        patrons=int(np.count_nonzero(by_patron)),
        training_loans=len(split.train),
        held_out_loans=len(split.test),
        testable_patrons=testable,
        tested_patrons=len(held_out.patrons),
        targets=sum(map(len, held_out.works)),
        completeness={name.rstrip("s"): completeness[name] for name in _BIS_FIELDS},
        histograms=[
            Histogram.of_counts("Loans per patron", "Patrons", by_patron),
            Histogram.of_counts("Loans per title that went out", "Titles", by_work),
        ],
    )
