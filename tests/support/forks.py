"""The command line in a process of its own, without the seconds that its imports take."""

import gc
import multiprocessing
import os
import signal
import sys
from itertools import count

from sqlalchemy import Engine, event

from bookwheel.cli.main import main

_LOADED = multiprocessing.get_context("forkserver")
_LOADED.set_forkserver_preload(
    [
        "alembic.command",
        "bookwheel.cli.main",
        "bookwheel.ingest.load",
        "bookwheel.service.worker.runtime",
        "bookwheel_trainer.evaluation.report",
        "bookwheel_trainer.training",
        "fastapi",
    ]
)


class Fork(_LOADED.Process):
    """Handled like a `Popen`. With `killed_at`, it gets `kill -9` before that SQL statement."""

    def __init__(self, words, variables, stdout, stderr, killed_at=None):
        super().__init__(target=_run, args=(words, variables, stdout, stderr, killed_at))
        self.start()

    def poll(self):
        return self.exitcode

    def wait(self, seconds=None):
        self.join(seconds)
        assert self.exitcode is not None, "still running"
        return self.exitcode


def _run(words, variables, stdout, stderr, killed_at):
    gc.freeze()  # a collection would copy all the memory that we share
    for descriptor, path in ((1, stdout), (2, stderr)):
        with path.open("ab") as file:
            os.dup2(file.fileno(), descriptor)
    os.environ.clear()
    os.environ.update(variables)
    statements = count()

    def maybe_die(*_):
        if next(statements) == killed_at:
            signal.raise_signal(signal.SIGKILL)

    for moment in ("before_cursor_execute", "commit"):
        event.listen(Engine, moment, maybe_die)
    sys.argv = ["bookwheel", *map(str, words)]
    main()
