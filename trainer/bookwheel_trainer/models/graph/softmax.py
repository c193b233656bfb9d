"""Train the network on the whole graph at each step, with a softmax loss on cosines."""

from collections.abc import Iterator

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import pad

from bookwheel_trainer import cluster
from bookwheel_trainer.models.adam import Adam
from bookwheel_trainer.models.graph.network import DIMENSIONS, Network, both_ways

_LAYERS = 2
_LEARNING_RATE = 0.05
_SPREAD = 0.1
_ALL_NEGATIVES_UP_TO = 2_000_000
"""With so few patrons x works, every work can be a negative for every patron."""
_NEGATIVES = 256
_GROUP = 128
"""How many patrons share one draw of negatives."""
_GROUPS_AT_ONCE = 32


class SoftmaxLoss:
    """Over all loans, the mean of -log softmax(cosine / temperature) of the borrowed work."""

    def __init__(self, loans: csr_array, rows: slice, temperature: float, seed: int) -> None:
        degree = loans.sum(axis=1)
        weight = (degree / loans.nnz / temperature).astype(np.float32)
        positives = loans.multiply(-(weight / degree)[:, None])
        self._to_patrons, self._to_works = both_ways(positives.tocsr(), rows)
        self._weight = torch.as_tensor(weight[rows, None], device=cluster.device())
        self._temperature = temperature
        self._all_negatives = loans.shape[0] * loans.shape[1] <= _ALL_NEGATIVES_UP_TO
        self._chances = np.sqrt(loans.sum(axis=0), dtype=np.float64).cumsum()
        self._random = np.random.default_rng([seed, cluster.rank()])

    def gradients(self, patrons: Tensor, works: Tensor) -> tuple[Tensor, Tensor]:
        """Worked out by hand, which takes half the time and memory that autograd does."""
        patron_norms, work_norms = (
            x.norm(dim=1, keepdim=True).clamp_(1e-12) for x in (patrons, works)
        )
        patrons, works = patrons / patron_norms, works / work_norms
        to_patrons, to_works = self._to_patrons @ works, self._to_works @ patrons

        for rows, drawn in self._draws(len(patrons)):
            negatives = works[None] if drawn is None else works[drawn]
            groups = _grouped(patrons[rows], len(negatives))
            weight = _grouped(self._weight[rows], len(negatives))
            chances = (groups / self._temperature @ negatives.mT).softmax(dim=2)
            pushed = (chances @ negatives).mul_(weight).view(-1, DIMENSIONS)
            to_patrons[rows] += pushed[: len(patrons[rows])]
            pushed = (chances.mT @ (groups * weight)).view(-1, DIMENSIONS)
            if drawn is None:
                to_works += pushed
            else:
                to_works.index_add_(0, drawn.view(-1), pushed)

        cluster.add_up(to_works)
        to_patrons, to_works = _tangent(to_patrons, patrons), _tangent(to_works, works)
        return to_patrons.div_(patron_norms), to_works.div_(work_norms)

    def _draws(self, patrons: int) -> Iterator[tuple[slice, Tensor | None]]:
        """Blocks of patrons, with negatives drawn by the square root of popularity."""
        block = _GROUP * _GROUPS_AT_ONCE
        for start in range(0, patrons, block):
            drawn = None
            if not self._all_negatives:
                groups = -(-min(block, patrons - start) // _GROUP)
                # One from each of equally likely bands: less noise than independent draws.
                bands = (
                    np.arange(_NEGATIVES) + self._random.random((groups, _NEGATIVES))
                ) / _NEGATIVES
                drawn = torch.as_tensor(self._chances.searchsorted(bands * self._chances[-1]))
                drawn = drawn.to(cluster.device())
            yield slice(start, start + block), drawn


def descend(loans: csr_array, temperature: float, seed: int) -> Iterator[tuple[Tensor, Tensor]]:
    """This process's patron vectors and all work vectors, after 0, 1, 2... steps."""
    network = Network(loans, _LAYERS, sharded=True)
    loss = SoftmaxLoss(loans, network.rows, temperature, seed)
    patrons, works = network.start(seed, _SPREAD)
    # The loss is a mean over all loans, so its gradients are far below Adam's usual epsilon.
    optimizer = Adam((patrons, works), _LEARNING_RATE, epsilon=1e-15)
    while True:
        vectors = network.propagate(patrons, works)
        yield vectors
        optimizer.step(network.propagate(*loss.gradients(*vectors)))


def _grouped(rows: Tensor, groups: int) -> Tensor:
    return pad(rows, (0, 0, 0, -len(rows) % groups)).view(groups, -1, rows.shape[1])


def _tangent(gradient: Tensor, unit: Tensor) -> Tensor:
    """Only the part of a gradient that turns a unit vector counts."""
    along = torch.einsum("nd,nd->n", gradient, unit)[:, None]
    return gradient.addcmul_(unit, along, value=-1)
