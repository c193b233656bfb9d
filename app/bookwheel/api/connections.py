"""How uvicorn treats a connection, with one worker or many."""

import asyncio
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from bookwheel.api.middleware import MAX_HEAD_BYTES

DRAIN_SECONDS = 8
REQUEST_SECONDS = 15
"""For a request to arrive, from its first byte to its last."""


class BoundedProtocol(HttpToolsProtocol):
    """Hangs up on a request that is slow or has a head without end. uvicorn limits neither."""

    _head_bytes: int | None = None
    _hang_up: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._start_clock()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_clock()
        super().connection_lost(exc)

    def data_received(self, data: bytes | memoryview) -> None:
        self._start_clock()
        super().data_received(data)
        if self._head_bytes is not None:
            self._head_bytes += len(data)
            if self._head_bytes > 2 * MAX_HEAD_BYTES:  # up to here it gets a reply that says why
                self.transport.abort()

    def on_message_begin(self) -> None:
        self._start_clock()
        self._head_bytes = 0
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._stop_clock()
        if self.cycle.response_complete:  # refused before its body came, so no other timer runs
            self.on_response_complete()
        super().on_message_complete()

    def _start_clock(self) -> None:
        if not self._hang_up:
            self._hang_up = self.loop.call_later(REQUEST_SECONDS, self.transport.abort)

    def _stop_clock(self) -> None:
        if self._hang_up:
            self._hang_up.cancel()
            self._hang_up = None


UVICORN: dict[str, Any] = {
    "http": BoundedProtocol,
    "ws": "none",
    "access_log": False,  # it would print patrons' ids
    "log_level": "warning",
    "server_header": False,
    "proxy_headers": False,
    # Longer than a proxy's usual minute, so that it never reuses a connection as we close it.
    "timeout_keep_alive": 75,
    "timeout_graceful_shutdown": DRAIN_SECONDS,
}
