"""What each work is about, by latent semantic analysis and perhaps a pretrained model."""

import numpy as np
from scipy.linalg import lu
from scipy.sparse import csr_array, diags_array

from bookwheel.engine.arrays import Array, unit
from bookwheel.engine.index.catalog import Catalog
from bookwheel.engine.ranking.spaces import Space
from bookwheel_trainer.models.spaces.cells import space_of

_DIMENSIONS, _SPARE, _ROUNDS = 64, 10, 3
_WORKS_PER_DIMENSION = 8
"""With more dimensions than this allows, a small catalog's vectors would just repeat its tokens."""
_BLOCK = 50_000


def text_space(catalog: Catalog, encodings: Array | None = None, seed: int = 0) -> Space:
    """`encodings` has a row for each title number, from a pretrained model."""
    weights = _tf_idf(catalog)
    described = int(np.count_nonzero(np.diff(weights.indptr)))
    size = min(_DIMENSIONS, described // _WORKS_PER_DIMENSION, weights.shape[1])
    if size < 2:
        return Space()
    vectors = unit(weights @ _principal_axes(weights, size, seed))
    if encodings is not None:
        vectors = _joined(vectors, encodings)
    # Much of what a book is like shows only in its author's other books.
    authors = (catalog.author > 0).astype(np.float32), (np.arange(len(catalog)), catalog.author)
    by_author = csr_array(authors)
    vectors += (by_author @ unit(by_author.T @ vectors)) * vectors.any(axis=1, keepdims=True)
    return space_of(vectors, seed)


def _tf_idf(catalog: Catalog) -> csr_array:
    tokens, rarity = catalog.tokens, catalog.token_rarity
    shared = (np.bincount(tokens.values) > 1).nonzero()[0]
    values = rarity[tokens.values].astype(np.float32), tokens.values, tokens.offsets
    weights = csr_array(values, (len(catalog), len(rarity)))[:, shared]
    return (diags_array(1 / catalog.token_length) @ weights).tocsr()


def _principal_axes(matrix: csr_array, count: int, seed: int) -> Array:
    """The first right singular vectors, by the randomized method of Halko and others (2011)."""
    width = min(count + _SPARE, matrix.shape[1])
    axes = np.random.default_rng(seed).standard_normal((matrix.shape[1], width), np.float32)
    for _ in range(_ROUNDS):
        axes = lu(matrix.T @ (matrix @ axes), permute_l=True, check_finite=False)[0]
    axes = np.linalg.qr(axes)[0]
    projected = matrix @ axes
    leading: Array = axes @ np.linalg.eigh(projected.T @ projected)[1][:, -count:]
    return leading


def _joined(vectors: Array, encodings: Array) -> Array:
    """Both views of each work with equal weight, in no more dimensions than the first has."""
    known = np.asarray(encodings.any(axis=1))
    mean = encodings.sum(axis=0, dtype=np.float32) / max(int(known.sum()), 1)

    def block(start: int) -> Array:
        rows = slice(start, start + _BLOCK)
        return np.hstack((vectors[rows], unit(encodings[rows] - mean) * known[rows, None]))

    starts = range(0, len(vectors), _BLOCK)
    gram = np.sum([each.T @ each for each in map(block, starts)], axis=0)
    axes = np.linalg.eigh(gram)[1][:, -vectors.shape[1] :]
    return unit(np.concatenate([block(start) @ axes for start in starts]).astype(np.float32))
