"""What is particular to each library system's exports."""

from collections.abc import Mapping
from typing import NamedTuple


class System(NamedTuple):
    """A library system: how to tell its exports, and where they put things."""

    name: str
    headers: tuple[str, ...] = ()
    """Columns that give the system away."""
    misleading: tuple[str, ...] = ()
    """Columns that do not mean here what they usually do."""
    marc_id: str = "001"
    marc_mark: str = ""
    """Matches that whole field, with `$` before each subfield, only if this system wrote it."""
    marc_copies: tuple[str, Mapping[str, str]] = ("852", {"barcode": "p", "branch": "b"})
    not_lendable: tuple[str, ...] = ()
    """Status codes."""
    check_digits: bool = False
    """Whether an id may be written with or without Sierra's check digit."""


ANY_SYSTEM = System("")
# fmt: off
SYSTEMS = {
    "koha": System(
        "Koha",
        headers=("biblionumber", "borrowernumber", "itemnumber"),
        misleading=("timestamp",),
        marc_id="999$c",
        marc_mark=r"(\$[ab][^$]*)*\$c\d+(\$d\d+)?",
        marc_copies=("952", {
            "copy_id": "9", "barcode": "p", "branch": "a", "added": "d", "withdrawn": "0",
            "lost": "1", "not_for_loan": "7", "shelf": "c", "collection": "8", "item_type": "y",
            "call_number": "o",
        }),
    ),
    "evergreen": System(
        "Evergreen",
        headers=("circlib", "targetcopy", "xactstart"),
        marc_id="901$c",
        marc_mark=r"(\$a[^$]*)?(\$b[^$]*)?\$c\d+(\$.*)?",
        marc_copies=("852", {
            "barcode": "p", "branch": "b", "shelf": "c", "item_type": "g", "call_number": "j",
            "status": "szx",
        }),
        not_lendable=("3", "4", "9", "13", "14", "16", "17"),
    ),
    "sierra": System(
        "Sierra",
        headers=("record", "recordbiblio", "recorditem", "opcode"),
        marc_id="907$a",
        marc_mark=r"\$a\.?b\d{6,}.*",
        marc_copies=("945", {
            "copy_id": "y", "barcode": "i", "branch": "l", "shelf": "l", "item_type": "t",
            "status": "s",
        }),
        not_lendable=("m", "n", "o", "s", "w", "z", "$"),
        check_digits=True,
    ),
    "folio": System(
        "FOLIO",
        headers=("holdingsrecordid", "itemeffectivelocationidatcheckout"),
        misleading=("action",),
        marc_id="999$i",
        marc_mark=r".*\$i[\da-f]{8}-[\da-f-]{27}.*",
    ),
}
# fmt: on
SIERRA = SYSTEMS["sierra"]
