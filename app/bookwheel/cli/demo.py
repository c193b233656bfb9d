"""`bookwheel demo`."""

import logging
import signal
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from bookwheel.cli.serving import Host, Port, address, check_address
from bookwheel.cli.terminal import progress_bars, say
from bookwheel.cli.training import require_torch

if TYPE_CHECKING:
    from bookwheel.store.db.database import Database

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
    import structlog

    from bookwheel.api import server
    from bookwheel.api.demo import create_demo, demo_settings
    from bookwheel.sample.library import READERS
    from bookwheel.store.db.connect import open_database
    from bookwheel.store.keys import add_key

    check_address(host, port)
    say("Loading a sample library and training on it ...")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that the folder is removed then too
    with TemporaryDirectory(prefix="bookwheel-demo-") as folder:
        settings = demo_settings(Path(folder))
        with open_database(settings) as database:
            _stock_and_train(database)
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


def _stock_and_train(database: "Database") -> None:
    from bookwheel.ingest.load import import_files
    from bookwheel.ingest.options import ImportOptions
    from bookwheel.sample.library import write_sample
    from bookwheel_trainer.training import train_and_publish

    folder = database.settings.data_dir
    write_sample(folder)
    with progress_bars() as progress:
        import_files(database, "titles", [folder / "titles.csv"], ImportOptions(), progress)
        import_files(database, "loans", [folder / "loans.csv"], ImportOptions(), progress)
        train_and_publish(database, None, progress)
