"""Training time beside RecBole's LightGCN, on the same loans and threads.

python -m benchmarks.training --data FOLDER [movielens] [gowalla] [town]
"""

import argparse
import json
import subprocess
import time
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch

from benchmarks.common import print_table, recbole_python, verdict
from benchmarks.libraries import load, simulated, timed
from benchmarks.splits import imported, pairs
from bookwheel.settings import Settings
from bookwheel_trainer.accuracy import hits_of, ndcg, recall
from bookwheel_trainer.models.graph.lightgcn import Choice, scored
from bookwheel_trainer.models.graph.softmax import descend
from bookwheel_trainer.models.graph.vectors import Vectors
from tests.support.running import bookwheel


def recbole(loans, epochs, layers, learning_rate, batch):
    """What RecBole had after each epoch, with the time of its whole command until then."""
    with TemporaryDirectory() as name:
        file = Path(name) / "loans" / "loans.inter"
        file.parent.mkdir()
        file.write_text("user_id:token\titem_id:token\n" + "".join(f"{u}\t{t}\n" for u, t in loans))
        script = Path(__file__).with_name("recbole_peer.py").resolve()
        arguments = map(str, (name, epochs, layers, learning_rate, batch))
        python, started = recbole_python(), time.time()
        subprocess.run([python, "-W", "ignore", script, *arguments], check=True, cwd=name)
        for epoch in range(1, epochs + 1):
            file = Path(name) / f"{epoch}.npz"
            yield dict(np.load(file)) | {"command": file.stat().st_mtime - started}


def accuracy(case, vectors, k):
    """Recall and nDCG at k on the test file."""
    graph, (patrons, wanted) = case.data.graph, case.held_out
    ranked = vectors.rank_rows(graph.row_of[patrons], k)
    hits = hits_of((graph.works[columns] for columns in ranked), wanted, k)
    relevant = np.array([len(works) for works in wanted])
    return recall(hits, relevant).mean(), ndcg(hits, relevant).mean()


def whole_command(case):
    """The time of the imports and `train`, and the settings that it chose on validation loans."""
    seconds = case.import_seconds + timed(case.settings, "train", "--model", "lightgcn").seconds
    report = json.loads(bookwheel(case.settings, "status", "--json").stdout)["model"]["report"]
    return seconds, Choice(*(report[name] for name in Choice._fields))


def commands(seconds, peer):
    """From files to a model. Ours search for settings and rank for all; RecBole does neither."""
    return f"{seconds:.1f} s", f"{peer['command']:.1f} s", f"{peer['command'] / seconds:.1f}x"


def time_to_reach(case, choice, k, target, every):
    """Seconds of one fit until it first meets the target, or ends. Scoring is off the clock."""
    list(islice(descend(case.data.graph.matrix, choice.temperature, 0), 3))  # loads torch's parts
    run, seconds = descend(case.data.graph.matrix, choice.temperature, 0), 0
    for step in range(choice.steps + 1):
        started = time.perf_counter()
        patrons, works = next(run)
        seconds += time.perf_counter() - started
        if step % every == 0 or step == choice.steps:
            figures = accuracy(case, scored(case.data, patrons, works, choice), k)
            if np.greater_equal(figures, target).all():
                break
    return seconds, step, figures


def movielens(data_folder):
    with imported("movielens", data_folder) as case:
        command_seconds, choice = whole_command(case)
        ours, steps, figures = time_to_reach(case, choice, 10, (0, 0.4176), every=1)
        loans = case.data.graph.matrix.nonzero()
        for epoch, peer in enumerate(recbole(zip(*loans, strict=True), 40, 2, 0.01, 2_048), 1):  # noqa: B007
            users, items = (
                torch.as_tensor(peer[side][1:][peer[ids][1:].astype(int).argsort()])
                for side, ids in (("users", "user_id"), ("items", "item_id"))
            )
            if (reached := accuracy(case, Vectors(case.data, users, items), 10)[1]) >= 0.4176:
                break
    ratio = peer["seconds"] / ours
    return (
        "MovieLens, to nDCG@10 .4176",
        f"{ours:.2f} s ({steps} steps, {figures[1]:.4f})",
        f"{peer['seconds']:.1f} s ({epoch} epochs, {reached:.4f})",
        f"{ratio:.0f}x",
        f"25x {verdict(ratio >= 25 and figures[1] >= 0.4176)}",
        *commands(command_seconds, peer),
    )


def gowalla(data_folder):
    target = (0.183, 0.155)
    with imported("gowalla", data_folder) as case:
        command_seconds, choice = whole_command(case)
        ours, steps, figures = time_to_reach(case, choice, 20, target, every=20)
        [peer] = recbole(pairs(case.folder / "train.csv"), 1, 2, 0.01, 2_048)
    met = ours < peer["seconds"] and np.greater_equal(figures, target).all()
    return (
        "Gowalla, to Recall@20 .183 and nDCG@20 .155",
        f"{ours:.1f} s ({steps} steps, {figures[0]:.4f}, {figures[1]:.4f})",
        f"{peer['seconds']:.0f} s for one epoch",
        f"{peer['seconds'] / ours:.1f}x",
        f"1x {verdict(met)}",
        *commands(command_seconds, peer),
    )


def town(_):
    folder = simulated("town")
    with TemporaryDirectory() as scratch:
        settings = Settings(data_dir=scratch)
        importing = load(settings, folder / "titles.csv", folder / "loans.csv")
        ours = timed(settings, "train").seconds
    *_, peer = recbole(pairs(folder / "loans.csv"), 20, 3, 0.005, 1_024)
    ratio = peer["seconds"] / ours
    return (
        "The paper's size: all of `train` against 20 epochs",
        f"{ours:.1f} s",
        f"{peer['seconds']:.0f} s",
        f"{ratio:.1f}x",
        f"10x {verdict(ratio >= 10)}",
        *commands(importing.seconds + ours, peer),
    )


if __name__ == "__main__":
    races = {race.__name__: race for race in (movielens, gowalla, town)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("races", nargs="*", default=list(races))
    arguments = parser.parse_args()
    header = (
        f"{torch.get_num_threads()} threads",
        "Bookwheel",
        "RecBole",
        "ratio",
        "target",
        "our whole commands",
        "RecBole's",
        "ratio",
    )
    print_table(header, [races[name](arguments.data) for name in arguments.races])
