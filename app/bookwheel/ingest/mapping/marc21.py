"""MARC 21 records as the rows that a table of titles or copies would have."""

import re
from collections.abc import Iterator
from typing import Any

from bookwheel.ingest.clean import fields
from bookwheel.ingest.clean.audiences import Evidence, read_note
from bookwheel.ingest.clean.names import trimmed
from bookwheel.ingest.mapping.marc_fields import Field, Record
from bookwheel.ingest.mapping.systems import System

_SUBJECTS = ("650", "651", "600", "610", "611", "630")
_MEDIUM_NOTES = ("250", "300", "338")
_SERIES = (("800", "t"), ("830", "a"), ("490", "a"), ("440", "a"))
TAGS = {
    *("leader", "008", "020", "040", "041", "100", "110", "111", "245"),
    *("250", "260", "264", "300", "338", "385", "521", "655", "700", "942"),
    *_SUBJECTS,
    *(tag for tag, _ in _SERIES),
}
"""Those that a title is read from. A reader decodes no others, for speed."""

# By leader/06, 008/22 and 008/33.
_MEDIUMS = {"a": "book", "t": "book", "i": "audiobook", "j": "music", "g": "video", "k": "picture"}
_MEDIUMS |= {"c": "score", "d": "score", "e": "map", "f": "map", "m": "software", "o": "kit"}
_MEDIUMS |= {"p": "kit", "r": "object"}
_AUDIENCES = dict.fromkeys("abcj", "child") | {"d": "teen", "e": "adult", "f": "adult"}
_FICTION = dict.fromkeys("1fj", "yes") | dict.fromkeys("0eis", "no")

_NOTE_UNITS = {"1": "ages", "2": "grades", " ": "", "8": ""}
"""By the first indicator of 521."""

_LARGE_PRINT = re.compile(r"large (print|type)|gros caract", re.IGNORECASE)
_ONLINE = re.compile(r"online resource|ressource en ligne")
_AUTHOR_ROLE = re.compile(r"4aut|e ?(joint )?(author|auteur)")  # a subfield's code, then its value


def copy_rows(record: Record, system: System) -> Iterator[dict[str, Any]]:
    """The copies that a record embeds, in the field where its system puts them."""
    tag, places = system.marc_copies
    for field in record.fields(tag):
        values = field.by_code()
        copy = {name: values[code] for name, code in places.items() if code in values}
        if "status" in places:
            copy["status"] = ";".join(field.values(places["status"]))
        if copy.get("copy_id") or copy.get("barcode"):
            yield copy


def title_row(record: Record) -> dict[str, Any]:
    """The row that a table of titles would have for this record, but for its id."""
    leader, whole = record.first("leader").ljust(24), record.first("008")
    # In a short 008 the spaces have collapsed, and only its dates are where they belong.
    fixed = (whole if len(whole) >= 38 else whole[:11]).ljust(40)
    is_serial = leader[6] == "a" and leader[7] in "bis"
    is_book = leader[6] in "at" and not is_serial
    subjects = _subjects(record)
    genres = [_heading(field) for field in record.fields("655")]
    fiction = _FICTION.get(fixed[33]) if is_book else None
    if is_book:
        genres += _coded_genres(fixed)
    elif leader[6] == "i":
        fiction = "yes" if "f" in fixed[30:32] else "no" if fixed[30] in "abcehijlmt" else None
    coded = None if is_serial or leader[6] in "efp" else _AUDIENCES.get(fixed[22])
    by_vocabulary = "child" if any(field.indicator2 == "1" for field in subjects) else None
    languages = (fixed[35:38], record.first("041", "a")[:3], whole[-5:-2] * (len(whole) < 38))
    years = (fixed[7:11], record.first("264", "c"), record.first("260", "c"))
    return {
        "title": next(map(_title_text, record.fields("245")), ""),
        "author": _author(record),
        # FAST gives historical novels the genre History.
        "genres": [g for g in genres if fiction != "yes" or not g.startswith("History")],
        "subjects": [_heading(field) for field in subjects],
        "audience_evidence": [coded, *_noted_audiences(record), by_vocabulary],
        "medium": "periodical" if is_serial else _medium(record, leader[6], fixed[23]),
        "fiction": fiction,
        "language": next(filter(None, map(fields.language, languages)), None),
        "year": next(filter(None, map(fields.year, years)), None),
        "first_published": fields.year(fixed[11:15]) if fixed[6] in "rt" else None,
        **_series(record),
        "isbn": record.first("020", "a"),
        "hidden": leader[5] == "d" or record.first("942", "n") == "1",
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


def _series(record: Record) -> dict[str, str]:
    """The first that is numbered, or else the first."""
    found = [
        {"series": name.lstrip("-"), "series_number": "".join(field.values("v")[:1])}
        for tag, code in _SERIES
        if tag in record
        for field in record.fields(tag)
        for name in field.values(code)[:1]
    ]
    return max(found, key=lambda each: bool(each["series_number"])) if found else {}


def _title_text(field: Field) -> str:
    text = ""
    for code, written in field.subfields:
        if code in "abnp" and (value := written.strip().lstrip(":= ")):
            joint = {"=": " = ", ";": "; ", ",": ", "}.get(text[-1:], ": " if code == "b" else ". ")
            before = trimmed(text)
            if before.endswith((".", "?", "!")) and joint == ". ":
                joint = " "
            text = before + joint + value if text else value
    return text.partition(" / ")[0]


def _author(record: Record) -> str:
    if body := record.first("110", "a") or record.first("111", "a"):
        return body.replace(",", "")  # or it would be shown inverted, as a person is
    people = record.fields("100") or [*filter(_is_author, record.fields("700"))]
    field = people[0] if people else Field("")
    name = " ".join(field.values("ab"))
    if "," in name.rstrip(", "):  # titles such as Sir come and go
        return name
    rest = (each for each in field.values("c") if not each.startswith("("))
    return (", " if field.indicator1 == "1" else " ").join((name.rstrip(", "), *rest))


def _is_author(field: Field) -> bool:
    return any(_AUTHOR_ROLE.match(code + value) for code, value in field.subfields)


def _subjects(record: Record) -> list[Field]:
    """Other vocabularies mostly repeat the one that the catalog prefers."""
    found = [field for tag in _SUBJECTS if tag in record for field in record.fields(tag)]
    preferred = "6" if record.first("040", "b") == "fre" else "01"
    if any(field.indicator2 in preferred for field in found):
        return [field for field in found if field.indicator2 in preferred + "4"]
    return found


def _heading(field: Field) -> str:
    return "--".join(field.values("avx")) + "--"


def _noted_audiences(record: Record) -> Iterator[Evidence]:
    """521 can also hold a reading level or a reader's traits, and those name no audience."""
    for field in record.fields("385"):
        yield from map(read_note, field.values("a"))
    for field in record.fields("521"):
        unit = _NOTE_UNITS.get(field.indicator1)
        for note in field.values("a"):
            evidence = read_note(note, unit or "")
            yield evidence if unit is not None or evidence == "doubt" else None


def _medium(record: Record, kind: str, form: str) -> str | None:
    medium = _MEDIUMS.get(kind)
    if medium not in ("book", "audiobook"):
        return medium
    said = "|".join([f.text for tag in _MEDIUM_NOTES if tag in record for f in record.fields(tag)])
    if form in "oq" or (form == "s" and medium == "book") or _ONLINE.search(said):
        return f"e{medium}"
    if medium == "book" and (form == "d" or _LARGE_PRINT.search(said + record.first("245", "h"))):
        return "large print"
    return "braille" if form == "f" else medium
