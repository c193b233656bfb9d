from urllib.parse import quote

import pytest

from bookwheel.api.routes.replies import Carousels, Items, OneCarousel, Predictions
from bookwheel.progress import silent
from bookwheel.records import Title
from bookwheel.store.status import read_status
from bookwheel_trainer.training import train_and_publish
from tests.support.backends import on_postgres, on_sqlite
from tests.support.library import NOW, TODAY, stock, town_loans
from tests.support.pages import page, shown
from tests.support.visits import STRATEGIES

FAN = "mystery-fan-0"


@pytest.mark.parametrize("preset", ["library", "paper"])
@on_sqlite
def test_empty_carousels_fill_on_demand(town, start_api, preset):
    train_and_publish(town, None, silent)
    api = start_api(preset=preset)
    borrowed = {title for user, title, _ in town_loans() if user == FAN}
    for strategy in STRATEGIES:
        listing = api.get(
            f"/users/{FAN}/carousels", params={"strategy": strategy, "on": TODAY}
        ).json()
        Carousels.model_validate(listing)
        assert listing["personal"]
        assert len(listing["carousels"]) >= 5
        assert not any("items" in carousel for carousel in listing["carousels"])
        filled = [api.get(carousel["href"]).json() for carousel in reversed(listing["carousels"])]
        for carousel in map(OneCarousel.model_validate, filled):
            assert carousel.strategy == strategy
            assert 0 < len(carousel.items) <= 15
            assert not borrowed & {item.id for item in carousel.items}
        at_once = page(api, FAN, strategy=strategy)["carousels"]
        assert [each | {"personal": True} for each in at_once] == filled[::-1]


@on_postgres
def test_predictions_come_from_the_patrons_circle(town, api):
    train_and_publish(town, None, silent)
    reply = Predictions.model_validate(api.get(f"/users/{FAN}/predictions?limit=20").json())
    assert [item.id.split("-")[0] for item in reply.items] == ["mystery"] * 20


@on_sqlite
def test_an_unknown_patron_gets_the_visitors_page(api):
    stranger, visitor = page(api, "stranger"), page(api)
    assert stranger["personal"] is visitor["personal"] is False
    assert shown(stranger) == shown(visitor) != []


def test_an_empty_database_serves_empty_pages(start_api):
    for preset in ("library", "paper"):
        api = start_api(preset=preset)
        assert page(api, FAN) == page(api) == {"personal": False, "carousels": []}
        assert api.get(f"/users/{FAN}/predictions").json()["items"] == []


def test_a_loan_counts_at_once_on_every_worker(town, api, start_api):
    train_and_publish(town, None, silent)
    other = start_api()
    before = page(other, FAN)
    taken = [carousel["items"][0]["id"] for carousel in before["carousels"]]
    assert api.post("/loans", json=[{"user_id": FAN, "title_id": t} for t in taken]).json()[
        "added"
    ] == len(taken)
    assert not set(taken) & set(shown(page(other, FAN)))
    for carousel in before["carousels"]:
        items = other.get(carousel["href"]).json()["items"]
        assert items
        assert not set(taken) & {item["id"] for item in items}


@on_sqlite
def test_a_patron_and_a_title_newer_than_the_model_take_part(town, api):
    train_and_publish(town, None, silent)
    for n in (1, 2):
        record = {
            "title": f"Fresh {n}",
            "author": "Newcomer, Ann",
            "series": "Fresh",
            "series_number": n,
        }
        assert api.put(f"/titles/fresh-{n}", json=record).status_code == 200
    api.post("/loans", json=[{"user_id": "newbie", "title_id": "fresh-1"}])
    reply = page(api, "newbie")
    assert reply["personal"]
    assert "fresh-2" in shown(reply)


def test_a_withdrawn_title_leaves_a_cached_row_full(api):
    row = page(api)["carousels"][0]
    gone = row["items"][0]["id"]
    assert len(api.get(row["href"]).json()["items"]) == 15
    assert api.delete(f"/titles/{gone}").status_code == 204
    after = [item["id"] for item in api.get(row["href"]).json()["items"]]
    assert len(after) == 15
    assert gone not in after + shown(page(api))
    assert api.get(f"/titles/{gone}").json()["hidden"] is True


def test_a_server_picks_up_a_new_model_and_old_ids_still_fill(town, api):
    before = page(api, FAN)
    assert api.get("/readyz").json()["model"] is None
    [published] = train_and_publish(town, None, silent)
    assert api.get("/readyz").json()["model"] == published.id
    assert all(api.get(carousel["href"]).json()["items"] for carousel in before["carousels"])


@on_sqlite
def test_pages_of_a_row_have_no_repeats_or_gaps_even_after_a_restart(town, start_api):
    def walk(api):
        href, ids = page(api, FAN)["carousels"][0]["href"], []
        while href:
            reply = api.get(href).json()
            assert len(reply["items"]) == 15 or not reply["next"]
            ids += [item["id"] for item in reply["items"]]
            href = reply["next"]
        return ids

    first = walk(start_api(preset="paper", redis_url=None))
    assert len(set(first)) == len(first) == 50
    assert walk(start_api(preset="paper", redis_url=None)) == first


@on_sqlite
def test_recommendations_for_titles_equal_those_of_a_patron_and_store_nothing(town, api):
    train_and_publish(town, None, silent)
    titles = ["space-1", "space-8", "space-2"]
    reply = api.post(f"/recommendations?on={TODAY}", json={"titles": titles}).json()
    assert read_status(town)["patrons"] == 80
    api.post("/loans", json=[{"user_id": "twin", "title_id": title} for title in titles])
    assert shown(reply) == shown(page(api, "twin")) != []


@on_sqlite
def test_similar_titles(api):
    reply = Items.model_validate(api.get("/titles/space-1/similar?limit=5").json())
    assert [item.reason for item in reply.items][:3] == [
        *["By the same author"] * 2,
        "Same theme: Robots",
    ]
    assert "space-1" not in {item.id for item in reply.items}
    assert api.get("/titles/nothing/similar").status_code == 404


def test_not_interested_removes_a_work(api):
    first = shown(page(api, FAN))[0]
    event = {"type": "not_interested", "user_id": FAN, "title_id": first}
    assert api.post("/events", json=[event]).status_code == 204
    assert first not in shown(page(api, FAN))
    assert first not in api.get(f"/users/{FAN}/predictions?limit=250").text.split('"')


def test_any_id_works_in_every_route(town, api):
    ids = ["a/b", "bob%2Fcarousels", "a b", "zoë", "0042", "x?y#z", ".."]
    titles = [Title(odd, f"Odd {n}", genres=("Mystery",)) for n, odd in enumerate(ids)]
    stock(town, titles, [(odd, odd, NOW) for odd in ids])
    for odd in ids:
        path = quote(odd, safe="").replace(".", "%2E")
        assert api.get(f"/titles/{path}").json()["id"] == odd
        assert api.get(f"/titles/{path}/similar").json()["items"]
        assert api.get(f"/users/{path}/data").json()["loans"][0]["title_id"] == odd
        assert api.get(page(api, path)["carousels"][0]["href"]).json()["personal"]


@on_sqlite
def test_headings_follow_accept_language(api):
    def headings(accepted):
        reply = api.get(f"/users/{FAN}/carousels", headers={"Accept-Language": accepted})
        return [carousel["title"] for carousel in reply.json()["carousels"]]

    assert "Notre sélection pour vous" in headings("ja, fr-CA;q=0.8, en;q=0.5")
    assert "Top picks for you" in headings("ja")


@on_sqlite
def test_links_come_from_the_templates(town, start_api):
    stock(
        town,
        [
            Title("a&b", "Odd", genres=("Odd",), isbn="9780000000002"),
            Title("c", "C", genres=("Odd",)),
        ],
    )
    api = start_api(title_url="https://opac.example/r?id={id}", cover_url="/covers/{isbn}.jpg")
    [with_isbn], [without] = (
        api.get(f"/titles/{t}/similar").json()["items"] for t in ("c", "a%26b")
    )
    assert with_isbn["url"] == "https://opac.example/r?id=a%26b"
    assert (with_isbn["cover"], without["cover"]) == ("/covers/9780000000002.jpg", None)
