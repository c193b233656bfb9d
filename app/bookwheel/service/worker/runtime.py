"""A worker's hold on the database and the cache, kept current while it runs."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import structlog

from bookwheel.cache import Cache
from bookwheel.cache.memory import MemoryCache
from bookwheel.cache.redis import RedisCache
from bookwheel.engine.carousels.row_types import types_of
from bookwheel.engine.index.shelves import Shelves
from bookwheel.errors import UnavailableError
from bookwheel.service.worker.anonymous import AnonymousShare
from bookwheel.service.worker.calls import Lane
from bookwheel.service.worker.jobs import Job, in_thread
from bookwheel.service.worker.news import News, read_news
from bookwheel.service.worker.snapshot import Arrays, load_snapshot
from bookwheel.settings import Settings
from bookwheel.store.artifacts import indexing
from bookwheel.store.artifacts.index import IndexState
from bookwheel.store.db.connect import open_database
from bookwheel.store.db.database import Database
from bookwheel.store.db.policy import PolicyUse
from bookwheel.store.keys import Key, key_hash
from bookwheel.store.patrons.reads import PatronState, Reads
from bookwheel.store.patrons.rights import enforce_retention

_POLL_SECONDS = 1.0
_RETENTION_SECONDS = 3_600
_BURST_SECONDS = 0.25
"""Changes come in bursts, and one that just misses a large catalog's update waits for two."""

log = structlog.get_logger()


class Runtime:
    """One worker's connections, snapshot and background jobs."""

    def __init__(self, database: Database, cache: Cache, arrays: Arrays) -> None:
        self.database, self.settings, self.secret = database, database.settings, database.secret
        self.cache, self.reads = cache, Reads(database)
        self.visitors_cache = MemoryCache()
        """Apart from the patrons', since anyone can fill it by varying their requests."""
        self.anonymous = AnonymousShare()
        # With their places for waiting calls, and the jobs, these fit in the database's pool.
        self.read, self.write, self.erase = (Lane(database, self.reads, n) for n in (5, 4, 2))
        self._arrays, self.snapshot = arrays, load_snapshot(database, arrays)
        self._reload = Job("reload", self._load)
        self.news, self._listen = News(), Job("news", self._read_news)
        self._index = Job("index", self._index_and_load)
        self._fetch = Job("fetch", self._fetch_and_load)
        self._flush = Job("flush", lambda: in_thread(database.flush_erased))
        self._retention = Job("retention", lambda: in_thread(enforce_retention, database))

    async def patron_state(self, patron_key: bytes | None, *, probe: bool = False) -> PatronState:
        """Look a patron up and, in the same round trip, notice any change to what is shared."""
        patron_state = await self.reads.patron_state(patron_key, probe=probe)
        await self._reload.ensure(lambda: self.snapshot.state.revision == patron_state.revision)
        if len(self._arrays.index.catalog) < indexing.QUICK_TO_INDEX:  # so requests can wait
            await self._listen.ensure(lambda: self.news.pulse == patron_state.pulse)
            await self._fetch.ensure(lambda: self.snapshot.complete)
            await self._index.ensure(
                lambda: self.snapshot.index_state.is_current and self._arrays.index.fits
            )
            return patron_state
        if not self.snapshot.complete:
            self._fetch.start()
        if self.news.pulse != patron_state.pulse:
            self._listen.start()
        return patron_state

    @property
    def shelves(self) -> Shelves:
        """What is on the shelves, unless that is stale."""
        return self.news.fresh_shelves(self.settings.availability_minutes)

    async def find_key(self, credential: str, patron_state: PatronState | None) -> Key | None:
        """The key, unless it has been revoked, even if our snapshot has fallen behind."""
        key = self.snapshot.keys.get(key_hash(self.secret, credential))
        if key and patron_state and patron_state.revision != self.snapshot.state.revision:
            return key if await self.reads.has_key(key.hash) else None
        return key

    async def check_ready(self) -> None:
        """Raise unless this worker reaches the database and picks up its changes."""
        await self.patron_state(None)
        if self._reload.is_stuck:
            raise UnavailableError("This worker cannot pick up changes. See its log.")

    async def watch(self) -> None:
        """Pick up changes, recover from outages and enforce retention, with or without traffic."""
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            try:
                await self.patron_state(None, probe=True)
            except Exception as error:
                log.warning("database out of reach", error=type(error).__name__)
                continue
            if self.snapshot.index_state.is_due:
                self._index.start()
            if time.monotonic() > self._retention.started + _RETENTION_SECONDS:
                self._retention.start()
            if self.database.flush_pending:
                self._flush.start()

    async def close(self) -> None:
        """Stop the jobs and close the connections."""
        loading = (self._index, self._fetch, self._reload, self._listen)
        for job in (*loading, self._flush, self._retention):
            await job.stop()
        await self.reads.close()
        await self.cache.close()

    async def _load(self) -> None:
        self.snapshot = await in_thread(load_snapshot, self.database, self._arrays)

    async def _read_news(self) -> None:
        self.news = await in_thread(read_news, self.database, self.news)

    async def _index_and_load(self) -> None:
        await in_thread(indexing.refresh_if_due, self.database)
        await self._reload.ensure(lambda: False)
        await self._fetch.ensure(lambda: self.snapshot.complete)

    async def _fetch_and_load(self) -> None:
        if len(self._arrays.index.catalog) >= indexing.QUICK_TO_INDEX:
            await asyncio.sleep(_BURST_SECONDS)
        self._arrays = await in_thread(Arrays.fetch, self.database)
        await self._reload.ensure(lambda: False)


@asynccontextmanager
async def start_runtime(settings: Settings, policy: PolicyUse) -> AsyncIterator[Runtime]:
    """A running worker's `Runtime`."""
    url = settings.redis_url
    cache: Cache = RedisCache(url.get_secret_value()) if url else MemoryCache()
    with open_database(settings, policy) as database:
        runtime = Runtime(database, cache, prepare(database))
        watcher = asyncio.create_task(runtime.watch())
        try:
            yield runtime
        finally:
            watcher.cancel()
            await runtime.close()


def prepare(database: Database) -> Arrays:
    """All that must succeed before a worker can serve."""
    types_of(database.settings.page_preset())  # refuses an unknown type of row
    with database.read() as connection:
        state = IndexState.read(connection)
    try:
        enforce_retention(database)
        if not state.is_current:
            indexing.refresh_if_due(database)
    except UnavailableError:  # a full or read-only database can still be served from
        if not state.built.catalog.id:
            raise
    return Arrays.fetch(database)
