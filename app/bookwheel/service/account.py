"""What a patron sees of their own data."""

from collections.abc import Iterable
from datetime import date

import numpy as np
from pydantic import BaseModel, Field

from bookwheel.engine.index.catalog import Catalog
from bookwheel.service.picks import Picker
from bookwheel.service.records import title_number
from bookwheel.store.db.database import Database
from bookwheel.store.patrons import preferences, rights

_FEWEST_TITLES, _MOST_OFFERED = 4, 30


class Book(BaseModel):
    """A title, as a list names it."""

    id: str
    title: str
    byline: str | None
    borrowed_on: date | None = None


class Choice(BaseModel):
    """What a patron has chosen of what the catalog has. With none, their loans decide."""

    chosen: list[str]
    offered: list[str]


class Account(BaseModel):
    """All that shapes a patron's rows."""

    on: bool = Field(description="Whether anything is kept about them")
    loans: list[Book] = Field(description="Each title once, the last borrowed first")
    not_interested: list[Book]
    picked_titles: list[Book]
    picked_genres: list[str]
    languages: Choice
    mediums: Choice


def read_account(database: Database, catalog: Catalog, key: bytes) -> Account:
    """That of the patron with this key."""
    data, zone = rights.export(database, key), database.policy.zone
    days = {
        loan.title_id: loan.loaned_at and loan.loaned_at.astimezone(zone).date()
        for loan in data.loans
    }

    def books(title_ids: Iterable[str]) -> list[Book]:
        records = map(catalog.record, catalog.numbers(title_ids).tolist())
        return [Book(**record, borrowed_on=days.get(record["id"])) for record in records]

    own, offered = data.preferences, offered_choices(catalog)
    return Account(
        on=data.opted_in or not (data.opted_out or database.policy.opt_in),
        loans=books(dict.fromkeys(loan.title_id for loan in reversed(data.loans))),
        not_interested=books(data.not_interested),
        picked_titles=books(own["titles"]),
        picked_genres=own["genres"],
        **{
            name: Choice(chosen=own[name], offered=list(dict.fromkeys((*names, *own[name]))))
            for name, names in offered.items()
        },
    )


def offered_choices(catalog: Catalog) -> dict[str, list[str]]:
    """The languages and mediums that have enough titles for a row, the commonest first."""
    found = {}
    for name, codes in (("languages", catalog.language), ("mediums", catalog.medium)):
        counts, names = np.bincount(codes[catalog.showable], minlength=1), getattr(catalog, name)
        commonest = (-counts).argsort(kind="stable")[:_MOST_OFFERED].tolist()
        found[name] = [names[c].decode() for c in commonest if c and counts[c] >= _FEWEST_TITLES]
    return found


def keep_picks(
    database: Database, picker: Picker, key: bytes, title_ids: list[str], genres: list[str]
) -> None:
    """Replace a patron's picks. Only new ones are checked: an old one may have been withdrawn."""
    kept = rights.export(database, key).preferences
    picker.checked([each for each in title_ids if each not in kept["titles"]], [])
    own, new = (
        [g for g in genres if g in kept["genres"]],
        [g for g in genres if g not in kept["genres"]],
    )
    genres = [*dict.fromkeys((*own, *picker.checked([], new).genres))]
    preferences.change_preferences(database, key, titles=[*dict.fromkeys(title_ids)], genres=genres)


def undo_dismissal(database: Database, catalog: Catalog, key: bytes, title_id: str) -> None:
    """For every edition, since a mark on any hides the work."""
    title = title_number(catalog, title_id)
    preferences.undo_dismissal(database, key, catalog.editions[int(catalog.work[title])].tolist())
