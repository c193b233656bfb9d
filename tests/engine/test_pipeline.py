"""Each stage runs once for a page, and each kind of extension is one definition."""

import numpy as np
import pytest

from bookwheel.engine.carousels.row_types import ROW_TYPES
from bookwheel.engine.carousels.rows import RowType, Wanted
from bookwheel.engine.pipeline import plan_page
from bookwheel.engine.ranking import features, scorers
from bookwheel.engine.ranking.model import Model
from bookwheel.engine.rules.eligibility import Eligibility
from bookwheel.errors import SettingsError
from bookwheel.service.worker.runtime import prepare
from bookwheel.store.db.connect import open_database
from tests.support.library import town_loans, town_titles
from tests.support.visits import Visit, captions_of, context_of, rows_of, visit_of


@pytest.mark.parametrize("borrowed", [[], ["mystery-1", "space-2"], ["kids-1", "kids-2"]])
@pytest.mark.parametrize(
    ("owner", "stage"), [(scorers, "compute_features"), (Eligibility, "_judge")]
)
def test_no_work_is_scored_or_judged_twice(monkeypatch, borrowed, owner, stage):
    seen, real = [], getattr(owner, stage)

    def watched(first, works):
        seen.extend(works.tolist())
        return real(first, works)

    monkeypatch.setattr(owner, stage, watched)
    assert plan_page(*visit_of(town_titles(), borrowed, town_loans())).rows
    assert len(seen) == len(set(seen)) > 50


def test_a_new_type_of_row_is_one_class(monkeypatch):
    monkeypatch.setitem(ROW_TYPES, "old", None)  # so that it is taken out again

    class Old(RowType, name="old"):
        heading, reason, place = "Oldies", "From long ago", "expected"

        def wanted(self, row, inputs):
            works = inputs.index.public.popular
            return Wanted(works[inputs.index.catalog.first_published[works] < 2010])

    visit = visit_of(town_titles(), ["mystery-1"], town_loans())
    assert ("Oldies", "From long ago") in captions_of(visit)
    [cards] = (cards for row, cards in rows_of(visit).items() if row.type == "old")
    assert {(card["first_published"] < 2010, card["audience"]) for card in cards} == {
        (True, "adult")
    }


def test_a_new_signal_is_one_function(monkeypatch):
    names = [*features.SIGNALS]
    monkeypatch.setattr(features, "_FUNCTIONS", {**features._FUNCTIONS})
    for module in (features, scorers):
        monkeypatch.setattr(module, "SIGNALS", names)
    features.signal("last")(lambda profile, works: np.isin(works, range(115, 121)))

    context, request = visit_of(town_titles(), ["mystery-1"])
    plan = plan_page(*Visit(context_of(context.index, Model({"last": 1.0})), request))
    assert 120 in [each.candidates.predicted[:6].max(initial=0) for each in plan.rows]

    features.signal("thin", by_span=True)(lambda profile, works: works)
    with pytest.raises(ValueError, match="'thin' must give 3"):
        plan_page(context, request)


def test_a_name_is_taken_once():
    with pytest.raises(ValueError, match="'author' already"):
        features.signal("author")
    with pytest.raises(ValueError, match="'new' already"):
        type("Again", (RowType,), {}, name="new")


def test_two_types_keep_their_own_order(monkeypatch):
    orders = {"up": [10, 11, 12], "down": [22, 21, 20]}
    for name, works in orders.items():
        monkeypatch.setitem(ROW_TYPES, name, None)
        members = {"as_listed": True, "fixed": True, "place": "first"}
        members["wanted"] = lambda *_, works=works: Wanted(np.array(works))
        type(name, (RowType,), members, name=name)
    plan = plan_page(*visit_of(town_titles(), ["mystery-1"]))
    assert {each.row.type: each.candidates.titles.tolist() for each in plan.rows[:2]} == orders


def test_a_server_refuses_an_unknown_type_of_row(sqlite_settings):
    settings = sqlite_settings.model_copy(update={"page": {"more_rows": ["new", "nwe"]}})
    with open_database(settings) as database, pytest.raises(SettingsError, match="popular"):
        prepare(database)
