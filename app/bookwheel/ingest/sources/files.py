"""Open a path as a stream. Nothing else among the sources knows of paths."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bookwheel.errors import InvalidInputError
from bookwheel.ingest.sources.streams import Stream
from bookwheel.progress import Progress, silent

_ABSENT = "there is no such file. Save the export and give its path"
_DAMAGED = "the gzip data is damaged or cut short. Copy it again"


def open_file(path: Path, encoding: str | None = None, progress: Progress = silent) -> Stream:
    """The file's content, unpacked if it is gzipped. It was made when it was last modified."""
    if path.is_dir():
        raise InvalidInputError(f"{path.name}: this is a folder. Name the files in it.")
    if not path.is_file():
        raise InvalidInputError(f"{path.name}: {_ABSENT}.")
    with path.open("rb") as file:
        gzipped = file.read(2) == b"\x1f\x8b"

    @contextmanager
    def opened() -> Iterator[Any]:
        try:
            with gzip.open(path) if gzipped else path.open("rb") as file:
                yield file
        except EOFError, gzip.BadGzipFile, zlib.error:
            raise InvalidInputError(f"{path.name}: {_DAMAGED}.") from None

    made_at, size = path.stat().st_mtime_ns // 1_000, 0 if gzipped else path.stat().st_size
    return Stream(path.name, opened, made_at, size, encoding, progress)
