"""The network that corrects the linear scores."""

from collections.abc import Sequence

import numpy as np
import torch

from bookwheel.engine.arrays import Array, evenly
from bookwheel.engine.ranking.features import SIGNALS
from bookwheel.engine.ranking.model import Network
from bookwheel_trainer.models.adam import Adam
from bookwheel_trainer.models.ranker.examples import Example

_UNITS = 48
_PASSES, _BATCH, _LEARNING_RATE, _DECAY = 20, 64, 0.005, 0.5
_MOST_BATCHES = 1_200


def fit_network(examples: Sequence[Example], weights: Array, used: Array, seed: int) -> Network:
    """By the same softmax as the weights. All examples have equally many candidates."""
    table = np.stack([each.features for each in examples])
    linear = torch.from_numpy(table @ weights)
    borrowed = torch.from_numpy(np.stack([each.borrowed for each in examples]))
    sample = evenly(table, 500).reshape(-1, len(used))
    mean, scale = sample.mean(axis=0), used / (sample.std(axis=0) + np.float32(0.02))
    inputs = torch.from_numpy(table).sub_(torch.from_numpy(mean)).mul_(torch.from_numpy(scale))

    random = torch.Generator().manual_seed(seed)
    hidden = torch.randn(len(used), _UNITS, generator=random) / (3 * len(used)) ** 0.5
    bias, output = torch.zeros(_UNITS), torch.zeros(_UNITS)
    parameters = [each.requires_grad_() for each in (hidden, bias, output)]
    optimizer = Adam(parameters, _LEARNING_RATE, decay=_DECAY)
    orders = (torch.randperm(len(inputs), generator=random) for _ in range(_PASSES))
    batches = [batch for order in orders for batch in torch.split(order, _BATCH)]
    del batches[_MOST_BATCHES:]
    for done, batch in enumerate(batches):
        optimizer.rate = _LEARNING_RATE * (1 - done / len(batches))
        correction = (inputs[batch] @ hidden + bias).relu() @ output
        loss = -((linear[batch] + correction).log_softmax(dim=1) * borrowed[batch]).sum(1).mean()
        optimizer.step(torch.autograd.grad(loss, parameters))
    raw, offsets, outputs = (each.detach().numpy() for each in parameters)
    raw = raw * scale[:, None]
    return Network(list(SIGNALS), raw, offsets - mean @ raw, outputs)


def mean_of(networks: Sequence[Network]) -> Network:
    """One network whose output is the mean of theirs."""
    return Network(
        networks[0].signals,
        np.hstack([each.hidden for each in networks]),
        np.concatenate([each.bias for each in networks]),
        np.concatenate([each.output for each in networks]) / np.float32(len(networks)),
    )
