"""What an experiment has shown so far, and a verdict in plain words."""

from collections.abc import Mapping
from math import sqrt
from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, Field

from bookwheel.engine.arrays import NOTHING, Array
from bookwheel.engine.index.figures import MIN_PATRONS
from bookwheel.experiments.arms import Arm, Experiment
from bookwheel.experiments.statistics import always_valid_factor, balance, ratio

Metric = Literal["clicks", "loans"]

METRICS: dict[Metric, str] = {"clicks": "Click-through rate", "loans": "Loan rate"}
FEWEST_PATRONS = 200
"""In each arm. Below this, the normal approximation behind the intervals is not safe."""

_LEVEL = 0.05
"""The chance of any false finding, shared among all comparisons and looks."""
_UNEVEN_BELOW = 0.001


class ArmTally(NamedTuple):
    """One arm's counts, with an entry for each patron who saw anything."""

    impressions: Array = NOTHING
    clicks: Array = NOTHING
    loans: Array = NOTHING


class Interval(BaseModel):
    """A figure with its confidence interval."""

    value: float
    low: float | None = Field(description="Null while there are too few patrons for an interval")
    high: float | None

    @property
    def clear(self) -> float:
        """The value if the interval leaves out 0, and otherwise 0."""
        return self.value if (self.low or 0) > 0 or (self.high or 0) < 0 else 0


class Figures(BaseModel):
    """One measure of one arm."""

    count: int
    rate: Interval = Field(description="Per impression")
    difference: Interval | None = Field(description="The rate minus the control's")


class ArmResults(Arm):
    """A figure is null when fewer than five patrons stand behind it, in any arm."""

    patrons: int | None
    impressions: int | None
    clicks: Figures | None
    loans: Figures | None


class Verdict(BaseModel):
    """What an experiment shows so far."""

    outcome: Literal["too_early", "uneven", "winner", "no_difference", "expired"]
    text: str
    winner: str | None = None


class Results(BaseModel):
    """An experiment's figures and verdict."""

    name: str
    verdict: Verdict
    arms: list[ArmResults] = Field(description="The first is the control")
    balance: float | None = Field(
        description="The p-value of the check on the arms' sizes; null while it would give one away"
    )


def analyze(experiment: Experiment, tallies: Mapping[str, ArmTally]) -> Results:
    """The results of an experiment, from each arm's counts."""
    analysis = _Analysis(experiment, [tallies.get(arm.name, ArmTally()) for arm in experiment.arms])
    arms = [analysis.results(index) for index in range(len(experiment.arms))]
    shown = analysis.balance if all(arm.patrons for arm in arms) else None
    return Results(name=experiment.name, verdict=analysis.verdict(), arms=arms, balance=shown)


def if_enough_patrons(figure: int, patrons: int) -> int | None:
    """The figure, unless too few patrons stand behind it to show it."""
    return figure if patrons >= MIN_PATRONS else None


class _Analysis:
    def __init__(self, experiment: Experiment, tallies: list[ArmTally]) -> None:
        self._experiment, self._tallies = experiment, tallies
        self._names = [f"“{arm.name}”" for arm in experiment.arms]
        self._sizes = [len(tally.impressions) for tally in tallies]
        self._level = _LEVEL / (len(METRICS) * (len(tallies) - 1))
        self._rates = {
            metric: [ratio(getattr(tally, metric), tally.impressions) for tally in tallies]
            for metric in METRICS
        }
        self.balance = balance(self._sizes)

    def results(self, arm: int) -> ArmResults:
        size = self._sizes[arm]
        return ArmResults(
            **self._experiment.arms[arm].model_dump(),
            patrons=if_enough_patrons(size, size),
            impressions=if_enough_patrons(int(self._tallies[arm].impressions.sum()), size),
            clicks=self._figures(arm, "clicks"),
            loans=self._figures(arm, "loans"),
        )

    def verdict(self) -> Verdict:
        running, smallest = self._experiment.stopped_at is None, min(self._sizes)
        early = "Too early to tell." if running else "Stopped too early to tell."
        if self.balance < _UNEVEN_BELOW:
            text = (
                "No verdict: the arms' sizes differ by more than chance explains. Check that "
                "every arm shows its carousels and reports events, then start a new experiment."
            )
            return Verdict(outcome="uneven", text=text)
        if smallest < FEWEST_PATRONS:
            text = f"{early} A verdict takes at least {FEWEST_PATRONS} patrons in each arm."
            return Verdict(outcome="too_early", text=text)
        if winner := self._winner():
            return winner
        planned = self._experiment.planned_patrons // 2
        if smallest < planned:
            text = (
                f"{early} No arm is clearly ahead, and the smallest has {smallest:,} "
                f"of the {planned:,} patrons planned."
            )
            return Verdict(outcome="too_early", text=text)
        text = f"No clear winner. At the planned size, no arm is shown to beat {self._names[0]}."
        return Verdict(outcome="no_difference", text=text)

    def _winner(self) -> Verdict | None:
        leads = {arm: self._lead(arm) for arm in range(1, len(self._sizes))}
        ahead = [arm for arm, lead in leads.items() if lead > (0, 0)]
        if ahead:
            winner = max(ahead, key=leads.__getitem__)
            on_loans, beaten = leads[winner][0] > 0, self._names[0]
        elif all(lead < (0, 0) for lead in leads.values()):
            winner, on_loans = 0, all(loans < 0 for loans, _ in leads.values())
            beaten = self._names[1] if len(leads) == 1 else "every other arm"
        else:
            return None
        text = f"{self._names[winner]} wins: it does better than {beaten}"
        text += " on loans." if on_loans else " on clicks. Loans alone do not settle it."
        if others := [self._names[arm] for arm in ahead if arm != winner]:
            text += f" Also ahead of {beaten}, and perhaps as good: {', '.join(others)}."
        return Verdict(outcome="winner", text=text, winner=self._experiment.arms[winner].name)

    def _lead(self, arm: int) -> tuple[float, float]:
        """Over the control. Loans come first, so they decide when they are clear."""
        return self._difference(arm, "loans").clear, self._difference(arm, "clicks").clear

    def _figures(self, arm: int, metric: Metric) -> Figures | None:
        hits, control = (getattr(self._tallies[index], metric) for index in (arm, 0))
        if not hits.any() and len(hits) >= MIN_PATRONS:  # none at all gives no patron away
            return Figures(count=0, rate=Interval(value=0, low=None, high=None), difference=None)
        # The other arms' figures, taken from the report's total, would give a hidden one away.
        behind = [np.count_nonzero(getattr(tally, metric)) for tally in self._tallies]
        if behind[arm] < MIN_PATRONS or any(0 < count < MIN_PATRONS for count in behind):
            return None
        rate = self._interval(*self._rates[metric][arm], arm)
        rate.low, rate.high = rate.low and max(rate.low, 0), rate.high and min(rate.high, 1)
        compared = arm > 0 and np.count_nonzero(control) >= MIN_PATRONS
        difference = self._difference(arm, metric) if compared else None
        return Figures(count=int(hits.sum()), rate=rate, difference=difference)

    def _difference(self, arm: int, metric: Metric) -> Interval:
        own, control = self._rates[metric][arm], self._rates[metric][0]
        return self._interval(own.value - control.value, own.variance + control.variance, arm, 0)

    def _interval(self, value: float, variance: float, *arms: int) -> Interval:
        sizes = [self._sizes[arm] for arm in arms]
        if min(sizes) < FEWEST_PATRONS:
            return Interval(value=value, low=None, high=None)
        planned = self._experiment.planned_patrons * len(arms) / 2
        margin = sqrt(variance) * always_valid_factor(sum(sizes), planned, self._level)
        return Interval(value=value, low=value - margin, high=value + margin)
