"""The bytes or text of an export, wherever they come from, within limits."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from functools import cached_property
from io import StringIO, TextIOWrapper
from itertools import islice
from typing import IO, AnyStr

from bookwheel.errors import InvalidInputError
from bookwheel.progress import Progress, silent

SIZE_LIMIT = 32 * 2**30
ROW_LIMIT = 4 * 2**20
_CHUNK = 2**17
_SAMPLE_CHUNKS, _SAMPLE_CELLS = 50, 5_000

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# Baltic, DOS Latin and Mac Roman are left out: small Western files would be taken for them.
_WINDOWS = ("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp874")
_KNOWN = (*_UNICODE, *_WINDOWS, "cp932", "cp949", "cp950", "gb18030", "cp866", "koi8-r")
_BEYOND_ASCII = re.compile("[^\x00-\x7f]")
_CELL_END = re.compile(rb"(?<=[,;\t])")


@dataclass
class Stream:
    """Named bytes that can be read again: for the header, the order of dates and the rows."""

    name: str
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    made_at: int
    """When the export was made, in microseconds since 1970."""
    size: int = 0
    """In bytes, or 0 if unknown."""
    stated_encoding: str | None = None
    progress: Progress = silent

    def __post_init__(self) -> None:
        self.head = next(self.data(), b"")
        if not self.head.strip():
            raise self.refusal("the file is empty. Check that the export ran")

    def refusal(self, cause: str) -> InvalidInputError:
        """The error that refuses the whole export."""
        return InvalidInputError(f"{self.name}: {cause}.")

    @cached_property
    def encoding(self) -> str:
        """The encoding that was stated, or else the one that chardet finds."""
        if self.stated_encoding or not (sample := self._beyond_ascii()):
            return self.stated_encoding or "utf-8"
        readable = sample.decode(errors="ignore")
        if len(_BEYOND_ASCII.findall(readable)) >= len(sample) - len(readable.encode()) > 0:
            return "utf-8"  # with stray bytes, which must not turn every accent into two signs
        import chardet  # slow to load

        found = chardet.detect(sample, include_encodings=_KNOWN, compat_names=False)
        return found["encoding"] or "utf-8"

    @property
    def guessed_encoding(self) -> str | None:
        """The encoding, if it is neither stated nor Unicode."""
        return None if self.stated_encoding or self.encoding in _UNICODE else self.encoding

    def data(self) -> Iterator[bytes]:
        """The bytes from the start, in chunks."""
        with self.open() as file:
            yield from self._chunks(file)

    def text(self) -> Iterator[str]:
        """The text from the start, in chunks."""
        try:
            with self.open() as file, TextIOWrapper(file, self.encoding) as text:
                yield from (chunk.replace("\ufeff", "") for chunk in self._chunks(text))
        except UnicodeError, LookupError:  # marc-8 is no encoding of text files
            raise self.refusal(
                f"{self._undecodable()} is not {self.encoding} text. Mend it, name the encoding "
                "with --encoding, or save the file as CSV, xlsx, JSON or MARC"
            ) from None

    def lines(self) -> Iterator[str]:
        """The lines of the text, with their ends."""
        return self.pieces(self.text(), lambda text: StringIO(text).readlines())

    def pieces(
        self, chunks: Iterable[AnyStr], split: Callable[[AnyStr], list[AnyStr]]
    ) -> Iterator[AnyStr]:
        """The chunks, split into lines or records. A piece may span chunks."""
        rest: list[AnyStr] = []
        for chunk in chunks:
            whole = split(rest[0] + chunk if rest else chunk)
            rest = whole[-1:]
            yield from whole[:-1]
            if rest and len(rest[0]) > ROW_LIMIT:
                raise self.refusal(f"a row is longer than {ROW_LIMIT >> 20} MB. Export it again")
        yield from rest

    def _undecodable(self) -> str:
        line = 1
        with (
            suppress(UnicodeError, LookupError),
            self.open() as file,
            TextIOWrapper(file, self.encoding, "replace") as text,
        ):
            for chunk in self._chunks(text):
                before, stray, _ = chunk.partition("\ufffd")
                line += before.count("\n")
                if stray:
                    return f"line {line}"
        return "this"

    def _beyond_ascii(self) -> bytes:
        """The header and the cells that tell the encoding, which may be few and come late."""
        blocks = islice(filter(_is_telling, self.data()), _SAMPLE_CHUNKS)
        lines = (line for block in blocks for line in block.splitlines(keepends=True))
        cells = (cell for line in lines if _is_telling(line) for cell in _CELL_END.split(line))
        sample = b"".join(islice((cell for cell in cells if _is_telling(cell)), _SAMPLE_CELLS))
        first = self.head.splitlines(keepends=True)[0]
        return sample if not sample or _is_telling(first) else first[:100] + sample

    def _chunks(self, file: IO[AnyStr]) -> Iterator[AnyStr]:
        for count, chunk in enumerate(iter(lambda: file.read(_CHUNK), file.read(0)), 1):
            if max(self.size, count * _CHUNK) > SIZE_LIMIT:
                raise self.refusal(f"the file is larger than {SIZE_LIMIT >> 30} GB. Split it")
            yield chunk
            self.progress(f"Reading {self.name}", count * _CHUNK, self.size)


def _is_telling(data: bytes) -> bool:
    return not data.isascii() or 0 in data
