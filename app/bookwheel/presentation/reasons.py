"""Why a title is in its row: what it shares with another, or what staff wrote."""

from collections.abc import Sequence

from bookwheel.engine.carousels.rows import Row
from bookwheel.engine.carousels.strategies import Pick
from bookwheel.engine.index.columns import Kind
from bookwheel.engine.pipeline import ServingContext
from bookwheel.engine.rules.headings import is_form_term
from bookwheel.presentation.headings import words_in

_TELLING_RARITY = 2
"""A subject of over one work in seven says no more than a genre."""


def reasons(context: ServingContext, title: int, picks: Sequence[Pick], locale: str) -> list[str]:
    """The most telling thing that each pick has in common with a title."""
    catalog, curation = context.index.catalog, context.rules.curation
    words, work = words_in(locale, catalog), int(catalog.work[title])
    terms = catalog.terms[work]
    terms = terms[(-catalog.rarity[terms]).argsort(kind="stable")]
    subjects, genres = (
        {term: catalog.label(term) for term in terms[catalog.term_kind[terms] == kind].tolist()}
        for kind in (Kind.SUBJECT, Kind.GENRE)
    )
    subjects = {t: name for t, name in subjects.items() if catalog.rarity[t] > _TELLING_RARITY}
    pairs = context.model.together_in_public.works
    together = set(pairs[work].tolist()) if work < len(pairs) else set()

    def reason(other: int) -> str:
        theirs = set(catalog.terms[other].tolist())

        def shared(names: dict[int, str]) -> list[str]:
            both = (name for term, name in names.items() if term in theirs)
            return [
                curation.shown_as(n) for n in both if not (is_form_term(n) or curation.hides(n))
            ]

        if 0 < catalog.series_hash[work] == catalog.series_hash[other]:
            return words.say("In the same series")
        if 0 < catalog.author[work] == catalog.author[other]:
            return words.say("By the same author")
        if names := shared(subjects):
            return words.say("Same theme: {name}", name=names[0])
        if catalog.work[other] in together:
            return words.say("Borrowed by the same readers")
        if names := shared(genres):
            return words.say("Same genre: {name}", name=words.genres(names[:2]))
        return words.say("On a related theme")

    return [reason(pick.title) for pick in picks]


def notes(context: ServingContext, row: Row, picks: Sequence[Pick]) -> list[str | None]:
    """What staff wrote about each pick of a list. Other rows have none."""
    lists, catalog = (
        context.rules.curation.lists if row.type == "list" else (),
        context.index.catalog,
    )
    written = {
        int(work): note
        for entry in lists
        if entry.heading == row.name
        for title_id, note in entry.notes.items()
        for work in context.rules.works_named([title_id])
    }
    return [written.get(int(catalog.work[pick.title])) for pick in picks] if written else []
