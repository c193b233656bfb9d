"""Making pages with the engine alone."""

from typing import NamedTuple

from bookwheel.engine.pipeline import PageRequest, ServingContext, plan_page
from bookwheel.engine.presets import PRESETS
from bookwheel.engine.ranking.model import Model
from bookwheel.engine.rules.curation import Curation
from bookwheel.engine.rules.eligibility import Filters, PatronHistory
from bookwheel.engine.rules.library import LibraryRules
from bookwheel.presentation.headings import caption
from tests.support.library import TODAY, collect

STRATEGIES = ("original", "diversity", "serendipity", "novelty", "combined", "long_tail")


class Visit(NamedTuple):
    """The arguments of the pipeline's functions."""

    context: ServingContext
    request: PageRequest

    @property
    def catalog(self):
        return self.context.index.catalog

    def but(self, **changes):
        return Visit(self.context, self.request._replace(**changes))


def context_of(index, model=None, curation=None):
    rules = LibraryRules(index.catalog, curation or Curation())
    return ServingContext(index, model or Model(), rules)


def visit_of(titles, borrowed, loans=(), holdings=(), curation=None, **filters):
    index, _ = collect(titles, loans, holdings)
    patron = PatronHistory(index.catalog.numbers(borrowed))
    request = PageRequest(PRESETS["library"], TODAY, patron, Filters(**filters))
    return Visit(context_of(index, curation=curation), request)


def rows_of(visit, strategy="combined"):
    """Each row with the records of all its pages."""
    plan = plan_page(*visit)
    return {
        planned.row: [visit.catalog.record(pick.title) for pick in plan.fill(planned, strategy)]
        for planned in plan.rows
    }


def picks_of(visit, strategies=STRATEGIES):
    """Each row with its picks, under each strategy."""
    plan = plan_page(*visit)
    return [(each.row, plan.fill(each, strategy)) for each in plan.rows for strategy in strategies]


def ids_of(visit):
    return {visit.catalog.record(title)["id"] for _, picks in picks_of(visit) for title, _ in picks}


def captions_of(visit):
    plan = plan_page(*visit)
    return [caption(visit.context, each, "en", personal=plan.inputs.personal) for each in plan.rows]
