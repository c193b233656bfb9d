"""XML as library systems write it."""

import re
from xml.etree import ElementTree

_NOT_XML = re.compile(
    "\x1b[HI]|[\x00-\x08\x0b-\x1f\ufffe\uffff]|&#0*(?:[0-8]|1[124-9]|2[0-9]|3[01]|x0*1?[0-9a-fA-F]);"
)


def parse_xml(text: str) -> ElementTree.Element:
    """The root of a document. Records are left with control characters, which XML forbids."""
    try:
        return ElementTree.fromstring(text)
    except ElementTree.ParseError:
        return ElementTree.fromstring(_NOT_XML.sub("", text))
