"""A training run: read, fit, predict, check, publish."""

import time
from dataclasses import replace

import numpy as np

from bookwheel.engine.arrays import NOTHING, Array, best
from bookwheel.engine.ranking.model import Model
from bookwheel.engine.ranking.series import ReadingOrder
from bookwheel.errors import TrainingError
from bookwheel.progress import Progress
from bookwheel.store.artifacts.indexing import refresh_index
from bookwheel.store.artifacts.publishing import publish
from bookwheel.store.artifacts.registry import Published, Serving
from bookwheel.store.catalog.titles import read_titles
from bookwheel.store.db.database import Database
from bookwheel.store.db.state import new_token
from bookwheel.store.patrons.accounts import Patron, read_patrons
from bookwheel.store.patrons.rights import enforce_retention
from bookwheel.times import now
from bookwheel_trainer import cluster
from bookwheel_trainer.dataset import Dataset
from bookwheel_trainer.models.base import Fitted
from bookwheel_trainer.models.names import trainer_named
from bookwheel_trainer.models.spaces.pretrained import encode_works
from bookwheel_trainer.models.spaces.text import text_space


def train_and_publish(
    database: Database, name: str | None, progress: Progress, *, standby: bool = False
) -> list[Published]:
    """Without a name: the library's usual model, and those of a running experiment."""
    with database.read() as connection:
        before = Serving.read(connection)
    names = [name] if name else before.experiments.models_in_use
    trainers = {name: trainer_named(name) for name in names}
    published = []
    with cluster.joined():
        started = time.monotonic()
        progress("Reading the catalog and the loans", 0, 0)
        data, patrons = cluster.from_first(lambda: _read(database, progress))
        if set(names) != {"blend"}:
            data.require_loans()
        for name, trainer in trainers.items():
            fitted = trainer.fit(data, progress)
            numbers = np.array([patron.number for patron in patrons], np.int64)
            top_n = predict(fitted, numbers, database.settings.page_preset().predictions, progress)
            if cluster.rank() > 0:
                continue
            progress("Publishing", 0, 0)
            entry = Published(new_token(), name, now(), _report(fitted, time.monotonic() - started))
            publish(
                database,
                entry,
                publishable(fitted, top_n),
                zip(patrons, top_n, strict=True),
                before=before,
                standby=standby,
                live=name == names[0] and not standby,
            )
            published.append(entry)
            started = time.monotonic()
    return published


def with_text(data: Dataset, database: Database, progress: Progress) -> Dataset:
    """The dataset, with what each work is about."""
    settings, encodings = database.settings, None
    if settings.text_model:
        with database.read() as connection:
            titles = list(read_titles(connection))
        folder = settings.data_dir / "encodings"
        encodings = encode_works(data.catalog, titles, settings.text_model, folder, progress)
    progress("Learning what the titles are about", 0, 0)
    return replace(data, text=text_space(data.catalog, encodings, data.seed))


def predict(fitted: Fitted, patrons: Array, count: int, progress: Progress) -> list[Array]:
    ours, top_n = patrons[cluster.share(len(patrons))], []
    for done, works in enumerate(fitted.top_n(ours, count)):
        top_n.append(works.astype(np.int32))
        if done % 100 == 0:
            progress("Ranking titles for each patron", done, len(ours))
    return cluster.gather(top_n)


def publishable(fitted: Fitted, top_n: list[Array]) -> Model:
    """The model, checked, with the text that read-alikes need and with what the lists hold."""
    model = fitted.model
    weights = np.array(list(model.weights.values()))
    numbers = (model.vectors, model.together.strength, model.network.hidden, weights)
    if not all(np.isfinite(array).all() for array in numbers):
        raise TrainingError("Training ended in values that are not numbers; the old model stays.")
    counts = np.bincount(np.array([works[0] for works in top_n if len(works)], np.int32))
    firsts = best(counts, int(np.count_nonzero(counts))).astype(np.int32)
    exposure = np.zeros(len(fitted.data.catalog), np.float32)
    from_the_start = ReadingOrder(fitted.data.catalog, NOTHING).entry_points
    for works in top_n:
        exposure[np.concatenate((works, from_the_start(works)))] += 1 / len(top_n)
    return replace(
        model,
        text=fitted.data.text,
        exposure=exposure,
        first_choices=firsts,
        first_choice_counts=counts[firsts],
    )


def _read(database: Database, progress: Progress) -> tuple[Dataset, list[Patron]]:
    """The loans, and the patrons who have any, as they were before those were read."""
    enforce_retention(database)
    with database.read() as connection:
        patrons = read_patrons(connection)
    data = with_text(Dataset.of(*refresh_index(database), database.settings), database, progress)
    histories = data.histories
    with_loans = [p for p in patrons if p.number < len(histories) and len(histories[p.number])]
    return data, sorted(with_loans)


def _report(fitted: Fitted, seconds: float) -> dict[str, object]:
    data = fitted.data
    return {
        "loans": len(data.loans),
        "patrons": len(data.graph.patrons),
        "works": len(data.graph.works),
        "bulk_accounts": data.bulk_accounts,
        "seconds": round(seconds, 1),
    } | fitted.report
