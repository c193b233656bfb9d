"""What surrounds every request: limits, a request id, one log line and one measurement."""

import os
import time
import traceback
from functools import cache

import structlog
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bookwheel.api.problems import problem
from bookwheel.service.metrics import LATENCY

MAX_BODY_BYTES = 1 << 20
MAX_HEAD_BYTES = 32 << 10

_METHODS = frozenset(("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"))
_NO_SNIFFING = (b"x-content-type-options", b"nosniff")
_latency = cache(LATENCY.labels)

log = structlog.get_logger()


class Envelope:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, request_id, status = time.perf_counter(), os.urandom(8).hex(), 0

        async def stamped(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                ours = (b"x-request-id", request_id.encode()), _NO_SNIFFING
                message["headers"] = [*message["headers"], *ours]
            await send(message)

        # Route on the path as it was sent, or an id that holds a slash would name another route.
        scope["path"] = scope["raw_path"].decode("latin-1")
        try:
            await (_refusal(scope) or self._app)(scope, receive, stamped)
        except Exception as error:
            # Not the message, which may quote a patron's data.
            frames = [f"{f.filename}:{f.lineno}" for f in traceback.extract_tb(error.__traceback__)]
            log.error(
                "failure", request_id=request_id, error=type(error).__name__, stack=frames[-12:]
            )
            if not status:
                await problem(500, f"See request {request_id} in the log.")(scope, receive, stamped)

        seconds = time.perf_counter() - started
        route = getattr(scope.get("route"), "path_format", "other")
        method = scope["method"] if scope["method"] in _METHODS else "other"
        _latency(method, route, status).observe(seconds)
        milliseconds = round(1_000 * seconds, 1)
        log.info(
            "request",
            request_id=request_id,
            method=method,
            route=route,
            status=status,
            ms=milliseconds,
        )
        return None


def _refusal(scope: Scope) -> ASGIApp | None:
    size = len(scope["raw_path"]) + len(scope["query_string"])
    for name, value in scope["headers"]:
        size += len(name) + len(value)
        if name == b"content-length" and value.isdigit() and float(value) > MAX_BODY_BYTES:
            return problem(413, "A body may have at most 1 MB. Send several smaller requests.")
    if size > MAX_HEAD_BYTES:
        return problem(431, "The address and headers together may have at most 32 kB.")
    return None
