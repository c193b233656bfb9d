"""`bookwheel demo`, run as a user runs it, beside a real library's settings."""

import os
import subprocess
from contextlib import contextmanager
from types import SimpleNamespace

from httpx import TransportError

from tests.support.running import client, command
from tests.support.servers import free_port, wait_until


@contextmanager
def running_demo(tmp_path_factory):
    home, temporary = tmp_path_factory.mktemp("library"), tmp_path_factory.mktemp("temporary")
    (home / "bookwheel.toml").write_text("opt_in = true\nnot_a_setting = 1\n")
    theirs = {
        "BOOKWHEEL_CONFIG": str(home / "bookwheel.toml"),
        "BOOKWHEEL_DATA_DIR": str(home / "data"),
        "BOOKWHEEL_DATABASE_URL": f"sqlite:///{home}/library.db",
        "BOOKWHEEL_REDIS_URL": "not an address",
        "BOOKWHEEL_SECRET": "too short",
        "TMPDIR": str(temporary),
    }
    port, log = free_port(), tmp_path_factory.mktemp("output") / "log"
    url = f"http://127.0.0.1:{port}"
    with log.open("w") as output, client(url) as http:
        words = command("demo", "--port", port)
        process = subprocess.Popen(words, cwd=home, env=os.environ | theirs, stderr=output)
        try:
            wait_until(
                lambda: process.poll() is not None or http.get("/readyz"), 600, TransportError
            )
            assert process.poll() is None, log.read_text()
            yield SimpleNamespace(url=url, port=port, http=http, said=log.read_text(), home=home)
        finally:
            process.terminate()
            process.wait(30)
    assert not list(temporary.glob("bookwheel*"))
