"""Which MARC a library writes, as a sample of its records shows."""

import re
from statistics import mode
from typing import Any, NamedTuple, Self

from bookwheel.ingest.mapping import marc21, unimarc
from bookwheel.ingest.mapping.marc_fields import Record
from bookwheel.ingest.mapping.systems import ANY_SYSTEM, SYSTEMS, UNIMARC_ANY, UNIMARC_KOHA, System

SAMPLE = 200


class Dialect(NamedTuple):
    """MARC 21 or UNIMARC, the name in `SYSTEMS` or none, and the language of the headings."""

    is_unimarc: bool
    system_name: str
    language: str

    @classmethod
    def of(cls, sample: list[Record], stated_system: str | None) -> Self:
        """By most of the sample, since single records keep the local fields of other libraries."""
        is_unimarc = _most(["200" in record and "245" not in record for record in sample])
        languages = map((unimarc if is_unimarc else marc21).cataloging_language, sample)
        found = _unimarc_system(sample) if is_unimarc else _system(sample)
        return cls(is_unimarc, stated_system or found, mode([*languages] or [""]))

    @property
    def system(self) -> System:
        """Where it puts ids, copies and suppression."""
        if self.is_unimarc:
            return UNIMARC_KOHA if self.system_name == "koha" else UNIMARC_ANY
        return SYSTEMS.get(self.system_name, ANY_SYSTEM)

    @property
    def tags(self) -> set[str]:
        """Those that titles and their copies are read from."""
        system, flavor = self.system, unimarc if self.is_unimarc else marc21
        return {*flavor.TAGS, *system.marc_copies, system.marc_id[:3], system.marc_hidden[1]}

    def title_row(self, record: Record, *, suppression: bool = True) -> dict[str, Any]:
        """The record's row, but for its id and copies. A system may have `suppression` off."""
        row = (unimarc.title_row if self.is_unimarc else marc21.title_row)(record, self.language)
        hiding, *where = self.system.marc_hidden
        code = record.first(*where) if suppression else ""
        row[hiding] = code if hiding == "suppression" else row[hiding] or code == "1"
        return row


def _system(sample: list[Record]) -> str:
    likely = (name for name, each in SYSTEMS.items() if _most([_wrote(each, r) for r in sample]))
    return next(likely, "")


def _unimarc_system(sample: list[Record]) -> str:
    """Only Koha numbers its copies in $9."""
    numbered = [field.first("9").isdigit() for record in sample for field in record.fields("995")]
    return "koha" if _most(numbered) else ""


def _most(answers: list[bool]) -> bool:
    return sum(answers) > len(answers) / 2


def _wrote(system: System, record: Record) -> bool:
    local = record.fields(system.marc_id[:3])
    spelled = ("".join(f"${code}{value}" for code, value in each.subfields) for each in local)
    return any(re.fullmatch(system.marc_mark, each) for each in spelled)
