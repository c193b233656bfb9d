"""Requests to a library system, each within a time and a size."""

import time
from importlib.metadata import version
from typing import Any

import httpx

from bookwheel.errors import SourceError
from bookwheel.sync.feeds.base import too_slow

_MOST_BYTES = 256 << 20


class Web:
    """A client that follows no redirect, since a request may carry a secret."""

    def __init__(self, name: str, seconds: float, headers: dict[str, str] | None = None) -> None:
        self._name, self._seconds = name, seconds
        ours = {"User-Agent": f"Bookwheel/{version('bookwheel')}"} | (headers or {})
        self._client = httpx.Client(headers=ours, timeout=seconds)

    def ask(
        self, method: str, url: str | httpx.URL, **options: Any
    ) -> tuple[httpx.Response, bytes]:
        """The reply and its body, whatever its status but a redirect."""
        deadline, body = time.monotonic() + self._seconds, bytearray()
        try:
            with self._client.stream(method, url, **options) as reply:
                for chunk in reply.iter_bytes():
                    body += chunk
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("too slow")
                    if len(body) > _MOST_BYTES:
                        raise SourceError(f"{self._name} sent over {_MOST_BYTES >> 20} MB at once.")
        except httpx.TimeoutException:
            raise too_slow(self._name, self._seconds) from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise SourceError(
                f"{self._name} cannot be reached, or broke off ({str(error)[:200]}). "
                "Check that it is running, and BOOKWHEEL_SOURCE_URL."
            ) from None
        if reply.next_request:
            moved = reply.next_request.url.copy_with(query=None, userinfo=b"")
            raise SourceError(f"{self._name} redirects to {moved}. Check BOOKWHEEL_SOURCE_URL.")
        return reply, bytes(body)

    def close(self) -> None:
        """Hang up."""
        self._client.close()
