"""Work that a server does in the background."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from typing import Any

import structlog
from anyio import to_thread

_PATIENCE_SECONDS = 1.5
"""How long after a run's start requests wait for it, before they go on with what we have."""
_REST_SECONDS = 2.0
"""After a failure, or every request would start it again and wait for it."""

log = structlog.get_logger()


class Job:
    """At most one run is under way."""

    def __init__(self, name: str, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        self._name, self._work = name, work
        self._task: asyncio.Task[None] | None = None
        self._resting_until = 0.0
        self._failed = False
        self.started = time.monotonic()

    @property
    def is_stuck(self) -> bool:
        """Whether the last run failed, or the present one has outlasted our patience."""
        running = self._task is not None and not self._task.done()
        return self._failed or (running and time.monotonic() >= self.started + _PATIENCE_SECONDS)

    def start(self) -> None:
        """Start a run, unless one is under way or has just failed."""
        if (not self._task or self._task.done()) and time.monotonic() >= self._resting_until:
            self._task, self.started = asyncio.create_task(self._logged()), time.monotonic()

    async def ensure(self, done: Callable[[], bool]) -> None:
        """Run it unless `done`. A run that is under way may have begun too early to count."""
        if not done() and await self._ended() and not done():
            self.start()
            await self._ended()

    async def stop(self) -> None:
        """Give the present run a moment to end, then cancel it."""
        await self._ended()
        if self._task:
            self._task.cancel()

    async def _ended(self) -> bool:
        """Whether the present run has ended, or does within our patience."""
        task = self._task  # another request may start the next before we wake
        patience = self.started + _PATIENCE_SECONDS - time.monotonic()
        if task and not task.done() and patience > 0:
            await asyncio.wait([task], timeout=patience)
        return not task or task.done()

    async def _logged(self) -> None:
        try:
            await self._work()
            self._failed = False
        except Exception as error:
            self._failed = True
            log.error("background work failed", job=self._name, error=type(error).__name__)
            self._resting_until = time.monotonic() + _REST_SECONDS


async def in_thread[T](function: Callable[..., T], *arguments: Any) -> T:
    """A thread that is stuck on a frozen database must not hold up a reply or a shutdown."""
    return await to_thread.run_sync(function, *arguments, abandon_on_cancel=True)
