"""Read MARC 21 records as the rows that a table of titles or copies would have."""

import re
from collections.abc import Iterator
from datetime import tzinfo
from itertools import islice
from typing import Any

from bookwheel.ingest.clean import fields
from bookwheel.ingest.clean.audiences import Evidence, read_note
from bookwheel.ingest.clean.dates import Dates
from bookwheel.ingest.clean.names import trimmed
from bookwheel.ingest.mapping.systems import ANY_SYSTEM, SYSTEMS, System
from bookwheel.ingest.options import ImportOptions
from bookwheel.ingest.report import FileReport
from bookwheel.ingest.sources import marc_records
from bookwheel.ingest.sources.files import Source
from bookwheel.ingest.sources.marc_records import SUBFIELD, Record, first, subfields

_SUBJECTS = ("650", "651", "600", "610", "611", "630")
_SERIES = (("800", "t"), ("830", "a"), ("490", "a"), ("440", "a"))
_LOCAL_TAGS = {system.marc_id[:3] for system in SYSTEMS.values()}
_TAGS = {
    *("leader", "008", "020", "040", "041", "100", "110", "111", "245"),
    *("250", "260", "264", "300", "338", "385", "521", "655", "700", "942"),
    *_SUBJECTS,
    *(tag for tag, _ in _SERIES),
}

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
_IS_AUTHOR = re.compile(r"\x1f(4aut|e ?(joint )?(author|auteur))")


class MarcFile:
    def __init__(self, source: Source, kind: str, options: ImportOptions) -> None:
        self._source, self._kind, self._options = source, kind, options
        self._read = (
            marc_records.read_binary if marc_records.is_binary(source) else marc_records.read_xml
        )
        if kind == "loans":
            raise source.refusal("MARC holds no loans. Give them as CSV, xlsx or JSON")
        top = list(islice(self._read(source, {*_LOCAL_TAGS, "leader", "200", "245"}), 100))
        if not (sample := [each for each in top if isinstance(each, dict)]):
            raise source.refusal(f"no MARC 21 record can be read{f': {top[0]}' if top else ''}")
        if _most(["200" in record and "245" not in record for record in sample]):
            raise source.refusal("this is UNIMARC. Export MARC 21 or CSV instead")
        self.system = SYSTEMS.get(options.system or "") or _system_of(sample)
        place = options.columns.get("title_id", self.system.marc_id)
        named = re.fullmatch(r"(00\d)|(\d{3})\s*\$?(\w)", place)
        if not named or options.columns.keys() - {"title_id"}:
            raise source.refusal("for MARC, --column names only the id, as in title_id='035$a'")
        self._id = (named[1] or named[2], named[3] or "")
        tried = [place] if self.system is not ANY_SYSTEM or options.columns else _usual_ids()
        self._no_id = f"no id in {', '.join(tried)}. Name its field with --column title_id='TAG$a'"
        name = f"MARC 21 {self.system.name}".strip()
        self.report = FileReport(source.path.name, "record", name, {"title_id": place})

    def records(self) -> Iterator[tuple[int, dict[str, Any] | ValueError]]:
        tags = {*_TAGS, self._id[0], self.system.marc_copies[0]}
        for position, record in enumerate(self._read(self._source, tags), 1):
            if isinstance(record, ValueError):
                yield position, record
            elif not (title_id := first(record, *self._id).strip()):
                yield position, ValueError(self._no_id)
            elif self._kind == "copies":
                yield from (
                    (position, copy | {"title_id": title_id}) for copy in self._copies(record)
                )
            else:
                copies = list(self._copies(record))
                yield position, _title(record) | {"title_id": title_id, "copies": copies}

    def dates(self, field: str, zone: tzinfo) -> Dates:
        return Dates(self._options.date_order, name=f"{self._source.path.name}: ", zone=zone)

    def _copies(self, record: Record) -> Iterator[dict[str, Any]]:
        tag, places = self.system.marc_copies
        for field in record.get(tag, ()):
            values = {part[:1]: part[1:] for part in field.split(SUBFIELD)[1:]}
            copy = {name: values[code] for name, code in places.items() if code in values}
            if "status" in places:
                copy["status"] = ";".join(subfields(field, places["status"]))
            if copy.get("copy_id") or copy.get("barcode"):
                yield copy


def _most(answers: list[bool]) -> bool:
    return sum(answers) > len(answers) / 2


def _usual_ids() -> list[str]:
    return [system.marc_id for system in (*SYSTEMS.values(), ANY_SYSTEM)]


def _system_of(sample: list[Record]) -> System:
    """For the whole file, since single records keep the local fields of other libraries."""

    def wrote(system: System, record: Record) -> bool:
        local = (each[2:].replace(SUBFIELD, "$") for each in record.get(system.marc_id[:3], ()))
        return any(re.fullmatch(system.marc_mark, each) for each in local)

    likely = (each for each in SYSTEMS.values() if _most([wrote(each, r) for r in sample]))
    return next(likely, ANY_SYSTEM)


def _title(record: Record) -> dict[str, Any]:
    leader, whole = first(record, "leader").ljust(24), first(record, "008")
    # In a short 008 the spaces have collapsed, and only its dates are where they belong.
    fixed = (whole if len(whole) >= 38 else whole[:11]).ljust(40)
    is_serial = leader[6] == "a" and leader[7] in "bis"
    is_book = leader[6] in "at" and not is_serial
    subjects = _subjects(record)
    genres = [_heading(field) for field in record.get("655", ())]
    fiction = _FICTION.get(fixed[33]) if is_book else None
    if is_book:
        genres += _coded_genres(fixed)
    elif leader[6] == "i":
        fiction = "yes" if "f" in fixed[30:32] else "no" if fixed[30] in "abcehijlmt" else None
    coded = None if is_serial or leader[6] in "efp" else _AUDIENCES.get(fixed[22])
    by_vocabulary = "child" if any(field[1:2] == "1" for field in subjects) else None
    languages = (fixed[35:38], first(record, "041", "a")[:3], whole[-5:-2] * (len(whole) < 38))
    years = (fixed[7:11], first(record, "264", "c"), first(record, "260", "c"))
    return {
        "title": _title_text(first(record, "245")),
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
        "isbn": first(record, "020", "a"),
        "hidden": leader[5] == "d" or first(record, "942", "n") == "1",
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
        {"series": name.lstrip("-"), "series_number": "".join(subfields(field, "v")[:1])}
        for tag, code in _SERIES
        for field in record.get(tag, ())
        for name in subfields(field, code)[:1]
    ]
    return max(found, key=lambda each: bool(each["series_number"])) if found else {}


def _title_text(field: str) -> str:
    text = ""
    for part in field.split(SUBFIELD)[1:]:
        code, value = part[:1], part[1:].strip().lstrip(":= ")
        if code and code in "abnp" and value:
            joint = {"=": " = ", ";": "; ", ",": ", "}.get(text[-1:], ": " if code == "b" else ". ")
            before = trimmed(text)
            if before.endswith((".", "?", "!")) and joint == ". ":
                joint = " "
            text = before + joint + value if text else value
    return text.partition(" / ")[0]


def _author(record: Record) -> str:
    if body := first(record, "110", "a") or first(record, "111", "a"):
        return body.replace(",", "")  # or it would be shown inverted, as a person is
    marked = filter(_IS_AUTHOR.search, record.get("700", ()))
    field = first(record, "100") or next(marked, "")
    name = " ".join(subfields(field, "ab"))
    if "," in name.rstrip(", "):  # titles such as Sir come and go
        return name
    rest = (each for each in subfields(field, "c") if not each.startswith("("))
    return (", " if field[:1] == "1" else " ").join((name.rstrip(", "), *rest))


def _subjects(record: Record) -> list[str]:
    """Other vocabularies mostly repeat the one that the catalog prefers."""
    found = [field for tag in _SUBJECTS for field in record.get(tag, ())]
    preferred = "6" if first(record, "040", "b") == "fre" else "01"
    if any(field[1:2] in preferred for field in found):
        return [field for field in found if field[1:2] in preferred + "4"]
    return found


def _heading(field: str) -> str:
    return "--".join(subfields(field, "avx")) + "--"


def _noted_audiences(record: Record) -> Iterator[Evidence]:
    """521 can also hold a reading level or a reader's traits, and those name no audience."""
    for field in record.get("385", ()):
        yield from map(read_note, subfields(field, "a"))
    for field in record.get("521", ()):
        unit = _NOTE_UNITS.get(field[:1])
        for note in subfields(field, "a"):
            evidence = read_note(note, unit or "")
            yield evidence if unit is not None or evidence == "doubt" else None


def _medium(record: Record, kind: str, form: str) -> str | None:
    medium = _MEDIUMS.get(kind)
    if medium not in ("book", "audiobook"):
        return medium
    said = " ".join(field for tag in ("250", "300", "338") for field in record.get(tag, ()))
    if form in "oq" or (form == "s" and medium == "book") or _ONLINE.search(said):
        return f"e{medium}"
    if medium == "book" and (form == "d" or _LARGE_PRINT.search(said + first(record, "245", "h"))):
        return "large print"
    return "braille" if form == "f" else medium
