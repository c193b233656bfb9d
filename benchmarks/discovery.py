"""Read-alikes, picks and freshness on goodbooks with its summaries, through the serving code.

python -m benchmarks.discovery --data FOLDER
"""

import argparse
import csv
from collections import defaultdict
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np

from benchmarks.common import print_table, verdict
from benchmarks.splits import imported
from bookwheel.engine.index.popularity import Index
from bookwheel.engine.pipeline import similar_titles
from bookwheel.engine.presets import PRESETS
from bookwheel.engine.ranking.model import Model
from bookwheel.engine.rules.eligibility import Filters, PatronHistory
from bookwheel.progress import silent
from bookwheel_trainer.accuracy import ndcg
from bookwheel_trainer.evaluation.carousels import measure_pages, plan_pages
from bookwheel_trainer.evaluation.discovery import measure_picks
from bookwheel_trainer.evaluation.serving import Served
from bookwheel_trainer.models.names import trainer_named

LIBRARY, PATRONS = PRESETS["library"], 600


def read_alikes(context, path):
    """nDCG@10 of 20 against Goodreads' lists, less the own author. A series counts as one book."""
    catalog, lists = context.index.catalog, defaultdict(list)
    with path.open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            lists[catalog.number(row["title_id"])].append(catalog.number(row["similar_id"]))

    def books(titles, own):
        others = (each for each in titles if catalog.author[each] != catalog.author[own])
        return list(dict.fromkeys(catalog.record(each)["series"] or each for each in others))

    hits, relevant = np.zeros((len(lists), 10), bool), []
    for row, (title, listed) in zip(hits, lists.items(), strict=True):
        picks = similar_titles(context, title, PatronHistory(), Filters(), 20)
        ours, theirs = books((pick.title for pick in picks), title)[:10], books(listed, title)
        row[: len(ours)] = [book in theirs for book in ours]
        relevant.append(len(theirs))
    return ndcg(hits, np.array(relevant)).mean()


def cards_of(page):
    rows = (page.plan.fill(row, "combined")[: LIBRARY.row_length] for row in page.plan.rows)
    return {pick.title for row in rows for pick in row}


def figures(case):
    """Each one's name, value and target; a negative target is an upper limit."""
    sample, lists = case.held_out.sample(PATRONS), case.folder / "readalikes.csv"
    fitted = trainer_named("blend").fit(case.data, silent)
    served = Served.of(fitted, case.held_out.patrons, case.split.today())
    unread = Index.of(case.data.catalog, case.split.train.where(slice(0)))
    without_loans = replace(served.context, index=unread, model=Model(text=case.data.text))
    yield "Read-alikes, nDCG@10 with no loans", read_alikes(without_loans, lists), 0.125
    yield "The same with loans", read_alikes(served.context, lists), 0.13

    pages = plan_pages(served, LIBRARY, sample)
    picks = measure_picks(pages)
    yield "Patrons who get the commonest pick", picks.most_shared, -0.1
    yield "Different works among the picks", picks.works, 4_500
    yield "Picks borrowed, in 1,000", picks.borrowed_per_1000, 4
    everyone = measure_picks(plan_pages(served, LIBRARY, case.held_out))
    yield "The same over all patrons, with less noise", everyone.borrowed_per_1000, 4
    later = plan_pages(replace(served, today=served.today + timedelta(7)), LIBRARY, sample)
    fixed = plan_pages(served, LIBRARY.model_copy(update={"rotation": 0}), sample)
    now, then, still = (
        measure_pages(each, ["combined"])["combined"] for each in (pages, later, fixed)
    )
    alike = now.by_row_type["genre"].internal_similarity.median
    yield "InternalSimilarity of genre rows", alike, -0.605
    pairs = zip(map(cards_of, pages), map(cards_of, later), strict=True)
    yield "Cards that are new a week later", np.mean([len(b - a) / len(b) for a, b in pairs]), 0.2
    cost = 1 - (now.n2dcg.mean + then.n2dcg.mean) / 2 / still.n2dcg.mean
    yield "N2DCG that this costs, over the two weeks", cost, -0.03


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    with imported("goodbooks", parser.parse_args().data) as case:
        rows = [
            (name, f"{value:.4g}", f"{abs(target):,} {verdict(np.sign(target) * value >= target)}")
            for name, value, target in figures(case)
        ]
    print_table(("goodbooks", "Bookwheel", "Target"), rows)
