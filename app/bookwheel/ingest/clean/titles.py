"""Clean a catalog record, whichever file or request brought it."""

import re
from collections.abc import Mapping
from typing import Any

from bookwheel.ingest.clean import fields, headings, names, vocabulary
from bookwheel.ingest.clean.audiences import read_note, settle
from bookwheel.ingest.clean.dates import Dates
from bookwheel.ingest.clean.statuses import is_suppressed
from bookwheel.ingest.clean.summaries import summary
from bookwheel.ingest.clean.volumes import volume
from bookwheel.records import Title

_NUMBERED = re.compile(r"(.+?)(?: ?; ?|,? \(?#|, (?=(?:bk|book|vol|v|no|tome)\b))(\D{0,12}\d.*)")
_IN_SERIES = re.compile(
    r"(.+) \(([^()#;]{2,200}?)(?:,? #|,? (?:book|vol\.|volume|tome|band|deel) )"
    r"(\d+(?:\.\d+)?)(?:;[^()]*)?\)",
    re.IGNORECASE,
)
"""A title as Goodreads and booksellers write it."""
_CHECKED = ("audience", "fiction", "language", "year", "first_published", "added", "series_number")
_UNAMBIGUOUS_DATES = Dates()


def clean_title(row: Mapping[str, Any], dates: Dates = _UNAMBIGUOUS_DATES) -> Title:
    """The title in a row. Raises ValueError, with the reason, if it cannot be kept."""

    given = {name: value for name, value in row.items() if value is not None and value != ""}

    def read(name: str, reader: Any = str) -> Any:
        return reader(str(given[name])) if name in given else None

    title_id = fields.identifier(read("title_id") or "", "title_id")
    author = read("author", names.author)
    title, material = names.title(read("title") or "", author)
    series, number = read("series", _series) or (None, None)
    if title.endswith(")") and (in_series := _IN_SERIES.fullmatch(title[:1_000])):
        title, named, its_number = in_series[1], in_series[2], float(in_series[3])
        if not series or (number is None and fields.keyword(series) == fields.keyword(named)):
            series, number = named, its_number
    if not title:
        raise ValueError("title is missing")
    if subtitle := read("subtitle") and names.title(read("subtitle"), author)[0]:
        title = f"{title}: {subtitle}"
    hidden = read("hidden", fields.flag)
    if hidden is None and read("hidden", fields.keyword):
        raise ValueError("hidden is neither yes nor no")
    year, first = read("year", fields.year), read("first_published", fields.year)
    if year and first and first > year:
        year, first = first, year
    fiction = read("fiction", fields.fiction)
    genres, subjects = row.get("genres") or (), row.get("subjects") or ()
    meaning = headings.describe(genres, subjects, nonfiction=fiction is False)
    evidence = (meaning.audience, read("audience", read_note), *row.get("audience_evidence", ()))
    return Title(
        title_id,
        title,
        author,
        meaning.genres,
        meaning.subjects,
        audience=read("audience", fields.audience) or settle(evidence),
        medium=read("medium", fields.medium) or _medium_named(material),
        fiction=meaning.fiction or fiction,
        language=read("language", fields.language),
        year=year,
        first_published=first,
        added=read("added", dates.day),
        series=series,
        series_number=read("series_number", volume) if read("series_number") else number,
        isbn=read("isbn", fields.isbn),
        work_id=read("work_id", lambda value: fields.code(fields.text(value))) or None,
        hidden=bool(hidden) or is_suppressed(row),
        summary=read("summary", summary),
        call_number=read("call_number", names.call_number),
        publisher=read("publisher", names.publisher),
    )


def unreadable(row: Mapping[str, Any], title: Title, *more: str) -> list[str]:
    """The fields that said something, and yet are unknown."""
    lost = [name for name in (*_CHECKED, *more) if row.get(name) and getattr(title, name) is None]
    return [name for name in lost if fields.keyword(str(row[name])) not in vocabulary.UNKNOWN]


def merge(earlier: Title, later: Title) -> Title:
    """One title from two rows with the same id.

    Lists are joined. The oldest audience counts. Elsewhere the later row wins, unless blank.
    """
    values = (old if new is None else new for old, new in zip(earlier, later, strict=True))
    return Title._make(values)._replace(
        genres=headings.once(earlier.genres + later.genres),
        subjects=headings.once(earlier.subjects + later.subjects),
        audience=settle((earlier.audience, later.audience)),
        added=min(filter(None, (earlier.added, later.added)), default=None),
        hidden=earlier.hidden or later.hidden,
    )


def _series(value: str) -> tuple[str | None, float | None]:
    """
    >>> _series("Discworld ; bk. 3."), _series("Wings of Fire #2")
    (('Discworld', 3.0), ('Wings of Fire', 2.0))
    """
    if numbered := _NUMBERED.match(text := fields.text(value)):
        return names.trimmed(numbered[1]), volume(numbered[2])
    return names.trimmed(text) or None, None


def _medium_named(material: str) -> str | None:
    name = fields.keyword(material) if material else ""
    return vocabulary.MEDIUMS.find(name) or vocabulary.MATERIALS.get(name) if name else None
