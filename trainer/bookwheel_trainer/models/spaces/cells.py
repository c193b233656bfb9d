"""Group vectors in cells by k-means, so that a search need not look at them all."""

import numpy as np
from scipy.sparse import csr_array

from bookwheel.engine.arrays import Array, Ragged, unit
from bookwheel.engine.ranking.spaces import Space, encode

_ROUNDS = 5
_SAMPLE_PER_CELL = 40
_BLOCK = 20_000


def space_of(vectors: Array, seed: int = 0) -> Space:
    """The space of a vector for each title number. Those of zeros are in no cell."""
    codes = np.concatenate([encode(block) for block in _blocks(vectors)])
    works = np.flatnonzero(codes.any(axis=1))
    if not len(works):
        return Space()
    count = int(np.sqrt(len(works)))
    drawn = np.random.default_rng(seed).permutation(works)[: count * _SAMPLE_PER_CELL]
    sample = codes[drawn].astype(np.float32)
    centers = unit(sample[:count])
    for _ in range(_ROUNDS):
        cells, ones = _nearest(sample, centers), np.ones(len(sample), np.float32)
        members = csr_array((ones, (cells, np.arange(len(sample)))), (count, len(sample)))
        centers = unit(members @ sample + centers)
    return Space(codes, centers, Ragged.group(_nearest(codes[works], centers), works, count))


def _nearest(vectors: Array, centers: Array) -> Array:
    return np.concatenate([(block @ centers.T).argmax(axis=1) for block in _blocks(vectors)])


def _blocks(vectors: Array) -> list[Array]:
    return np.split(vectors, range(_BLOCK, len(vectors), _BLOCK))
