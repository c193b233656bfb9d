"""Several workers under gunicorn, which forks them and replaces any that dies or hangs."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

from fastapi import FastAPI
from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter
from uvicorn_worker import UvicornWorker

from bookwheel.api.connections import DRAIN_SECONDS, UVICORN

_HUNG_SECONDS = 120
_RETRY_SECONDS = 2


class Supervisor(BaseApplication):  # type: ignore[misc]
    def __init__(
        self, make_app: Callable[[], FastAPI], host: str, port: int, workers: int, folder: Path
    ) -> None:
        self.load = make_app
        self._options = {
            "bind": f"[{host}]:{port}" if ":" in host else f"{host}:{port}",
            "workers": workers,
            "worker_class": _Worker,
            "worker_tmp_dir": str(folder),
            "timeout": _HUNG_SECONDS,
            "graceful_timeout": DRAIN_SECONDS + 2,
            "loglevel": "warning",
            "control_socket_disable": True,
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)


class _Worker(UvicornWorker):  # type: ignore[misc]
    CONFIG_KWARGS = UVICORN

    def run(self) -> None:
        threading.Thread(target=self._end_with_parent, daemon=True).start()
        try:
            super().run()
        except SystemExit as stop:
            if stop.code != Arbiter.WORKER_BOOT_ERROR:
                raise
            # That status would stop the healthy workers too. The database may just be away.
            time.sleep(_RETRY_SECONDS)
            sys.exit(1)

    def _end_with_parent(self) -> None:
        while os.getppid() == self.ppid:
            time.sleep(0.5)
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(self.cfg.graceful_timeout)
        os._exit(1)
