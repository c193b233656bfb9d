"""Files that an evaluation reads and nothing stores."""

import math
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from bookwheel.engine.index.text import fold
from bookwheel.gc_tuning import in_bulk
from bookwheel.ingest.clean import fields
from bookwheel.ingest.options import ImportOptions
from bookwheel.ingest.sources.files import Source
from bookwheel.ingest.sources.tables import find_tables
from bookwheel.records import Loan

if TYPE_CHECKING:
    from bookwheel.store.db.database import Database


class Rating(NamedTuple):
    user_id: str
    title_id: str
    rating: float
    part: str | None


RatingRow = tuple[str, str, float, str | None]
"""A `Rating`, or a plain tuple like it, which is much quicker to make."""


@in_bulk()
def read_loans(database: "Database", path: Path) -> list[Loan]:
    """Bad rows, such as loans of unknown titles, are left out unless they are most."""
    from bookwheel.ingest.clean.loans import clean_loans  # ratings need no database, slow to load

    tables = find_tables(Source(path), "loans", ImportOptions())
    with database.read() as connection:
        zone = database.policy.zone
        return [Loan(*loan) for table in tables for loan in clean_loans(connection, table, zone)]


@in_bulk()
def read_ratings(path: Path) -> list[RatingRow]:
    """A bad row stops the reading, since figures from part of a data set would mislead."""
    source = Source(path)
    identifier, number = cache(lambda text: fields.identifier(fields.code(text))), cache(_rating)
    named = cache(lambda text: fields.keyword(text) or None)
    ratings = []
    for table in find_tables(source, "ratings", ImportOptions()):
        for position, row in table.rows(*Rating._fields):
            try:
                if isinstance(row, ValueError):
                    raise row
                user, title, rating, part = row
                ratings.append((identifier(user), identifier(title), number(rating), named(part)))
            except ValueError as error:
                raise source.refusal(f"{table.report.unit} {position}: {error}") from None
    return ratings


def _rating(text: str) -> float:
    try:
        rating = float(fold(text).replace(",", ".").replace("−", "-"))
    except ValueError:
        rating = math.nan
    if not math.isfinite(rating):
        raise ValueError("the rating is not a number")
    return rating
