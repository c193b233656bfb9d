"""MARC records, from ISO 2709, MARCXML or MARC-in-JSON, so that a damaged one costs no other."""

import re
from collections.abc import Callable, Container, Iterator
from operator import itemgetter
from typing import Any
from xml.etree import ElementTree

from bookwheel.ingest.mapping.marc_fields import SUBFIELD, Record
from bookwheel.ingest.options import ISO_5426, MARC_8
from bookwheel.ingest.sources import json_records
from bookwheel.ingest.sources.lax_xml import parse_xml
from bookwheel.ingest.sources.marc_text import Decoder, mended
from bookwheel.ingest.sources.streams import Stream

_LEADER = re.compile(rb"\d{5}[a-z ][a-z][^\x1d-\x1f]{3}22\d{5}...45[0 ][0 ](?=\d{12})")
_ENTRY = re.compile("(...)....(.....)")  # tag, length, offset
_XML_END = re.compile(r"</(?:[\w.-]+:)?record\s*>")
_XML_START = re.compile(r"<([\w.-]+:)?(?:leader|controlfield|datafield)\b")
_JSON_RECORD = re.compile(r'"leader"\s*:|"fields"\s*:\s*\[\s*\{\s*"\d{3}"')


def is_binary(stream: Stream) -> bool:
    """Whether the bytes start as ISO 2709 records do."""
    return bool(_LEADER.search(stream.head) or re.match(rb"\d{5}[^\n]*\x1e", stream.head))


def is_xml(stream: Stream) -> bool:
    """Whether the text starts as XML does."""
    return bool(re.match(r"\s*<(\?xml|!--|[\w:]*(collection|record)\b)", next(stream.text(), "")))


def is_json(stream: Stream) -> bool:
    """Whether the text starts as MARC-in-JSON does."""
    head = next(stream.text(), "")
    return (
        json_records.is_json(stream) and '"subfields"' in head and bool(_JSON_RECORD.search(head))
    )


def read_binary(stream: Stream, tags: Container[str]) -> Iterator[Record | ValueError]:
    """Each ISO 2709 record with only these tags, or else why it cannot be read."""
    decode = Decoder(stream)
    for piece in stream.pieces(stream.data(), lambda data: data.split(b"\x1d")):
        if not (data := piece.lstrip(b"\r\n\x00\x1a \xef\xbb\xbf")):
            continue
        data = data.replace(b"\x1bH", b"").replace(b"\x1bI", b"")  # marks around an article
        yield (record := _binary(data, tags, bytes.decode if decode.is_plain(data) else decode))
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
        cause = "the text is neither UTF-8 nor clearly MARC-8 or ISO 5426"
        return ValueError(
            f"{cause}. Name it with --encoding, such as cp1252, {MARC_8} or {ISO_5426}"
        )
    return mended(record, data)


def read_xml(stream: Stream, tags: Container[str]) -> Iterator[Record | ValueError]:
    """Each MARCXML record with only these tags, or else why it cannot be read.

    Each record is parsed by itself, which also leaves no room for entity definitions.
    """
    pieces = stream.pieces(stream.text(), _XML_END.split)
    return (found for piece in pieces if (found := _xml_record(piece, tags)) is not None)


def xml_record(document: str, tags: Container[str]) -> Record | ValueError:
    """The first MARCXML record in a document, or else why it cannot be read."""
    found = _xml_record(_XML_END.split(document, maxsplit=1)[0], tags)
    return ValueError("the record is not MARCXML") if found is None else found


def _xml_record(piece: str, tags: Container[str]) -> Record | ValueError | None:
    if not (start := _XML_START.search(piece)):
        return None
    text = piece[start.start() :]
    if prefix := start[1]:
        text = text.replace(f"<{prefix}", "<").replace(f"</{prefix}", "</")
    try:
        elements = parse_xml(f"<record>{text}</record>")
    except ElementTree.ParseError:
        return ValueError("the record is not well-formed XML")
    record = Record()
    for element in elements:
        if (tag := element.get("tag", "leader")) in tags:
            record.setdefault(tag, []).append(_xml_field(element))
    return record if text.isascii() else mended(record, text.encode())


def _xml_field(element: ElementTree.Element) -> str:
    if not len(element):
        return element.text or ""
    indicators = (element.get("ind1") or " ")[0] + (element.get("ind2") or " ")[0]
    return indicators + "".join([f"{SUBFIELD}{s.get('code', ' ')}{s.text or ''}" for s in element])


def read_json(stream: Stream, tags: Container[str]) -> Iterator[Record | ValueError]:
    """Each MARC-in-JSON record with only these tags, or else why it cannot be read."""
    before = _JSON_RECORD.split(next(stream.text()), maxsplit=1)[0]
    value: Any
    for _, value in json_records.read_values(stream, in_lists="[" in before):
        try:
            record = Record(leader=[str(value.get("leader", ""))])
            for tag, field in (pair for each in value["fields"] for pair in each.items()):
                if tag in tags:
                    record.setdefault(tag, []).append(_json_field(field))
        except AttributeError, KeyError, TypeError, ValueError:
            yield ValueError("the record is not MARC-in-JSON")
        else:
            yield mended(record, "".join(map("".join, record.values())).encode(errors="ignore"))


def _json_field(field: Any) -> str:
    if not isinstance(field, dict):
        return str(field or "")
    parts = (
        f"{SUBFIELD}{code}{v or ''}" for each in field["subfields"] for code, v in each.items()
    )
    return f"{field.get('ind1') or ' ':.1}{field.get('ind2') or ' ':.1}{''.join(parts)}"
