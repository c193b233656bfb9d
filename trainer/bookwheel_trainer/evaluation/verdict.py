"""The figures in a few plain sentences."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from bookwheel.records import Strategy
from bookwheel_trainer.evaluation.scoreboard import BASELINES, Scoreboard

if TYPE_CHECKING:  # ratings are studied without the trainer's torch
    from bookwheel_trainer.evaluation.carousels import Figures
    from bookwheel_trainer.evaluation.loans import Evaluation

_TOLERATED_LOSS = 0.1
"""How much of the original strategy's accuracy is worth giving up for variety."""
_FEWEST_PATRONS, _FIRM_PATRONS = 10, 200
"""With fewer than the first, a bootstrap interval means nothing."""


def on_loans(study: Evaluation, *remarks: str) -> Iterator[str]:
    """The verdict on a library's loans."""
    board, strategies = study.scoreboard, study.carousels.strategies
    tested = study.data.tested_patrons
    yield against_popular(board, tested)
    rates = {name: figures["hit_rate@10"] for name, figures in board.everything.items()}
    others = {"popular": "the most borrowed titles", "random": "titles picked at random"}
    yield (
        f"For {_share(rates[board.best])} of patrons, its top ten held a title that they went on "
        "to borrow, against "
        + " and ".join(f"{_share(rates[n])} for {others[n]}" for n in others if n != board.best)
        + "."
    )
    if strategies and study.carousels.patrons >= _FEWEST_PATRONS:
        yield _on_strategies(strategies, study.in_use.strategy)
    yield _on_what_is_served(study)
    picks, alike = study.picks, study.read_alikes
    yield (
        f"The picks on {study.carousels.patrons:,} pages covered {picks.works:,} titles, and none "
        f"was on more than {picks.most_shared:.0%} of them. The read-alikes of a patron's last "
        f"loan held one of their next for {_share(alike.hit_rate)}."
    )
    yield from remarks
    if tested < _FIRM_PATRONS:
        yield f"Few patrons could be tested ({tested}), so take small differences lightly."


def against_popular(board: Scoreboard, tested: int) -> str:
    """How the best model compares with the most popular titles."""
    best, lead = board.best, board.lead_over_popular[board.best]
    if best in BASELINES:
        return f"Only baselines were tried, and {best} is the most accurate of those asked for."
    if tested < _FEWEST_PATRONS or lead.low <= 0 <= lead.high:
        outcome = "These data cannot tell it apart from"
    else:
        outcome = "It is clearly better than" if lead.mean > 0 else "It is less accurate than"
    return (
        f"The most accurate personal model tried is {best}. "
        f"{outcome} showing everyone the most popular titles."
    )


def recommended(strategies: Figures) -> Strategy:
    """Combined, or else diversity, unless it clearly costs more than a tenth of the accuracy."""
    tolerated = -_TOLERATED_LOSS * strategies["original"].n2dcg.mean
    choices: tuple[Strategy, ...] = ("combined", "diversity")
    for strategy in choices:
        change = strategies[strategy].n2dcg_change
        if change.mean >= tolerated or change.high >= 0:
            return strategy
    return "original"


def _on_what_is_served(study: Evaluation) -> str:
    model, measured = study.in_use.model, study.carousels.model
    if not model:
        return f"No model is served yet. The pages here were made with {measured}."
    served = f"Patrons get the {model} model with the {study.in_use.strategy} strategy."
    other = f" The pages here were made with {measured}; add {model} to --models to measure theirs."
    return served if model == measured else served + other


def _on_strategies(strategies: Figures, in_use: Strategy) -> str:
    choice = recommended(strategies)
    shown: Strategy = "combined" if choice == "original" else choice
    plain, other = strategies["original"], strategies[shown]
    change = other.n2dcg_change
    if change.low <= 0 <= change.high or not plain.n2dcg.mean:
        cost = "makes no measurable difference to accuracy"
    else:
        verb = "gives up" if change.mean < 0 else "gains"
        cost = f"{verb} {_share(abs(change.mean) / plain.n2dcg.mean)} of the page's accuracy"
    alike = other.internal_similarity.median / plain.internal_similarity.median - 1
    effects = (
        f"the titles in a row are {_share(abs(alike))} {'more' if alike > 0 else 'less'} alike"
    )
    if other.new_share.mean:
        effects += (
            f", and {other.new_share.mean:.0%} of them are new "
            f"instead of {plain.new_share.mean:.0%}"
        )
    advice = f"{'Keep' if choice == in_use else 'Use'} the {choice} strategy"
    return f"{advice}. Compared with predictions alone (original), {shown} {cost}; {effects}."


def _share(share: float) -> str:
    return f"{share:.0%}" if share >= 0.095 or not share else f"{share:.1%}"
