import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from sqlalchemy import func, select, update

from bookwheel.errors import ConflictError, TrainingError
from bookwheel.experiments.arms import Arm, ExperimentSpec
from bookwheel.progress import silent
from bookwheel.service import experiments
from bookwheel.store.artifacts.registry import roll_back
from bookwheel.store.db import tables
from bookwheel.store.db.connect import open_database
from bookwheel.store.patrons.rights import export
from bookwheel.store.status import read_status
from bookwheel_trainer.models.graph import softmax
from bookwheel_trainer.training import train_and_publish
from tests.support.library import stock, town_loans, town_titles
from tests.support.pages import page
from tests.support.running import bookwheel, environment
from tests.support.servers import free_port

FAN = "mystery-fan-0"


def live(database):
    return read_status(database)["model"]["id"]


@pytest.mark.parametrize("count", [0, 1, 10])
def test_too_few_loans_get_a_message(database, count):
    stock(database, town_titles(), town_loans()[:count])
    with pytest.raises(
        TrainingError, match=f"at least 20 loans by 2 patrons, and there are {count}"
    ):
        train_and_publish(database, "lightgcn", silent)
    assert train_and_publish(database, None, silent)[0].report["loans"] == count


def test_a_run_that_ends_in_nan_leaves_the_old_model(town, api, monkeypatch):
    [old] = train_and_publish(town, None, silent)
    before = page(api, FAN)
    monkeypatch.setattr(softmax, "_LEARNING_RATE", float("inf"))
    with pytest.raises(TrainingError, match="not numbers"):
        train_and_publish(town, None, silent)
    assert (live(town), page(api, FAN)) == (old.id, before)


def test_rolling_back_restores_the_pages_and_older_models_are_removed(town, api):
    with pytest.raises(ConflictError, match="no earlier model"):
        roll_back(town)
    for _ in range(3):
        [previous] = train_and_publish(town, "ibcf", silent)
    before = page(api, FAN)
    train_and_publish(town, "random", silent)
    assert page(api, FAN) != before
    assert roll_back(town).live == previous
    assert page(api, FAN) == before
    with town.read() as connection:
        assert connection.scalar(select(func.count(tables.predictions.c.model.distinct()))) == 2
        assert connection.scalar(select(func.count(tables.arrays.c.bundle.distinct()))) == 4


def start_experiment(database, *models):
    arms = [Arm(name=f"arm {n}", model=model) for n, model in enumerate(models)]
    if models[0] == models[1]:  # identical arms are refused
        arms[1] = Arm(name="arm 1", model=models[1], strategy="original")
    experiments.start(database, ExperimentSpec(name="trial", arms=arms))


def test_a_rollback_reaches_the_arms_of_an_experiment(town, api):
    def pages():
        return [page(api, f"mystery-fan-{n}") for n in range(16)]

    for name in ("ubcf", "ibcf"):
        train_and_publish(town, name, silent)
    start_experiment(town, "ibcf", "ubcf")
    with pytest.raises(ConflictError, match="experiments stop"):
        roll_back(town)
    stock(town, [], [(f"odd-{n}", f"mystery-{k}", 1) for n in range(9) for k in range(40, 60)])
    for name in ("ubcf", "ibcf"):
        train_and_publish(town, name, silent, standby=name == "ubcf")
    after, serving = pages(), read_status(town)["models"]

    assert bookwheel(town.settings, "rollback").stderr.count("now has") == 2
    assert all(ours != theirs for ours, theirs in zip(pages(), after, strict=True))
    assert not {m["id"] for m in serving} & {m["id"] for m in read_status(town)["models"]}
    roll_back(town)
    assert pages() == after


def test_an_experiment_does_not_bring_back_what_was_rolled_back(town):
    [good], _ = (train_and_publish(town, "popular", silent) for _ in range(2))
    roll_back(town)
    start_experiment(town, "popular", "popular")
    experiments.adopt(town, "trial", "arm 0")
    assert live(town) == good.id


@pytest.mark.parametrize("trained", ["popular", "ibcf"])
def test_an_arm_adopted_during_a_run_stays(town, trained):
    for name in ("ibcf", "popular"):
        train_and_publish(town, name, silent)
    start_experiment(town, "popular", "ibcf")

    def adopt(step, done, total):
        if step == "Publishing":
            experiments.adopt(town, "trial", "arm 1")

    [fresh] = train_and_publish(town, trained, adopt)
    serving = read_status(town)["model"]
    assert (serving["name"], serving["id"] == fresh.id) == ("ibcf", trained == "ibcf")


def test_a_rollback_during_a_run_stays(town):
    [good], _ = (train_and_publish(town, name, silent) for name in ("popular", "ibcf"))
    train_and_publish(town, "ibcf", lambda step, *_: step == "Publishing" and roll_back(town))
    assert live(town) == good.id


def test_of_two_trainers_at_once_one_publishes(town):
    both_ready = Barrier(2)

    def meet(step, done, total):
        if step == "Publishing":
            both_ready.wait(30)

    with ThreadPoolExecutor(2) as pool:
        runs = [pool.submit(train_and_publish, town, "popular", meet) for _ in range(2)]
    [winner], [loser] = (
        [run for run in runs if bool(run.exception()) == failed] for failed in (0, 1)
    )
    assert isinstance(loser.exception(), ConflictError)
    assert live(town) == winner.result()[0].id


def test_two_processes_learn_what_one_does(sqlite_settings, tmp_path):
    def predictions(*launcher):
        words = [sys.executable, *launcher, "-m", "bookwheel", "train", "--model", "lightgcn"]
        subprocess.run(
            words, env=environment(sqlite_settings) | {"GLOO_SOCKET_IFNAME": "lo"}, check=True
        )
        return [export(database, key).predictions[-1]["title_ids"][:10] for key in keys]

    with open_database(sqlite_settings) as database:
        stock(database, town_titles(), town_loans())
        keys = [
            database.secret.patron_key(user) for user in sorted({loan[0] for loan in town_loans()})
        ]
        one = predictions()
        first = live(database)
        address = ("--master-addr", "127.0.0.1", "--master-port", str(free_port()))
        two = predictions("-m", "torch.distributed.run", "--nproc-per-node", "2", *address)
        assert live(database) != first
    assert sum(len(set(a) & set(b)) for a, b in zip(one, two, strict=True)) >= 0.98 * 800


def test_a_model_that_nothing_uses_expires(town):
    for name in ("ibcf", "popular"):
        train_and_publish(town, name, silent, standby=True)
    with town.write() as connection:
        connection.execute(
            update(tables.models).where(tables.models.c.name == "ibcf").values(trained_at=0)
        )
    train_and_publish(town, "random", silent)
    assert [model["name"] for model in read_status(town)["models"]] == ["popular", "random"]
