"""A page, stage by stage: candidates, features, scores, eligibility, layout and fill."""

from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import NamedTuple

import numpy as np

from bookwheel.engine.arrays import NOTHING, distinct, known
from bookwheel.engine.arrays.sums import Memo
from bookwheel.engine.carousels.chosen import Chosen, find_chosen
from bookwheel.engine.carousels.plan import Plan, PlannedRow, choose_rows, lone_row, with_headings
from bookwheel.engine.carousels.pool import gather
from bookwheel.engine.carousels.predictions import Ranking, predict
from bookwheel.engine.carousels.record_page import RecordPage
from bookwheel.engine.carousels.row_types import ROW_TYPES, types_of
from bookwheel.engine.carousels.rows import Row, RowInputs
from bookwheel.engine.carousels.seeds import find_seeds, seeds_of_catalog
from bookwheel.engine.carousels.strategies import FillInputs, Pick
from bookwheel.engine.index.popularity import Index
from bookwheel.engine.presets import Preset
from bookwheel.engine.ranking.habits import Habits
from bookwheel.engine.ranking.model import Model
from bookwheel.engine.ranking.profile import Profile
from bookwheel.engine.ranking.scorers import model_scorer, top_works
from bookwheel.engine.rules.audience import young_audience
from bookwheel.engine.rules.eligibility import Eligibility, Filters, PatronHistory
from bookwheel.engine.rules.library import LibraryRules

_UNTRAINED = Model()
_ENOUGH_FOR_A_PAGE, _ENOUGH_LOANS = 60, 5


@dataclass(frozen=True)
class ServingContext:
    """What is the same for every reader."""

    index: Index
    model: Model
    rules: LibraryRules


class PageRequest(NamedTuple):
    """One reader, on one day."""

    preset: Preset
    today: date
    patron: PatronHistory = PatronHistory()
    filters: Filters = Filters()
    public_by: date = date.max


def plan_page(context: ServingContext, request: PageRequest) -> Plan:
    """The rows of a page. `Plan.fill` is the last stage, which runs when a row is asked for."""
    ranking = rank_works(context, request)  # candidates, features, scores
    inputs = row_inputs(context, request, ranking)  # eligibility
    proposed = [row for row_type in types_of(request.preset) for row in row_type.propose(inputs)]
    rows = choose_rows(gather(proposed, inputs, ranking.score), inputs.fill)  # layout
    if request.preset.rows and not rows:  # bare records without loans can still show something
        rows = choose_rows(gather([Row("top_picks")], inputs, ranking.score), inputs.fill)
    return Plan(with_headings(rows, inputs), inputs.fill)


def with_picks(context: ServingContext, request: PageRequest) -> tuple[ServingContext, PageRequest]:
    """Let the titles that a reader picked stand in for loans, until they have enough of those.

    Anyone can pick anything, so only the public part of the model may answer.
    """
    patron, own = request.patron, request.patron.preferences
    if not own.titles:
        return context, request
    picks = context.index.catalog.numbers(own.titles)
    if len(distinct(patron.loans)) >= _ENOUGH_LOANS:
        known_to_them = np.concatenate((patron.dismissed, picks))
        patron = patron._replace(dismissed=known_to_them, preferences=own._replace(titles=()))
        return context, request._replace(patron=patron)
    patron = patron._replace(loans=np.concatenate((picks, patron.loans)), predictions=None)
    return replace(context, model=context.model.public), request._replace(patron=patron)


def plan_picks(context: ServingContext, request: PageRequest) -> Plan:
    """Just the rows that follow from a reader's picks."""
    rows, inputs = plan_page(*with_picks(context, request))
    own = ("predictions", "loans") if inputs.picked else ()
    return Plan(
        [each for each in rows if each.row.type == "liked" or each.row.source in own], inputs
    )


def rank_works(context: ServingContext, request: PageRequest) -> Ranking:
    """The trainer's top-N while that holds, and otherwise the candidates, scored now."""
    (loans, _, stored, changed, *_), preset = request.patron, request.preset
    personal = request.patron.has_loans_in(context.index.catalog)
    profile = Profile(context.index, context.model if personal else _UNTRAINED, loans)
    score = partial(Memo(np.float32).lookup, compute=model_scorer(profile))
    if personal and stored is not None and not (changed and preset.live_ranking):
        works = context.index.catalog.works_of(stored[: preset.predictions])
    elif preset.live_ranking:
        works = top_works(profile, score, preset.predictions)
    else:
        works = NOTHING
    return Ranking(works, profile, score)


def row_inputs(context: ServingContext, request: PageRequest, ranking: Ranking) -> RowInputs:
    """The reader's rules, the predictions that pass them, and the seeds of the rows."""
    index, rules, profile, preset = context.index, context.rules, ranking.profile, request.preset
    fill, eligibility = _reader(context, request)
    discretion = rules.discretion(profile.works if preset.guarded else NOTHING)
    in_order = partial(profile.reading_order.offered, preset=preset)
    predictions = predict(ranking, eligibility, fill, _ENOUGH_FOR_A_PAGE, in_order)
    seeds = find_seeds(predictions, profile.works, discretion, context.model, fill)
    if preset.live_ranking and not fill.personal:
        seeds.append(seeds_of_catalog(eligibility, fill))
    return RowInputs(
        index,
        rules,
        profile,
        Habits(profile),
        eligibility,
        discretion,
        predictions,
        seeds,
        fill,
        request.public_by,
        index.catalog.works_of(request.patron.passed_over),
        request.filters.branch or request.patron.branch,
        request.patron.preferences.genres,
    )


def _reader(context: ServingContext, request: PageRequest) -> tuple[FillInputs, Eligibility]:
    preset, loans = request.preset, known(request.patron.loans, len(context.index.catalog))
    fill = FillInputs.of(
        context.index, preset, request.today, loans[context.index.catalog.work[loans] > 0]
    )
    fill, rules = fill._replace(picked=bool(request.patron.preferences.titles)), context.rules
    return fill, rules.eligibility(
        fill.popularity, request.patron, request.filters, guarded=preset.guarded
    )


def plan_row(
    context: ServingContext, request: PageRequest, row: Row, page: Plan
) -> PlannedRow | None:
    """A row that was listed earlier and is no longer on the page, if it may still be shown."""
    ranking = rank_works(context, request)
    inputs = row_inputs(context, request, ranking)
    if not (row.type in ROW_TYPES and ROW_TYPES[row.type].is_offered(row, inputs)):
        return None
    planned = lone_row(row, gather([row], inputs, ranking.score), page)
    return next(iter(with_headings([planned], inputs, beside=page.rows)), None)


def top_titles(context: ServingContext, request: PageRequest, count: int) -> list[Pick]:
    """The flat top-N."""
    ranking, (fill, eligibility) = rank_works(context, request), _reader(context, request)
    titles = predict(ranking, eligibility, fill, count)[:count]
    ranked = np.isin(fill.catalog.work[titles], ranking.works) & fill.personal
    picks = zip(titles.tolist(), ranked.tolist(), strict=True)
    return [Pick(title, "prediction" if is_ranked else "collection") for title, is_ranked in picks]


def similar_titles(
    context: ServingContext, title: int, patron: PatronHistory, filters: Filters, count: int
) -> list[Pick]:
    """Titles like one title."""
    page = RecordPage(context.index, context.model, context.rules, title, patron, filters)
    return [Pick(each, "collection") for each in page.read_alikes(count).tolist()]


def chosen_titles(
    context: ServingContext, request: PageRequest, chosen: Chosen, count: int
) -> tuple[Row, list[Pick]]:
    """One row by its name. A patron's loans only limit what is shown."""
    index, rules, patron = context.index, context.rules, request.patron
    row, wanted = find_chosen(chosen, index, rules, request.today)
    audience = request.filters.audience or young_audience(index.catalog, patron.loans)
    seen = PatronHistory(dismissed=np.concatenate((patron.loans, patron.dismissed)))
    filters = request.filters._replace(audience=audience)
    eligibility = rules.eligibility(index.public, seen, filters, guarded=True)
    titles = eligibility.admit(eligibility.first(wanted.works, 2 * count))[:count]
    titles = eligibility.in_editions(titles, wanted.editions)
    return row, [Pick(title, "collection") for title in titles.tolist()]


def plan_record_page(context: ServingContext, request: PageRequest, title: int) -> Plan:
    """The rows for a title's own page. A patron's loans only limit what is shown."""
    index, preset, patron = context.index, request.preset, request.patron
    page = RecordPage(index, context.model, context.rules, title, patron, request.filters)
    return Plan(page.rows(preset), FillInputs.of(index, preset, request.today, NOTHING))
