"""UNIMARC records as the rows that a table of titles would have."""

import re
from typing import Any

from bookwheel.engine.index.text import words
from bookwheel.ingest.clean import fields, vocabulary
from bookwheel.ingest.clean.audiences import read_note
from bookwheel.ingest.clean.names import joined
from bookwheel.ingest.clean.volumes import volume
from bookwheel.ingest.mapping.marc_fields import SUBFIELD, Field, Record
from bookwheel.ingest.mapping.vocabularies import in_one_language

_NAMES = ("600", "602")
_TOPICS = ("606", "607", "601", "604", "605")
_AUTHORS = ("700", "701", "710", "711")
TAGS = {
    *("leader", "010", "073", "100", "101", "105", "106", "200", "205", "210", "214", "215", "225"),
    *("330", "333", "410", "461", "608", "610", "676", "680", "702", *_NAMES, *_TOPICS, *_AUTHORS),
}
"""Those that a title is read from."""

# By leader/06, 100$a/17-19, 995$q and 105$a/11.
_MEDIUMS = {"a": "book", "b": "book", "c": "score", "d": "score", "e": "map", "f": "map"}
_MEDIUMS |= {"g": "video", "i": "audiobook", "j": "music", "k": "picture", "l": "software"}
_MEDIUMS |= {"m": "kit", "r": "object"}
_ONLINE_MEDIUMS = {"i": "eaudiobook", "l": "ebook"}
_AUDIENCES = dict.fromkeys("abcd", "child") | {"e": "teen", "k": "adult", "m": "adult"}
_SECTIONS = {"a": "adult", "j": "child"}
_FICTION = dict.fromkeys("af", "yes") | dict.fromkeys("cehy", "no")
_GENRES = {"b": "Drama", "d": "Humor", "f": "Short stories", "g": "Poetry"}

_WRITERS = {"070", "690", "300", "230"}
"""The roles of author, scriptwriter, director and composer."""
_JOINTS = {"a": "; ", "e": ": ", "h": ". ", "i": ". "}
_ONLINE = re.compile(r"en ligne|num[ée]rique|epub|pdf|dématérialis|online", re.IGNORECASE)
_LARGE_PRINT = re.compile(r"(gros|grands) caract|corps 1[6-9]|large vision", re.IGNORECASE)
_COLLECTION = re.compile(r"collection|coll|bibliotheque|folio|poche|pocket|points|collana")
_LONGEST_SERIES = 99


def cataloging_language(record: Record) -> str:
    """That of the record's notes and headings."""
    return fields.language(_coded(record, "100")[22:25]) or ""


def title_row(record: Record, language: str) -> dict[str, Any]:
    """The record's row, but for its id. `language` is that of the library's headings."""
    leader, general, text = (
        record.first("leader").ljust(24),
        *(_coded(record, t) for t in ("100", "105")),
    )
    title = Field(record.first("200"))
    # French title pages state the form.
    forms = [each for each in title.values("e") if vocabulary.FICTION.match(fields.keyword(each))]
    genres = [*map(_heading, record.fields("608")), *(f"{form}--" for form in forms)]
    genres += ["Comics"] * ("t" in text[4:8]) + ["Biography"] * (text[12] in "abc")
    sections = (field.first("q") for field in record.fields("995"))
    years = (general[9:13], record.first("214", "d"), record.first("210", "d"))
    return {
        "title": _title_text(title),
        "author": _author(record),
        "genres": [*genres, _GENRES.get(text[11], "")],
        "subjects": _subjects(record, language),
        "audience_evidence": [
            *map(_AUDIENCES.get, general[17:20]),
            *(read_note(field.first("a")) for field in record.fields("333")),
            *(_SECTIONS.get(each.lower()) or read_note(each) for each in sections),
        ],
        "medium": "periodical" if leader[6:8] == "as" else _medium(record, leader[6]),
        "fiction": _FICTION.get(text[11]),
        "language": record.first("101", "a"),
        "year": next(filter(None, map(fields.printing_year, years)), None),
        "first_published": fields.printing_year(general[13:17]) if general[8] in "eh" else None,
        **_series(record, title),
        "isbn": record.first("010", "a") or fields.isbn(record.first("073", "a")),
        "hidden": leader[5] == "d",
        "summary": record.first("330", "a"),
        "call_number": record.first("676", "a") or record.first("680", "a"),
        "publisher": _publisher(record),
    }


def _coded(record: Record, tag: str) -> str:
    """A subfield whose positions count, so that its spaces must stay."""
    return record.first(tag).partition(f"{SUBFIELD}a")[2].partition(SUBFIELD)[0].ljust(36)


def _title_text(field: Field) -> str:
    text, previous = "", ""
    for code, written in field.subfields:
        if code in _JOINTS and (value := written.strip().lstrip("*:; ")):
            joint = ", " if previous + code == "hi" else _JOINTS[code]
            text, previous = joined(text, joint, value), code
    return text


def _author(record: Record) -> str:
    """The first who wrote it. For want of one, the first with any main responsibility."""
    main = [field for field in record.fields(*_AUTHORS) if field.first("a")]
    writers = [field for field in main if _WRITERS.intersection(field.values("4") or ["070"])]
    writers += (field for field in record.fields("702") if _WRITERS.intersection(field.values("4")))
    if not (found := writers or main):
        return ""
    is_body = any(found[0].text == field.text for field in record.fields("710", "711"))
    return found[0].first("a").replace(",", "") if is_body else _name(found[0])


def _name(field: Field) -> str:
    name = f"{field.first('a').rstrip(', ')} {field.first('d')}".strip()
    return ", ".join(filter(None, (name, field.first("b").strip(", "))))


def _subjects(record: Record, language: str) -> list[str]:
    topics = record.fields(*_TOPICS)
    topics = in_one_language(topics, [field.first("2").lower() for field in topics], language)
    people = (_heading(field, _name(field)) for field in record.fields(*_NAMES))
    keywords = (f"{each}--" for field in record.fields("610") for each in field.values("a"))
    return [*map(_heading, topics), *people, *keywords]


def _heading(field: Field, name: str = "") -> str:
    return "--".join((name or field.first("a"), *field.values("jxz"), ""))


def _medium(record: Record, kind: str) -> str | None:
    medium, form = _MEDIUMS.get(kind), record.first("106", "a")
    said = "|".join((record.first("200", "b"), *map(record.first, ("205", "215", "225"))))
    is_online = _ONLINE.search(f"{said}|{record.first('010', 'b')}") and "disque" not in said
    if medium != "book":
        return _ONLINE_MEDIUMS.get(kind, medium) if is_online else medium
    if form == "d" or _LARGE_PRINT.search(said):
        return "large print"
    named = vocabulary.MEDIUMS.find(fields.keyword(record.first("200", "b")))
    return "braille" if form == "f" else named or medium


def _publisher(record: Record) -> str:
    return record.first("214", "c") or record.first("210", "c")


def _series(record: Record, title: Field) -> dict[str, str]:
    """The set that it belongs to; or its title, if that has a part; or a collection that is one."""
    for field in record.fields("461"):
        if name := field.first("t") or field.first("a"):
            return {
                "series": name.lstrip("*"),
                "series_number": field.first("v") or title.first("h"),
            }
    if volume(title.first("h")) is not None:
        return {"series": title.first("a"), "series_number": title.first("h")}
    for field in record.fields("225", "410"):
        name, number = field.first("i") or field.first("t") or field.first("a"), field.first("v")
        publishers = words(_publisher(record))
        is_publishers = any(
            w in publishers or _COLLECTION.fullmatch(w) for w in words(name) if len(w) > 3
        )
        if (volume(number) or 1e9) <= _LONGEST_SERIES and not (is_publishers or field.first("x")):
            return {"series": name, "series_number": number}
    return {}
