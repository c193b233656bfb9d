"""MARC 21 records as the rows that a table of titles would have."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from bookwheel.engine.index.classes import read_class
from bookwheel.ingest.clean import fields
from bookwheel.ingest.clean.audiences import Evidence, read_note
from bookwheel.ingest.clean.names import joined, trimmed
from bookwheel.ingest.mapping import marc21_medium
from bookwheel.ingest.mapping.marc_fields import Field, Record
from bookwheel.ingest.mapping.vocabularies import in_one_language, source_of

_SUBJECTS = ("650", "651", "600", "610", "611", "630")
_SERIES = {"800": "t", "830": "a", "490": "a", "440": "a"}
_CLASSES = {"092": "ab", "099": "a", "082": "a", "090": "ab", "050": "ab", "084": "a"}
TAGS = {
    *("leader", "008", "020", "040", "041", "100", "110", "111", "245", "260", "264", "385"),
    *("520", "521", "655", "700", "880", *_SUBJECTS, *_SERIES, *_CLASSES, *marc21_medium.TAGS),
}
"""Those that a title is read from. A reader decodes no others, for speed."""

# By 008/22 and 008/33.
_AUDIENCES = dict.fromkeys("abcj", "child") | {"d": "teen", "e": "adult", "f": "adult"}
_FICTION = dict.fromkeys("1fj", "yes") | dict.fromkeys("0eis", "no")

_NOTE_UNITS = {"1": "ages", "2": "grades", " ": "", "8": ""}
"""By the first indicator of 521."""

_AUTHOR_ROLE = re.compile(r"\|(4aut|e ?(joint )?(author|auteur))")
_OTHER_ROLE = re.compile(r"\|(t|4(?!edt|com)|e(?! ?(joint )?(ed|éd|comp\.|compil|hrsg|herausg)))")
_WORD = re.compile(r"\w")
_NOT_LATIN = re.compile("[\u0370-\u1dbf\u2e80-\ud7ff]")


def cataloging_language(record: Record) -> str:
    """That of the record's notes and headings, as far as it tells."""
    return fields.language(record.first("040", "b") or record.first("008")[35:38]) or ""


def title_row(record: Record, language: str) -> dict[str, Any]:
    """The record's row, but for its id. `language` is that of the library's headings."""
    leader, whole = record.first("leader").ljust(24), record.first("008")
    # In a short 008 the spaces have collapsed, and only its dates are where they belong.
    fixed = (whole if len(whole) >= 38 else whole[:11]).ljust(40)
    is_serial = leader[6] == "a" and leader[7] in "bis"
    is_book = leader[6] in "at" and not is_serial
    subjects = _headings(record, _SUBJECTS, language)
    genres = [_heading(field) for field in _headings(record, ["655"], language)]
    fiction = _FICTION.get(fixed[33]) if is_book else None
    if is_book:
        genres += _coded_genres(fixed)
    elif leader[6] == "i":
        fiction = "yes" if "f" in fixed[30:32] else "no" if fixed[30] in "abcehijlmt" else None
    coded = None if is_serial or leader[6] in "efp" else _AUDIENCES.get(fixed[22])
    by_vocabulary = (
        "child" if any(field.indicator2 == "1" for field in record.fields("650", "651")) else None
    )
    languages = (fixed[35:38], record.first("041", "a")[:3], whole[-5:-2] * (len(whole) < 38))
    years = (fixed[7:11], record.first("264", "c"), record.first("260", "c"))
    return {
        "title": _title(record),
        "author": _author(record),
        # FAST gives historical novels the genre History.
        "genres": [g for g in genres if fiction != "yes" or not g.startswith("History")],
        "subjects": [_heading(field) for field in subjects],
        "audience_evidence": [coded, *_noted_audiences(record), by_vocabulary],
        "medium": "periodical"
        if is_serial
        else marc21_medium.read_medium(record, leader[6], fixed[23]),
        "fiction": fiction,
        "language": next(filter(None, map(fields.language, languages)), None),
        "year": next(filter(None, map(fields.printing_year, years)), None),
        "first_published": fields.printing_year(fixed[11:15]) if fixed[6] in "rt" else None,
        **_series(record),
        "isbn": record.first("020", "a"),
        "hidden": leader[5] == "d",
        "summary": _summary(record),
        "call_number": _call_number(record),
        "publisher": record.first("264", "b") or record.first("260", "b"),
    }


def _coded_genres(fixed: str) -> list[str]:
    applies = {
        "Comics": "6" in fixed[24:28],
        "Drama": fixed[33] == "d",
        "Poetry": fixed[33] == "p",
        "Short stories": fixed[33] == "j",
        "Biography": fixed[34] in "abc" and fixed[33] not in "1fj",
    }
    return [genre for genre in applies if applies[genre]]


def _call_number(record: Record) -> str:
    """The first that has a class, or else the first. Booksellers' codes are none."""
    found = [
        field.first("a") if tag == "082" else " ".join(field.values(codes))
        for tag, codes in _CLASSES.items()
        if tag in record and "bisac" not in (field := Field(record[tag][0])).text
    ]
    return next((each for each in found if len(found) == 1 or read_class(each)), "".join(found[:1]))


def _summary(record: Record) -> str:
    """A review only for want of a summary, and never advice on the content."""
    notes = [field for field in record.fields("520") if field.indicator1 != "4"]
    return " ".join(min(notes, key=lambda f: f.indicator1 == "1").values("ab")) if notes else ""


def _series(record: Record) -> dict[str, str]:
    """The first that is numbered, or else the first. A subseries has an order of its own."""
    found = [
        _numbered_part(field, code)
        for tag, code in _SERIES.items()
        if tag in record
        for field in record.fields(tag)
        if field.first(code)
    ]
    return max(found, key=lambda each: bool(each["series_number"])) if found else {}


def _numbered_part(field: Field, code: str) -> dict[str, str]:
    """A number belongs to the names before it."""
    names, number = list[str](), ""
    for each, value in field.subfields:
        if each == "v":
            number = value
            break
        if each in (code, "n", "p") and not (names and names[-1].endswith("=")):
            names.append(value.partition(" / ")[0].strip())
    if not number and (parts := field.values("n")) and names[-1] == parts[-1]:
        number = names.pop()
    return {"series": ". ".join(map(trimmed, names)).lstrip("-"), "series_number": number}


def _in_own_script(record: Record, tag: str) -> list[Field]:
    return [field for field in record.fields("880") if field.first("6").startswith(tag)]


def _title(record: Record) -> str:
    """In its own script, if the record has it so."""
    title = _title_text(Field(record.first("245")))
    if "880" not in record:
        return title
    found = (title, *map(_title_text, _in_own_script(record, "245")))
    return max(found, key=lambda text: (bool(_NOT_LATIN.search(text)), bool(_WORD.search(text))))


def _title_text(field: Field) -> str:
    text = ""
    for code, written in field.subfields:
        if code in ("abnp" if text else "abnpk") and (value := written.strip().lstrip(":= ")):
            joint = {"=": " = ", ";": "; ", ",": ", "}.get(text[-1:], ": " if code == "b" else ". ")
            text = joined(text, joint, value)
    return text.partition(" / ")[0]


def _author(record: Record) -> str:
    if body := record.first("110", "a") or record.first("111", "a"):
        return body.replace(",", "")  # or it would be shown inverted, as a person is
    people = [field for field in record.fields("100") if _WORD.search(field.first("a"))]
    people = people or _in_own_script(record, "100") or _added_authors(record)
    field = people[0] if people else Field("")
    name = " ".join(field.values("ab"))
    if "," in name.rstrip(", "):  # titles such as Sir come and go
        return name
    rest = (each for each in field.values("c") if not each.startswith("("))
    return (", " if field.indicator1 == "1" else " ").join((name.rstrip(", "), *rest))


def _added_authors(record: Record) -> list[Field]:
    """Those marked as authors; or, of a book, its editors and those without a role."""
    people, is_book = record.fields("700"), record.first("leader")[6:8] in ("am", "tm", "im")
    authors = [field for field in people if _AUTHOR_ROLE.search(field.text)]
    return authors or [field for field in people if is_book and not _OTHER_ROLE.search(field.text)]


def _headings(record: Record, tags: Iterable[str], language: str) -> list[Field]:
    found = record.fields(*tags)
    if len(found) < 2 or len(set(sources := [*map(source_of, found)])) < 2:
        return found
    return in_one_language(found, sources, language, cataloging_language(record), "en")


def _heading(field: Field) -> str:
    return "--".join(field.values("avxy")) + "--"


def _noted_audiences(record: Record) -> Iterator[Evidence]:
    """521 can also hold a reading level or a reader's traits, and those name no audience."""
    for field in record.fields("385"):
        yield from map(read_note, field.values("a"))
    for field in record.fields("521"):
        unit = _NOTE_UNITS.get(field.indicator1)
        for note in field.values("a"):
            evidence = read_note(note, unit or "")
            yield evidence if unit is not None or evidence == "doubt" else None
