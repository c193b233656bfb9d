"""The next-loan model: each loan is predicted from the patron's loans before it.

A work is the sum of the vectors of its terms, its period and itself, so one that nobody has
borrowed has a place too.
"""

import numpy as np
import torch
from scipy.sparse import csr_array, diags_array, eye_array, hstack
from torch.nn.functional import normalize

from bookwheel.engine.arrays import Array, Ragged, offsets_of
from bookwheel.engine.ranking.model import MIN_READERS
from bookwheel.engine.ranking.spaces import Space
from bookwheel.progress import Progress
from bookwheel_trainer.dataset import Dataset
from bookwheel_trainer.models.adam import Adam
from bookwheel_trainer.models.spaces.cells import space_of

_DIMENSIONS, _SMALL_CATALOG = 64, 30_000
"""A small catalog can afford twice as many, which are a little better."""
_KINDS = np.array([1, 1, 2, 1, 0.5], np.float32)
"""The weight of a term of each `Kind`."""
_ITSELF, _PERIOD_YEARS = 0.6, 5
_RUN, _CONTEXT, _FADE = 32, 12, 0.78
_STEPS, _PASSES, _NEGATIVES = 56, 4, 384
_STEADY_BATCH, _LARGEST_BATCH = 5_000, 50_000
_LEARNING_RATE, _SPREAD, _DROPOUT, _TEMPERATURE = 0.03, 0.1, 0.3, 1 / 7


def sequence_space(data: Dataset, progress: Progress) -> Space:
    """Trained with a sampled softmax on cosines."""
    # In the graph's order, since patrons' numbers follow the secret.
    histories = Ragged.group(data.graph.row_of[data.loans.patron], data.loans.title, 0)
    random = np.random.default_rng(data.seed)
    features, loans, patrons = _features(data), histories.values, histories.owners()
    if not features.shape[1]:
        return Space()
    size = _DIMENSIONS * (2 if len(data.catalog) < _SMALL_CATALOG else 1)
    table = _SPREAD * random.standard_normal((features.shape[1], size), np.float32)
    optimizer = Adam([torch.from_numpy(table)], _LEARNING_RATE)
    chances = (np.sqrt(np.bincount(loans, minlength=len(data.catalog))) + 0.3).cumsum()
    wanted = max(len(loans) * _PASSES // _STEPS, min(len(loans) // 3, _STEADY_BATCH))
    runs = min(wanted, _LARGEST_BATCH) // _RUN + 1
    for step in range(_STEPS):
        progress("Training the next-loan model", step, _STEPS)
        # Runs of consecutive loans serve as each other's context, so each is summed up only once.
        batch = (random.integers(len(loans), size=(runs, 1)) + np.arange(_RUN)).ravel() % len(loans)
        negatives = chances.searchsorted(random.random(_NEGATIVES) * chances[-1])
        rows = features[np.concatenate((loans[batch], negatives))]
        rows.data *= random.random(rows.nnz, np.float32) > _DROPOUT
        gradient = _gradient(rows @ table, _contexts(patrons[batch]))
        optimizer.step([torch.from_numpy(rows.T @ gradient)])
    return space_of(features @ table, data.seed)


def _features(data: Dataset) -> csr_array:
    """A row for each work. What just one patron has borrowed is no feature."""
    catalog, graph = data.catalog, data.graph
    size, terms = len(catalog), catalog.terms
    weights = _KINDS[catalog.term_kind[terms.values]], terms.values, terms.offsets
    periods = np.maximum(catalog.first_published, 0) // _PERIOD_YEARS
    features = hstack(
        (
            csr_array(weights, (size, len(catalog.term_keys))),
            csr_array((np.ones(size), (np.arange(size), periods))),
            _ITSELF * eye_array(size),
        ),
        "csr",
        np.float32,
    )
    readers, borrowed = np.zeros(features.shape[1], np.int64), features[graph.works]
    for start in range(0, len(graph.patrons), _LARGEST_BATCH):
        met = graph.matrix[start : start + _LARGEST_BATCH] @ borrowed
        readers += np.bincount(met.indices, minlength=len(readers))
    features = features[:, (readers >= MIN_READERS).nonzero()[0]]
    is_work = (catalog.work == np.arange(size)) & (catalog.work > 0)
    scale = is_work / np.sqrt(features.multiply(features).sum(axis=1) + 1e-9)
    return (diags_array(scale.astype(np.float32)) @ features).tocsr()


def _contexts(patrons: Array) -> csr_array:
    """For each loan of a batch, the weight of each that came before it in its run and history."""
    places, back = np.arange(len(patrons))[:, None], np.arange(1, _CONTEXT + 1)
    earlier = (back <= places % _RUN) & (patrons[np.maximum(places - back, 0)] == patrons[:, None])
    rows, steps = earlier.nonzero()
    weights = (_FADE ** np.arange(_CONTEXT, dtype=np.float32))[steps]
    shape = (len(patrons), len(patrons) + _NEGATIVES)
    return csr_array((weights, rows - back[steps], offsets_of(earlier.sum(axis=1))), shape)


def _gradient(works: Array, contexts: csr_array) -> Array:
    """That of the loss for each of the works: those borrowed, then the negatives."""
    leaves = [torch.from_numpy(each).requires_grad_() for each in (works, contexts @ works)]
    units, before = (normalize(leaf, eps=1e-3) for leaf in leaves)
    borrowed, others, before = units[:-_NEGATIVES], units[-_NEGATIVES:], before / _TEMPERATURE
    right = (before * borrowed).sum(dim=1)
    losses = (right.exp() + (before @ others.T).exp_().sum(dim=1)).log() - right
    has_context = torch.from_numpy(np.diff(contexts.indptr) > 0)
    direct, through = torch.autograd.grad((losses * has_context).mean(), leaves)
    gradient: Array = direct.numpy() + contexts.T @ through.numpy()
    return gradient
