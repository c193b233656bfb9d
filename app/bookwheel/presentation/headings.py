"""Headings and reasons that read well, in the reader's language.

To add a language, put a file in `languages`.
"""

import tomllib
from collections.abc import Iterable
from importlib.resources import files
from typing import Any, NamedTuple

from bookwheel.engine.carousels.plan import PlannedRow
from bookwheel.engine.carousels.row_types import ROW_TYPES
from bookwheel.engine.carousels.rows import Words
from bookwheel.engine.index.catalog import Catalog
from bookwheel.engine.pipeline import ServingContext

_LANGUAGES: dict[str, dict[str, Any]] = {"en": {}} | {
    file.name.removesuffix(".toml"): tomllib.loads(file.read_text("utf-8"))
    for file in sorted((files(__package__) / "languages").iterdir(), key=str)
}
LOCALES = tuple(_LANGUAGES)
_FOR_THE_YOUNG = {"child": "{heading} · for children", "teen": "{heading} · for teens"}


class Caption(NamedTuple):
    """What stands above a row."""

    title: str
    reason: str


def caption(
    context: ServingContext, planned: PlannedRow, locale: str, *, personal: bool
) -> Caption:
    """The heading of a row and the reason for it."""
    row, words = planned.row, words_in(locale, context.index.catalog)
    row_type, names = ROW_TYPES[row.type], tuple(map(context.rules.curation.shown_as, row.values))
    row = row._replace(values=names, source=row.source if personal else "library")
    title = words.say(planned.neutral) if planned.neutral else row_type.title(row, words)
    if row.audience in _FOR_THE_YOUNG and (planned.neutral or not row_type.names_a_title):
        title = words.say(_FOR_THE_YOUNG[row.audience], heading=title)
    reason = row_type.why(row, neutral=bool(planned.neutral))
    return Caption(title[:1].upper() + title[1:], words.say(reason))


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
