"""The same network, trained as the paper did: BPR on small batches of sampled loans."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.sparse import csr_array
from torch.nn.functional import softplus

from bookwheel.engine.arrays import Array, among
from bookwheel.progress import Progress
from bookwheel_trainer import cluster
from bookwheel_trainer.dataset import Dataset
from bookwheel_trainer.models.adam import Adam
from bookwheel_trainer.models.base import Fitted
from bookwheel_trainer.models.graph.network import Network
from bookwheel_trainer.models.graph.vectors import Vectors


@dataclass(frozen=True)
class LightGcnBpr:
    """The trainer of LightGCN as it was published, under the BPR loss."""

    layers: int = 3
    epochs: int = 20
    batch: int = 1_024
    learning_rate: float = 0.005
    decay: float = 1e-4

    def fit(self, data: Dataset, progress: Progress) -> Fitted:
        """Train for a fixed number of epochs."""
        loans = data.graph.matrix
        network, sampler = Network(loans, self.layers, sharded=False), _Sampler(loans, data.seed)
        start = network.start(data.seed)
        optimizer = Adam(start, self.learning_rate)
        steps = self.epochs * (loans.nnz // self.batch + 1)
        for step in range(steps):
            progress("Training LightGCN by the paper's recipe", step, steps)
            patron, liked, unseen = torch.as_tensor(
                np.stack(sampler.draw(self.batch)), device=cluster.device()
            )
            patrons, works = (vectors.requires_grad_() for vectors in network.propagate(*start))
            margin = (patrons[patron] * (works[liked] - works[unseen])).sum(dim=1)
            gradients = network.propagate(
                *torch.autograd.grad(softplus(-margin).mean(), (patrons, works))
            )
            batch = (patron, torch.cat((liked, unseen)))
            for vectors, gradient, rows in zip(start, gradients, batch, strict=True):
                # The L2 penalty, on the batch's layer-0 vectors.
                gradient.index_add_(0, rows, vectors[rows], alpha=self.decay / self.batch)
            optimizer.step(gradients)
        fitted = Vectors(data, *network.propagate(*start))
        return Fitted(data, fitted.model(), fitted.rank_rows, min_readers=1)  # as published


class _Sampler:
    """Patrons drawn uniformly, each with one work that they borrowed and one that they did not."""

    def __init__(self, loans: csr_array, seed: int) -> None:
        self._loans, self._random = loans, np.random.default_rng(seed)
        rows, columns = loans.nonzero()
        self._pairs = np.sort(rows.astype(np.int64) * loans.shape[1] + columns)

    def draw(self, count: int) -> tuple[Array, Array, Array]:
        loans, random = self._loans, self._random
        patrons, works = loans.shape
        patron = random.choice(patrons, count, replace=patrons < count)
        liked = loans.indices[random.integers(loans.indptr[patron], loans.indptr[patron + 1])]
        unseen = random.integers(works, size=count)
        for _ in range(20):  # bounded, since a patron may have borrowed everything
            seen = among(patron * works + unseen, self._pairs)
            if not seen.any():
                break
            unseen[seen] = random.integers(works, size=seen.sum())
        return patron, liked, unseen
