"""The records of any system that speaks OAI-PMH 2.0."""

import time
from datetime import UTC, datetime
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import httpx

from bookwheel.errors import SourceError
from bookwheel.ingest.sources.lax_xml import parse_xml
from bookwheel.sync.feeds.base import About, Document, ExpiredCursorError, Feed, Page, pages
from bookwheel.sync.feeds.web import Web

_NAME = "The OAI-PMH server"
_PREFIXES = ("marc21_withholdings", "marc21", "marcxml", "marc", "unimarc", "marcxchange")
"""Best first."""
_NOTHING_THERE = ("noRecordsMatch", "idDoesNotExist")
_TRIES = 3


class OaiFeed(Feed):
    """The address may name a `set` and a `metadataPrefix` in its query."""

    def __init__(self, address: str, seconds: float) -> None:
        self._web, self._seconds, url = Web(_NAME, seconds), seconds, httpx.URL(address)
        self._set, self._prefix = url.params.get("set"), url.params.get("metadataPrefix")
        self._own = {
            k: v for k, v in url.params.items() if k not in ("verb", "set", "metadataPrefix")
        }
        self._url, self._time_format = url.copy_with(query=None), "%Y-%m-%d"

    def about(self) -> About:
        """Also learns how to ask."""
        root = self._ask("Identify")
        if "hh" in root.findtext("*/{*}granularity", ""):
            self._time_format = "%Y-%m-%dT%H:%M:%SZ"
        if not self._prefix:
            offered = {
                each.text
                for each in self._ask("ListMetadataFormats").iterfind(".//{*}metadataPrefix")
            }
            self._prefix = next((each for each in _PREFIXES if each in offered), None)
        if not self._prefix:
            raise SourceError(f"{_NAME} offers no MARC. Name its format with ?metadataPrefix=.")
        try:
            moment = datetime.fromisoformat(root.findtext("{*}responseDate", "").strip())
        except ValueError:
            raise SourceError(f"{_NAME} does not say what time it is.") from None
        return About(int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()))

    def records(self, since: int, cursor: str) -> Page[Document]:
        """Those that were added, changed or deleted from a time on; from 0, all."""
        found, cursor = self._list("ListRecords", "record", since, cursor)
        return Page([self._document(each) for each in found], cursor)

    def identifiers(self) -> set[str]:
        """Those of all records that are not deleted."""
        listed = pages(lambda cursor: self._list("ListIdentifiers", "header", 0, cursor))
        return {_identifier(each) for page in listed for each in page.rows if _is_live(each)}

    def record(self, identifier: str) -> Document:
        """One record. It counts as deleted if the server says it is gone, or has left the set."""
        root = self._ask("GetRecord", identifier=identifier, metadataPrefix=self._prefix)
        if root.find("{*}error") is not None:
            return Document(identifier, None)
        record = root.find("*/{*}record")
        found = self._document(root if record is None else record)
        sets = (f"{each.text}:" for each in root.iterfind(".//{*}setSpec"))
        has_left = self._set and not any(each.startswith(f"{self._set}:") for each in sets)
        return Document(identifier, None if has_left else found.xml)

    def close(self) -> None:
        """Hang up."""
        self._web.close()

    def _list(self, verb: str, tag: str, since: int, cursor: str) -> Page[Element]:
        start = datetime.fromtimestamp(since, UTC).strftime(self._time_format) if since else None
        first = {"metadataPrefix": self._prefix, "set": self._set, "from": start}
        root = self._ask(verb, **{"resumptionToken": cursor} if cursor else first)
        return Page(
            root.findall(f"*/{{*}}{tag}"), root.findtext("*/{*}resumptionToken", "").strip()
        )

    def _document(self, record: Element) -> Document:
        header = record.find("{*}header")
        if header is None or not _identifier(header):
            raise SourceError(f"{_NAME} sent a record without an identifier.")
        xml = ElementTree.tostring(record, "unicode") if _is_live(header) else None
        return Document(_identifier(header), xml)

    def _ask(self, verb: str, **arguments: str | None) -> Element:
        """The reply, which has the verb's element unless there is nothing to give."""
        stated = {name: value for name, value in arguments.items() if value}
        for tries_left in reversed(range(_TRIES)):
            reply, body = self._web.ask(
                "GET", self._url, params=self._own | {"verb": verb} | stated
            )
            wait = reply.headers.get("retry-after", "")
            if not (tries_left and reply.status_code == 503 and wait.isdecimal()):
                break
            time.sleep(min(int(wait), self._seconds))
        try:  # whatever the status, since some send noRecordsMatch as a 404
            root = parse_xml(body.decode(errors="replace"))
        except ElementTree.ParseError:
            root = Element("unreadable")
        codes = [each.get("code", "") for each in root.iterfind("{*}error")]
        if "resumptionToken" in stated and set(codes).difference(_NOTHING_THERE):
            raise ExpiredCursorError(
                f"{_NAME} lost its place in a list. The next sync starts anew."
            )
        for code in codes:
            if code not in _NOTHING_THERE:
                raise SourceError(
                    f"{_NAME} answered {verb} with {code[:40]!r}. Check BOOKWHEEL_SOURCE_URL."
                )
        if not codes and root.find(f"{{*}}{verb}") is None:
            raise SourceError(
                f"{_NAME} answered {verb} with status {reply.status_code}, and not in OAI-PMH. "
                "Check that it is turned on, and BOOKWHEEL_SOURCE_URL."
            )
        return root


def _identifier(header: Element) -> str:
    return header.findtext("{*}identifier", "").strip()


def _is_live(header: Element) -> bool:
    return header.get("status") != "deleted"
