"""How good the flat top-N is, as the predictions route serves it."""

from typing import NamedTuple

import numpy as np

from bookwheel.engine.arrays import Array, distinct
from bookwheel.engine.carousels.similarity import bis
from bookwheel.engine.pipeline import top_titles
from bookwheel.engine.presets import Preset
from bookwheel.progress import Progress, silent
from bookwheel_trainer import cores
from bookwheel_trainer.accuracy import average_precision, hits_of, ndcg, precision, recall
from bookwheel_trainer.evaluation.scoreboard import Scores
from bookwheel_trainer.evaluation.serving import Served
from bookwheel_trainer.evaluation.splits import HeldOut
from bookwheel_trainer.evaluation.variety import bis_at, diversity, novelty

LENGTHS = (10, 25, 50, 100, 250)
_TOP = LENGTHS[0]


class _List(NamedTuple):
    works: Array
    closeness: list[float]
    """BIS@K for each of the lengths."""
    within: Array
    """The BIS of each pair at the top."""


def score_lists(
    served: Served, preset: Preset, held_out: HeldOut, progress: Progress = silent
) -> Scores:
    catalog, popularity = served.context.index.catalog, served.context.index.exact

    def measure(index: int) -> _List:
        request = served.request(preset, held_out.patrons[index])
        picks = top_titles(served.context, request, LENGTHS[-1])
        titles = np.array([pick.title for pick in picks], np.int32)
        wanted, first = held_out.works[index], titles[:_TOP]
        alike = bis(catalog, titles, np.concatenate((wanted, first)), preset.weights)
        closeness = [bis_at(alike[:, : len(wanted)], k) for k in LENGTHS]
        return _List(catalog.work[titles], closeness, alike[:_TOP, len(wanted) :].copy())

    patrons, measured = len(held_out.patrons), []
    tops, within = np.zeros((patrons, _TOP), np.int32), np.zeros((patrons, _TOP, _TOP))
    for done, each in enumerate(cores.for_each(measure, np.arange(patrons))):
        progress("Measuring the lists", done, patrons)
        measured.append(each)
        size = len(each.within)
        tops[done, :size], within[done, :size, :size] = each.works[:size], each.within

    lists, closeness, _ = zip(*measured, strict=True)
    hits = hits_of(lists, held_out.works, LENGTHS[-1])
    relevant = np.array(list(map(len, held_out.works)))
    scores = Scores({}, {})
    for k, abis in zip(LENGTHS, np.transpose(closeness), strict=True):
        scores.by_patron.update(
            {
                f"precision@{k}": precision(hits[:, :k]),
                f"recall@{k}": recall(hits[:, :k], relevant),
                f"map@{k}": average_precision(hits[:, :k], relevant),
                f"ndcg@{k}": ndcg(hits[:, :k], relevant),
                f"abis@{k}": abis,
                f"hit_rate@{k}": hits[:, :k].max(axis=1),
            }
        )
        listed = distinct(np.concatenate([works[:k] for works in lists]))
        scores.overall[f"coverage@{k}"] = len(listed) / max(len(popularity.popular), 1)
    scores.by_patron[f"diversity@{_TOP}"] = diversity(within, tops > 0)
    scores.by_patron[f"novelty@{_TOP}"] = novelty(tops, tops > 0, popularity.readers)
    return scores
