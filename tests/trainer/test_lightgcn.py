from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
import pytest
import torch
from scipy.sparse import csr_array
from torch.nn.functional import normalize

from bookwheel.engine.ranking.scorers import model_scorer, top_works
from bookwheel.progress import silent
from bookwheel.records import Title
from bookwheel.settings import Settings
from bookwheel.times import DAY, UNDATED
from bookwheel_trainer import cluster, cores
from bookwheel_trainer.dataset import Dataset
from bookwheel_trainer.models.graph import softmax, vectors
from bookwheel_trainer.models.graph.network import Network
from bookwheel_trainer.models.names import trainer_named
from tests.support.library import NOW, collect, town_loans, town_titles

LOANS = np.random.default_rng(0).random((30, 40)) < 0.2
LOANS[np.arange(30), np.arange(30)] = LOANS[0, 30:] = True


def dense_propagation(patrons, works, layers):
    adjacency = np.block([[np.zeros((30, 30)), LOANS], [LOANS.T, np.zeros((40, 40))]])
    scale = adjacency.sum(axis=1) ** -0.5
    hop = torch.tensor(
        scale[:, None] * adjacency * scale, dtype=torch.float32, device=cluster.device()
    )
    start = torch.cat((patrons, works))
    mean = sum(hop.matrix_power(layer) @ start for layer in range(layers + 1)) / (layers + 1)
    return mean[:30], mean[30:]


@pytest.mark.parametrize("layers", [1, 2, 3])
def test_propagation_equals_the_dense_calculation(layers):
    network = Network(csr_array(LOANS.astype(np.float32)), layers, sharded=False)
    start = network.start(0)
    torch.testing.assert_close(network.propagate(*start), dense_propagation(*start, layers))


def test_the_gradients_worked_out_by_hand_equal_autograds():
    loans = csr_array(LOANS.astype(np.float32))
    network = Network(loans, 2, sharded=False)
    start = network.start(0)
    loss = softmax.SoftmaxLoss(loans, slice(None), temperature=0.2, seed=0)
    ours = network.propagate(*loss.gradients(*network.propagate(*start)))

    patrons, works = dense_propagation(*(each.requires_grad_() for each in start), 2)
    chances = (normalize(patrons) @ normalize(works).T / 0.2).log_softmax(dim=1)
    torch.testing.assert_close(
        ours, torch.autograd.grad(-chances[torch.tensor(LOANS)].mean(), start)
    )


def test_the_same_seed_gives_the_same_vectors(monkeypatch):
    monkeypatch.setattr(softmax, "_ALL_NEGATIVES_UP_TO", 0)

    def works(seed):
        return next(
            islice(softmax.descend(csr_array(LOANS.astype(np.float32)), 0.2, seed), 5, None)
        )[1]

    torch.testing.assert_close(works(1), works(1))
    assert not torch.allclose(works(1), works(2))


def dataset(titles, loans, **settings):
    return Dataset.of(*collect(titles, loans), Settings(**settings))


@pytest.mark.parametrize("name", ["lightgcn", "lightgcn-bpr", "blend"])
@pytest.mark.parametrize("sampled", [False, True])
def test_planted_circles_are_learned_from_undated_loans_alone(monkeypatch, name, sampled):
    monkeypatch.setattr(softmax, "_ALL_NEGATIVES_UP_TO", 0 if sampled else 10**9)
    monkeypatch.setattr(vectors, "_BLOCK_SCORES", 1_000)
    bare = [Title(title.id, "-") for title in town_titles()]
    data = dataset(bare, [(user, title, UNDATED) for user, title, _ in town_loans()])
    fitted = trainer_named(name).fit(data, silent)
    patrons = np.arange(1, 81)
    stored = np.array(list(fitted.top_n(patrons, 10)))
    profiles = (data.profile(fitted.model, patron) for patron in patrons)
    live = np.array([top_works(each, model_scorer(each), 10) for each in profiles])
    for top in (stored, live):
        assert ((top - 1) // 60 == (patrons[:, None] - 1) // 20).mean() > 0.95


def test_the_blend_learns_the_order_of_borrowing_and_offers_what_nobody_borrowed():
    titles = [
        Title(f"{s}-{n}", "-", f"Author {s}", series=f"S{s}", series_number=n)
        for s in range(40)
        for n in range(1, 8)
    ]
    loans = [
        (f"p{p}", f"{(p + 7 * turn) % 39}-{n}", NOW + (turn * 10 + n) * DAY)
        for p in range(120)
        for turn in range(2)
        for n in range(1, 3 + (p + turn) % 4)
    ]
    data = dataset(titles, [*loans, ("pioneer", "39-1", NOW)])
    fitted = trainer_named("blend").fit(data, silent)
    [top] = fitted.top_n(np.array([121]), 1)
    assert data.catalog.record(top[0])["id"] == "39-2"
    assert fitted.report["validation_ndcg"] > fitted.report["validation_ndcg_of_lightgcn"]


def test_an_account_that_borrowed_everything_is_left_out():
    everything = [("school", title.id, NOW) for title in town_titles()]
    with_school, without = (
        dataset(town_titles(), town_loans() + more) for more in (everything, [])
    )
    assert (with_school.bulk_accounts, without.bulk_accounts) == (1, 0)
    assert (with_school.graph.matrix != without.graph.matrix).nnz == 0
    assert with_school.index.exact.readers.tolist() == without.index.exact.readers.tolist()


def test_training_filters_never_limit_who_is_served():
    loans = [*town_loans(), ("rare", "space-1", NOW), ("past", "space-2", NOW - 900 * DAY)]
    by_rate = dataset(town_titles(), loans, train_loans_per_year=(10, 50))
    by_age = dataset(town_titles(), loans, train_months=12)
    assert (len(by_rate.graph.patrons), len(by_age.graph.patrons)) == (80, 81)
    [top] = trainer_named("lightgcn").fit(by_rate, silent).top_n(np.array([81]), 5)
    assert [by_rate.catalog.record(work)["id"][:5] for work in top] == ["space"] * 5


def test_several_cores_rank_as_one_does(monkeypatch):
    fitted = trainer_named("blend").fit(dataset(town_titles(), town_loans()), silent)
    fitted, patrons = replace(fitted, rank_rows=None), np.arange(1, 81)
    alone = np.array(list(fitted.top_n(patrons, 10)))
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    monkeypatch.setattr(cores, "for_each", partial(cores.for_each, batch=10))
    assert np.array_equal(list(fitted.top_n(patrons, 10)), alone)


def test_the_numbering_of_patrons_does_not_change_the_model():
    collection, loans = collect(town_titles(), town_loans())
    renumbered = replace(loans, patron=81 - loans.patron)
    one, other = (
        trainer_named("blend").fit(Dataset.of(collection, each, Settings()), silent).model
        for each in (loans, renumbered)
    )
    np.testing.assert_allclose(one.vectors, other.vectors, atol=1e-4)
    assert one.weights == pytest.approx(other.weights, abs=1e-2)
