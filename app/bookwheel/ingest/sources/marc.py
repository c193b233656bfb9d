"""MARC 21 or UNIMARC records as a source of titles or copies."""

import re
from collections.abc import Callable, Container, Iterator
from functools import partial
from itertools import islice
from typing import Any

from bookwheel.ingest.mapping.dialects import SAMPLE, Dialect
from bookwheel.ingest.mapping.marc_copies import HOLDINGS_TAGS, embedded_copies, held_copies
from bookwheel.ingest.mapping.marc_fields import Record
from bookwheel.ingest.mapping.systems import ANY_SYSTEM, SYSTEMS
from bookwheel.ingest.options import ImportOptions
from bookwheel.ingest.report import FileReport, Numbered, SkippedError
from bookwheel.ingest.sources.base import Source
from bookwheel.ingest.sources.streams import Stream
from bookwheel.records import Title

type Reader = Callable[[Stream, Container[str]], Iterator[Record | ValueError]]
_USUAL_IDS = [system.marc_id for system in (*SYSTEMS.values(), ANY_SYSTEM)]
TELLING_TAGS = {
    "leader",
    "008",
    "040",
    "100",
    "200",
    "245",
    "995",
    *(each[:3] for each in _USUAL_IDS),
}
_NO_TITLES = ("u", "v", "x", "y", "z")
"""Holdings and authority records, by leader/06."""


class MarcSource(Source):
    """The titles or the copies in MARC records, whichever `read` takes them from the stream."""

    def __init__(self, read: Reader, stream: Stream, kind: str, options: ImportOptions) -> None:
        self._read, self._kind = partial(read, stream), kind
        self.made_at, self.date_order = stream.made_at, options.date_order
        if kind not in ("titles", "copies"):
            raise stream.refusal(f"MARC holds no {kind}. Give them as CSV, xlsx or JSON")
        top = list(islice(self._read(TELLING_TAGS), SAMPLE))
        if not (sample := [each for each in top if isinstance(each, Record)]):
            raise stream.refusal(f"no MARC record can be read{f': {top[0]}' if top else ''}")
        sample = [record for record in sample if _kind_of(record) not in _NO_TITLES]
        self._dialect = Dialect.of(sample, options.system)
        self.system = self._dialect.system
        self.copy_fields = {name for each in self.system.marc_copies.values() for name in each}
        self.fields = Title._fields if kind == "titles" else self.copy_fields
        place = options.columns.get("title_id", self.system.marc_id)
        named = re.fullmatch(r"(00\d)|(\d{3})\s*\$?(\w)", place)
        if not named or options.columns.keys() - {"title_id"}:
            raise stream.refusal("for MARC, --column names only the id, as in title_id='035$a'")
        self._id = (named[1] or named[2], named[3] or "")
        tried = [place] if self.system is not ANY_SYSTEM or options.columns else _USUAL_IDS
        self._no_id = f"no id in {', '.join(tried)}. Name its field with --column title_id='TAG$a'"
        name = f"{'UNIMARC' if self._dialect.is_unimarc else 'MARC 21'} {self.system.name}".strip()
        self.report = FileReport(stream.name, "record", name, {"title_id": place})

    def records(self) -> Numbered[dict[str, Any]]:
        """Each title with its copies, or each copy, at the position of its MARC record."""
        system, tags = self.system, {*self._dialect.tags, *HOLDINGS_TAGS, self._id[0]}
        title_ids: dict[str, str] = {}  # by 001, which is how a holdings record names its title
        for position, record in enumerate(self._read(tags), 1):
            if isinstance(record, ValueError):
                yield position, record
            elif _kind_of(record) in _NO_TITLES and "004" not in record:
                yield position, SkippedError("an authority record, or another that has no title")
            elif _kind_of(record) in _NO_TITLES:
                named = record.first("004").strip()
                yield from self._rows(position, title_ids.get(named, named), held_copies(record))
            elif not (title_id := record.first(*self._id).strip()):
                yield position, ValueError(self._no_id)
            else:
                if self._id[0] != "001":
                    title_ids[record.first("001").strip()] = title_id
                copies = list(embedded_copies(record, system))
                if self._kind == "copies":
                    yield from self._rows(position, title_id, copies)
                    continue
                row = self._dialect.title_row(record)
                yield position, row | {"title_id": title_id, "copies": copies}

    def _rows(
        self, position: int, title_id: str, copies: list[dict[str, str]]
    ) -> Numbered[dict[str, Any]]:
        if self._kind == "titles":
            yield position, {"title_id": title_id, "copies": copies}
        else:
            yield from ((position, copy | {"title_id": title_id}) for copy in copies)


def _kind_of(record: Record) -> str:
    return record.first("leader")[6:7]
