"""The two published studies, repeated through the command line.

python -m benchmarks.studies --data FOLDER [jester] [movielens] [goodbooks] [simulated]
"""

import argparse
import json
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from threadpoolctl import threadpool_limits

from benchmarks.common import CACHE, movielens, print_table, verdict
from benchmarks.libraries import load, simulated, timed
from bookwheel.ingest.ratings import read_ratings
from bookwheel.progress import silent
from bookwheel.settings import Settings
from bookwheel_trainer.studies.jester import study_ratings

JESTER_FIGURES = ("precision", "recall", "fpr", "diversity", "novelty")
JESTER = {
    "ubcf:25": (0.5147, 0.1433, 0.0893, 0.3117, 0.3055),
    "ibcf:30": (0.4899, 0.1284, 0.0917, 0.3092, 0.2956),
    "ubcf:50": (0.5828, 0.1686, 0.0762, 0.2870, 0.2461),
    "ubcf:100": (0.6421, 0.1888, 0.0642, 0.2637, 0.1826),
    "ubcf:200": (0.6762, 0.2029, 0.0577, 0.2484, 0.1406),
    "ubcf:300": (0.6890, 0.2077, 0.0555, 0.2420, 0.1246),
}
R_CPU_SECONDS = 25
"""recommenderlab on the six models. It was measured apart, and is not run here."""

MOVIELENS = {
    "precision@10": (0.3610, 0.01),
    "recall@10": (0.1961, 0.005),
    "map@10": (0.1216, 0.005),
    "ndcg@10": (0.4176, 0.01),
}
"""The paper's figure, and how far ours may lie from it."""


def evaluate(settings, name, *words, **variables):
    """The results and their cost. The report is kept for reading."""
    out = CACHE / "studies" / name
    cost = timed(settings, "evaluate", "--out", out, *words, **variables)
    return json.loads((out / "results.json").read_text()), cost


def jester(settings, data):
    words = ("--ratings", data / "jester5k" / "ratings.csv", "--models", ",".join(JESTER))
    runs = (evaluate(settings, "jester", *words) for _ in range(3))
    results, (*_, cpu) = min(runs, key=lambda each: each[1].cpu_seconds)
    rows = []
    for name, published in JESTER.items():
        ours = [results["models"][name][figure] for figure in JESTER_FIGURES]
        pairs = list(zip(ours, published, strict=True))
        cells = (f"{found:.4f} ({theirs:.4f})" for found, theirs in pairs)
        rows.append((name, *cells, verdict(all(abs(a - b) <= 0.002 for a, b in pairs))))
    popular = results["baselines"]["popular"]
    rows.append(("popular", *(f"{popular[figure]:.4f}" for figure in JESTER_FIGURES), ""))
    print_table(("Ours (published)", *JESTER_FIGURES, "Within .002"), rows)
    ratings = read_ratings(words[1])
    with threadpool_limits(1, "blas"):
        started = time.process_time()
        study_ratings(ratings, list(JESTER), silent)
        models = time.process_time() - started
    rows = [
        (
            part,
            f"{spent:.2f}",
            f"{R_CPU_SECONDS / spent:.1f}x",
            verdict(10 * spent <= R_CPU_SECONDS),
        )
        for part, spent in (("Models and metrics", models), ("The whole command", cpu))
    ]
    print_table(("", "CPU seconds", f"Against R's {R_CPU_SECONDS}", "10x"), rows)


def movielens_row(settings, _):
    folder = movielens()
    load(settings, folder / "titles.csv", folder / "train.csv")
    words = ("--test", folder / "test.csv", "--models", "lightgcn-bpr", "--patrons", 1)
    ours = evaluate(settings, "movielens", *words, preset="paper")[0]["models"]["lightgcn-bpr"]
    rows = [
        (
            figure,
            f"{theirs:.4f}",
            f"{ours[figure]:.4f}",
            room,
            verdict(abs(ours[figure] - theirs) <= room),
        )
        for figure, (theirs, room) in MOVIELENS.items()
    ]
    print_table(("MovieLens 100K", "The paper", "lightgcn-bpr", "Tolerance", ""), rows)


def goodbooks(settings, data):
    folder = data / "goodbooks"
    load(settings, folder / "titles.csv", folder / "train.csv")
    words = ("--test", folder / "test.csv", "--models", "lightgcn")
    print_findings(evaluate(settings, "goodbooks", *words)[0])


def simulated_town(settings, _):
    folder = simulated("town")
    load(settings, folder / "titles.csv", folder / "loans.csv")
    training = timed(settings, "train").seconds
    results, (seconds, *_) = evaluate(settings, "simulated")
    print_findings(results)
    ratio = seconds / training
    row = (f"{training:.1f} s", f"{seconds:.1f} s", f"{ratio:.1f}x", verdict(ratio <= 5))
    print_table(("train", "evaluate", "Ratio", "At most 5x"), [row])


def print_findings(results):
    words = {True: "holds", False: "**does not hold**", None: "cannot tell"}
    print_table(
        ("Finding", "Published", "Ours", ""),
        [
            (each["claim"], each["published"], each["measured"], words[each["holds"]])
            for each in results["findings"]
        ],
    )


STUDIES = {
    "jester": jester,
    "movielens": movielens_row,
    "goodbooks": goodbooks,
    "simulated": simulated_town,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds jester5k/ and goodbooks/")
    parser.add_argument("studies", nargs="*", help=f"of {', '.join(STUDIES)}; by default all")
    options = parser.parse_args()
    if unknown := set(options.studies) - STUDIES.keys():
        parser.error(f"there is no study named {unknown.pop()}")
    for name in options.studies or STUDIES:
        print(f"## {name}\n", flush=True)
        with TemporaryDirectory() as scratch:
            STUDIES[name](Settings(data_dir=scratch), options.data.resolve())


if __name__ == "__main__":
    main()
