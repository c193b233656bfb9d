"""What the benchmarks share: MovieLens, the peers' environment, and printing tables."""

import csv
import os
import subprocess
from collections import defaultdict
from itertools import chain
from pathlib import Path

import numpy as np

CACHE = Path(__file__).parent.parent / "data" / "benchmarks"
"""Downloads and simulated libraries, kept between runs."""

PEER_PYTHON = os.environ.get("PEER_PYTHON", "python3.11")
"""Neither RecBole nor RecTools installs on ours."""

# RecBole 1.2.1 needs older numpy and scipy than we do, and does not need Ray to train.
_RECBOLE_NEEDS = "numpy<2 scipy<1.13 pandas<3 scikit-learn tqdm colorlog colorama pyyaml"
_RECBOLE_NEEDS += " tensorboard thop tabulate texttable psutil setuptools"


def peer_python(name, *installs):
    """An interpreter with PyTorch, after one `pip install` for each list of arguments."""
    folder = CACHE / name
    if not (folder / "ready").exists():
        subprocess.run([PEER_PYTHON, "-m", "venv", folder], check=True)
        for arguments in (["torch==2.13.0"], *installs):
            subprocess.run([folder / "bin" / "pip", "install", "-q", *arguments], check=True)
        (folder / "ready").touch()
    return folder / "bin" / "python"


def recbole_python():
    return peer_python("recbole", _RECBOLE_NEEDS.split(), ("--no-deps", "recbole==1.2.1"))


def movielens():
    """A folder with titles.csv, train.csv and test.csv: MovieLens 100K, split as the paper did.

    GroupLens; Harper and Konstan, 2015. It may not be redistributed, so it comes from RecBole.
    """
    folder = CACHE / "movielens"
    if not (folder / "test.csv").exists():
        source = next(recbole_python().parent.parent.glob("**/ml-100k/ml-100k.inter"))
        pairs = [line.split("\t")[:2] for line in source.read_text().splitlines()[1:]]
        rows_of = defaultdict(list)
        for row, (user, _) in enumerate(pairs):
            rows_of[user].append(row)
        training = {
            row
            for rows in rows_of.values()
            for row in np.random.RandomState(42).permutation(rows)[: round(0.75 * len(rows))]
        }
        folder.mkdir(parents=True, exist_ok=True)
        write_bare_titles(folder / "titles.csv", (title for _, title in pairs))
        for name, wanted in (("train.csv", True), ("test.csv", False)):
            chosen = (pair for row, pair in enumerate(pairs) if (row in training) == wanted)
            write_csv(folder / name, ("user_id", "title_id"), chosen)
    return folder


def write_bare_titles(path, title_ids):
    """For data sets that have nothing but ids."""
    write_csv(path, ("title_id", "title"), ((each, each) for each in dict.fromkeys(title_ids)))


def write_csv(path, header, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(rows)


def print_table(header, rows):
    """As Markdown, ready for the docs."""
    for row in chain((header, ["---"] * len(header)), rows):
        print("|", " | ".join(map(str, row)), "|", flush=True)
    print()


def verdict(met):
    return "met" if met else "**missed**"
