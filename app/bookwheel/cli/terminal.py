"""What all commands share: the database, messages and progress, on standard error."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import typer

from bookwheel.progress import Progress

if TYPE_CHECKING:
    from bookwheel.store.db.database import Database
    from bookwheel.store.db.policy import PolicyUse

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def say(message: str) -> None:
    typer.echo(printable(message), err=True)


def is_first_process() -> bool:
    """Under torchrun, only that one speaks for the run."""
    return os.environ.get("RANK", "0") == "0"


def printable(text: str) -> str:
    r"""With control characters spelled out, since a file's text must not steer the terminal.

    >>> printable("Brontë\x1b[2J")
    'Brontë\\x1b[2J'
    """
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


@contextmanager
def database(policy: PolicyUse = "try") -> Iterator[Database]:
    from bookwheel.settings import load_settings
    from bookwheel.store.db.connect import open_database

    with open_database(load_settings(), policy) as opened:
        yield opened


def keep_policy(opened: Database) -> None:
    """Store the settings' policy for every process, and say what changed."""
    from bookwheel.store.db import policy

    if changed := policy.keep_policy(opened):
        say(f"Stored for every process: {', '.join(changed)}. See `bookwheel policy`.")


def location(opened: Database) -> str:
    """The database's file or address, without the parts that can hold a password."""
    url = opened.url
    if opened.is_postgres:
        return f"Postgres database {url.database} on {url.host or 'this machine'}"
    return str(url.database)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar for each step on a terminal; in a log, a line as each step begins."""
    from rich import progress as rich
    from rich.console import Console

    console = Console(stderr=True, quiet=not is_first_process())
    name = rich.TextColumn("{task.description}", markup=False)
    columns = (name, rich.BarColumn(), rich.TaskProgressColumn(), rich.TimeElapsedColumn())
    tasks: dict[str, rich.TaskID] = {}
    with rich.Progress(*columns, console=console, disable=not console.is_terminal) as bars:

        def finish_all() -> None:
            for task in bars.tasks:
                bars.update(task.id, total=1, completed=1)

        def show(step: str, done: int, total: int) -> None:
            if (step := printable(step)) not in tasks:
                finish_all()
                tasks[step] = bars.add_task(step, total=total or None)
                if bars.disable:
                    console.out(f"{step} ...", highlight=False)
            bars.update(tasks[step], completed=done, total=total or None)

        yield show
        finish_all()
