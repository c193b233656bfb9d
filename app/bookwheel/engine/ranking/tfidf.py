"""The cosine between works' tokens, each weighted by its rarity."""

from bookwheel.engine.arrays import Array
from bookwheel.engine.arrays.sums import SparseSums
from bookwheel.engine.index.catalog import Catalog


def token_profile(catalog: Catalog, works: Array, shares: Array) -> SparseSums:
    """What to compare with: a column for each of `shares`, which have a row for each work."""
    tokens, sums = SparseSums.of(catalog.tokens, works, shares / catalog.token_length[works, None])
    rarity = catalog.token_rarity.take(tokens).astype("f4")
    return SparseSums(tokens, sums * (rarity * rarity)[:, None])


def token_cosines(catalog: Catalog, profile: SparseSums, works: Array) -> Array:
    """For each work and column, the mean cosine to the profile's works, by their shares."""
    cosines: Array = profile.over(catalog.tokens, works) / catalog.token_length.take(works)[:, None]
    return cosines
