"""Ranking by patron and work vectors."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from bookwheel.engine.arrays import Array, unit
from bookwheel.engine.ranking.model import MIN_READERS, Model
from bookwheel.errors import TrainingError
from bookwheel_trainer.dataset import Dataset

_BLOCK_SCORES = 16_000_000
"""Patrons x works scores exist only in blocks of this many."""
_HEAD = 8_192
_RIDGE = 0.1


@dataclass(frozen=True)
class Vectors:
    """By row and column of the graph: score = patron . work + popularity x log(readers)."""

    data: Dataset
    patrons: Tensor
    works: Tensor
    popularity: float = 0.0

    def __post_init__(self) -> None:
        if not (self.patrons.sum() + self.works.sum()).isfinite():
            raise TrainingError(
                "Training ended in values that are not numbers; the old model stays."
            )

    def top(self, rows: Array, count: int) -> Iterator[tuple[Tensor, Tensor]]:
        """Blocks of scores and columns, best first. What was borrowed scores minus infinity."""
        graph, device = self.data.graph, self.works.device
        bias = torch.as_tensor(
            self.popularity * np.log(graph.popularity), dtype=torch.float32, device=device
        )
        step = max(1, _BLOCK_SCORES // len(graph.works))
        for start in range(0, len(rows), step):
            block = rows[start : start + step]
            scores = torch.addmm(bias, self.patrons[torch.as_tensor(block)], self.works.T)
            row, column = (torch.as_tensor(index).long() for index in graph.matrix[block].nonzero())
            scores[row, column] = -torch.inf
            yield scores.topk(min(count, len(graph.works)))

    def rank_rows(self, rows: Array, count: int) -> Iterator[Array]:
        """Each row's best unread columns, best first."""
        for scores, columns in self.top(rows, count):
            for unread, ranked in zip(
                scores.isfinite().cpu().numpy(), columns.cpu().numpy(), strict=True
            ):
                yield ranked[unread]

    def model(self) -> Model:
        """For live ranking, which may not keep patron vectors and works them out instead."""
        graph = self.data.graph
        patrons, works = self.patrons.cpu().numpy(), self.works.cpu().numpy()
        patron_scale, work_scale = (
            float(np.linalg.norm(x, axis=1).mean()) for x in (patrons, works)
        )
        works = works * (graph.popularity >= MIN_READERS)[:, None]
        vectors = np.zeros((len(self.data.catalog), works.shape[1]), np.float32)
        vectors[graph.works] = works / work_scale
        means = unit(graph.matrix @ works)
        ridge = _RIDGE * np.eye(works.shape[1], dtype=np.float32)
        head = graph.most_read(_HEAD)
        weight = patron_scale * work_scale
        return Model(
            weights={"graph": weight, "popularity": self.popularity},
            vectors=vectors,
            fold_in=np.linalg.solve(means.T @ means + ridge, means.T @ unit(patrons)),
            head=graph.works[head],
            head_vectors=vectors[graph.works[head]],
            head_bias=np.log(graph.popularity[head], dtype=np.float32) * (self.popularity / weight),
        )
