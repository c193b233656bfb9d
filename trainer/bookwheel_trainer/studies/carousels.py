"""The carousel paper's findings, tried on a library's loans; and the question that it left open.

Its loans are private, so a finding holds when the direction is the same, whatever the digits.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from threadpoolctl import threadpool_limits

from bookwheel.engine.presets import SimilarityWeights
from bookwheel.progress import Progress
from bookwheel.records import Strategy
from bookwheel.store.db.database import Database
from bookwheel_trainer.evaluation import loans
from bookwheel_trainer.evaluation.carousels import (
    Figures,
    Page,
    RowFigures,
    measure_pages,
    plan_pages,
)
from bookwheel_trainer.evaluation.lists import LENGTHS, score_lists
from bookwheel_trainer.evaluation.scoreboard import Scores
from bookwheel_trainer.evaluation.verdict import on_loans

PUBLISHED: tuple[Strategy, ...] = ("original", "diversity", "serendipity", "novelty", "combined")
WEIGHTINGS = {
    "As published": SimilarityWeights(),
    "All fields equal": SimilarityWeights(genre=1, audience=1),
    "Author counts most": SimilarityWeights(author=4),
    "Subject counts most": SimilarityWeights(subject=4),
    "Only author, genre and subject": SimilarityWeights(audience=0, medium=0, fiction=0),
}

_PATRONS, _WEIGHTING_PATRONS = 100, 20
_CUTS = {"genre": "-30%", "subject": "-27%", "author": "-9%"}

type Medians = dict[Strategy, float]


@dataclass(frozen=True)
class Finding:
    """A claim of the paper, beside what was measured here."""

    claim: str
    published: str
    measured: str
    holds: bool | None
    """None where these records cannot tell."""


@dataclass(frozen=True)
class Weighting:
    """The strategies' medians, lowest first, with rows filled and measured under these weights."""

    name: str
    weights: dict[str, float]
    internal_similarity: Medians
    history_similarity: Medians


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
        rest = f", and {untried} cannot be tried on these records" if untried else ""
        return on_loans(
            self,
            f"{sum(tried)} of the {len(self.findings)} findings of the published carousel study "
            f"hold here{rest}.",
        )


def study_loans(
    database: Database, names: list[str], design: loans.Design, progress: Progress
) -> LoanStudy:
    """Evaluate the models, then try the paper's findings on its own model, or else on ours."""
    graphs = [name for name in names if name.startswith("lightgcn")][:1]
    own, served, sample = loans.evaluate_loans(
        database, names, design, progress, [*graphs, "random"]
    )
    name = graphs[0] if graphs else own.carousels.model
    hundred = sample.sample(_PATRONS, database.settings.seed)
    with threadpool_limits(1, "blas"):
        pages = plan_pages(
            served[name], loans.PAPER, hundred, partial(loans.under, "As published", progress)
        )
        figures, few = measure_pages(pages, progress=progress), pages[:_WEIGHTING_PATRONS]
        weightings = list(_vary_weights(few, progress))
    lists = (
        score_lists(served[name], loans.PAPER, sample),
        score_lists(served["random"], loans.BLIND, sample),
    )
    return LoanStudy(
        **vars(own),
        paper_carousels=loans.Carousels(name, "paper", len(hundred.patrons), figures),
        findings=[*carousel_findings(figures), _abis_finding(name, *lists)],
        weightings=weightings,
        weighting_patrons=len(few),
    )


def carousel_findings(figures: Figures) -> Iterator[Finding]:
    """The paper's findings on strategies."""
    if not figures:
        return
    within = _medians(figures, lambda each: each.internal_similarity.median)
    history = _medians(figures, lambda each: each.history_similarity.median)
    new = _medians(figures, lambda each: each.new_share.median)
    any_new = any(each.new_share.mean for each in figures.values())
    no_new = "No title in these rows was added lately"

    yield from _diversity_findings(figures)
    yield Finding(
        "Every strategy gives more varied rows than original",
        "Original has the highest InternalSimilarity",
        _listed(within),
        _below(within, PUBLISHED[1:], ("original",)),
    )
    yield Finding(
        "Combined and diversity give the most varied rows",
        "These two have the lowest InternalSimilarity",
        _listed(within),
        _below(within, ("combined", "diversity"), ("original", "serendipity", "novelty")),
    )
    yield Finding(
        "Serendipity strays furthest from a patron's loans, then diversity, then combined",
        "That order of AvgSetBIS, by small margins",
        _listed(history),
        history["serendipity"] < history["diversity"] < history["combined"]
        and _below(history, ("combined",), ("original", "novelty")),
    )
    novelty = Finding(
        "Novelty shows the most new titles, then combined",
        "novelty 40%, combined 20%",
        _listed(dict(reversed(new.items())), ".0%"),
        new["novelty"] > new["combined"] and _below(new, PUBLISHED[:3], ("combined",)),
    )
    all_at_once = Finding(
        "Combined adds variety, surprise and new titles all at once",
        "Better than original in all three",
        f"InternalSimilarity {_change(within['combined'], within['original'])}, "
        f"AvgSetBIS {_change(history['combined'], history['original'])}, "
        f"new titles {new['original']:.0%} to {new['combined']:.0%}",
        within["combined"] < within["original"]
        and history["combined"] < history["original"]
        and new["combined"] > new["original"],
    )
    for finding in (novelty, all_at_once):
        yield finding if any_new else replace(finding, measured=no_new, holds=None)


def _diversity_findings(figures: Figures) -> Iterator[Finding]:
    def finding(
        rows: str, published: str, after: RowFigures | None, before: RowFigures | None
    ) -> Finding:
        claim = f"Diversity makes {rows} more varied"
        published = f"InternalSimilarity {published}"
        if not after or not before:
            return Finding(claim, published, "There are no such rows", None)
        medians = after.internal_similarity.median, before.internal_similarity.median
        return Finding(claim, published, _change(*medians), medians[0] < medians[1])

    diverse, original = figures["diversity"].by_row_type, figures["original"].by_row_type
    yield finding("rows", "-18%", figures["diversity"], figures["original"])
    for kind, published in _CUTS.items():
        yield finding(f"{kind} rows", published, diverse.get(kind), original.get(kind))


def _abis_finding(name: str, model: Scores, random: Scores) -> Finding:
    """The paper's finding that predictions resemble the next loans."""
    pairs = [[each.by_patron[f"abis@{k}"].mean() for each in (model, random)] for k in LENGTHS]
    return Finding(
        "Predictions resemble the next loans more than random titles do",
        "LightGCN's ABIS is above random at K = 10, 25, 50, 100 and 250",
        f"{name} against random: " + ", ".join(_change(*pair) for pair in pairs),
        all(ours > chance for ours, chance in pairs),
    )


def _vary_weights(pages: Sequence[Page], progress: Progress) -> Iterator[Weighting]:
    """The weights steer only how a row is filled, so the pages need no new plans."""
    for done, (name, weights) in enumerate(WEIGHTINGS.items()):
        progress("Varying the similarity weights", done, len(WEIGHTINGS))
        if figures := measure_pages([_weighed(page, weights) for page in pages], PUBLISHED):
            yield Weighting(
                name,
                weights.model_dump(),
                _medians(figures, lambda each: each.internal_similarity.median),
                _medians(figures, lambda each: each.history_similarity.median),
            )


def _weighed(page: Page, weights: SimilarityWeights) -> Page:
    preset = page.plan.inputs.preset.model_copy(update={"weights": weights})
    return page._replace(plan=page.plan._replace(inputs=page.plan.inputs._replace(preset=preset)))


def _medians(figures: Figures, median: Callable[[RowFigures], float]) -> Medians:
    found = {strategy: round(median(figures[strategy]), 9) for strategy in PUBLISHED}
    return dict(sorted(found.items(), key=lambda item: item[1]))


def _below(medians: Medians, lower: tuple[Strategy, ...], higher: tuple[Strategy, ...]) -> bool:
    return max(medians[each] for each in lower) < min(medians[each] for each in higher)


def _listed(medians: Medians, style: str = ".3f") -> str:
    return ", ".join(f"{strategy} {value:{style}}" for strategy, value in medians.items())


def _change(after: float, before: float) -> str:
    return f"{after / before - 1:+.1%}" if before else f"0 to {after:.3f}"
