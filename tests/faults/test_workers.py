"""The server's processes and connections."""

import asyncio
import os
import shutil
import signal
import socket
import subprocess
import threading
import time
from contextlib import suppress

import httpx
import pytest
import uvicorn

from tests.support.backends import on_postgres
from tests.support.running import client, server_process
from tests.support.servers import free_port, wait_until


def workers_of(process):
    found = subprocess.run(["pgrep", "-P", str(process.pid)], capture_output=True)
    return set(map(int, found.stdout.split()))


def ask(url, path):
    with client(url) as http:  # a new connection, which any worker may take
        return http.get(path).status_code


def refuses(url):
    with suppress(httpx.ConnectError):
        return not ask(url, "/healthz")
    return True


@on_postgres
def test_workers_outlast_a_death_an_outage_and_a_cleaning_but_not_their_parent(
    town, postgres, tmp_path, monkeypatch
):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    with server_process(town.settings, tmp_path / "log", "--workers", 2) as (process, url):
        ours = workers_of(process)
        try:
            wait_until(lambda: len(ours.union(workers_of(process))) == 2)
            time.sleep(1)  # for both to be ready
            dying, healthy = ours = workers_of(process)
            shutil.rmtree(temporary)
            assert {ask(url, path) for path in ("/carousels", "/metrics", "/docs") * 4} == {200}

            postgres.stop()
            try:
                os.kill(dying, signal.SIGKILL)
                wait_until(lambda: (ours.update(workers_of(process)), len(ours) > 3)[1])
                assert {ask(url, "/carousels") for _ in range(6)} == {200}
            finally:
                postgres.start()
            assert process.poll() is None
            os.kill(healthy, signal.SIGSTOP)  # so that only its new fellow can answer
            assert ask(url, "/readyz") == 200
            os.kill(healthy, signal.SIGCONT)

            ours |= workers_of(process)
            process.kill()
            assert wait_until(lambda: refuses(url), 15, httpx.TransportError)
        except BaseException:
            for worker in ours:
                with suppress(ProcessLookupError):
                    os.kill(worker, signal.SIGKILL)
            raise


@pytest.fixture
def impatient_port(monkeypatch):
    """A server with our handling of connections, which reads only the body of a PUT."""
    from bookwheel.api import connections

    async def app(scope, receive, send):
        if scope["method"] == "PUT":
            while (await receive()).get("more_body"):
                pass
        if scope["path"] == "/slow":
            await asyncio.sleep(0.8)
        await send({"type": "http.response.start", "status": 204})
        await send({"type": "http.response.body"})

    monkeypatch.setattr(connections, "REQUEST_SECONDS", 0.4)
    options = connections.UVICORN | {"timeout_keep_alive": 1, "lifespan": "off"}
    server = uvicorn.Server(uvicorn.Config(app, port=free_port(), log_config=None, **options))
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    wait_until(lambda: server.started)
    yield server.config.port
    server.should_exit = True
    thread.join(30)


@pytest.mark.parametrize(
    "pieces",
    [
        [],
        [b"GET / HTTP/1.1\r\n", *[b"A: b\r\n"] * 100],
        [b"PUT / HTTP/1.1\r\nContent-Length: 500\r\n\r\n", *[b"x"] * 100],
        [b"GET / HTTP/1.1\r\n\r\n", *[b"\r\n"] * 100],
        [b"POST / HTTP/1.1\r\nContent-Length: 1\r\n\r\n", b"x"],
    ],
    ids=["silent", "dripping head", "dripping body", "blank lines", "idle after an early reply"],
)
def test_a_connection_that_finishes_no_request_is_dropped(impatient_port, pieces):
    line = socket.create_connection(("127.0.0.1", impatient_port), timeout=4)
    started = time.monotonic()
    with line, suppress(ConnectionError):
        for piece in pieces:
            line.sendall(piece)
            time.sleep(0.1)
        while line.recv(1_000):
            pass
    assert time.monotonic() - started < 5


def test_a_slow_reply_is_not_cut_off(impatient_port):
    assert ask(f"http://127.0.0.1:{impatient_port}", "/slow") == 204
