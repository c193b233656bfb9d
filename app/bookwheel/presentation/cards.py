"""Titles as a catalog page shows them."""

from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from itertools import repeat
from typing import Any
from urllib.parse import quote

import orjson

from bookwheel.engine.carousels.strategies import Pick
from bookwheel.engine.index.catalog import Catalog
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
_KEPT = 30_000


class Cards:
    """Makes cards in JSON, and keeps the part of each that is the same for everyone."""

    def __init__(self, catalog: Catalog, curation: Curation, settings: Settings) -> None:
        links = {name: getattr(settings, setting) for name, setting in LINKS.items()}
        self._opening = lru_cache(_KEPT)(partial(_opening, catalog, curation, links))

    def __call__(
        self, picks: Sequence[Pick], reasons: Sequence[str | None] = ()
    ) -> orjson.Fragment:
        """The list of the picks' cards. `availability` fills in the last field."""
        cards = [
            b'%b,"picked_by":"%b","reason":%b,"available":%d}'
            % (self._opening(title), picked_by.encode(), orjson.dumps(reason), title)
            for (title, picked_by), reason in zip(picks, reasons or repeat(None), strict=False)
        ]
        return orjson.Fragment(b"[%b]" % b",".join(cards))


def _opening(catalog: Catalog, curation: Curation, links: Mapping[str, str], title: int) -> bytes:
    """A title's record, with its links and under staff's names, up to the closing brace."""
    record = catalog.record(title)
    for name, template in links.items():
        record[name] = template and _link(template, record)
    record["call_number"] = record.pop("shelf_mark", record["call_number"])
    if curation.renamed:
        _rename(record, curation)
    return orjson.dumps(record)[:-1]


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
