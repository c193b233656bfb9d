"""A page shows nothing of what fewer than five other patrons did, or when."""

from datetime import timedelta

import numpy as np
import pytest

from bookwheel.engine.pipeline import plan_page
from bookwheel.progress import silent
from bookwheel.records import Title
from bookwheel.service.staff import read_overview
from bookwheel.settings import Settings
from bookwheel.store.artifacts.indexing import refresh_index
from bookwheel.times import DAY
from bookwheel_trainer.dataset import Dataset
from bookwheel_trainer.models.names import trainer_named
from tests.support.library import NOW, TODAY, collect, stock, town_loans, town_titles
from tests.support.visits import picks_of, visit_of

QUIET = [
    Title(f"q{n}", f"Quiet {n}", "Still, Sam", ("Mystery",), audience="adult") for n in range(40)
]
AUDIO = [title._replace(id=f"audio-{title.id}") for title in QUIET]


def pages(loans, days=(0,), borrowed=("mystery-1", "q0"), preset="library"):
    visit = visit_of(town_titles() + QUIET + AUDIO, borrowed, town_loans() + loans)
    visit = visit.but(preset=Settings().arm_preset(preset))
    return [picks_of(visit.but(today=TODAY + timedelta(day))) for day in days]


def loans_by(patrons, title, days_ago=1):
    return [(f"other-{n}", title, NOW - days_ago * DAY) for n in range(patrons)]


@pytest.mark.parametrize("preset", ["library", "paper"])
@pytest.mark.parametrize("borrowed", [(), ("mystery-1", "q0")], ids=["visitor", "patron"])
def test_four_patrons_change_no_row_label_order_or_edition(preset, borrowed):
    four = [loan for n in range(1, 40, 2) for loan in loans_by(4, f"audio-q{n}", 30 + n)]
    asked = {"days": (0, 700, 800), "borrowed": borrowed, "preset": preset}
    assert pages(four, **asked) == pages([], **asked)
    five = [loan for n in range(1, 40, 4) for loan in loans_by(5, f"audio-q{n}")]
    assert pages(five, **asked) != pages([], **asked)


def test_trying_each_day_does_not_find_the_day_of_the_fifth_loan():
    def first_dormant_day(days_ago):
        visit = visit_of(QUIET, ["q0"], loans_by(5, "q1", days_ago))
        title = np.array([visit.catalog.number("q1")])
        inputs = plan_page(*visit).inputs
        days = (inputs._replace(today=TODAY + timedelta(n)) for n in range(900))
        return next(day.today for day in days if len(day.dormant_titles(title)))

    assert len({first_dormant_day(days_ago) for days_ago in range(0, 91, 7)}) <= 2


@pytest.mark.parametrize("name", ["popular", "ubcf", "ibcf", "lightgcn"])
def test_no_stored_list_holds_what_one_patron_alone_borrowed(name):
    loans = [*town_loans(), ("mystery-fan-1", "space-55", NOW)]
    data = Dataset.of(*collect(town_titles(), loans), Settings())
    fitted = trainer_named(name).fit(data, silent)
    listed = np.concatenate([fitted.model.head, *fitted.top_n(data.graph.patrons, 250)])
    assert len(listed) > 1_000
    assert data.catalog.number("space-55") not in listed


def test_staff_do_not_see_the_day_of_one_patrons_loan(town):
    before = read_overview(town, refresh_index(town)[0].catalog)["newest_loan"]
    stock(town, [], loans_by(4, "space-1", 0))
    assert read_overview(town, refresh_index(town)[0].catalog)["newest_loan"] == before < TODAY
    stock(town, [], loans_by(5, "space-1", 0))
    assert read_overview(town, refresh_index(town)[0].catalog)["newest_loan"] == TODAY
