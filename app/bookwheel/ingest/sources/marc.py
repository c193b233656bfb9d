"""MARC 21 records as a source of titles or copies."""

import re
from collections.abc import Callable, Container, Iterator
from functools import partial
from itertools import islice
from typing import Any

from bookwheel.ingest.mapping import marc21
from bookwheel.ingest.mapping.marc_fields import Record
from bookwheel.ingest.mapping.systems import ANY_SYSTEM, SYSTEMS, System
from bookwheel.ingest.options import ImportOptions
from bookwheel.ingest.report import FileReport, Numbered
from bookwheel.ingest.sources.base import Source
from bookwheel.ingest.sources.streams import Stream
from bookwheel.records import Title

Reader = Callable[[Stream, Container[str]], Iterator[Record | ValueError]]
_USUAL_IDS = [system.marc_id for system in (*SYSTEMS.values(), ANY_SYSTEM)]


class MarcSource(Source):
    """The titles or the copies in MARC 21 records, whichever `read` takes them from the stream."""

    def __init__(self, read: Reader, stream: Stream, kind: str, options: ImportOptions) -> None:
        self._read, self._kind = partial(read, stream), kind
        self.made_at, self.date_order = stream.made_at, options.date_order
        if kind not in ("titles", "copies"):
            raise stream.refusal(f"MARC holds no {kind}. Give them as CSV, xlsx or JSON")
        top = list(islice(self._read({"200", "245", *(place[:3] for place in _USUAL_IDS)}), 100))
        if not (sample := [each for each in top if isinstance(each, Record)]):
            raise stream.refusal(f"no MARC 21 record can be read{f': {top[0]}' if top else ''}")
        if _most(["200" in record and "245" not in record for record in sample]):
            raise stream.refusal("this is UNIMARC. Export MARC 21 or CSV instead")
        # By most of the file, since single records keep the local fields of other libraries.
        likely = (each for each in SYSTEMS.values() if _most([_wrote(each, r) for r in sample]))
        self.system = SYSTEMS.get(options.system or "") or next(likely, ANY_SYSTEM)
        self.copy_fields = self.system.marc_copies[1]
        self.fields = Title._fields if kind == "titles" else self.copy_fields
        place = options.columns.get("title_id", self.system.marc_id)
        named = re.fullmatch(r"(00\d)|(\d{3})\s*\$?(\w)", place)
        if not named or options.columns.keys() - {"title_id"}:
            raise stream.refusal("for MARC, --column names only the id, as in title_id='035$a'")
        self._id = (named[1] or named[2], named[3] or "")
        tried = [place] if self.system is not ANY_SYSTEM or options.columns else _USUAL_IDS
        self._no_id = f"no id in {', '.join(tried)}. Name its field with --column title_id='TAG$a'"
        name = f"MARC 21 {self.system.name}".strip()
        self.report = FileReport(stream.name, "record", name, {"title_id": place})

    def records(self) -> Numbered[dict[str, Any]]:
        """Each title with its copies, or each copy, at the position of its MARC record."""
        tags = {*marc21.TAGS, self._id[0], self.system.marc_copies[0]}
        for position, record in enumerate(self._read(tags), 1):
            if isinstance(record, ValueError):
                yield position, record
            elif not (title_id := record.first(*self._id).strip()):
                yield position, ValueError(self._no_id)
            elif self._kind == "copies":
                for copy in marc21.copy_rows(record, self.system):
                    yield position, copy | {"title_id": title_id}
            else:
                copies = list(marc21.copy_rows(record, self.system))
                yield position, marc21.title_row(record) | {"title_id": title_id, "copies": copies}


def _most(answers: list[bool]) -> bool:
    return sum(answers) > len(answers) / 2


def _wrote(system: System, record: Record) -> bool:
    local = record.fields(system.marc_id[:3])
    spelled = ("".join(f"${code}{value}" for code, value in each.subfields) for each in local)
    return any(re.fullmatch(system.marc_mark, each) for each in spelled)
