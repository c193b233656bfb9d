"""The copies in a MARC record, as the rows that a table of copies would have."""

from collections.abc import Iterator

from bookwheel.ingest.mapping.marc_fields import Field, Record
from bookwheel.ingest.mapping.systems import ANY_SYSTEM, Places, System

HOLDINGS_TAGS = ("001", "004", "852", "876")

_ITEM = {"copy_id": "a", "barcode": "p", "status": "j", "added": "d"}


def embedded_copies(record: Record, system: System) -> Iterator[dict[str, str]]:
    """Those of a title's record, in the fields where its system puts them."""
    for tag, places in system.marc_copies.items():
        for field in record.fields(tag):
            copy = _row(field, places)
            if copy.get("copy_id") or copy["barcode"]:
                yield copy


def held_copies(record: Record) -> list[dict[str, str]]:
    """Those of a MARC 21 holdings record. One that lists none stands for a copy itself."""
    shared = _row(Field(record.first("852")), ANY_SYSTEM.marc_copies["852"])
    items = [shared | _row(field, _ITEM) for field in record.fields("876")]
    return items or [shared if shared["barcode"] else shared | {"copy_id": record.first("001")}]


def _row(field: Field, places: Places) -> dict[str, str]:
    values = field.by_code()
    return {
        name: values.get(codes, "") if len(codes) == 1 else " ".join(field.values(codes))
        for name, codes in places.items()
    }
