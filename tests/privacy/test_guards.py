import random

import numpy as np
import pytest

from bookwheel.engine.carousels.row_types import ROW_TYPES
from bookwheel.engine.carousels.rows import Row
from bookwheel.engine.pipeline import plan_page, plan_row, rank_works, row_inputs
from bookwheel.progress import silent
from bookwheel.records import Title
from bookwheel.settings import Settings
from bookwheel.times import DAY, UNDATED
from bookwheel_trainer.dataset import Dataset
from bookwheel_trainer.models.names import trainer_named
from bookwheel_trainer.training import train_and_publish
from tests.support.backends import on_sqlite
from tests.support.library import NOW, TODAY, collect, stock, town_loans, town_titles
from tests.support.pages import page, shown
from tests.support.random_libraries import random_library
from tests.support.running import client
from tests.support.visits import STRATEGIES, ids_of, rows_of, visit_of


def audiences_on_every_route(api, user, borrowed, **stated):
    """The audience of each title that any personal route, row, page or strategy shows."""
    token = api.post(f"/users/{user}/tokens").json()["token"]
    cards = api.get(f"/users/{user}/predictions", params={"limit": 500} | stated).json()["items"]
    with client(api.base_url, token) as browser:
        for strategy in STRATEGIES:
            query = {"strategy": strategy, "on": TODAY, "fill": 100} | stated
            rows = api.get(f"/users/{user}/carousels", params=query).json()["carousels"]
            rows += browser.get("/me/carousels", params=query).json()["carousels"]
            rows += api.post("/recommendations", params=query, json={"titles": borrowed}).json()[
                "carousels"
            ]
            rows += [api.get(row["next"]).json() for row in rows[:1] if row["next"]]
            cards += [card for row in rows for card in row["items"]]
    return {card["audience"] for card in cards}


@pytest.mark.parametrize("seed", [0, 2, 5, 9, 11, 12])
@on_sqlite
def test_no_title_outside_the_patrons_audience_on_any_route(database, start_api, seed):
    titles, loans = random_library(seed, editions=True, size=150)
    draw = random.Random(seed)
    of = {a: [t.id for t in titles if t.audience == a] for a in ("child", "teen", "adult")}
    readers = {
        "child": draw.sample(of["child"], draw.randint(2, 9)) + draw.sample(of["adult"], 1),
        "teen": draw.sample(of["teen"], 5) + draw.sample(of["adult"], 1),
        "adult": draw.sample(of["adult"], 5),
    }
    stock(database, titles, loans + [(user, t, NOW) for user, own in readers.items() for t in own])
    train_and_publish(database, None, silent)
    api = start_api()

    assert audiences_on_every_route(api, "child", readers["child"]) == {"child"}
    assert audiences_on_every_route(api, "teen", readers["teen"]) == {"teen"}
    assert audiences_on_every_route(api, "adult", readers["adult"]) == {"adult", None}
    assert audiences_on_every_route(api, "adult", readers["adult"], audience="child") == {"child"}
    assert set(shown(page(api, audience="child"), "audience")) == {"child"}
    for row in page(api, "adult")["carousels"]:  # an adult's row, asked for on a child's behalf
        assert {
            c["audience"] for c in api.get(row["href"] + "&audience=child").json()["items"]
        } <= {"child"}
    similar = [api.get(f"/titles/{t}/similar").json()["items"] for t in of["child"][:10]]
    similar += [
        api.get(f"/titles/{t}/similar?audience=child").json()["items"] for t in of["adult"][:5]
    ]
    assert {card["audience"] for cards in similar for card in cards} == {"child"}


def test_a_childrens_authors_other_books_are_not_shown():
    dahl = [Title(f"d{n}", f"D{n}", "Dahl, Roald", audience="child") for n in range(12)]
    dahl += [
        Title("novel", "N", "Dahl, Roald", audience="adult"),
        Title("blank", "B", "Dahl, Roald"),
    ]
    ids = ids_of(visit_of(town_titles() + dahl, ["d0", "d1", "d2"]))
    assert "d3" in ids
    assert not ids & {"novel", "blank"}


def test_a_parent_gets_rows_of_one_audience_each():
    borrowed = ["kids-1", "kids-2", "kids-3", "mystery-1", "mystery-2", "mystery-3"]
    rows = rows_of(visit_of(town_titles(), borrowed)).values()
    assert {tuple({card["audience"] for card in cards}) for cards in rows} == {
        ("child",),
        ("adult",),
    }


def test_where_adult_books_are_unmarked_their_reader_is_no_child():
    titles = [t._replace(audience=None) if t.audience == "adult" else t for t in town_titles()]
    borrowed = ["kids-1", "kids-2", *(f"mystery-{n}" for n in range(8))]
    assert "mystery-9" in ids_of(visit_of(titles, borrowed))


def test_rows_keep_to_the_readers_language_unless_the_caller_says_otherwise():
    spanish = [Title(f"es{n}", f"Libro {n}", genres=("Mystery",), language="es") for n in range(30)]
    titles = [*town_titles(), *spanish, Title("blank", "Blank", genres=("Mystery",))]
    assert ids_of(visit_of(titles, ["es0", "es1"])) == {title.id for title in spanish[2:]}
    assert not ids_of(visit_of(titles, ["es0"], languages=("en",))) & {
        title.id for title in spanish
    }


def test_one_loan_does_not_make_a_subject_row():
    boats = [Title(f"b{n}", f"B{n}", subjects=("Boats",), audience="adult") for n in range(9)]
    visit = visit_of(town_titles() + boats, ["b0", *(f"mystery-{n}" for n in range(9))])
    visit = visit.but(patron=visit.request.patron._replace(predictions=np.arange(10, 100)))
    subjects = ROW_TYPES["subject"].propose(row_inputs(*visit, rank_works(*visit)))
    assert ("Boats",) not in [row.values for row in subjects]


@on_sqlite
def test_public_routes_change_only_when_five_patrons_stand_behind_it(town, start_api):
    api = start_api()

    def public():
        train_and_publish(town, None, silent)
        similar = [
            api.get(f"/titles/{title}/similar?limit=100").json()
            for title in ("space-55", "mystery-57")
        ]
        return [shown(page(api, strategy=strategy)) for strategy in STRATEGIES], similar

    def borrow(patrons):
        at = town_loans()[-1][2] - DAY
        stock(
            town,
            [],
            [(f"new{n}", title, at) for n in patrons for title in ("space-55", "mystery-57")],
        )

    before = public()
    borrow(range(4))
    assert public() == before
    borrow([4])
    reasons = {card["id"]: card["reason"] for card in public()[1][0]["items"]}
    assert reasons["mystery-57"] == "Borrowed by the same readers"


def test_one_picture_book_among_many_of_unknown_audience_makes_no_child():
    blank = [Title(f"b{n}", f"B{n}", genres=("Mystery",)) for n in range(40)]
    assert "mystery-9" in ids_of(
        visit_of(town_titles() + blank, ["kids-1", *(t.id for t in blank)])
    )


def test_children_get_a_visitors_page_where_adult_books_top_every_chart():
    titles = [Title(f"a{n}", f"A{n}", genres=("Drama",), audience="adult") for n in range(600)]
    titles += [Title(f"c{n}", f"C{n}", genres=("Comics",), audience="child") for n in range(60)]
    loans = [
        (f"{title.id[:2]}-{n}", title.id, NOW)
        for title in titles
        for n in range(6 if title.audience == "adult" else 5)
    ]
    assert {row.type for row in rows_of(visit_of(titles, [], loans, audience="child"))} == {
        "popular",
        "genre",
    }


@pytest.mark.parametrize("long_ago", [UNDATED, NOW - 400 * DAY])
def test_one_new_loan_does_not_empty_popular_now(long_ago):
    loans = [(f"p{n}", f"space-{k}", long_ago) for n in range(60) for k in range(9)]
    collection, _ = collect(town_titles(), [*loans, ("one", "kids-1", NOW)])
    assert len(collection.public.trending) == 9


def test_a_model_holds_nothing_of_what_one_patron_alone_borrowed():
    own = [f"{circle}-55" for circle in ("mystery", "space", "teen", "kids")]
    loans = town_loans() + [("loner", title, NOW + n) for n, title in enumerate(own)]
    data = Dataset.of(*collect(town_titles(), loans), Settings())
    model = trainer_named("blend").fit(data, silent).model
    works = np.array([data.catalog.number(title) for title in own])
    assert not model.vectors[works].any()
    for neighbors in (model.together, model.after, model.linear):
        assert len(neighbors.works.values)
        assert not np.isin(neighbors.works.gather(works)[1], works).any()


def test_a_row_like_a_childrens_book_holds_childrens_books():
    dahl = [
        Title(f"{audience}{n}", f"{audience} {n}", f"Pen{n}", (), ("Giants",), audience=audience)
        for audience in ("child", "adult")
        for n in range(6)
    ]
    visit = visit_of(
        town_titles() + dahl, ["mystery-1", "mystery-2", "space-1", "child1", "child0"]
    )
    empty = plan_page(*visit)._replace(rows=[])
    planned = plan_row(*visit, Row("like", "loans", name="child0"), empty)
    assert sorted(planned.candidates.titles) == [243, 244, 245, 246]
