"""A file as a stream of bytes or text, gzipped or not, within limits."""

import gzip
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import IO, Any, AnyStr

from bookwheel.errors import InvalidInputError
from bookwheel.progress import Progress, silent

FILE_LIMIT = 32 * 2**30
ROW_LIMIT = 4 * 2**20
_CHUNK = 2**17
_SAMPLE = 200_000

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_WESTERN = "cp1252"
# A few accents tell little, so another encoding must outscore the usual one by such a factor.
_LEADS = {
    **dict.fromkeys(("cp1250", "cp1254"), 1.05),
    **dict.fromkeys(("cp1257", "iso8859-2", "cp850", "mac-roman"), 1.15),
    **dict.fromkeys(("cp1253", "cp1255", "cp1256", "cp874"), 1.5),
    **dict.fromkeys(("cp932", "cp949", "cp950", "gb18030"), 1.5),
    **dict.fromkeys(("cp1251", "cp866", "koi8-r"), 3),  # where the French à is a word too
}
_CLEAR_LEAD = 0.025
"""With less than this over the usual one's score, the file is refused."""


class Source:
    """Can be read more than once: to find its header, its order of dates and then its rows."""

    def __init__(self, path: Path, encoding: str | None = None, progress: Progress = silent):
        self.path, self.stated_encoding, self._progress = path, encoding, progress
        if path.is_dir():
            raise self.refusal("this is a folder. Name the files in it")
        if not path.is_file():
            raise self.refusal("there is no such file. Save the export and give its path")
        self._size = path.stat().st_size
        if self._size > FILE_LIMIT:
            raise self._too_large()
        with path.open("rb") as file:
            self._gzipped = file.read(2) == b"\x1f\x8b"
        self.head = next(self.data(), b"")
        if not self.head.strip():
            raise self.refusal("the file is empty. Check that the export ran")

    def refusal(self, cause: str) -> InvalidInputError:
        return InvalidInputError(f"{self.path.name}: {cause}.")

    @cached_property
    def encoding(self) -> str:
        if self.stated_encoding or not (sample := self._beyond_ascii()):
            return self.stated_encoding or "utf-8"
        import chardet  # slow to load

        known = (*_UNICODE, _WESTERN, *_LEADS)
        ranked = chardet.detect_all(sample, True, include_encodings=known, compat_names=False)
        scores = {each["encoding"] or "utf-8": each["confidence"] for each in ranked}
        western, as_western = scores.get(_WESTERN, 0), sample.decode(_WESTERN, "replace")
        for name, score in scores.items():
            differs = sample.decode(name, "replace") != as_western
            if differs and score > western * _LEADS.get(name, 1):
                if name not in _LEADS or score >= western + _CLEAR_LEAD:
                    return name
                if len(set(sample) - set(range(128))) > 1:  # a lone Brontë is no Lithuanian
                    raise self.refusal(
                        f"the accents do not show whether its encoding is {name}, {_WESTERN} or "
                        "another. Name it with --encoding, or save the file as UTF-8"
                    )
        return _WESTERN

    @property
    def guessed_encoding(self) -> str | None:
        return None if self.stated_encoding or self.encoding in _UNICODE else self.encoding

    def data(self) -> Iterator[bytes]:
        return self._chunks("rb")

    def text(self) -> Iterator[str]:
        chunks = self._chunks("rt", self.encoding)
        return (chunk.replace("\ufeff", "") for chunk in chunks)

    def pieces(
        self, chunks: Iterable[AnyStr], split: Callable[[AnyStr], list[AnyStr]]
    ) -> Iterator[AnyStr]:
        """Lines or records. The last piece of each chunk is continued in the next."""
        rest: list[AnyStr] = []
        for chunk in chunks:
            whole = split(rest[0] + chunk if rest else chunk)
            rest = whole[-1:]
            yield from whole[:-1]
            if rest and len(rest[0]) > ROW_LIMIT:
                raise self.refusal(f"a row is longer than {ROW_LIMIT >> 20} MB. Export it again")
        yield from rest

    def _beyond_ascii(self) -> bytes:
        """The lines that tell the encoding, which may be few and come late, after the first."""
        sample = b""
        with self._open("rb") as file:
            blocks = iter(lambda: file.read(_CHUNK) + file.readline(_CHUNK // 2), b"")
            for block in filter(_is_telling, islice(blocks, 4_000)):
                sample += b"".join(line for line in block.splitlines(True) if _is_telling(line))
                if len(sample) > _SAMPLE:
                    break
        first = self.head.splitlines(keepends=True)[0]
        return sample if not sample or _is_telling(first) else first[:100] + sample

    def _chunks(self, mode: str, encoding: str | None = None) -> Iterator[Any]:
        with self._open(mode, encoding) as file:
            for count, chunk in enumerate(iter(lambda: file.read(_CHUNK), file.read(0)), 1):
                if count * _CHUNK > FILE_LIMIT:
                    raise self._too_large()
                yield chunk
                total = 0 if self._gzipped else self._size
                self._progress(f"Reading {self.path.name}", count * _CHUNK, total)

    @contextmanager
    def _open(self, mode: str, encoding: str | None = None) -> Iterator[IO[Any]]:
        opener: Any = gzip.open if self._gzipped else open
        try:
            with opener(self.path, mode, encoding=encoding) as file:
                yield file
        except (UnicodeError, LookupError):  # marc-8 is no encoding of text files
            raise self.refusal(
                f"this is not {encoding} text. Name its encoding with --encoding, or save it "
                "as CSV, xlsx, JSON or MARC"
            ) from None
        except (EOFError, gzip.BadGzipFile, zlib.error):
            raise self.refusal("the gzip data is damaged or cut short. Copy it again") from None

    def _too_large(self) -> InvalidInputError:
        return self.refusal(f"the file is larger than {FILE_LIMIT >> 30} GB. Split it")


def _is_telling(data: bytes) -> bool:
    return not data.isascii() or 0 in data
