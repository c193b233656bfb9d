"""XML as library systems write it."""

import re
from xml.etree import ElementTree

_NOT_XML = re.compile("\x1b[HI]|[\x00-\x08\x0b-\x1f]")


def parse_xml(text: str) -> ElementTree.Element:
    """The root of a document. Records are left with control characters, which XML forbids."""
    try:
        return ElementTree.fromstring(text)
    except ElementTree.ParseError:
        return ElementTree.fromstring(_NOT_XML.sub("", text))
