"""Seeded libraries with every kind of gap and overlap, for property tests."""

import random
from datetime import timedelta

from hypothesis import strategies

from bookwheel.records import Title
from bookwheel.times import DAY
from tests.support.library import NOW, TODAY

seeds = strategies.integers(0, 2**32)


def random_library(seed, *, editions=False, size=None):
    """Titles and loans. With `editions`, some titles share a work and some are in a series."""
    draw = random.Random(seed)
    titles = [
        Title(
            id=f"t{n}",
            title=f"Book {n}",
            author=draw.choice([None, *(f"Author {letter}" for letter in "ABCDEF")]),
            genres=tuple(draw.sample(["Comics", "Drama", "Fantasy", "Humor"], draw.randint(0, 3))),
            subjects=tuple(
                draw.sample(["Boats", "Cats", "Kings", "Maps", "Rain"], draw.randint(0, 2))
            ),
            audience=draw.choice([None, "child", "child", "teen", "adult", "adult"]),
            medium=draw.choice([None, "book", "book", "audiobook"]),
            fiction=draw.choice([None, True, False]),
            first_published=draw.choice([None, 1990, 2023, 2024, 2025]),
            added=draw.choice(
                [None, TODAY - timedelta(draw.choice([-3, 0, 9, 90, 183, 184, 900]))]
            ),
            work_id=f"w{draw.randrange(60)}" if editions and n % 3 == 0 else None,
            series=f"Saga {n % 2}" if editions and n % 5 == 1 else None,
            series_number=n // 10 + 1,
            hidden=draw.random() < 0.05,
        )
        for n in range(size or draw.choice([3, 30, 120, 200]))
    ]
    loans = [
        (f"p{patron}", draw.choice(titles).id, NOW - draw.randrange(1_500) * DAY)
        for patron in range(draw.randint(2, 25))
        for _ in range(draw.randint(1, 12))
    ]
    return titles, sorted(loans, key=lambda loan: loan[2])
