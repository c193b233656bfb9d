"""Headings and reasons that read well, in the reader's language.

To add a language, put a file in `languages`.
"""

import tomllib
from collections.abc import Iterable
from importlib.resources import files
from typing import Any, NamedTuple

from bookwheel.engine.arrays import NOTHING
from bookwheel.engine.carousels.plan import PlannedRow
from bookwheel.engine.carousels.row_types import ROW_TYPES
from bookwheel.engine.carousels.rows import Row, Words
from bookwheel.engine.carousels.strategies import RowCandidates
from bookwheel.engine.index.catalog import Catalog
from bookwheel.engine.pipeline import ServingContext

_LANGUAGES: dict[str, dict[str, Any]] = {"en": {}} | {
    file.name.removesuffix(".toml"): tomllib.loads(file.read_text("utf-8"))
    for file in sorted((files(__package__) / "languages").iterdir(), key=str)
}
LOCALES = tuple(_LANGUAGES)
_FOR_THE_YOUNG = {"child": "{heading} · for children", "teen": "{heading} · for teens"}
_FOR_PICKS = {"Like one of your recent loans": "Like one of the books you chose"}
_ORDERS = {"newest": "The newest first", "popular": "The most read first"}


class Caption(NamedTuple):
    """What stands above a row."""

    title: str
    reason: str


def caption(
    context: ServingContext,
    planned: PlannedRow,
    locale: str,
    *,
    personal: bool,
    picked: bool = False,
) -> Caption:
    """The heading of a row and the reason for it. What was `picked` need not have been borrowed."""
    row, words = planned.row, words_in(locale, context.index.catalog)
    row_type = ROW_TYPES[row.type]
    names = tuple(row_type.shown_as(value, context.rules.curation) for value in row.values)
    row = row._replace(values=names, source=row.source if personal else "library")
    neutral = _FOR_PICKS.get(planned.neutral, planned.neutral) if picked else planned.neutral
    title = words.say(neutral) if neutral else row_type.title(row, words)
    if row.audience in _FOR_THE_YOUNG and (planned.neutral or not row_type.names_a_title):
        title = words.say(_FOR_THE_YOUNG[row.audience], heading=title)
    reason = row_type.why(row, neutral=bool(planned.neutral))
    if picked and row.source != "library" and row.type != "series":
        reason = "Suggested by the books you chose"
    return Caption(title[:1].upper() + title[1:], words.say(reason))


def chosen_caption(context: ServingContext, row: Row, order: str | None, locale: str) -> Caption:
    """That of a row that was asked for by name."""
    plain = caption(
        context, PlannedRow(row, RowCandidates(NOTHING, NOTHING)), locale, personal=False
    )
    if row.type == "list" and not order:
        return plain
    return plain._replace(
        reason=words_in(locale, context.index.catalog).say(_ORDERS[order or "popular"])
    )


def words_in(locale: str, catalog: Catalog) -> Words:
    """One of the `LOCALES`."""
    return _Words(_LANGUAGES[locale], catalog)


class _Words(NamedTuple):
    language: dict[str, Any]
    catalog: Catalog

    def say(self, english: str, **blanks: str) -> str:
        return str(self.language.get("phrases", {}).get(english, english)).format(**blanks)

    def genres(self, names: Iterable[str]) -> str:
        known: dict[str, str] = self.language.get("genres_and_events", {})
        first, *others = (known.get(name.lower(), name) for name in names)
        if not self.language.get("capital_nouns"):
            others = [name.lower() if name[1:].islower() else name for name in others]
        listed = ", ".join((first, *others[:-1]))
        return self.say("{first} and {last}", first=listed, last=others[-1]) if others else first

    def title(self, title_id: str) -> str:
        return str(self.catalog.record(self.catalog.number(title_id) or 0)["title"]).split(": ")[0]
