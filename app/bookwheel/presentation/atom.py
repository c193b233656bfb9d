"""A row as an Atom feed, for newsletters."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, urljoin, urlsplit
from xml.etree.ElementTree import Element, SubElement, tostring

_UNDATED = "1970-01-01"


def atom_feed(
    row: Mapping[str, Any], summaries: Mapping[str, str], site: str, locale: str
) -> bytes:
    """An entry is as old as its title, so that a reader of the feed takes it for new only once.

    `site` is the catalog's address, for links that lack one.
    """
    feed = Element("feed", {"xmlns": "http://www.w3.org/2005/Atom", "xml:lang": locale})
    days = [card["added"] or _UNDATED for card in row["items"]]
    _describe(
        feed, f"row:{row['type']}:{quote(row['title'])}", row["title"], max(days, default=_UNDATED)
    )
    SubElement(SubElement(feed, "author"), "name").text = urlsplit(site).hostname
    for card, day in zip(row["items"], days, strict=True):
        entry = SubElement(feed, "entry")
        _describe(entry, f"title:{quote(card['id'], safe='')}", card["title"], day)
        if card["byline"]:
            SubElement(SubElement(entry, "author"), "name").text = card["byline"]
        for relation, address in (("alternate", card["url"]), ("enclosure", card["cover"])):
            if address:
                SubElement(entry, "link", rel=relation, href=urljoin(site, address))
        about = summaries.get(card["id"]) or ", ".join(card["genres"]) or card["title"]
        SubElement(entry, "content", type="text").text = about
    return bytes(tostring(feed, "utf-8", xml_declaration=True))


def _describe(element: Element, name: str, title: str, day: str) -> None:
    texts = {"id": f"urn:bookwheel:{name}", "title": title, "updated": f"{day}T00:00:00Z"}
    for tag, text in texts.items():
        SubElement(element, tag).text = text
