"""Bookwheel as users run it: the API under uvicorn, and the command line."""

import asyncio
import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import uvicorn

from bookwheel.settings import Settings
from tests.support.forks import Fork
from tests.support.servers import free_port, wait_until


class _PromptServer(uvicorn.Server):
    async def main_loop(self):
        """uvicorn's own looks only ten times a second whether to stop."""
        while not await self.on_tick(1):
            await asyncio.sleep(0.01)


@contextmanager
def serving(app):
    """Run an ASGI app in a thread, and give its address."""
    port = free_port()
    config = uvicorn.Config(app, port=port, log_config=None, access_log=False, ws="none")
    server = _PromptServer(config)
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    try:
        wait_until(lambda: server.started or not thread.is_alive())
        assert server.started
        yield f"http://127.0.0.1:{port}"
    finally:
        server.should_exit = True
        thread.join(30)


def client(url, credential=None):
    headers = {"Authorization": f"Bearer {credential}"} if credential else {}
    return httpx.Client(base_url=url, headers=headers, timeout=30, trust_env=False, verify=False)


def production(folder, postgres, redis=None, url=None):
    """Settings for these servers and, without a `url`, a new database."""
    return Settings(
        data_dir=folder,
        database_url=url or postgres.new_database(),
        redis_url=redis and redis.url,
        secret="a secret for the tests alone",
    )


def environment(settings, **more):
    """The variables under which a process uses the same stores as `settings`."""
    hidden = {name: getattr(settings, name) for name in ("database_url", "redis_url", "secret")}
    values = {name: value.get_secret_value() for name, value in hidden.items() if value}
    values |= {"data_dir": settings.data_dir} | more
    inherited = {
        name: value for name, value in os.environ.items() if not name.startswith("BOOKWHEEL_")
    }
    return inherited | {f"BOOKWHEEL_{name.upper()}": str(value) for name, value in values.items()}


def command(*words):
    return [sys.executable, "-m", "bookwheel", *map(str, words)]


def launch(settings, words, stdout, stderr, **more):
    """Start the command line, with its output added to two files. Benchmarks get no head start."""
    variables = environment(settings, **more)
    if "PYTEST_CURRENT_TEST" in os.environ:
        return Fork(words, variables, stdout, stderr)
    with stdout.open("ab") as out, stderr.open("ab") as err:
        return subprocess.Popen(command(*words), env=variables, stdout=out, stderr=err)


def bookwheel(settings, *words, check=True, **more):
    """Run the command line to its end."""
    with TemporaryDirectory() as folder:
        files = Path(folder, "stdout"), Path(folder, "stderr")
        status = launch(settings, words, *files, **more).wait()
        result = subprocess.CompletedProcess(command(*words), status, *map(Path.read_text, files))
    assert "Traceback" not in result.stderr, result.stderr
    assert not check or result.returncode == 0, result.stderr
    return result


@contextmanager
def server_process(settings, log, *words, host="127.0.0.1", port=None, **more):
    """`bookwheel serve`, with its output in the file `log`. Gives the process and its address."""
    port = port or free_port()
    url, words = f"http://{host}:{port}", ("serve", "--host", host, "--port", port, *words)
    with client(url) as http:
        process = launch(settings, words, log, log, **more)
        try:
            wait_until(
                lambda: process.poll() is not None or http.get("/readyz"), 600, httpx.TransportError
            )
            assert process.poll() is None, log.read_text()
            yield process, url
        finally:
            process.terminate()
            process.wait(30)
