"""The character sets of MARC, which Python has no codecs for and files declare wrongly."""

import html
import re
from functools import cached_property
from itertools import islice

from bookwheel.ingest.mapping.marc_fields import SUBFIELD, Record
from bookwheel.ingest.options import ISO_5426, MARC_8
from bookwheel.ingest.sources.streams import Stream

# Letters that are common in each, such as é, ñ, ç, ø and ĭ, and spell nothing in Latin-1.
_SIGNS = {
    MARC_8: re.compile(
        rb"(?i:[\xe1\xe2\xe5\xe8][aeiouy]|[aeiou]\xe4n|\xf0c|\xeaa|[\xb1\xb2\xb5][a-z]|\xe6[aiu])"
        rb"|\xc3 ?\d|[\xe1-\xf2][A-Z]|\xeb[a-z]\xec|\xf2[dhstz]|[a-z]\xa7|\xe9z|\xf1[ae]\xe2"
    ),
    ISO_5426: re.compile(rb"[\xc1-\xc3\xc8\xc9][aeiou]|\xc2E|\xd0c|\xfau|\x88[A-Z]"),
}
_ISO_5426 = str.maketrans(
    "\xa2\xa4\xa6\xa8\xa9\xaa\xad\xae\xaf\xb0\xb1\xb2\xb6\xb8\xb9\xba\xbd\xbe"
    "\xc0\xc1\xc2\xc3\xc4\xc5\xc6\xc7\xc8\xc9\xca\xcb\xcc\xcd\xce\xcf\xd0\xd1\xd2\xd3\xd4\xd6"
    "\xe1\xe2\xe6\xe8\xe9\xea\xec\xf1\xf2\xf3\xf5\xf6\xf8\xf9\xfa\xfb\xfc",
    "„$†′‘“©℗®ʻʼ‚‡″’”ʹʺ"
    "\u0309\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u0308\u030a\u0315\u0313\u030b\u031b"
    "\u030c\u0327\u031c\u0326\u0328\u0325\u0323"
    "ÆĐĲŁØŒÞæđðıĳłøœßþ",
)
"""Where it differs from Latin-1. An accent comes before its letter."""
_ACCENTS_FIRST = re.compile("([\u0300-\u036f]+)([^\x1f])")

_REFERENCE = re.compile("&#x[0-9A-Fa-f]{2,6};")  # how MARC-8 writes a character that it lacks
_ENCODED_TWICE = re.compile(rb"\xc3[\x82-\x85\xa2][\xc2\xc5\xe2]")


class Decoder:
    """Reads the fields of one binary file."""

    def __init__(self, stream: Stream) -> None:
        self._stream, self._stated = stream, stream.stated_encoding

    def is_plain(self, data: bytes) -> bool:
        """Whether a record is just UTF-8, as most are."""
        return not self._stated and b"\x1b" not in data and _is_utf_8(data)

    def __call__(self, body: bytes) -> str:
        """A leader's flag is wrong in both directions, but the old sets are hardly ever UTF-8."""
        if self._stated not in (None, *_SIGNS):
            return body.decode(self._stated or "")
        if b"\x1b" not in body:
            try:
                return body.decode()
            except UnicodeError:
                if not self._legacy:
                    raise
                if self._legacy == ISO_5426:
                    return _ACCENTS_FIRST.sub(r"\2\1", body.decode("latin-1").translate(_ISO_5426))
        from pymarc.marc8 import marc8_to_unicode  # slow to load

        return SUBFIELD.join(marc8_to_unicode(part, True) for part in body.split(SUBFIELD.encode()))

    @cached_property
    def _legacy(self) -> str | None:
        """Any bytes convert without an error: Latin-1's Misérables gives MARC-8's Misřables."""
        if self._stated:
            return self._stated
        fields = self._stream.pieces(self._stream.data(), lambda data: data.split(b"\x1e"))
        sample = list(islice((each for each in fields if not _is_utf_8(each)), 200))
        shown = {name: sum(map(bool, map(sign.search, sample))) for name, sign in _SIGNS.items()}
        likeliest = max(shown, key=shown.__getitem__)
        return likeliest if shown[likeliest] > len(sample) / 4 else None


def mended(record: Record, data: bytes) -> Record:
    """The record with the characters that its bytes have escaped, or encoded twice."""
    if b"&#x" in data:
        record = record.changed(lambda text: _REFERENCE.sub(lambda r: html.unescape(r[0]), text))
    if _ENCODED_TWICE.search(data):
        from ftfy import fix_encoding  # slow to load

        record = record.changed(fix_encoding)
    return record


def _is_utf_8(data: bytes) -> bool:
    return data.isascii() or data.decode(errors="ignore").encode() == data
