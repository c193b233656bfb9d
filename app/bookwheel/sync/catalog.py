"""Sync titles and copies."""

from collections.abc import Callable, Iterator
from functools import cached_property
from importlib.metadata import version
from typing import TYPE_CHECKING

from bookwheel.store.catalog.shelves import announce_shelves, misplaced
from bookwheel.store.db.database import batches
from bookwheel.store.sync import Bookmark
from bookwheel.sync.feeds.base import ExpiredCursorError, Feed, Page, pages
from bookwheel.sync.feeds.queries import QueryFeed
from bookwheel.sync.run import Run
from bookwheel.times import now

if TYPE_CHECKING:
    from bookwheel.sync.storing import CatalogStore

OVERLAP_SECONDS = 120
"""A change may be committed a while after the time that it bears."""


class CatalogSync:
    """Reads the lists of changes page by page, and keeps its place after each."""

    def __init__(self, run: Run, feed: Feed) -> None:
        self._run, self._feed = run, feed
        self._codes = run.database.policy.model_dump_json(include={"codes"}) + version("bookwheel")

    def pull_records(self) -> None:
        """The records that have changed, each with all its copies."""
        run, state = self._run, self._run.state
        self._follow(state.records, run.about.record_rules)
        brings_all_copies = not (state.records.since or state.records.cursor)
        for documents in self._pages("records", state.records, self._feed.records):
            self._store.records(documents)
        if brings_all_copies:
            self._follow(state.copies, run.about.copy_rules)
            state.copies.restart(state.records.since)

    def pull_copies(self, feed: QueryFeed) -> None:
        """The copies that have changed, and those that a hold or a transfer has moved unmarked."""
        run, started = self._run, now()
        self._follow(run.state.copies, run.about.copy_rules)
        for rows in self._pages("copies", run.state.copies, feed.copies):
            self._store.copies(rows)
        if away := feed.away(run.state.digests.get("away", "")):
            for ids in batches(list(misplaced(run.database, set(away.rows))), 1_000):
                self._store.copies(feed.copies_named(ids), ids)
            run.state.digests["away"] = away.digest
        with run.database.write() as connection:
            announce_shelves(connection, started)

    def remove_absent(self) -> None:
        """Unlist the titles and copies that the source no longer has."""
        self._store.remove_absent()

    @cached_property
    def _store(self) -> CatalogStore:
        from bookwheel.sync.storing import CatalogStore

        return CatalogStore(self._run, self._feed)

    def _follow(self, bookmark: Bookmark, source_rules: str) -> None:
        """Read everything again if it would be read differently."""
        rules = self._run.database.secret.derive(
            "rules", f"{self._codes}{source_rules}".encode(), 8
        )
        if bookmark.rules != rules.hex():
            bookmark.rules = rules.hex()
            bookmark.restart(0)

    def _pages[T](
        self, what: str, bookmark: Bookmark, read: Callable[[int, str], Page[T]]
    ) -> Iterator[list[T]]:
        """The rest of a pass that broke off, if any, and then a new one."""
        if bookmark.cursor:
            try:
                yield from self._pass(what, bookmark, read)
            except ExpiredCursorError:
                bookmark.restart(bookmark.since)
        bookmark.began = self._run.about.now
        yield from self._pass(what, bookmark, read)

    def _pass[T](
        self, what: str, bookmark: Bookmark, read: Callable[[int, str], Page[T]]
    ) -> Iterator[list[T]]:
        done = 0
        for rows, cursor in pages(lambda cursor: read(bookmark.since, cursor), bookmark.cursor):
            if rows:
                self._run.progress(f"Pulling {what}", done := done + len(rows), 0)
                yield rows
            if cursor:
                bookmark.cursor = cursor
                self._run.save()
        bookmark.restart(bookmark.began - OVERLAP_SECONDS)
