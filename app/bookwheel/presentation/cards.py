"""Titles as a catalog page shows them."""

from collections.abc import Sequence
from itertools import repeat
from typing import Any
from urllib.parse import quote

from bookwheel.engine.carousels.strategies import Pick
from bookwheel.engine.pipeline import ServingContext
from bookwheel.engine.rules.curation import Curation
from bookwheel.settings import Settings

LINKS = {
    "url": "title_url",
    "cover": "cover_url",
    "second_cover": "second_cover_url",
    "hold_url": "hold_url",
}
"""Each address on a card, and the setting that is its template."""
_LINK_FIELDS = ("id", "isbn", "title", "author")


def cards(
    context: ServingContext,
    settings: Settings,
    picks: Sequence[Pick],
    reasons: Sequence[str | None] = (),
) -> list[dict[str, Any]]:
    """The record of each pick, with its links and under staff's names. See `availability`."""
    records = [context.index.catalog.record(pick.title) for pick in picks]
    links = {name: getattr(settings, setting) for name, setting in LINKS.items()}
    curation = context.rules.curation
    for record, pick, reason in zip(records, picks, reasons or repeat(None), strict=False):
        for name, template in links.items():
            record[name] = template and _link(template, record)
        record["call_number"] = record.pop("shelf_mark", record["call_number"])
        record["picked_by"], record["reason"] = pick.picked_by, reason
        record["available"] = int(pick.title)
        if curation.renamed:
            _rename(record, curation)
    return records


def _rename(record: dict[str, Any], curation: Curation) -> None:
    for field in ("genres", "subjects"):
        record[field] = list(dict.fromkeys(map(curation.shown_as, record[field])))
    if record["author"]:
        record["byline"] = curation.byline_of(record["author"])
        record["author"] = curation.shown_as(record["author"])


def _link(template: str, record: dict[str, Any]) -> str | None:
    """None where the record lacks what the template needs."""
    needed = {name: record[name] for name in _LINK_FIELDS if f"{{{name}}}" in template}
    if not all(needed.values()):
        return None
    return template.format_map({name: quote(value, safe="") for name, value in needed.items()})
