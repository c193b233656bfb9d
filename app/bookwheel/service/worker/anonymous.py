"""Callers without a credential get what the others leave of a worker.

They are limited as one group, not by address, so it holds behind any proxy and for any crawler.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bookwheel.errors import RateLimitedError

_AT_ONCE = 2
_SHARE = 0.25
"""Of a worker's time, for making their pages while others are calling."""
_CALLING_SECONDS = 1.0
_LONGEST_WAIT_SECONDS = 3.0


class AnonymousShare:
    """The share of a worker that callers without a credential may use."""

    def __init__(self) -> None:
        self._door, self._making = asyncio.Semaphore(_AT_ONCE), asyncio.Lock()
        self._others_until = 0.0

    def note_other_caller(self) -> None:
        """Note that someone with a credential is calling, so that the others give way."""
        self._others_until = time.monotonic() + _CALLING_SECONDS

    @asynccontextmanager
    async def entry(self) -> AsyncIterator[None]:
        """For the database query that each request begins with."""
        async with self._door:
            yield
            if time.monotonic() < self._others_until:
                await asyncio.sleep(0)  # on SQLite, nothing else would let them in

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """For making a reply that is not cached: one at a time, with rests between."""
        try:
            async with asyncio.timeout(_LONGEST_WAIT_SECONDS):
                await self._making.acquire()
        except TimeoutError:
            raise RateLimitedError("Too many visitors are asking at once. Wait a moment.") from None
        started = time.monotonic()
        try:
            yield
        finally:
            ended = time.monotonic()
            rest = (ended - started) * (1 / _SHARE - 1) if ended < self._others_until else 0
            asyncio.get_running_loop().call_later(rest, self._making.release)
