"""A library's own loans: set some aside, train on the rest, and measure what would be served."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from bookwheel.engine.arrays import NOTHING, Array
from bookwheel.engine.index.catalog import Catalog
from bookwheel.engine.index.figures import Loans
from bookwheel.engine.index.popularity import Index
from bookwheel.engine.presets import PRESETS
from bookwheel.engine.rules.curation import Curation
from bookwheel.errors import InvalidInputError, TrainingError
from bookwheel.ingest import load as files
from bookwheel.progress import Progress
from bookwheel.records import PresetName, Strategy
from bookwheel.store.artifacts.indexing import read_catalog, read_loans
from bookwheel.store.artifacts.registry import LIVE, read_experiments, read_registry
from bookwheel.store.catalog.completeness import read_completeness
from bookwheel.store.db.database import Database
from bookwheel.store.db.documents import read_document
from bookwheel.store.patrons.accounts import find_patrons
from bookwheel.times import day_number
from bookwheel_trainer.dataset import Dataset, borrows_between
from bookwheel_trainer.evaluation import splits
from bookwheel_trainer.evaluation.carousels import Figures, measure_pages, plan_pages
from bookwheel_trainer.evaluation.discovery import (
    PickFigures,
    ReadAlikeFigures,
    measure_picks,
    measure_read_alikes,
)
from bookwheel_trainer.evaluation.lists import LENGTHS, score_lists
from bookwheel_trainer.evaluation.scoreboard import Scoreboard, Scores, contenders, with_baselines
from bookwheel_trainer.evaluation.serving import Served
from bookwheel_trainer.evaluation.splits import HeldOut, Split
from bookwheel_trainer.evaluation.summaries import Histogram
from bookwheel_trainer.models.names import trainer_named
from bookwheel_trainer.training import with_text

_BIS_FIELDS = ("author", "genres", "subjects", "audience", "medium", "fiction")
_MIN_PATRONS = 10
_MAX_PATRONS = 10_000
"""A larger library has its lists measured on a sample."""
PAPER = PRESETS["paper"]
BLIND = PAPER.model_copy(update={"predictions": 2 * LENGTHS[-1]})
"""For the random baseline, which neither a patron's audience nor popular top-ups may help."""


class Design(NamedTuple):
    split: str = "newest"
    cut: date | None = None
    test: Path | None = None
    paper_filter: bool = False
    """Keep only patrons with 10 to 50 loans a year."""
    patrons: int = 300
    """How many patrons' pages are measured."""


@dataclass(frozen=True)
class LoanData:
    """What a report says about the loans and the catalog that it was made from."""

    split: str
    today: date
    works: int
    patrons: int
    training_loans: int
    held_out_loans: int
    testable_patrons: int
    tested_patrons: int
    targets: int
    """The held-out works of the tested patrons, without those that they had borrowed before."""
    completeness: dict[str, float]
    """For each field of BIS, the share of the titles that have it."""
    histograms: list[Histogram]


@dataclass(frozen=True)
class Carousels:
    model: str
    preset: PresetName
    patrons: int
    strategies: Figures


@dataclass(frozen=True)
class InUse:
    """What patrons get today, outside an experiment."""

    model: str | None
    strategy: Strategy


@dataclass(frozen=True)
class Evaluation:
    """What was measured on a library's loans."""

    data: LoanData
    scoreboard: Scoreboard
    carousels: Carousels
    """Under the library's own preset."""
    picks: PickFigures
    read_alikes: ReadAlikeFigures
    in_use: InUse


def evaluate_loans(
    database: Database,
    names: list[str],
    design: Design,
    progress: Progress,
    keep: Collection[str] = (),
) -> tuple[Evaluation, dict[str, Served], HeldOut]:
    """The figures; and for further study, the models to `keep` and the sample of patrons."""
    trainers = {name: trainer_named(name) for name in with_baselines(names)}
    settings = database.settings
    progress("Reading the catalog and the loans", 0, 0)
    with database.read() as connection:
        catalog, loans = read_catalog(connection), read_loans(database, connection)
        curation = read_document(connection, "curation", Curation)
        completeness = read_completeness(connection)
        adopted, live = read_experiments(connection).adopted, read_registry(connection).get(LIVE)
    in_use = InUse(live and live.name, adopted.strategy if adopted else "combined")
    preset_name = adopted.preset if adopted else settings.preset
    preset = settings.arm_preset(preset_name) if adopted else settings.page_preset()
    split = _split(database, loans, design)
    testable = HeldOut.of(catalog, split)
    held_out = testable.sample(_MAX_PATRONS, settings.seed)
    if len(held_out.patrons) < (least := 1 if design.test else _MIN_PATRONS):
        raise InvalidInputError(
            f"Evaluating needs at least {least} patron{'s' * (least > 1)} with {split.needs}, and "
            f"there are {len(held_out.patrons)}. Import more; hundreds give firm figures."
        )
    today = split.today(database.policy.zone)
    data = with_text(_training_data(database, catalog, split), database, progress)
    withdrawn = _yet_to_come(data, split.cut) if split.cut else NOTHING

    ours = live.name if live and live.name in names else contenders(names)[0]
    served: dict[str, Served] = {}
    scores: dict[str, Scores] = {}
    for name, trainer in trainers.items():
        report, rules = partial(under, name, progress), BLIND if name == "random" else preset
        model = Served.of(
            trainer.fit(data, report),
            held_out.patrons,
            today,
            predictions=max(rules.predictions, PAPER.predictions),
            curation=curation,
            withdrawn=withdrawn,
            progress=report,
        )
        scores[name] = score_lists(model, rules, held_out, report)
        if name in (ours, *keep):
            served[name] = model

    sample = held_out.sample(design.patrons, settings.seed)
    with threadpool_limits(1, "blas"):
        pages = plan_pages(served[ours], preset, sample, progress)
        own = measure_pages(pages, progress=progress)
        discovery = measure_picks(pages), measure_read_alikes(served[ours], sample)
    by_patron = np.bincount(split.train.patron)
    by_work = np.bincount(catalog.works_of(split.train.title))
    described = LoanData(
        split=split.description,
        today=today,
        works=len(data.index.exact.popular),
        patrons=len(data.loans.patrons()),
        training_loans=len(data.loans),
        held_out_loans=len(split.test),
        testable_patrons=len(testable.patrons),
        tested_patrons=len(held_out.patrons),
        targets=sum(map(len, held_out.works)),
        completeness={name.rstrip("s"): completeness[name] for name in _BIS_FIELDS},
        histograms=[
            Histogram.of_counts("Loans per patron", "Patrons", by_patron),
            Histogram.of_counts("Loans per title that went out", "Titles", by_work),
        ],
    )
    carousels = Carousels(ours, preset_name, len(sample.patrons), own)
    board = Scoreboard.of(names, scores, "ndcg@10")
    return Evaluation(described, board, carousels, *discovery, in_use), served, sample


def under(heading: str, progress: Progress, step: str, done: int, total: int) -> None:
    """A `Progress` step under a heading."""
    progress(f"{heading}: {step}", done, total)


def _split(database: Database, loans: Loans, design: Design) -> Split:
    if design.paper_filter:
        loans = loans.where(borrows_between(loans, 10, 50)[loans.patron])
    if design.test:
        return splits.given(loans, read_test(database, design.test))
    match design.split:
        case "time":
            return splits.at_cut(loans, design.cut, database.policy.zone)
        case "random":
            return splits.at_random(loans)
        case "hundred":
            return splits.hundred_patrons(loans, database.settings.seed)
    return splits.newest(loans)


def read_test(database: Database, path: Path) -> Loans:
    """Patrons whom the database does not know become 0, who has no training loans."""
    rows = files.read_loans(database, path)
    keys = {user: database.secret.patron_key(user) for user in {row.user_id for row in rows}}
    with database.read() as connection:
        found = find_patrons(connection, keys.values())
    numbers = {user: found[key].number for user, key in keys.items() if key in found}
    return Loans(
        np.array([numbers.get(row.user_id, 0) for row in rows], np.int32),
        np.array([row.title for row in rows], np.int32),
        np.array([row.at for row in rows], np.int64),
    )


def _training_data(database: Database, catalog: Catalog, split: Split) -> Dataset:
    index = Index.of(catalog, split.train, database.policy.zone)
    data = Dataset.of(index, split.train, database.settings)
    try:
        data.require_loans()
    except TrainingError as error:
        raise TrainingError(f"Too few loans remain after the split. {error}") from None
    return data


def _yet_to_come(data: Dataset, cut: date) -> Array:
    """Titles that the library did not have yet. An earlier loan proves a date of adding wrong."""
    catalog = data.catalog
    unread = data.index.exact.readers[catalog.work] == 0
    return np.flatnonzero(unread & (catalog.added > day_number(cut))).astype(np.int32)
