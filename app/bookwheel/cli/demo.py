"""`bookwheel demo` and `bookwheel simulate`: libraries to try Bookwheel on."""

import logging
import signal
import sys
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from bookwheel.cli.serving import Host, Port, address, check_address
from bookwheel.cli.terminal import progress_bars, say
from bookwheel.cli.training import logged_training, require_torch

_WELCOME = """
The sample catalog:  {address}/
The API's reference: {address}/docs
The staff console:   {address}/staff
  with the key {staff_key}

Try the API:
  curl -H 'Authorization: Bearer {catalog_key}' '{address}/users/{reader}/carousels?fill=1'

Press Ctrl+C to stop. Nothing is kept."""


def demo(host: Host = "127.0.0.1", port: Port = 8000) -> None:
    """Serve a sample library and its catalog page. Your own data and settings are not used."""
    require_torch()
    check_address(host, port)
    say("Loading a sample library and training on it ...")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that the folder is removed then too
    import structlog

    from bookwheel.api import server
    from bookwheel.api.demo import create_demo, demo_settings
    from bookwheel.ingest.load import import_files
    from bookwheel.ingest.options import ImportOptions
    from bookwheel.sample.library import READERS, write_sample
    from bookwheel.sample.shelves import write_shelves
    from bookwheel.store.db.connect import open_database
    from bookwheel.store.keys import add_key

    with TemporaryDirectory(prefix="bookwheel-demo-") as folder:
        settings = demo_settings(Path(folder))
        write_sample(Path(folder))
        with open_database(settings) as database, progress_bars() as progress:
            for kind in ("titles", "loans"):
                file = Path(folder, f"{kind}.csv")
                import_files(database, kind, [file], ImportOptions(), progress)
            logged_training(database, progress)
            write_shelves(Path(folder))
            for kind, name in (("titles", "details"), ("copies", "copies")):
                import_files(database, kind, [Path(folder, f"{name}.csv")])
            welcome = _WELCOME.format(
                address=address(host, port),
                catalog_key=add_key(database, "demo catalog", "catalog"),
                staff_key=add_key(database, "demo staff", "staff"),
                reader=READERS[0].user_id,
            )
        server.prepare_process()
        # A line for each request would soon scroll the keys away.
        structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.WARNING))
        app = create_demo(settings, READERS)
        say(welcome)
        server.run(app, host, port)


def simulate(
    out: Annotated[Path, typer.Option(file_okay=False, help="For titles.csv and loans.csv.")],
    patrons: Annotated[int, typer.Option(help="Each has at least one loan.")] = 5_539,
    titles: Annotated[int, typer.Option(help="Some are editions of one work.")] = 52_596,
    loans: Annotated[int, typer.Option(help="Spread over three years.")] = 125_069,
    seed: Annotated[int, typer.Option(min=0, help="With --end, it fixes the files.")] = 0,
    end: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d"], help="Loans lead up to this day. [default: today]"),
    ] = None,
) -> None:
    """Invent a library of any size, to try Bookwheel on or to measure it."""
    from bookwheel.sample.simulation import write_simulation

    with progress_bars() as progress:
        write_simulation(out, patrons, titles, loans, seed, end.date() if end else None, progress)
    say(f"Wrote {titles:,} titles and {loans:,} loans by {patrons:,} patrons to {out}.")
