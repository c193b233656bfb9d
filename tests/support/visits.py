"""Making pages with the engine alone."""

import numpy as np

from bookwheel.engine.carousels.plan import plan_page
from bookwheel.engine.pipeline import ServingContext, Visit
from bookwheel.engine.presets import PRESETS
from bookwheel.engine.rules.curation import Curation
from bookwheel.engine.rules.eligibility import Filters, PatronHistory
from bookwheel.presentation.headings import caption
from tests.support.library import TODAY, collect

STRATEGIES = ("original", "diversity", "serendipity", "novelty", "combined", "long_tail")


def visit_of(titles, borrowed, loans=(), holdings=(), curation=None, **filters):
    collection, _ = collect(titles, loans, holdings)
    reader = PatronHistory(
        np.array([collection.catalog.number(each) for each in borrowed], np.int32)
    )
    library = ServingContext(collection, curation=curation or Curation())
    return Visit(library, PRESETS["library"], TODAY, reader, Filters(**filters))


def rows_of(visit, strategy="combined"):
    """Each row with the records of all its pages."""
    record = visit.library.catalog.record
    return {
        shelf.row: [record(pick.title) for pick in shelf.fill(strategy, visit.occasion)]
        for shelf in plan_page(visit)
    }


def ids_of(visit):
    return {
        card["id"] for each in STRATEGIES for row in rows_of(visit, each).values() for card in row
    }


def captions_of(visit):
    shelves = plan_page(visit)
    return [caption(visit.library, each, "en", personal=visit.personal) for each in shelves]
