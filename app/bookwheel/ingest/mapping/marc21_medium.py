"""The medium of a MARC 21 record, whose leader often says just "text"."""

import re

from bookwheel.ingest.mapping.marc_fields import Record

TAGS = ("007", "245", "250", "300", "336", "338", "340", "655")

# By leader/06.
_MEDIUMS = {"a": "book", "t": "book", "i": "audiobook", "j": "music", "g": "video", "k": "picture"}
_MEDIUMS |= {"c": "score", "d": "score", "e": "map", "f": "map", "m": "software", "o": "kit"}
_MEDIUMS |= {"p": "kit", "r": "object"}

_BRACKETED = re.compile(r"\[[\w ]{5,30}\]")
_VIDEO = re.compile(
    r"video ?(recording|disc|cassette|tape)|\bdvd\b(?!-rom)|blu-?ray|motion picture"
)
_SOUND = re.compile(r"(sound|audio) ?(recording|disc|cassette|file|media)|spoken word|playaway")
_ONLINE = re.compile(r"online.res+ource|ressource en ligne|recurso en l")
_ELECTRONIC = re.compile(r"electronic|ressource .lectronique|e-?book")
_CARRIER = re.compile(r"playaway|player|\bdis[ck]s?\b|cd-rom|cassette")
_LARGE_PRINT = re.compile(r"large[ -](print|type)|gros caract|grands caract")


def read_medium(record: Record, kind: str, form: str) -> str | None:
    """`kind` is leader/06 and `form` 008/23. Later fields of a tag may be of what comes with it."""
    medium = _MEDIUMS.get(kind)
    if medium not in ("book", "audiobook", "software"):
        return medium
    named = record.first("245", "h") or "".join(_BRACKETED.findall(record.first("245")))
    named, content = named.lower(), record.first("336", "a").lower()
    said = (
        f"{named}|{record.first('300', 'a').partition('+')[0]}|{record.first('338', 'a')}".lower()
    )
    if medium == "software" and content != "text" and content != "spoken word":
        return medium
    if _VIDEO.search(said):
        return "video"
    is_heard = medium == "audiobook" or _SOUND.search(f"{said}|{content}")
    notes = "|".join([said, *(record.first(tag) for tag in ("250", "300", "340"))]).lower()
    is_online = form in "os" or _ONLINE.search(said) or _ELECTRONIC.search(named)
    if is_online and form != "q" and not _CARRIER.search(f"{said}|{record.first('250').lower()}"):
        return "eaudiobook" if is_heard else "ebook"
    if is_heard or medium == "software":
        return "audiobook" if is_heard else medium
    notes += "|".join(record.get("655", ())).lower()
    if form == "d" or record.first("007").startswith("tb") or _LARGE_PRINT.search(notes):
        return "large print"
    return "braille" if form == "f" or "braille" in said else medium
