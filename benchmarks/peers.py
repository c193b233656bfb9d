"""Other recommenders' first ten works for each tested patron, from the same training loans."""

import csv
import subprocess
from collections import defaultdict
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from implicit.als import AlternatingLeastSquares
from implicit.nearest_neighbours import BM25Recommender, CosineRecommender
from scipy.sparse import csr_matrix

from benchmarks.common import peer_python, write_csv
from bookwheel_trainer.validation import Validation

RECTOOLS = ("rectools[torch,lightfm,catboost]==0.19.0",)
IMPLICIT = {
    "implicit ALS": [
        lambda f=f, r=r, a=a: AlternatingLeastSquares(f, r, a, random_state=0)
        for f, r, a in product((32, 128), (10, 100), (2, 10, 40))
    ],
    "implicit item-kNN": [
        lambda kind=kind, k=k: kind(K=k)
        for kind, k in product((CosineRecommender, BM25Recommender), (20, 100, 400))
    ],
}


def of_implicit(data, patrons):
    """Each is tuned on the validation loans that ours are."""

    def tops(make, data, patrons):
        graph, model = data.graph, make()
        loans, rows = csr_matrix(graph.matrix, dtype=float), graph.row_of[patrons]
        loans.indices, loans.indptr = loans.indices.astype(np.int32), loans.indptr.astype(np.int32)
        model.fit(loans, show_progress=False)
        return graph.works[model.recommend(rows, loans[rows], 10)[0]]

    tuning = Validation.of(data)
    for name, settings in IMPLICIT.items():
        scores = [tuning.scores(tops(each, tuning.data, tuning.patrons)).ndcg for each in settings]
        yield name, tops(settings[np.argmax(scores)], data, patrons)


def of_rectools(data, patrons):
    """They see each work's author, series, genres, subjects, audience and decade."""
    catalog = data.catalog

    def features():
        for work in catalog.newest.tolist():
            values = {
                "author": [catalog.author[work]],
                "series": [catalog.series[work]],
                "genre": catalog.genres[work] + 1,
                "subject": catalog.subjects[work] + 1,
                "audience": [catalog.audience[work]],
                "decade": [catalog.first_published[work] // 10],
            }
            yield from ((work, name, v) for name, each in values.items() for v in each if v)

    with TemporaryDirectory() as name:
        folder, tops = Path(name), defaultdict(lambda: defaultdict(list))
        loans = zip(data.loans.patron, data.loans.title, strict=True)
        write_csv(folder / "loans.csv", ("user_id", "item_id"), loans)
        write_csv(folder / "features.csv", ("id", "feature", "value"), features())
        write_csv(folder / "patrons.csv", ("user_id",), zip(patrons))
        script = Path(__file__).with_name("rectools_peer.py").resolve()
        python = peer_python("rectools", RECTOOLS)
        subprocess.run([python, "-W", "ignore", script, folder], check=True, cwd=folder)
        with (folder / "tops.csv").open() as file:
            for row in csv.DictReader(file):
                tops[row["model"]][int(row["user_id"])].append(int(row["item_id"]))
    for model, lists in tops.items():
        yield model, [np.array(lists[patron], np.int32) for patron in patrons.tolist()]
