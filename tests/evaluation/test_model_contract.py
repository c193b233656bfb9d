"""What every model owes, whatever it learns."""

import tracemalloc
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from bookwheel.engine.index.catalog import Catalog
from bookwheel.engine.index.figures import Loans
from bookwheel.engine.index.popularity import Index
from bookwheel.errors import InvalidInputError
from bookwheel.progress import silent
from bookwheel.records import Title
from bookwheel.settings import Settings
from bookwheel_trainer.dataset import Dataset
from bookwheel_trainer.models.names import trainer_named
from bookwheel_trainer.training import publishable, train_and_publish
from tests.support.library import NOW, collect, keyed, stock, town_loans, town_titles
from tests.support.pages import page, shown

PERSONAL = ["blend", "lightgcn", "lightgcn-bpr", "ubcf", "ibcf:10"]
every_model = pytest.mark.parametrize("name", [*PERSONAL, "popular", "random"])


def fit(name, titles, loans):
    """With the works of a single reader, which most of these few loans are of."""
    data = Dataset.of(*collect(titles, loans), Settings())
    return replace(trainer_named(name).fit(data, silent), min_readers=1)


@cache
def on_the_town(name):
    return fit(name, town_titles(), town_loans())


def top(fitted, patron, count=10):
    return next(fitted.top_n(np.array([patron]), count)).tolist()


@pytest.fixture
def settings(sqlite_settings):
    return sqlite_settings


@every_model
def test_lists_hold_unread_works_once_each(name):
    fitted = on_the_town(name)
    patrons = np.arange(1, 81)
    for patron, works in zip(patrons, fitted.top_n(patrons, 20), strict=True):
        assert 0 < len(works) == len(set(works)) <= 20
        assert not {0, *fitted.data.histories[patron]} & set(works)


@pytest.mark.parametrize("name", PERSONAL)
def test_the_planted_circles_are_found(name):
    lists = np.array(list(on_the_town(name).top_n(np.arange(1, 81), 5)))
    assert ((lists - 1) // 60 == np.arange(80)[:, None] // 20).mean() > 0.9


@every_model
def test_a_tiny_library_gets_no_padding(name):
    loans = [(patron, f"mystery-{patron + n}", NOW) for patron in range(2) for n in range(10)]
    fitted = fit(name, town_titles()[:11], loans)
    assert top(fitted, 1, 250) == [11]
    assert publishable(fitted, [np.array([11])]).first_choices.tolist() == [11]


@every_model
def test_it_serves_known_and_unknown_patrons_and_titles(name, town, start_api):
    train_and_publish(town, name, silent)
    newer = Title("newer", "Newer than the model", audience="adult")
    stock(town, [newer], [("newcomer", "newer", NOW), ("newcomer", "mystery-1", NOW)])
    api = start_api()

    for user in ("mystery-fan-0", "newcomer"):
        read = {title for who, title, _ in town_loans() if who == user} or {"newer", "mystery-1"}
        items = api.get(f"/users/{user}/predictions?limit=10").json()["items"]
        assert len({item["id"] for item in items} - read) == 10
        rows = page(api, user)
        assert rows["personal"]
        assert shown(rows)
        assert not read & set(shown(rows))
    assert shown(page(api, "stranger")) == shown(page(api)) != []
    assert api.get("/titles/mystery-1/similar").json()["items"]
    assert api.get("/titles/unheard-of/similar").status_code == 404


def test_neighbors_on_loans_sum_plain_cosines():
    histories = ([0, 1], [0, 1, 2], [0, 3, 4, 5], [1, 3, 6, 7, 8], range(20, 30))
    loans = [(p, f"mystery-{n}", NOW) for p, history in enumerate(histories) for n in history]

    def first_patrons(name):
        return [work - 1 for work in top(fit(name, town_titles(), loans), 1)]

    # The next three patrons are 2 / sqrt 6 = .82, 1 / sqrt 8 = .35 and 1 / sqrt 10 = .32 alike.
    assert first_patrons("ubcf:1") == [2]
    assert first_patrons("ubcf:2") == [2, 3, 4, 5]
    assert first_patrons("ubcf") == [2, 3, 4, 5, 6, 7, 8]
    # Title 2 has 2 / sqrt 3 from titles 0 and 1, title 3 has 2 / sqrt 6, the rest 1 / sqrt 3.
    assert first_patrons("ibcf") == [2, 3, 4, 5, 6, 7, 8]
    # The two most similar to 4 are 5 and 3, neither of which was borrowed.
    assert first_patrons("ibcf:2") == [2]
    assert first_patrons("popular")[0] == 3


@pytest.mark.parametrize("name", ["ubcf", "ibcf"])
def test_memory_grows_with_the_loans(name):
    size = 8_000
    catalog = Catalog.index(keyed(Title(str(n), str(n)) for n in range(1, size + 1)))
    patron, title = np.random.default_rng(0).integers(1, size + 1, (2, 3 * size), np.int32)
    loans = Loans(patron, title, np.full(len(title), NOW))
    data = Dataset.of(Index.of(catalog, loans), loans, Settings())
    tracemalloc.start()
    try:
        listed = sum(map(len, trainer_named(name).fit(data, silent).top_n(data.graph.patrons, 10)))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert listed > size
    assert peak < size * size / 2


@pytest.mark.parametrize("name", ["svd", "ubcf:0", "ubcf:", "ibcf:x", "ubcf:1:2", "popular:3"])
def test_a_wrong_name_is_refused(name):
    with pytest.raises(InvalidInputError, match=name):
        trainer_named(name)
