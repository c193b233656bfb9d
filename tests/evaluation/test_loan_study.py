from dataclasses import replace
from datetime import timedelta
from statistics import fmean

import numpy as np
import pytest

from bookwheel.engine.presets import PRESETS
from bookwheel.errors import InvalidInputError
from bookwheel.experiments.arms import Arm, Experiments
from bookwheel.progress import silent
from bookwheel.records import Title
from bookwheel.settings import Settings
from bookwheel.store.db.connect import open_database
from bookwheel.store.db.documents import change_document
from bookwheel.times import DAY
from bookwheel_trainer.accuracy import page_gains
from bookwheel_trainer.dataset import Dataset
from bookwheel_trainer.evaluation.carousels import measure_carousels
from bookwheel_trainer.evaluation.loans import Design
from bookwheel_trainer.evaluation.serving import Served
from bookwheel_trainer.evaluation.splits import HeldOut
from bookwheel_trainer.evaluation.summaries import Estimate
from bookwheel_trainer.evaluation.verdict import on_loans, recommended
from bookwheel_trainer.models.names import trainer_named
from bookwheel_trainer.studies.carousels import carousel_findings, study_loans
from bookwheel_trainer.training import train_and_publish
from tests.staff.activity import publish_untrained
from tests.support.library import NOW, TODAY, collect, stock, town_loans, town_titles
from tests.support.pages import page

QUICK = Design(patrons=1)


@pytest.fixture
def settings(sqlite_settings):
    return sqlite_settings


def measure(titles, loans, wanted, preset, today=TODAY):
    """The first patron's pages."""
    data = Dataset.of(*collect(titles, loans), Settings())
    held_out = HeldOut(np.array([1]), [np.array([data.catalog.number(id_) for id_ in wanted])])
    served = Served.of(trainer_named("ubcf").fit(data, silent), held_out.patrons, today)
    return measure_carousels(served, PRESETS[preset], held_out)


def test_a_worked_page():
    """A patron has read `a`. The genre row shows `b` and `c`, and the author row `b` again."""
    titles = [
        Title("a", "A", "Ames", ("Poetry",)),
        Title("b", "B", "Ames", ("Poetry",), added=TODAY),
        Title("c", "C", None, ("Poetry",), added=TODAY + timedelta(1)),
        *(Title(str(n), str(n)) for n in range(10)),
    ]
    loans = [("first", "a", NOW), ("second", "a", NOW), ("second", "b", NOW)]
    loans += [(patron, str(n), NOW) for patron in "xy" for n in range(10)]
    figures = measure(titles, loans, ["b", "c"], "paper")["original"]
    genre, author = figures.by_row_type["genre"], figures.by_row_type["author"]

    assert genre.internal_similarity.median == (1 + 2 / 8 + 2 / 8 + 1) / 4
    assert genre.history_similarity.median == (3 / 8 + 2 / 8) / 2
    assert (genre.new_share.median, author.new_share.median) == (1 / 2, 1)
    assert (figures.repeat_share, genre.repeat_share, author.repeat_share) == (1 / 3, 0, 1)
    assert (figures.n2dcg.mean, genre.n2dcg.mean, author.n2dcg.mean) == (1, 1, 0)


@pytest.mark.parametrize("preset", ["library", "paper"])
def test_the_pages_measured_are_the_pages_served(town, start_api, preset):
    wanted = [f"mystery-{n}" for n in range(30, 60)]
    number = {title.id: n for n, title in enumerate(town_titles(), 1)}
    train_and_publish(town, "ubcf", silent)
    api = start_api(preset=preset)
    for strategy, figures in measure(town_titles(), town_loans(), wanted, preset).items():
        served = page(api, "mystery-fan-0", strategy=strategy)["carousels"]
        rows = [np.array([number[item["id"]] for item in row["items"]]) for row in served]
        gains = page_gains(rows, np.array([number[id_] for id_ in wanted]))
        assert figures.rows == len(rows)
        assert figures.n2dcg.mean == pytest.approx(gains.sum())


def test_the_lists_measured_are_the_lists_served(town, start_api, tmp_path):
    users = list(dict.fromkeys(user for user, _, _ in town_loans()))[::4]
    read = {(user, title) for user, title, _ in town_loans()}
    later = {(user, f"{user.split('-')[0]}-{n}") for user in users for n in range(12)}
    lines = map(",".join, [("user_id", "title_id"), ("stranger", "kids-1"), *sorted(later)])
    (tmp_path / "test.csv").write_text("\n".join(lines))
    study = study_loans(town, ["ibcf"], QUICK._replace(test=tmp_path / "test.csv"), silent)

    train_and_publish(town, "ibcf", silent)
    api = start_api()
    lists = {user: api.get(f"/users/{user}/predictions?limit=10").json() for user in users}
    served = [(user, item["id"]) for user in users for item in lists[user]["items"]]
    figures = study.scoreboard.models["ibcf"]
    assert figures["precision@10"] == pytest.approx(fmean(pair in later for pair in served))
    assert figures["coverage@10"] == len({title for _, title in served}) / 240
    assert (study.data.tested_patrons, study.data.targets) == (20, len(later - read))


def test_the_figures_do_not_hang_on_the_secret_or_on_the_other_models(tmp_path, monkeypatch):
    """Each database has its own secret, and only a sample of the patrons is tested."""
    monkeypatch.setattr("bookwheel_trainer.evaluation.loans._MAX_PATRONS", 30)

    def study(*names):
        with open_database(Settings(data_dir=tmp_path / names[-1])) as database:
            stock(database, town_titles(), town_loans())
            return study_loans(database, list(names), QUICK, silent)

    alone, beside_blend = study("lightgcn"), study("lightgcn", "blend")
    assert (alone.data.testable_patrons, alone.data.tested_patrons) == (80, 30)
    assert alone.scoreboard.everything.items() < beside_blend.scoreboard.everything.items()
    assert alone.carousels == beside_blend.carousels


def test_nothing_after_the_split_reaches_training_or_popularity(database):
    craze = [(user, "kids-59", NOW) for user in {user for user, _, _ in town_loans()}]
    stock(database, town_titles(), town_loans() + craze)
    design = QUICK._replace(split="time", cut=TODAY - timedelta(15))
    study = study_loans(database, ["ubcf"], design, silent)
    assert study.data.targets == 80
    # The title was added after the cut, so that not even chance can find it.
    assert [each["recall@250"] for each in study.scoreboard.everything.values()] == [0, 0, 0]


def test_the_random_baseline_gets_no_help_from_popularity(database):
    """Nearly all of the catalog is closed to these children, so their lists would be topped up."""
    adult = [Title(f"adult-{n}", f"Tome {n}", audience="adult") for n in range(3_000)]
    loans = [loan for loan in town_loans() if loan[0].startswith("kids")]
    stock(database, town_titles() + adult, loans)
    board = study_loans(database, ["random"], QUICK, silent).scoreboard
    assert board.baselines["popular"]["recall@100"] == 1
    assert board.models["random"]["recall@250"] == pytest.approx(250 / 3_240, abs=0.1)


def test_the_papers_filter_drops_light_and_heavy_borrowers(town):
    heavy = [("school", title.id, NOW - DAY) for title in town_titles()[:51]]
    stock(town, loans=[*heavy, ("visitor", "kids-1", NOW)])
    data = study_loans(town, ["ubcf"], QUICK._replace(paper_filter=True), silent).data
    assert (data.patrons, data.training_loans, data.held_out_loans) == (80, 640, 160)


def test_it_names_what_is_served_and_counts_what_was_learned_from(town):
    stock(town, loans=[(user, title, at - 99 * DAY) for user, title, at in town_loans()[::10]])
    publish_untrained(town, "ibcf", live=True)
    study = study_loans(town, ["ubcf", "ibcf"], QUICK, silent)
    assert (study.carousels.model, study.data.training_loans) == ("ibcf", 640)
    assert "Patrons get the ibcf model with the combined strategy." in on_loans(study)


def test_an_adopted_arm_sets_the_preset(town):
    adopted = Experiments(adopted=Arm(name="winner", preset="paper"))
    with town.write() as connection:
        change_document(town, connection, "trials", Experiments, lambda _: adopted)
    pages = study_loans(town, ["ubcf"], QUICK, silent).carousels
    assert pages.preset == "paper"
    assert pages.strategies["original"].repeat_share > 0


def test_too_little_data_says_how_much_is_needed(database):
    stock(database, town_titles(), town_loans()[:30])
    with pytest.raises(InvalidInputError, match=r"10 patrons with 5 or more loans each.* are 3"):
        study_loans(database, ["ubcf"], QUICK, silent)


def test_one_patron_in_a_test_file_gives_figures_but_no_advice(town, tmp_path):
    lines = ["user_id,title_id", *(f"kids-fan-0,kids-{n}" for n in range(50))]
    (tmp_path / "test.csv").write_text("\n".join(lines))
    study = study_loans(town, ["ubcf"], Design(test=tmp_path / "test.csv"), silent)
    verdict = " ".join(study.verdict())
    assert study.scoreboard.models["ubcf"]["precision@10"] == 1
    assert "cannot tell it apart" in verdict
    assert "strategy" not in verdict


def test_a_finding_can_hold_fail_or_be_untestable():
    def outcomes(figures):
        return {finding.claim: finding.holds for finding in carousel_findings(figures)}

    varied, new = (
        "Diversity makes genre rows more varied",
        "Novelty shows the most new titles, then combined",
    )
    figures = measure(town_titles(), town_loans(), ["mystery-55"], "paper", TODAY + timedelta(999))
    assert (outcomes(figures)[varied], outcomes(figures)[new]) == (True, None)
    swapped = figures | {"original": figures["diversity"], "diversity": figures["original"]}
    assert outcomes(swapped)[varied] is False


@pytest.mark.parametrize(
    ("combined", "diversity", "advice"),
    [
        ((-0.05, -0.01), (0, 0), "combined"),
        ((-0.2, 0.1), (0, 0), "combined"),
        ((-0.2, -0.1), (-0.05, -0.01), "diversity"),
        ((-0.2, -0.1), (-0.2, -0.1), "original"),
    ],
)
def test_a_strategy_is_advised_unless_it_clearly_costs_a_tenth(combined, diversity, advice):
    plain = measure(town_titles(), town_loans(), ["mystery-55"], "library")["original"]
    figures = {"original": replace(plain, n2dcg=Estimate(1, 1, 1))} | {
        name: replace(plain, n2dcg_change=Estimate(mean, -1, high))
        for name, (mean, high) in {"combined": combined, "diversity": diversity}.items()
    }
    assert recommended(figures) == advice
