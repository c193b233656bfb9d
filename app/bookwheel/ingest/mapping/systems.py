"""What is particular to each library system's exports."""

from collections.abc import Mapping
from typing import NamedTuple

from bookwheel.ingest.clean.statuses import State

Places = Mapping[str, str]
"""The subfield of each of a copy's fields. Several codes, or one with a plus, are joined."""

_LOCATION = {"barcode": "p", "branch": "b", "shelf": "c", "call_number": "khi"}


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
    marc_copies: Mapping[str, Places] = {"852": _LOCATION}
    """By tag."""
    marc_hidden: tuple[str, str, str] = ("hidden", "942", "n")
    """Our field that tells whether a title is suppressed, then its tag and code."""
    statuses: Mapping[str, State] = {}
    """What its own status codes mean."""
    check_digits: bool = False
    """Whether an id may be written with or without Sierra's check digit."""


def _states(barred: str, out: str, on_shelf: str, lendable: str) -> dict[str, State]:
    codes: dict[State, str] = {"barred": barred, "out": out, "in": on_shelf, "lendable": lendable}
    return {code: state for state in codes for code in codes[state].split()}


ANY_SYSTEM = System("")
# fmt: off
SYSTEMS = {
    "koha": System(
        "Koha",
        headers=("biblionumber", "borrowernumber", "itemnumber"),
        misleading=("timestamp",),
        marc_id="999$c",
        marc_mark=r"(\$[ab][^$]*)*\$c\d+(\$d\d+)?",
        marc_copies={"952": {
            "copy_id": "9", "barcode": "p", "branch": "a", "added": "d", "withdrawn": "0",
            "lost": "1", "not_for_loan": "7", "shelf": "c", "collection": "8", "item_type": "y",
            "call_number": "o", "restricted": "5", "out": "q",
        }},
    ),
    "evergreen": System(
        "Evergreen",
        headers=("circlib", "targetcopy", "xactstart"),
        marc_id="901$c",
        marc_mark=r"(\$a[^$]*)?(\$b[^$]*)?\$c\d+(\$.*)?",
        marc_copies={"852": {
            "barcode": "p", "branch": "b", "shelf": "c", "item_type": "g", "call_number": "j",
            "status": "s", "not_for_loan": "x+",
        }},
        statuses=_states(
            barred="3 4 9 13 14 16 17", out="1 2 5 6 8 10 11 15 18", on_shelf="0 7", lendable="12"
        ),
    ),
    "sierra": System(
        "Sierra",
        headers=("record", "recordbiblio", "recorditem", "opcode"),
        marc_id="907$a",
        marc_mark=r"\$a\.?b\d{6,}.*",
        marc_copies={"945": {
            "copy_id": "y", "barcode": "i", "branch": "l", "shelf": "l", "item_type": "t",
            "status": "s", "call_number": "ab", "suppression": "o",
        }},
        marc_hidden=("suppression", "998", "e"),
        statuses=_states(barred="m n o s w z $", out="t !", on_shelf="", lendable="-"),
        check_digits=True,
    ),
    "folio": System(
        "FOLIO",
        headers=("holdingsrecordid", "itemeffectivelocationidatcheckout"),
        misleading=("action",),
        marc_id="999$i",
        marc_mark=r".*\$i[\da-f]{8}-[\da-f-]{27}.*",
        marc_copies={"852": _LOCATION, "952": {
            "barcode": "m", "branch": "c", "shelf": "d", "call_number": "e", "hidden": "t",
        }},
        marc_hidden=("hidden", "999", "t"),
    ),
}
UNIMARC_KOHA = System("Koha", marc_copies={"995": {
    "copy_id": "9", "barcode": "f", "branch": "b", "added": "5", "withdrawn": "0", "lost": "2",
    "restricted": "3", "not_for_loan": "o", "shelf": "e", "collection": "h", "item_type": "r",
    "call_number": "k", "out": "n",
}})
UNIMARC_ANY = System("", marc_copies={"995": {
    "barcode": "f", "branch": "b", "shelf": "e", "status": "o", "item_type": "r",
    "call_number": "k", "out": "n",
}}, statuses=_states(barred="c i", out="", on_shelf="", lendable="p"))
"""By the French Recommendation 995."""
# fmt: on
SIERRA = SYSTEMS["sierra"]
EVERGREEN_BY_OAI = SYSTEMS["evergreen"]._replace(
    marc_copies={
        "852": {"barcode": "g", "branch": "b", "shelf": "a", "call_number": "c", "status": "n"}
    }
)
