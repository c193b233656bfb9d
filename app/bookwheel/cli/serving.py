"""`bookwheel serve`."""

import os
from contextlib import ExitStack
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from bookwheel.cli.terminal import database, location, say

if TYPE_CHECKING:
    from bookwheel.settings import Settings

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
    with ExitStack() as stack:
        if workers > 1:  # before prometheus_client is imported, which is when it looks
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = stack.enter_context(TemporaryDirectory())
        from bookwheel.api import server

        server.check_address(host, port)
        server.serve(_introduced(host, port), host, port, workers)


def _introduced(host: str, port: int) -> "Settings":
    from bookwheel.store.slots import LIVE, read_slots

    with database() as opened, opened.read() as connection:
        trained = LIVE in read_slots(connection)
    say(f"Starting on {address(host, port)}, with /carousels, /staff and /docs.")
    if not trained:
        say(f"No model is in {location(opened)} yet; `bookwheel status` names the next step.")
    if not opened.settings.origins:
        say("The widget works on no other site until `origins` in the settings names it.")
    return opened.settings


def address(host: str, port: int) -> str:
    """What to type into a browser on this machine."""
    name = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}"
