"""Store what a feed gives of the catalog, through the cleaning and the rules of an import."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from bookwheel.ingest.load.batches import load_batch
from bookwheel.ingest.mapping.dialects import SAMPLE, Dialect
from bookwheel.ingest.mapping.marc_copies import embedded_copies
from bookwheel.ingest.mapping.marc_fields import Record
from bookwheel.ingest.mapping.systems import ANY_SYSTEM, EVERGREEN_BY_OAI, SYSTEMS
from bookwheel.ingest.sources.batch import Batch
from bookwheel.ingest.sources.marc import TELLING_TAGS
from bookwheel.ingest.sources.marc_records import xml_record
from bookwheel.store.catalog import copies, titles
from bookwheel.store.db.database import batches
from bookwheel.store.sync import note_harvested, read_harvested
from bookwheel.sync.feeds.base import Document, Feed, Row
from bookwheel.sync.feeds.oai import OaiFeed
from bookwheel.sync.feeds.queries import QueryFeed
from bookwheel.sync.run import Run
from bookwheel.times import now


class CatalogStore:
    """Each call is one transaction, which is harmless to repeat."""

    def __init__(self, run: Run, feed: Feed) -> None:
        self._run, self._feed, self._database = run, feed, run.database
        self._stated = feed.system if isinstance(feed, QueryFeed) else None
        self._system = SYSTEMS.get(self._stated or "", ANY_SYSTEM)

    def records(self, documents: Sequence[Document]) -> None:
        """Add or replace titles with their copies, and unlist those that are deleted."""
        latest = {each.identifier: each for each in documents}
        is_first = not self._run.state.dialect
        rows = self._rows([each for each in latest.values() if each.xml is not None])
        deleted = [identifier for identifier, each in latest.items() if each.xml is None]
        if not self._stated:
            deleted = self._as_title_ids(deleted, {k: row["title_id"] for k, row in rows.items()})
        if is_first:  # a stray field from another library's record must not pass for our copies
            with_copies = sum(bool(row["copies"]) for row in rows.values())
            self._run.state.has_copies = bool(self._stated) or with_copies > len(rows) / 2
        kept = [r if self._run.state.has_copies else r | {"copies": []} for r in rows.values()]
        self._load("titles", kept, deleted)

    def copies(self, rows: Sequence[Row], asked: Collection[str] = ()) -> None:
        """Add or replace copies. Those without a title, or `asked` for in vain, are unlisted."""
        present = [row for row in rows if row["title_id"]]
        gone = {*asked, *(row["copy_id"] for row in rows)} - {row["copy_id"] for row in present}
        self._load("copies", present, gone)

    def remove_absent(self) -> None:
        """Unlist what the source's whole lists lack."""
        feed, approve = self._feed, self._run.approve
        with self._database.read() as connection:
            harvested, stored = read_harvested(connection), titles.listed_ids(connection)
            posted = titles.listed_ids(connection, titles.posted_since(now() - titles.EXPORT_DELAY))
        if isinstance(feed, OaiFeed):
            held = {name for name, title_id in harvested.items() if title_id in stored}
            listed = feed.identifiers()
            approve("titles", len(absent := held - listed), len(held))
            # A list that breaks off cleanly looks whole, so each difference is asked for by name.
            for names in batches(absent | (listed - held), 100):
                self.records([*map(feed.record, names)])
        elif isinstance(feed, QueryFeed):
            approve("titles", len(absent := stored - posted - feed.ids("record_ids")), len(stored))
            self._load("titles", [], absent)
            with self._database.read() as connection:
                stored = copies.lendable_ids(connection)
            approve("copies", len(absent := stored - feed.ids("copy_ids")), len(stored))
            self._load("copies", [], absent)

    def _rows(self, documents: Sequence[Document]) -> dict[str, dict[str, Any]]:
        """The row of each record that can be read, by its identifier."""
        dialect, rows = self._dialect(documents), {}
        tags, suppression = dialect.tags, self._run.about.suppression
        if not self._stated:
            self._system = (
                EVERGREEN_BY_OAI if dialect.system_name == "evergreen" else dialect.system
            )
        for identifier, xml, held, hidden in documents:
            record = xml_record(xml or "", tags)
            if isinstance(record, ValueError):
                self._run.report.remark(f"rejected: {record}", identifier)
                continue
            row = dialect.title_row(record, suppression=suppression)
            row["hidden"] = row["hidden"] or hidden
            row["title_id"] = identifier if self._stated else self._own_id(record, identifier)
            row["copies"] = list(embedded_copies(record, self._system) if held is None else held)
            rows[identifier] = row
        return rows

    def _dialect(self, documents: Sequence[Document]) -> Dialect:
        """The first records decide, so that no record reads differently in other company."""
        if self._run.state.dialect:
            return Dialect(*self._run.state.dialect)
        read = (xml_record(each.xml or "", TELLING_TAGS) for each in documents[:SAMPLE])
        dialect = Dialect.of(sample := [r for r in read if isinstance(r, Record)], self._stated)
        self._run.state.dialect = dialect if sample else None
        return dialect

    def _own_id(self, record: Record, identifier: str) -> str:
        """That which an import would give it, or else the end of its identifier."""
        tag, _, code = self._system.marc_id.partition("$")
        return record.first(tag, code).strip() or re.split("[:/]", identifier)[-1]

    def _as_title_ids(self, deleted: Sequence[str], title_ids: dict[str, str]) -> list[str]:
        with self._database.write() as connection:
            note_harvested(self._database, connection, title_ids)
            return list(read_harvested(connection, deleted).values())

    def _load(self, kind: str, rows: Sequence[dict[str, Any]], gone: Collection[str]) -> None:
        batch, report = Batch(kind, rows, self._system), self._run.report
        all_copies = kind == "titles" and self._run.state.has_copies
        loaded = load_batch(self._database, batch, gone, all_copies=all_copies)
        report.changes += loaded.changes
        report.changes["copies that went out or came in"] += loaded.shelved
        for (outcome, reason), count in batch.report.counts.items():
            first = rows[batch.report.positions[outcome, reason][0]]
            report.remark(f"{outcome}: {reason}", first["title_id"], count)
