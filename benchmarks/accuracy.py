"""Accuracy on held-out loans, through the serving code: lists, signals and whole pages.

python -m benchmarks.accuracy --data FOLDER [--signals] [NAME ...]
"""

import argparse
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.common import print_table, verdict
from benchmarks.peers import of_implicit, of_rectools
from benchmarks.splits import imported
from bookwheel.engine.carousels.similarity import bis
from bookwheel.engine.pipeline import plan_page, plan_row, top_titles
from bookwheel.engine.presets import PRESETS
from bookwheel.engine.ranking.features import SIGNALS
from bookwheel.engine.ranking.scorers import feature_scorer
from bookwheel.progress import silent
from bookwheel_trainer.accuracy import hits_of, ndcg
from bookwheel_trainer.evaluation.carousels import measure_carousels
from bookwheel_trainer.evaluation.serving import Served
from bookwheel_trainer.evaluation.summaries import estimate
from bookwheel_trainer.models.blend import gather_examples, with_signals
from bookwheel_trainer.models.graph.lightgcn import quick_trial
from bookwheel_trainer.models.names import trainer_named
from bookwheel_trainer.models.ranker.choosing import choose_scorer, rank_examples
from bookwheel_trainer.models.ranker.examples import examples_of
from bookwheel_trainer.validation import Validation

LIBRARY, PAPER = PRESETS["library"], PRESETS["paper"]
UNGUARDED = LIBRARY.model_copy(update={"guarded": False})
MODELS = ("blend", "lightgcn", "lightgcn-bpr")
LIST_TARGETS = {
    "shakespeare": 0.060,
    "shakespeare-cut": None,
    "goodbooks": 0.148,
    "movielens": 0.4751,
}
PAGE_TARGETS = {"shakespeare": 1.8, "goodbooks": 2.0}


def ndcgs(case, tops):
    """Each tested patron's."""
    wanted = case.held_out.works
    return ndcg(hits_of(tops, wanted, 10), np.array(list(map(len, wanted))))


def served_ndcgs(case, served, preset=LIBRARY):
    requests = (served.request(preset, patron) for patron in case.held_out.patrons.tolist())
    tops = ([title for title, _ in top_titles(served.context, each, 10)] for each in requests)
    return ndcgs(case, [case.data.catalog.work[top] for top in tops])


def with_interval(values):
    found = estimate(values)
    return f"{found.mean:.4f} ({found.low:.3f} to {found.high:.3f})"


def lists(name, case, served):
    ours = {model: served_ndcgs(case, each) for model, each in served.items()}
    kinds = [of_implicit] if name == "movielens" else [of_implicit, of_rectools]  # it has only ids
    found = (each for kind in kinds for each in kind(case.data, case.held_out.patrons))
    peers = {peer: ndcgs(case, tops) for peer, tops in found}
    blend, best = ours["blend"], max(peers.values(), key=np.mean)
    cost = 1 - blend.mean() / served_ndcgs(case, served["blend"], UNGUARDED).mean()
    target = LIST_TARGETS[name]
    return {model: with_interval(each) for model, each in (ours | peers).items()} | {
        "blend minus the best peer": with_interval(blend - best),
        "patrons": len(blend),
        "target for blend": f"{target} {verdict(blend.mean() >= target)}" if target else "",
        "cost of the guards (5%)": f"{cost:.1%} {verdict(cost <= 0.05)}",
    }


def signals(case, model):
    """What test nDCG@10 loses when the scorer is fitted without each family of signals."""
    validation = Validation.of(case.data)
    choice, vectors, _ = quick_trial(validation)
    graph = with_signals(vectors, silent)
    fitting = gather_examples(validation, graph, choice, silent)
    test = Validation(case.data, *case.held_out)
    testing = examples_of(test, model, silent)

    def without(*families):
        score = feature_scorer(choose_scorer(validation, fitting, graph, families).scorer)
        return test.scores(rank_examples(testing, lambda _: score)).ndcg

    whole = without()
    return {
        family: f"{1 - without(family) / whole:+.1%}"
        for family in dict.fromkeys(name.split("_")[0] for name in SIGNALS)
    }


def pages(name, case, served):
    def measured(model, preset):
        return measure_carousels(served[model], preset, case.held_out, ["combined"])["combined"]

    ours, papers = measured("blend", LIBRARY), measured("lightgcn-bpr", PAPER)
    unguarded = measured("blend", UNGUARDED).n2dcg.mean
    unordered = measured("blend", LIBRARY.model_copy(update={"reading_order": False})).n2dcg.mean
    ratio, cost = ours.n2dcg.mean / papers.n2dcg.mean, 1 - ours.n2dcg.mean / unguarded
    alike, alike_papers = (
        each.by_row_type["genre"].internal_similarity.median for each in (ours, papers)
    )
    return {
        "N2DCG, ours": f"{ours.n2dcg.mean:.4f}",
        "N2DCG, the paper's system": f"{papers.n2dcg.mean:.4f}",
        "ratio": f"{ratio:.2f}x ({PAGE_TARGETS[name]}x {verdict(ratio >= PAGE_TARGETS[name])})",
        "ratio without reading order": f"{unordered / papers.n2dcg.mean:.2f}x",
        "cost of the guards (5%)": f"{cost:.1%} {verdict(cost <= 0.05)}",
        "repeats, ours and the paper's": f"{ours.repeat_share:.0%}, {papers.repeat_share:.0%}",
        "InternalSimilarity of genre rows, ours": f"{alike:.3f}",
        "the same, on the paper's page": f"{alike_papers:.3f} {verdict(alike <= alike_papers)}",
        "the same, our rows filled the paper's way": f"{refilled(case, served['blend']):.3f}",
    }


def refilled(case, served):
    """Median InternalSimilarity of our rows, filled the paper's way under our guards."""
    figures, papers_way = [], PAPER.model_copy(update={"guarded": True})
    for patron in case.held_out.sample(300).patrons.tolist():
        ours, other = (served.request(preset, patron) for preset in (LIBRARY, papers_way))
        empty = plan_page(served.context, other)._replace(rows=[])
        rows = (planned.row for planned in plan_page(served.context, ours).rows)
        for row in (row for row in rows if row.type in ("genre", "subject")):
            picks = empty.fill(plan_row(served.context, other, row, empty), "combined")[:15]
            titles = np.array([pick.title for pick in picks])
            figures.append(bis(case.data.catalog, titles, titles, PAPER.weights).mean())
    return np.median(figures)


def main(data_folder, names, by_signal):
    tables = {"nDCG@10": {}, "What each signal adds": {}, "The default page": {}}
    for name in names:
        with imported(name, data_folder) as case, threadpool_limits(1, "blas"):
            served = {
                model: Served.of(
                    trainer_named(model).fit(case.data, silent),
                    case.held_out.patrons,
                    case.split.today(),
                )
                for model in (MODELS if name in LIST_TARGETS else MODELS[:1])
            }
            if name in LIST_TARGETS:
                tables["nDCG@10"][name] = lists(name, case, served)
            if by_signal:
                tables["What each signal adds"][name] = signals(case, served["blend"].context.model)
            if name in PAGE_TARGETS:
                tables["The default page"][name] = pages(name, case, served)
    for heading, columns in filter(lambda table: table[1], tables.items()):
        labels = dict.fromkeys(label for column in columns.values() for label in column)
        print_table(
            (heading, *columns),
            [(label, *(c.get(label, "") for c in columns.values())) for label in labels],
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--signals", action="store_true", help="Also what each adds. Slow.")
    parser.add_argument("names", nargs="*", default=[*LIST_TARGETS], help=f"Of {[*LIST_TARGETS]}")
    arguments = parser.parse_args()
    main(arguments.data, arguments.names, arguments.signals)
