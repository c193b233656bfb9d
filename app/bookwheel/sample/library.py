"""The sample library: real books, borrowed by simulated patrons.

The list in books.csv is model-written and has not been checked against a catalog. The days on
which the books were added, the patrons and the loans are simulated.
"""

import csv
from datetime import UTC, datetime, timedelta
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from bookwheel.engine.arrays import Array
from bookwheel.sample.borrowing import DAYS, Borrowed, borrow
from bookwheel.sample.files import write_loans, write_titles
from bookwheel.sample.stock import AUDIENCES, Stock

type Book = dict[str, str]

_PATRONS, _LOANS = 900, 18_000
_NEW_SHARE, _NEW_DAYS = 0.1, 180
_DAYS_BETWEEN_LOANS = 12


class SampleReader(NamedTuple):
    user_id: str
    label: str
    description: str


# Oldest loan first. Each reader is part of the way through a series.
_HISTORIES = {
    SampleReader(
        "mystery-lover", "The mystery lover", "Agatha Christie, village murders and Louise Penny."
    ): """The Murder of Roger Ackroyd; A Study in Scarlet; Death on the Nile; Whose Body?;
        The Murder at the Vicarage; Magpie Murders; The Thursday Murder Club; Still Life;
        The Body in the Library; The Man Who Died Twice; A Fatal Grace;
        Murder on the Orient Express""",
    SampleReader(
        "child-of-eight", "A child of eight", "Funny books, comics and Roald Dahl."
    ): """Dinosaurs Before Dark; Fantastic Mr Fox; The Knight at Dawn; Dog Man;
        The Adventures of Captain Underpants; The BFG; Dog Man Unleashed; Diary of a Wimpy Kid;
        How to Train Your Dragon; Rodrick Rules; Matilda""",
    SampleReader(
        "fantasy-teen", "A teen who loves fantasy", "Magic, dragons and plots at court."
    ): """Eragon; Northern Lights; Eldest; Howl's Moving Castle; Shadow and Bone; Siege and Storm;
        Ruin and Rising; Throne of Glass; Crown of Midnight; The Cruel Prince; Six of Crows""",
    SampleReader(
        "parent", "A parent", "Picture books for bedtime, and historical novels for afterwards."
    ): """Goodnight Moon; The Nightingale; The Very Hungry Caterpillar; The Gruffalo; Pachinko;
        Guess How Much I Love You; A Gentleman in Moscow; Good Night, Gorilla; Wolf Hall;
        The Snail and the Whale; All the Light We Cannot See; We're Going on a Bear Hunt""",
    SampleReader(
        "space-traveler", "The science fiction fan", "Starships, robots and first contact."
    ): """Foundation; I, Robot; Dune; The Martian; Rendezvous with Rama; All Systems Red;
        Leviathan Wakes; Artificial Condition; The Three-Body Problem; Caliban's War;
        Project Hail Mary""",
    SampleReader(
        "fact-finder", "The non-fiction reader", "History and science, and never a novel."
    ): """Sapiens; A Short History of Nearly Everything; The Guns of August; Cosmos; SPQR;
        Endurance; The Sixth Extinction; The Spy and the Traitor; Guns, Germs, and Steel;
        The Wager""",
}
READERS = tuple(_HISTORIES)


def write_sample(folder: Path) -> None:
    """Write titles.csv and loans.csv. Only the dates differ from one day to the next."""
    today, rng = datetime.now(UTC).date(), np.random.default_rng(0)
    with files(__package__).joinpath("books.csv").open(encoding="utf-8") as file:
        books = list(csv.DictReader(file))
    numbers = {book["title"]: number for number, book in enumerate(books)}
    histories = [
        np.array([numbers[title.strip()] for title in history.split(";")])
        for history in _HISTORIES.values()
    ]
    stock = _stock(books, np.concatenate(histories), rng)

    parts = [borrow(stock, _PATRONS, _LOANS, rng)]
    for patron, titles in enumerate(histories, _PATRONS):
        days = np.arange(-len(titles), 0) * _DAYS_BETWEEN_LOANS + rng.random(len(titles))
        parts.append(Borrowed(np.full(len(titles), patron), titles, days))
    user_ids = [f"p{n + 1}" for n in range(_PATRONS)] + [reader.user_id for reader in READERS]

    write_titles(
        folder / "titles.csv",
        (
            book | {"medium": "book", "language": "en", "added": today + timedelta(day)}
            for book, day in zip(books, stock.added.tolist(), strict=True)
        ),
    )
    title_ids = [book["title_id"] for book in books]
    write_loans(folder / "loans.csv", Borrowed.joined(parts), user_ids, title_ids, today)


def _stock(books: list[Book], read: Array, rng: Generator) -> Stock:
    def codes(column: str) -> Array:
        """A number for the first value of each list."""
        firsts = [book[column].split(";")[0] for book in books]
        return np.unique(firsts, return_inverse=True)[1]

    volume = np.array([int(book["series_number"] or 0) for book in books])
    published = np.array([int(book["first_published"]) for book in books])
    return Stock(
        audience=np.array([AUDIENCES.index(book["audience"]) for book in books]),
        language=np.zeros(len(books), int),
        genre=codes("genres"),
        topic=codes("subjects"),
        author=codes("author"),
        volume=volume,
        appeal=rng.lognormal(0, 0.6, len(books)),
        editions=np.ones(len(books), int),
        added=_days_added(volume, published, read, rng),
    )


def _days_added(volume: Array, published: Array, read: Array, rng: Generator) -> Array:
    """Recent books are likelier to be new, but none that a later volume or a reader needs."""
    chance = np.where(published >= 2010, 8.0, 1.0)
    chance[:-1][volume[1:] > 1] = 0
    chance[read] = 0
    new = rng.choice(len(volume), int(_NEW_SHARE * len(volume)), False, chance / chance.sum())
    added = np.full(len(volume), -DAYS)
    added[new] = -rng.integers(1, _NEW_DAYS, len(new))
    return added
