"""The carousel paper's study, repeated after an evaluation of a library's loans."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from threadpoolctl import threadpool_limits

from bookwheel.progress import Progress
from bookwheel.store.db.database import Database
from bookwheel_trainer.evaluation import loans
from bookwheel_trainer.evaluation.carousels import measure_pages, plan_pages
from bookwheel_trainer.evaluation.lists import score_lists
from bookwheel_trainer.evaluation.verdict import on_loans
from bookwheel_trainer.studies.findings import (
    Finding,
    Weighting,
    abis_finding,
    carousel_findings,
    vary_weights,
)

_PATRONS, _WEIGHTING_PATRONS = 100, 20


@dataclass(frozen=True)
class LoanStudy(loans.Evaluation):
    """An evaluation, with the paper's pages and findings."""

    paper_carousels: loans.Carousels
    findings: list[Finding]
    weightings: list[Weighting]
    weighting_patrons: int

    def verdict(self) -> Iterator[str]:
        """The figures in a few plain sentences."""
        tried = [finding.holds for finding in self.findings if finding.holds is not None]
        untried = len(self.findings) - len(tried)
        return on_loans(
            self,
            f"{sum(tried)} of the {len(self.findings)} findings of the published carousel study "
            + (
                f"hold here, and {untried} cannot be tried on these records."
                if untried
                else "hold here."
            ),
        )


def study_loans(
    database: Database, names: list[str], design: loans.Design, progress: Progress
) -> LoanStudy:
    """Evaluate the models, then try the paper's findings on its own model, or else on ours."""
    graphs = [name for name in names if name.startswith("lightgcn")][:1]
    own, served, sample = loans.evaluate_loans(
        database, names, design, progress, [*graphs, "random"]
    )
    name, hundred = (
        [*graphs, own.carousels.model][0],
        sample.sample(_PATRONS, database.settings.seed),
    )
    with threadpool_limits(1, "blas"):
        pages = plan_pages(
            served[name], loans.PAPER, hundred, partial(loans.under, "As published", progress)
        )
        figures, few = measure_pages(pages, progress=progress), pages[:_WEIGHTING_PATRONS]
        weightings = list(vary_weights(few, progress))
    lists = (
        score_lists(served[name], loans.PAPER, sample),
        score_lists(served["random"], loans.BLIND, sample),
    )
    return LoanStudy(
        **vars(own),
        paper_carousels=loans.Carousels(name, "paper", len(hundred.patrons), figures),
        findings=[*carousel_findings(figures), abis_finding(name, *lists)],
        weightings=weightings,
        weighting_patrons=len(few),
    )
