"""Ratings, which a study reads and nothing stores."""

import math
from functools import cache
from pathlib import Path
from typing import NamedTuple

from bookwheel.engine.index.text import fold
from bookwheel.gc_tuning import in_bulk
from bookwheel.ingest.clean import fields
from bookwheel.ingest.options import ImportOptions
from bookwheel.ingest.sources.files import open_file
from bookwheel.ingest.sources.formats import find_sources


class Rating(NamedTuple):
    """One user's rating of one title, and the part of the data set that holds it."""

    user_id: str
    title_id: str
    rating: float
    part: str | None


type RatingRow = tuple[str, str, float, str | None]
"""A `Rating`, or a plain tuple like it, which is much quicker to make."""


@in_bulk()
def read_ratings(path: Path) -> list[RatingRow]:
    """A file's ratings. A bad row stops it, since figures from part of a data set would mislead."""
    stream = open_file(path)
    identifier, number = cache(lambda text: fields.identifier(fields.code(text))), cache(_rating)
    named = cache(lambda text: fields.keyword(text) or None)
    ratings = []
    for source in find_sources(stream, "ratings", ImportOptions()):
        for position, row in source.rows(*Rating._fields):
            try:
                if isinstance(row, ValueError):
                    raise row
                user, title, rating, part = row
                ratings.append((identifier(user), identifier(title), number(rating), named(part)))
            except ValueError as error:
                raise stream.refusal(f"{source.report.unit} {position}: {error}") from None
    return ratings


def _rating(text: str) -> float:
    rating = fields.if_readable(float, fold(text).replace(",", ".").replace("−", "-"))
    if rating is None or not math.isfinite(rating):
        raise ValueError("the rating is not a number")
    return rating
