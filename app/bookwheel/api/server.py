"""Run the application: in this process under uvicorn, or in several under gunicorn."""

import gc
import sys

import orjson
import structlog
import uvicorn
from fastapi import FastAPI
from threadpoolctl import threadpool_limits

from bookwheel.api.app import create_app
from bookwheel.api.connections import UVICORN
from bookwheel.cache.redis import RedisCache
from bookwheel.errors import SettingsError
from bookwheel.service.worker.runtime import prepare
from bookwheel.settings import Settings
from bookwheel.store.db.connect import open_database


def serve(settings: Settings, host: str, port: int, workers: int) -> None:
    # Fail here with one line, rather than in each worker with a traceback.
    if settings.redis_url:
        RedisCache(settings.redis_url.get_secret_value())
    with open_database(settings) as database:
        prepare(database)
    gc.freeze()  # or each full collection would go through the libraries, which workers share
    gc.set_threshold(20_000)

    def worker_app() -> FastAPI:
        prepare_process()
        return create_app(settings, "ignore")  # a late worker must not store an outdated policy

    if workers == 1:
        run(worker_app(), host, port)
    elif sys.platform == "win32":
        raise SettingsError("Windows runs one worker. Leave out --workers.")
    else:
        from bookwheel.api.workers import Supervisor

        Supervisor(worker_app, host, port, workers, settings.data_dir).run()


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


def run(app: FastAPI, host: str, port: int) -> None:
    uvicorn.run(app, host=host, port=port, **UVICORN)
