"""Run the application under uvicorn."""

import gc
import multiprocessing
import socket
import sys

import orjson
import structlog
import uvicorn
import uvicorn._subprocess
from fastapi import FastAPI
from threadpoolctl import threadpool_limits
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from bookwheel.api.app import create_app
from bookwheel.api.middleware import MAX_BODY_BYTES
from bookwheel.cache.redis import RedisCache
from bookwheel.errors import SettingsError
from bookwheel.service.runtime import prepare
from bookwheel.settings import Settings, load_settings
from bookwheel.store.opening import open_database

_DRAIN_SECONDS = 8
_KEEP_ALIVE_SECONDS = 75
"""Longer than a proxy's usual minute, so that it never reuses a connection as we close it."""


class _BoundedProtocol(HttpToolsProtocol):
    """Hangs up on a request head without end, all of which httptools would keep in memory."""

    _head_bytes: int | None = None

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self._head_bytes is not None:
            self._head_bytes += len(data)
            if self._head_bytes > 2 * MAX_BODY_BYTES:  # `data` may hold the end of a body too
                self.transport.abort()

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        super().on_headers_complete()

    def on_message_begin(self) -> None:
        self._head_bytes = 0
        super().on_message_begin()


def serve(settings: Settings, host: str, port: int, workers: int) -> None:
    # Fail here with one line, rather than in each worker with a traceback.
    if settings.redis_url:
        RedisCache(settings.redis_url.get_secret_value())
    with open_database(settings) as database:
        prepare(database)
    if sys.platform == "linux":
        # Forked workers share the loaded libraries, some 100 MB. uvicorn has no option for it.
        uvicorn._subprocess.spawn = multiprocessing.get_context("fork")  # type: ignore[assignment]
    gc.freeze()  # or each full collection would go through those libraries, and copy them
    gc.set_threshold(20_000)
    run(f"{__name__}:worker_app", host, port, workers)


def worker_app() -> FastAPI:
    prepare_process()
    return create_app(load_settings())


def prepare_process() -> None:
    threadpool_limits(1)  # our matrices are small, and spinning BLAS threads would starve the rest
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.processors.JSONRenderer(orjson.dumps),
        ],
        logger_factory=structlog.BytesLoggerFactory(sys.stderr.buffer),
        cache_logger_on_first_use=True,
    )


def run(app: FastAPI | str, host: str, port: int, workers: int = 1) -> None:
    uvicorn.run(
        app,
        factory=isinstance(app, str),
        host=host,
        port=port,
        workers=workers,
        access_log=False,  # it would print patrons' ids
        log_level="warning",
        server_header=False,
        proxy_headers=False,
        http=_BoundedProtocol,
        ws="none",
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_DRAIN_SECONDS,
    )


def check_address(host: str, port: int) -> None:
    try:
        with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as trial:
            trial.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            trial.bind((host, port))
    except OSError as error:
        raise SettingsError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --host or --port."
        ) from None
