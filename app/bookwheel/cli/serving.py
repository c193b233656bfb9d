"""`bookwheel serve`."""

import os
import shutil
import socket
from typing import Annotated
from urllib.parse import quote

import typer

from bookwheel.cli.terminal import database, keep_policy, location, say
from bookwheel.errors import SettingsError

Host = Annotated[
    str, typer.Option(metavar="HOST", help="Use 0.0.0.0 to be reachable from other machines.")
]
Port = Annotated[int, typer.Option(metavar="PORT", min=1, max=65_535)]


def serve(
    host: Host = "127.0.0.1",
    port: Port = 8000,
    workers: Annotated[
        int, typer.Option(metavar="N", min=1, max=256, help="Processes; at most one for each core.")
    ] = 1,
) -> None:
    """Serve the API, the widget and the staff console."""
    check_address(host, port)
    from bookwheel.store.artifacts.registry import LIVE, read_registry

    with database() as opened, opened.read() as connection:
        trained = LIVE in read_registry(connection)
        keep_policy(opened)
    settings = opened.settings
    say(f"Starting on {address(host, port)}, with /carousels, /staff and /docs.")
    if not trained:
        say(f"No model is in {location(opened)} yet; `bookwheel status` names the next step.")
    if not settings.origins:
        say("The widget works on no other site until `origins` in the settings names it.")

    if workers > 1:  # before prometheus_client is imported, which is when it looks
        # Not in the temporary folder, which may be cleaned under a running server.
        shared = settings.data_dir / "metrics" / quote(f"{host}-{port}")
        shutil.rmtree(shared, ignore_errors=True)
        shared.mkdir(parents=True)
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(shared)
    from bookwheel.api import server

    server.serve(settings, host, port, workers)


def check_address(host: str, port: int) -> None:
    try:
        with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as trial:
            trial.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            trial.bind((host, port))
    except OSError as error:
        raise SettingsError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --host or --port."
        ) from None


def address(host: str, port: int) -> str:
    """What to type into a browser on this machine."""
    name = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}"
