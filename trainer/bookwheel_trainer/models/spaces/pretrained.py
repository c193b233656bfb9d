"""Encode records with a pretrained model, each text only once."""

from collections.abc import Iterable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from bookwheel.engine.arrays import Array, among
from bookwheel.engine.index.catalog import Catalog
from bookwheel.engine.index.columns import hashes
from bookwheel.engine.ranking.spaces import encode
from bookwheel.errors import SettingsError
from bookwheel.progress import Progress
from bookwheel.records import KeyedTitle, Title

_BATCH = 1_024
_LENGTH = 1_000


def encode_works(
    catalog: Catalog, titles: Iterable[KeyedTitle], model: str, folder: Path, progress: Progress
) -> Array:
    """A row for each title number: that of its work's longest text. `folder` keeps the results."""
    texts: dict[int, str] = {}
    for number, _, title in titles:
        if number < len(catalog):
            work = int(catalog.work[number])
            texts[work] = max(texts.get(work, ""), _text(title), key=len)
    wanted = hashes(texts.values())
    path = folder / f"{hashes([model])[0]:x}.npz"
    keys, codes = _kept(path)
    fresh = ~among(wanted, keys)
    if fresh.any():
        new = [text for text, is_new in zip(texts.values(), fresh, strict=True) if is_new]
        encoded = _encoded(model, new, progress)
        still = among(keys, np.sort(wanted))
        codes = np.concatenate((codes[still], encoded)) if still.any() else encoded
        keys, first = np.unique(np.concatenate((keys[still], wanted[fresh])), return_index=True)
        codes = codes[first]
        folder.mkdir(parents=True, exist_ok=True)
        np.savez(path, keys=keys, codes=codes)
    rows = np.zeros((len(catalog), codes.shape[1]), np.int8)
    rows[list(texts)] = codes[keys.searchsorted(wanted)]
    return rows


def _text(title: Title) -> str:
    parts = (title.title, ", ".join(title.genres + title.subjects), title.summary)
    return ". ".join(filter(None, parts))[:_LENGTH]


def _kept(path: Path) -> tuple[Array, Array]:
    with suppress(OSError, EOFError, BadZipFile), np.load(path) as saved:  # none yet, or cut short
        return saved["keys"], saved["codes"]
    return np.zeros(0, np.uint64), np.zeros((0, 1), np.int8)


def _encoded(name: str, texts: list[str], progress: Progress) -> Array:
    if not find_spec("sentence_transformers"):
        raise SettingsError(
            "text_model needs the `text` extra, as in `pip install '.[train,text]'`."
        )
    from sentence_transformers import SentenceTransformer

    progress("Loading the text model", 0, 0)
    try:
        model = SentenceTransformer(name)
    except OSError, ValueError:
        raise SettingsError(
            f"The text_model {name!r} cannot be loaded. Give a folder, or a name on Hugging Face "
            "that this machine can reach."
        ) from None
    batches = []
    for start in range(0, len(texts), _BATCH):
        progress("Encoding new titles", start, len(texts))
        batches.append(encode(model.encode(texts[start : start + _BATCH], show_progress_bar=False)))
    return np.concatenate(batches)
