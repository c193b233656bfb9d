"""Calls to the store from a server. Each kind has a lane, so that none can hold up another."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from bookwheel.errors import BusyError, UnavailableError
from bookwheel.service.worker.jobs import in_thread
from bookwheel.store.db.database import Database, impatient
from bookwheel.store.patrons.reads import Reads

_LONGEST_CALL_SECONDS = 60
_PULSE_SECONDS = 0.5


class Lane:
    """Runs `function(database, ...)` in a thread, for as long as the database is alive.

    A call that meets a lock, as during an import, gives its thread and connection back. It then
    takes turns with the others that wait, in one place that is kept for them.
    """

    def __init__(self, database: Database, reads: Reads, width: int) -> None:
        self._database, self._reads = database, reads
        self._fresh, self._waiting = asyncio.Semaphore(width), asyncio.Semaphore(1)

    async def __call__[T](self, function: Callable[..., T], *arguments: Any, **options: Any) -> T:
        def call() -> T:
            with impatient():
                return function(self._database, *arguments, **options)

        turn = self._fresh
        with suppress(TimeoutError):
            async with asyncio.timeout(_LONGEST_CALL_SECONDS):
                while True:
                    with suppress(BusyError):
                        async with turn:
                            return await self._watched(call)
                    turn = self._waiting
        raise UnavailableError("The database is busy. Try again shortly.")

    async def _watched[T](self, call: Callable[[], T]) -> T:
        await self._reads.patron_state(None)
        task = asyncio.create_task(in_thread(call))
        try:
            while not (await asyncio.wait([task], timeout=_PULSE_SECONDS))[0]:
                await self._reads.patron_state(None)
            return task.result()
        finally:
            task.cancel()
