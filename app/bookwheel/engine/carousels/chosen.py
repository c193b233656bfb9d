"""One row that a page asks for by name: a staff list, an event, a genre, a subject or an author."""

from datetime import date
from typing import Literal, NamedTuple

import numpy as np

from bookwheel.engine.arrays import NOTHING, Array, distinct
from bookwheel.engine.carousels.rows import Row, Wanted
from bookwheel.engine.index.columns import Kind
from bookwheel.engine.index.popularity import Index
from bookwheel.engine.index.text import fold
from bookwheel.engine.rules.library import LibraryRules
from bookwheel.errors import NotFoundError

Order = Literal["newest", "popular"]


class Chosen(NamedTuple):
    """A type of row, its name as someone typed it, and its order. A list has one of its own."""

    type: str
    name: str
    order: Order | None = None


def find_chosen(
    chosen: Chosen, index: Index, rules: LibraryRules, today: date
) -> tuple[Row, Wanted]:
    """The row, and its works in order, before eligibility."""
    name, catalog = fold(chosen.name), index.catalog
    if chosen.type == "list":
        for entry in sorted(rules.curation.lists, key=lambda each: each.heading != chosen.name):
            if fold(entry.heading) == name and (entry.start or today) <= today:
                titles = catalog.numbers(entry.titles) if entry.active(today, today) else NOTHING
                works = _ordered(catalog.works_of(titles), index, chosen.order)
                return Row("list", name=entry.heading), Wanted(works, editions=titles)
    elif chosen.type == "event":
        for event in rules.curation.events:
            if fold(event.heading) == name:
                works = _with_any(rules.terms_of(event), index, chosen.order)
                return Row("event", name=event.heading), Wanted(works)
    else:
        forenames, _, surname = chosen.name.strip().rpartition(" ")
        for spelled in (chosen.name, f"{surname}, {forenames}"):
            if terms := rules.headings.alike(Kind[chosen.type.upper()], spelled):
                row = Row(chosen.type, values=(catalog.label(terms[0]),))
                return row, Wanted(_with_any(terms, index, chosen.order))
    raise NotFoundError(f"The catalog has no such {chosen.type}. Check its spelling.")


def _with_any(terms: tuple[int, ...], index: Index, order: Order | None) -> Array:
    by_term = index.catalog.newest_with if order == "newest" else index.public.popular_with
    works = by_term.gather(np.array(terms, np.int64))[1]
    return works if len(terms) == 1 else _ordered(distinct(works), index, order or "popular")


def _ordered(works: Array, index: Index, order: Order | None) -> Array:
    if not order:
        return works
    public, keys = index.public, [index.catalog.shuffle[works], -index.catalog.added[works]]
    if order == "popular":
        keys.append(-public.readers[works] - public.lately[works])
    ordered: Array = works[np.lexsort(keys)]
    return ordered
