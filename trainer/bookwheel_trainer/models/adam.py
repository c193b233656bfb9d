"""The optimizer of all our models."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.optim.adam import adam


class Adam:
    """torch's fused AdamW without its Optimizer class, which takes seconds to import."""

    def __init__(
        self, parameters: Sequence[Tensor], rate: float, epsilon: float = 1e-8, decay: float = 0
    ) -> None:
        self.rate = rate
        self._parameters, self._epsilon, self._decay = list(parameters), epsilon, decay
        self._moments = [[torch.zeros_like(each) for each in parameters] for _ in range(2)]
        self._steps = [each.new_zeros(()) for each in parameters]

    def step(self, gradients: Sequence[Tensor]) -> None:
        """Move the parameters along these gradients."""
        means, squares = self._moments
        with torch.no_grad():
            adam(
                self._parameters, list(gradients), means, squares, [], self._steps,
                fused=True, amsgrad=False, beta1=0.9, beta2=0.999, lr=self.rate, eps=self._epsilon,
                weight_decay=self._decay, decoupled_weight_decay=True, maximize=False,
            )  # fmt: skip
