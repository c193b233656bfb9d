"""The statistics, on simulated patrons. `pytest -s` prints the figures in docs/experiments.md."""

import numpy as np
import pytest

from bookwheel.experiments.arms import Arm, Experiment
from bookwheel.experiments.results import ArmTally, analyze
from bookwheel.experiments.statistics import always_valid_factor, ratio

DAYS, PATRONS_AN_ARM = 28, 1_500


def experiment(arms="AB", **more):
    values = {"name": "trial", "salt": "salt", "started_at": 0} | more
    return Experiment(arms=[Arm(name=name) for name in arms], **values)


def daily_tallies(random, lifts):
    """A few patrons visit almost daily and most seldom; some click often and most hardly ever."""
    size = PATRONS_AN_ARM * len(lifts)
    arm = random.integers(len(lifts), size=size)
    day, patron = (random.random((DAYS, size)) < random.beta(0.6, 3, size)).nonzero()
    keenness = np.minimum(random.beta(1, 19, size) * np.array(lifts)[arm], 1)
    seen = 1 + random.poisson(random.lognormal(2.3, 0.6, size)[patron])
    clicks = random.binomial(seen, keenness[patron])
    counts = np.zeros((3, DAYS, size), np.int32)
    counts[:, day, patron] = seen, clicks, random.binomial(clicks, random.beta(2, 8, size)[patron])
    for today in counts.cumsum(axis=1).transpose(1, 0, 2):
        members = ((arm == index) & (today[0] > 0) for index in range(len(lifts)))
        yield {name: ArmTally(*today[:, own]) for name, own in zip("ABCD", members, strict=False)}


def first_winner(analysis, days):
    """Staff look every day, and stop at the first winner."""
    winners = (
        (analyze(analysis, tallies).verdict.winner, day) for day, tallies in enumerate(days, 1)
    )
    return next((found for found in winners if found[0]), (None, None))


def fools_a_z_test(tallies):
    (seen_a, a), (seen_b, b) = ((t.impressions.sum(), t.clicks.sum()) for t in tallies.values())
    pooled = (a + b) / (seen_a + seen_b)
    spread = pooled * (1 - pooled) * (1 / seen_a + 1 / seen_b)
    return abs(a / seen_a - b / seen_b) > 1.96 * spread**0.5


@pytest.mark.parametrize(("arms", "runs"), [("AB", 200), ("ABCD", 60)])
def test_equal_arms_seldom_have_a_winner(arms, runs):
    random, analysis = np.random.default_rng(1), experiment(arms)
    named = sum(
        first_winner(analysis, daily_tallies(random, [1] * len(arms)))[0] is not None
        for _ in range(runs)
    )
    print(f"\n{len(arms)} equal arms: a winner in {named} of {runs}")  # noqa: T201
    assert named <= 0.05 * runs


def test_these_patrons_fool_a_test_on_impressions():
    random = np.random.default_rng(1)
    fooled = sum(any(map(fools_a_z_test, daily_tallies(random, [1, 1]))) for _ in range(40))
    print(f"\nA z-test on impressions: a winner in {fooled} of 40")  # noqa: T201
    assert fooled > 20


@pytest.mark.parametrize(
    ("lifts", "best", "power"), [([1, 1.3], "B", 0.8), ([1, 1, 1.3, 1], "C", 0.6)]
)
def test_a_planted_lift_is_found(lifts, best, power):
    """More arms mean more comparisons and wider intervals, so the same size finds less."""
    random, analysis = np.random.default_rng(2), experiment("ABCD"[: len(lifts)])
    outcomes = [first_winner(analysis, daily_tallies(random, lifts)) for _ in range(50)]
    days = [day for winner, day in outcomes if winner == best]
    print(f"\n{lifts}: found in {len(days)} of 50, median day {np.median(days)}")  # noqa: T201
    assert len(days) >= power * len(outcomes)
    assert {winner for winner, _ in outcomes} <= {best, None}


def steady(patrons, clickers, borrowers=0):
    """Each patron saw ten titles. The given numbers of them clicked one, and borrowed one."""
    order = np.arange(patrons)
    return ArmTally(np.full(patrons, 10), (order < clickers) * 1, (order < borrowers) * 1)


@pytest.mark.parametrize(
    ("tallies", "outcome", "winner"),
    [
        ((), "too_early", None),
        ((steady(150, 10), steady(150, 140)), "too_early", None),
        ((steady(500, 100), steady(500, 105)), "too_early", None),
        ((steady(1_000, 200), steady(1_000, 210)), "no_difference", None),
        ((steady(1_000, 100), steady(800, 700)), "uneven", None),
        ((steady(500, 100), steady(500, 300)), "winner", "B"),
        ((steady(500, 300), steady(500, 0)), "winner", "A"),
        ((steady(500, 200, 150), steady(500, 400, 20)), "winner", "A"),
        ((steady(500, 300), steady(500, 100), steady(500, 300)), "too_early", None),
        ((steady(500, 100, 9), steady(500, 450, 9), steady(500, 250, 200)), "winner", "C"),
    ],
)
def test_verdicts(tallies, outcome, winner):
    analysis = experiment("ABC"[: max(len(tallies), 2)])
    verdict = analyze(analysis, dict(zip("ABC", tallies, strict=False))).verdict
    assert (verdict.outcome, verdict.winner) == (outcome, winner)
    assert ("Too early" in verdict.text) == (outcome == "too_early")


def test_the_interval_follows_the_formula():
    *_, tallies = daily_tallies(np.random.default_rng(3), [1, 1])
    variances = []
    for x, y, _ in tallies.values():
        rate, ((var_x, cov), (_, var_y)) = y.sum() / x.sum(), np.cov(x, y)
        variances.append((var_y - 2 * rate * cov + rate**2 * var_x) / (len(x) * x.mean() ** 2))
        assert ratio(y, x) == pytest.approx((rate, variances[-1]))
    patrons = sum(len(tally.clicks) for tally in tallies.values())
    difference = analyze(experiment(), tallies).arms[1].clicks.difference
    margin = sum(variances) ** 0.5 * always_valid_factor(patrons, 2_000, 0.05 / 2)
    assert difference.high - difference.value == pytest.approx(margin)


def test_no_figure_rests_on_fewer_than_five_patrons():
    tallies = {"A": steady(300, 5, 4), "B": steady(300, 50, 50)}
    control, challenger = analyze(experiment(), tallies).arms
    assert (control.clicks.count, control.loans) == (5, None)
    assert challenger.clicks.difference.value == pytest.approx(0.015)
    assert challenger.loans is None  # taken from the report's total, it would give the control's
    results = analyze(experiment("ABC"), tallies | {"C": steady(4, 4)})
    tiny = results.arms[2]
    assert tiny.patrons is tiny.impressions is tiny.clicks is None
    assert results.balance is None  # beside the other sizes, it would give away the third


def test_assignment_is_even_and_new_with_each_salt():
    keys = [number.to_bytes(16) for number in range(4_000)]
    first, second = (
        np.array([analysis.arm_of(key).name == "A" for key in keys])
        for analysis in (experiment(), experiment(salt="pepper"))
    )
    assert [first.mean(), (first == second).mean()] == pytest.approx([0.5, 0.5], abs=0.03)
