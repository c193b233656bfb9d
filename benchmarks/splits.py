"""A data set with a given test file, imported as a user would and read back as arrays."""

import csv
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.common import CACHE, movielens, write_bare_titles
from benchmarks.libraries import load, simulated, timed
from bookwheel.engine.index.popularity import Index
from bookwheel.progress import silent
from bookwheel.settings import Settings
from bookwheel.store.artifacts.indexing import read_catalog, read_loans
from bookwheel.store.db.connect import open_database
from bookwheel_trainer.dataset import Dataset
from bookwheel_trainer.evaluation.loans import read_test
from bookwheel_trainer.evaluation.splits import HeldOut, Split, at_cut, given, newest
from bookwheel_trainer.training import with_text


class Imported(NamedTuple):
    settings: Settings
    folder: Path
    data: Dataset
    split: Split
    held_out: HeldOut
    import_seconds: float


@contextmanager
def imported(name, data_folder):
    """With `-cut` after its name, all of a set's loans are split on one day.

    The simulated town has no test file, and its patrons' newest loans stand in for one.
    """
    name, cut, _ = name.partition("-cut")
    makers = {"movielens": movielens, "simulated": lambda: simulated("town")}
    folder = makers[name]() if name in makers else data_folder / name
    test = folder / "test.csv"
    is_given = test.exists() and not cut
    titles = folder / "titles.csv"
    if not titles.exists():
        titles = CACHE / f"{name}-titles.csv"
        write_bare_titles(titles, (title for _, title in pairs(folder / "train.csv")))
    with TemporaryDirectory() as scratch:
        settings = Settings(data_dir=scratch)
        cost = load(settings, titles, folder / ("train.csv" if is_given else "loans.csv"))
        if (folder / "summaries.csv").exists():
            timed(settings, "import", "titles", folder / "summaries.csv")
        with open_database(settings) as database:
            with database.read() as connection:
                catalog, loans = read_catalog(connection), read_loans(database, connection)
            made = at_cut if cut else newest
            split = given(loans, read_test(database, test)) if is_given else made(loans)
            data = Dataset.of(Index.of(catalog, split.train), split.train, settings)
            data = with_text(data, database, silent)
        yield Imported(settings, folder, data, split, HeldOut.of(catalog, split), cost.seconds)


def pairs(path):
    with path.open(encoding="utf-8") as file:
        return [(row["user_id"], row["title_id"]) for row in csv.DictReader(file)]
