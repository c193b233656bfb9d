"""The LightGCN network: vectors, averaged over a few hops of the loan graph."""

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import embedding_bag

from bookwheel_trainer import cluster

DIMENSIONS = 64


class Sparse:
    """A CSR matrix. `embedding_bag` multiplies it faster than torch's sparse tensors do."""

    def __init__(self, matrix: csr_array) -> None:
        device = cluster.device()
        self._columns = torch.as_tensor(matrix.indices, dtype=torch.int32, device=device)
        self._offsets = torch.as_tensor(matrix.indptr[:-1], dtype=torch.int32, device=device)
        self._values = torch.as_tensor(matrix.data, dtype=torch.float32, device=device)

    def __matmul__(self, dense: Tensor) -> Tensor:
        return embedding_bag(
            self._columns, dense, self._offsets, mode="sum", per_sample_weights=self._values
        )


def both_ways(matrix: csr_array, rows: slice) -> tuple[Sparse, Sparse]:
    """Some rows of a patrons x works matrix, and their transpose.

    The first carries works' vectors to patrons. The second carries patrons' vectors to works,
    and gives just this process's part of the sum.
    """
    own = matrix[rows]
    return Sparse(own), Sparse(own.T.tocsr())


class Network:
    """LightGCN's propagation over the graph of loans."""

    def __init__(self, loans: csr_array, layers: int, *, sharded: bool) -> None:
        self.rows = cluster.share(loans.shape[0]) if sharded else slice(None)
        self._layers, self._sharded = layers, sharded
        self._shape = loans.shape
        scaled = loans.multiply(_inverse_root(loans.sum(axis=1))[:, None])
        scaled = scaled.multiply(_inverse_root(loans.sum(axis=0)))
        self._to_patrons, self._to_works = both_ways(scaled.tocsr(), self.rows)

    def start(self, seed: int, spread: float | None = None) -> tuple[Tensor, Tensor]:
        """Random layer-0 vectors, as wide as Xavier's unless `spread` is given."""
        generator = torch.Generator().manual_seed(seed)
        patrons, works = (
            torch.rand(count, DIMENSIONS, generator=generator)
            .mul_(2)
            .sub_(1)
            .mul_(spread or (6 / (count + DIMENSIONS)) ** 0.5)
            for count in self._shape
        )
        return patrons[self.rows].to(cluster.device()), works.to(cluster.device())

    def propagate(self, patrons: Tensor, works: Tensor) -> tuple[Tensor, Tensor]:
        """The mean of all layers. The map is symmetric, so it also carries gradients back."""
        patron_sum, work_sum = patrons, works
        for _ in range(self._layers):  # Horner's rule: x + A(x + A(x + ...))
            to_works = self._to_works @ patron_sum
            patron_sum = (self._to_patrons @ work_sum).add_(patrons)
            work_sum = (cluster.add_up(to_works) if self._sharded else to_works).add_(works)
        return patron_sum.div_(self._layers + 1), work_sum.div_(self._layers + 1)


def _inverse_root(degrees: np.ndarray) -> np.ndarray:
    return np.asarray(np.maximum(degrees, 1) ** -0.5, np.float32)
