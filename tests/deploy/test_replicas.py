"""Two replicas behind nginx with deploy/nginx.conf. They share Postgres and Redis, and no disk."""

import json
import os
import shutil
import signal
import socket
import socketserver
import struct
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import quote

import httpx
import pytest

from bookwheel.progress import silent
from bookwheel.store.keys import add_key
from bookwheel_trainer.training import train_and_publish
from tests.support.pages import page, shown
from tests.support.running import client, server_process
from tests.support.servers import free_port, wait_until

CONFIG = Path(__file__).parents[2] / "deploy" / "nginx.conf"
NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
HOSTS = ("127.0.0.2", "127.0.0.3")

pytestmark = pytest.mark.skipif(
    not NGINX, reason="Left out the proxy suite. To run it: apt-get install nginx-light"
)


@contextmanager
def name_server(addresses):
    """Stands in for Docker's: any name has the addresses that the list holds at the time."""

    def answer(request, asker, _):
        query, channel = request
        records = [
            b"\xc0\x0c" + struct.pack("!HHIH", 1, 1, 600, 4) + socket.inet_aton(a)
            for a in addresses
        ]
        header = query[:2] + struct.pack("!5H", 0x8180, 1, len(records), 0, 0)
        channel.sendto(header + query[12:] + b"".join(records), asker)

    with socketserver.UDPServer(("127.0.0.1", 0), answer) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_address[1]
        server.shutdown()


@contextmanager
def running(words, log):
    with log.open("ab") as output:
        process = subprocess.Popen(words, stdout=output, stderr=output)
    try:
        yield process
    finally:
        process.terminate()
        process.wait(30)


def local_config(folder, dns_port, api_port, port):
    """Only addresses and folders differ from what is deployed."""
    text = CONFIG.read_text()
    for deployed, local in {
        "/tmp/": f"{folder}/",
        "resolver 127.0.0.11": f"resolver 127.0.0.1:{dns_port}",
        "api:8000": f"api:{api_port}",
        "listen 8080": f"listen 127.0.0.1:{port}",
    }.items():
        assert deployed in text
        text = text.replace(deployed, local)
    (folder / "nginx.conf").write_text(text)
    return folder / "nginx.conf"


@pytest.fixture
def settings(postgres_settings):
    return postgres_settings


@pytest.fixture
def site(town, tmp_path):
    train_and_publish(town, "lightgcn", silent)
    key, api_port, port = add_key(town, "tests", "catalog"), free_port(), free_port()
    site = SimpleNamespace(listed=[HOSTS[0]], log=tmp_path / "proxy.log", processes=[], replicas=[])
    with ExitStack() as stack:
        for host in HOSTS:
            place = {"host": host, "port": api_port, "data_dir": tmp_path / host}
            process, url = stack.enter_context(
                server_process(town.settings, tmp_path / "api.log", **place)
            )
            site.processes.append(process)
            site.replicas.append(stack.enter_context(client(url, key)))
        config = local_config(
            tmp_path, stack.enter_context(name_server(site.listed)), api_port, port
        )
        stack.enter_context(
            running([NGINX, "-e", "stderr", "-c", config, "-g", "daemon off;"], site.log)
        )
        site.proxy = stack.enter_context(client(f"http://127.0.0.1:{port}", key))
        wait_until(lambda: site.proxy.get("/readyz").is_success, errors=httpx.TransportError)
        yield site


def lend(http, patron, title):
    loan = {"user_id": patron, "title_id": title, "loaned_at": "2025-05-15T12:00:00Z"}
    http.post("/loans", json=[loan]).raise_for_status()


def test_replicas_agree_and_cover_for_each_other(site, redis):
    first, second = site.replicas
    before = page(first, "mystery-fan-1")
    redis.command("FLUSHALL")
    assert before["personal"]
    assert page(second, "mystery-fan-1") == before == page(site.proxy, "mystery-fan-1")

    lend(first, "mystery-fan-1", shown(before)[0])
    assert shown(before)[0] not in shown(page(second, "mystery-fan-1"))

    # A replica that joins gets requests without a reload of the proxy.
    site.listed.append(HOSTS[1])
    wait_until(lambda: site.proxy.get("/healthz") and HOSTS[1] in site.log.read_text())

    os.kill(site.processes[0].pid, signal.SIGSTOP)
    try:
        with ThreadPoolExecutor(16) as pool:  # the proxy picks a replica at random
            assert all(pool.map(lambda _: page(site.proxy, fill=1), range(16)))
    finally:
        os.kill(site.processes[0].pid, signal.SIGCONT)

    def visit(number):
        if number == 20:
            site.processes[0].terminate()
        if number == 40:
            site.processes[0].wait(30)
        patron = f"fan/{number} é"
        lend(site.proxy, patron, "mystery-1")
        return page(site.proxy, quote(patron, safe=""), fill=1)["personal"]

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(visit, range(60)))

    too_large = site.proxy.post("/loans", content=bytes(2 << 20))
    assert (too_large.status_code, too_large.json()["status"]) == (413, 413)
    assert site.proxy.get("/metrics").status_code == 404

    site.processes[1].terminate()
    site.processes[1].wait(30)
    nobody = site.proxy.get("/users/mystery-fan-1/carousels")
    assert (nobody.status_code, nobody.json()["status"]) == (503, 503)
    assert nobody.headers["Retry-After"]

    wait_until(lambda: '"status":"503"' in site.log.read_text())
    log = site.log.read_text()
    assert "fan" not in log
    assert "/users" not in log
    entries = [json.loads(line) for line in log.splitlines() if line.startswith("{")]
    assert {"502, 200", "504, 200"} <= {entry["replica_statuses"] for entry in entries}
