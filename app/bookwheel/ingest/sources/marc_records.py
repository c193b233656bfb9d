"""MARC 21 records, from ISO 2709 or MARCXML, so that a damaged one costs no other."""

import html
import re
from collections.abc import Callable, Container, Iterator
from functools import cache, partial
from itertools import islice
from operator import itemgetter
from xml.etree import ElementTree

from bookwheel.ingest.mapping.marc_fields import SUBFIELD, Record
from bookwheel.ingest.options import MARC_8
from bookwheel.ingest.sources.streams import Stream

_LEADER = re.compile(rb"\d{5}[a-z ][a-z][^\x1d-\x1f]{3}22\d{5}...45[0 ][0 ](?=\d{12})")
_ENTRY = re.compile("(...)....(.....)")  # tag, length, offset
_REFERENCE = re.compile("&#x[0-9A-Fa-f]{2,6};")  # how MARC-8 writes a character that it lacks
# Its commonest letters and signs, such as é, ñ, ç, å, ø and ©, which spell nothing in Latin-1.
_MARC_8_SIGN = re.compile(
    rb"[\xe1\xe2\xe5\xe8][aeiou]|[aeiou]\xe4n|\xf0c|\xeaa|[\xb2\xb5][a-z]|\xc3 ?\d", re.IGNORECASE
)
_XML_END = re.compile(r"</(?:[\w.-]+:)?record\s*>")
_XML_START = re.compile(r"<([\w.-]+:)?(?:leader|controlfield|datafield)\b")
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f]")


def is_binary(stream: Stream) -> bool:
    """Whether the bytes start as ISO 2709 records do."""
    return bool(_LEADER.search(stream.head) or re.match(rb"\d{5}[^\n]*\x1e", stream.head))


def is_xml(stream: Stream) -> bool:
    """Whether the text starts as XML does."""
    return bool(re.match(r"\s*<(\?xml|!--|[\w:]*(collection|record)\b)", next(stream.text(), "")))


def read_binary(stream: Stream, tags: Container[str]) -> Iterator[Record | ValueError]:
    """Each ISO 2709 record with only these tags, or else why it cannot be read."""
    decode = partial(_decoded, stream.stated_encoding, cache(partial(_has_marc_8, stream)))
    for piece in stream.pieces(stream.data(), lambda data: data.split(b"\x1d")):
        if not (data := piece.lstrip(b"\r\n\x00\x1a \xef\xbb\xbf")):
            continue
        is_plain = not stream.stated_encoding and b"\x1b" not in data and _is_utf_8(data)
        yield (record := _binary(data, tags, bytes.decode if is_plain else decode))  # for speed
        if isinstance(record, ValueError) and (following := _LEADER.search(data, 1)):
            yield _binary(data[following.start() :], tags, decode)  # the first had lost its end


def _binary(
    data: bytes, tags: Container[str], decode: Callable[[bytes], str]
) -> Record | ValueError:
    """Goes by the separators, since a change of encoding often leaves the lengths wrong."""
    head, *bodies = data.removesuffix(b"\x1e").split(b"\x1e")
    leader, directory = head[:24].decode("latin-1"), head[24:].decode("latin-1")
    is_whole = len(directory) == 12 * len(bodies) and data.endswith(b"\x1e")
    if not (is_whole and directory.isalnum() and (leader[:5] + leader[12:17]).isdigit()):
        return ValueError("the record is damaged")
    entries = sorted(_ENTRY.findall(directory), key=itemgetter(1))
    record = Record(leader=[leader])
    try:
        for (tag, _), body in zip(entries, bodies, strict=True):
            if tag in tags:
                record.setdefault(tag, []).append(decode(body))
    except UnicodeError:
        cause = "the text is neither UTF-8 nor clearly MARC-8"
        return ValueError(f"{cause}. Name it with --encoding, such as cp1252 or {MARC_8}")
    if b"&#x" in data:
        return Record({tag: [*map(_unescaped, fields)] for tag, fields in record.items()})
    return record


def _unescaped(field: str) -> str:
    return _REFERENCE.sub(lambda reference: html.unescape(reference[0]), field)


def _decoded(encoding: str | None, has_marc_8: Callable[[], bool], body: bytes) -> str:
    """The leader's flag is wrong in both directions, but MARC-8 is hardly ever valid UTF-8."""
    if encoding not in (None, MARC_8):
        return body.decode(encoding)
    if b"\x1b" not in body:
        try:
            return body.decode()
        except UnicodeError:
            if not (encoding or has_marc_8()):
                raise
    from pymarc.marc8 import marc8_to_unicode  # slow to load

    return SUBFIELD.join(marc8_to_unicode(part, True) for part in body.split(SUBFIELD.encode()))


def _has_marc_8(stream: Stream) -> bool:
    """Any bytes convert from MARC-8 without an error: Latin-1's Misérables gives Misřables."""
    fields = stream.pieces(stream.data(), lambda data: data.split(b"\x1e"))
    legacy = (each for each in fields if b"\x1b" not in each and not _is_utf_8(each))
    signs = [bool(_MARC_8_SIGN.search(field)) for field in islice(legacy, 200)]
    return sum(signs) > len(signs) / 4


def _is_utf_8(data: bytes) -> bool:
    return data.isascii() or data.decode(errors="ignore").encode() == data


def read_xml(stream: Stream, tags: Container[str]) -> Iterator[Record | ValueError]:
    """Each MARCXML record with only these tags, or else why it cannot be read.

    Each record is parsed by itself, which also leaves no room for entity definitions.
    """
    for piece in stream.pieces(stream.text(), _XML_END.split):
        if not (start := _XML_START.search(piece)):
            continue
        text = _NOT_XML.sub("", piece[start.start() :])
        if prefix := start[1]:
            text = text.replace(f"<{prefix}", "<").replace(f"</{prefix}", "</")
        try:
            elements = ElementTree.fromstring(f"<record>{text}</record>")
        except ElementTree.ParseError:
            yield ValueError("the record is not well-formed XML")
            continue
        record = Record()
        for element in elements:
            if (tag := element.get("tag", "leader")) in tags:
                record.setdefault(tag, []).append(_xml_field(element))
        yield record


def _xml_field(element: ElementTree.Element) -> str:
    if not len(element):
        return element.text or ""
    indicators = (element.get("ind1") or " ")[0] + (element.get("ind2") or " ")[0]
    return indicators + "".join([f"{SUBFIELD}{s.get('code', ' ')}{s.text or ''}" for s in element])
