"""Headings and reasons that read well, in the reader's language."""

from typing import NamedTuple

from bookwheel.engine.carousels.plan import PlannedRow
from bookwheel.engine.index.bylines import byline
from bookwheel.engine.pipeline import ServingContext
from bookwheel.presentation.phrases import GENRES_AND_EVENTS, LOCALES, PHRASES


class Caption(NamedTuple):
    title: str
    reason: str


def caption(library: ServingContext, shelf: PlannedRow, locale: str, *, personal: bool) -> Caption:
    row, column = shelf.row, LOCALES.index(locale)

    def say(phrase: str, **blanks: str) -> str:
        return PHRASES[phrase][column].format(**blanks)

    def translated(text: str) -> str:
        known = GENRES_AND_EVENTS.get(text.lower())
        return known[column - 1] if known and column else text

    names = [library.curation.shown_as(value) for value in row.values]
    source = row.source if personal else "library"
    reason = f"because_{source}"
    match row.type:
        case _ if shelf.neutral:
            title = say(shelf.neutral)
        case "genre":
            first, *others = map(translated, names)
            if locale != "de":
                others = [name.lower() if name[1:].islower() else name for name in others]
            listed = ", ".join((first, *others[:-1]))
            title = say("and", first=listed, last=others[-1]) if others else first
        case "subject":
            title = say("subject", name=names[0])
        case "author":
            title = say("more_by" if source == "loans" else "books_by", name=byline(names[0]))
        case "event" | "list":
            title, reason = translated(row.name), f"because_{row.type}"
        case "like":
            record = library.catalog.record(library.catalog.number(row.name) or 0)
            title, reason = say("like", name=record["title"].split(": ")[0]), "because_like"
        case "top_picks" if not personal:
            title = say("picks")
        case _:
            title, reason = say(row.type), f"because_{row.type}"
    if row.audience in ("child", "teen") and (row.type != "like" or shelf.neutral):
        title = say("picks") if row.type == "top_picks" else title
        title = say(f"for_{row.audience}", heading=title)
    return Caption(title[:1].upper() + title[1:], say(reason))
