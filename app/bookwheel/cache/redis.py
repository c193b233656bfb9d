"""Redis, with deadlines so short that its failure costs a page almost nothing."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

import structlog
from redis.asyncio import Connection, ConnectionPool
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError, ResponseError

from bookwheel.batching import Batched
from bookwheel.errors import SettingsError

_TIMEOUT_SECONDS = 0.15
_COOL_DOWN_SECONDS = 2.0
_PREFIX = b"bookwheel:"

log = structlog.get_logger()


class RedisCache:
    """On bare connections, which spares each command the client's and the pool's bookkeeping."""

    def __init__(self, url: str) -> None:
        try:
            # The client's own timeouts cost a task for each command, so we keep the time.
            pool = ConnectionPool.from_url(url, socket_timeout=None, retry=Retry(NoBackoff(), 0))
            self._another: Callable[[], Connection] = pool.make_connection
            self._idle = [self._another()]  # type: ignore[no-untyped-call]
        except TypeError, ValueError:
            raise SettingsError("BOOKWHEEL_REDIS_URL must look like redis://host:6379/0.") from None
        self._resting_until, self._value_of = 0.0, Batched(self._values)

    async def get(self, key: bytes) -> bytes | None:
        return await self._value_of(_PREFIX + key)

    async def set(self, key: bytes, value: bytes, seconds: int) -> None:
        await self._command(b"SET", _PREFIX + key, value, b"EX", seconds)

    async def close(self) -> None:
        while self._idle:
            await self._idle.pop().disconnect(nowait=True)

    async def _values(self, keys: list[bytes]) -> list[bytes | None]:
        return await self._command(b"MGET", *keys) or [None] * len(keys)

    async def _command(self, *words: bytes | int) -> Any:
        if time.monotonic() < self._resting_until:
            return None
        connection = self._idle.pop() if self._idle else self._another()
        try:
            async with _deadline():
                await connection.send_command(*words)
                reply = await connection.read_response()
        except ResponseError:  # full, or a key of the wrong type: the server itself is well
            reply = None
        except (RedisError, OSError) as error:
            log.warning("cache out of reach", error=type(error).__name__)
            self._resting_until = time.monotonic() + _COOL_DOWN_SECONDS
            await connection.disconnect(nowait=True)
            await self.close()  # after a restart the others are dead too
            return None
        self._idle.append(connection)
        return reply


@asynccontextmanager
async def _deadline() -> AsyncIterator[None]:
    """In two halves, so that a reply which waited while we were busy is not taken for silence."""
    loop = asyncio.get_running_loop()
    async with asyncio.timeout(None) as timeout:
        halfway = loop.call_later(
            _TIMEOUT_SECONDS / 2, lambda: timeout.reschedule(loop.time() + _TIMEOUT_SECONDS / 2)
        )
        try:
            yield
        finally:
            halfway.cancel()
