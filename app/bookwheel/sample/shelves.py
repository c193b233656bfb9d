"""What the demo shows beyond the sample's titles and loans: copies, formats and summaries."""

import csv
from collections.abc import Iterator
from pathlib import Path
from zlib import crc32

_OUT_IN_TEN = 2
_OTHER_MEDIUMS = {0: "audiobook", 1: "large print"}
_SHELVES = {"child": "J ", "teen": "YA ", "adult": ""}


def write_shelves(folder: Path) -> None:
    """Write copies.csv and details.csv beside titles.csv. A summary only retells the headings."""
    with (folder / "titles.csv").open(encoding="utf-8") as file:
        books = list(csv.DictReader(file))
    for name, rows in (("copies", _copies(books)), ("details", _details(books))):
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)


def _copies(books: list[dict[str, str]]) -> Iterator[tuple[str, ...]]:
    yield "copy_id", "title_id", "branch", "status", "call_number"
    for book in books:
        status = "checked out" if _luck(book, 10) < _OUT_IN_TEN else "available"
        shelf = _SHELVES[book["audience"]] + ("FIC" if book["fiction"] == "true" else "NF")
        yield (
            book["title_id"],
            book["title_id"],
            "Central",
            status,
            f"{shelf} {book['author'][:3].upper()}",
        )


def _details(books: list[dict[str, str]]) -> Iterator[tuple[str, ...]]:
    yield "title_id", "title", "medium", "summary"
    for book in books:
        genre, subjects = book["genres"].split(";")[0], book["subjects"].replace(";", ", ")
        summary = f"{genre}, first published in {book['first_published']}. Themes: {subjects}."
        yield book["title_id"], book["title"], _OTHER_MEDIUMS.get(_luck(book, 23), "book"), summary


def _luck(book: dict[str, str], sides: int) -> int:
    return crc32(book["title_id"].encode()) % sides
