"""What a record says about its book, as hashed word stems, in any language and script."""

import re
from collections.abc import Iterator
from functools import lru_cache
from zlib import crc32

import numpy as np

from bookwheel.engine.arrays import Array, Ragged
from bookwheel.engine.arrays.compiled import Bytes, Int32s, Int64s, compiled
from bookwheel.engine.index.classes import class_number
from bookwheel.engine.index.text import fold
from bookwheel.records import Title

BUCKETS = 2**20

_STEM = 6
"""Letters. Cutting words short does for most languages what a stemmer does for one."""
_SUMMARY_LENGTH = 1_000
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]+|(?:[^\W{_UNSPACED}]|[\u0900-\u0dff]){{3,}}")
_OF_ANY_TITLE = ("vol", "volume", "part", "book", "edition", "tome", "band", "deel", "complete")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")


def tokens_of(title: Title) -> list[int]:
    """Those of its title, subjects, summary, genres, author and class, each once."""
    summary = (title.summary or "")[:_SUMMARY_LENGTH]
    words = _WORD.findall(fold(" ".join((title.title, *title.subjects, summary))))
    labels = (f"={fold(label)}" for label in _labels(title))
    return sorted({token for word in (*words, *labels) for token in _hashed(word)})


def weigh_tokens(tokens: Ragged) -> tuple[Array, Array]:
    """Each token's inverse document frequency, in tenths, and each work's vector's length."""
    counts = np.bincount(tokens.values, minlength=BUCKETS)
    works, used = np.count_nonzero(np.diff(tokens.offsets)), counts.nonzero()[0]
    rarity = np.zeros(BUCKETS, np.uint8)
    rarity[used] = np.rint(10 * np.log((works + 1) / counts[used]))
    return rarity, _lengths(tokens.offsets, tokens.values, rarity)


def _labels(title: Title) -> Iterator[str]:
    yield from title.genres
    if title.author:
        yield title.author
    if number := title.call_number and class_number(title.call_number):
        yield from (number[:2], number[:3], number[:5])


@lru_cache(200_000)
def _hashed(word: str) -> tuple[int, ...]:
    """Scripts without spaces give each pair of signs."""
    if word in _OF_ANY_TITLE:
        return ()
    if _IS_UNSPACED.match(word):
        parts = [word[start : start + 2] for start in range(max(len(word) - 1, 1))]
    else:
        parts = [word if word.startswith("=") else word[:_STEM]]
    return tuple(crc32(part.encode()) % BUCKETS for part in parts)


@compiled
def _lengths(offsets: Int64s, tokens: Int32s, rarity: Bytes) -> Array:
    """With a little added, so that two nearly empty records are not alike by one word."""
    squares = np.full(len(offsets) - 1, 50.0**2, np.float32)
    for title in range(len(squares)):
        for token in tokens[offsets[title] : offsets[title + 1]]:
            squares[title] += np.float32(rarity[token]) ** 2
    return np.sqrt(squares)
