"""`/titles/{id}/carousels`."""

from tests.support.library import NOW, stock, town_titles
from tests.support.running import client

SAGA = [
    town_titles()[0]._replace(id=f"saga/{n}", title=f"Saga {n}", series="Saga", series_number=n)
    for n in (3, 1, 2.5, 2, 4)
]


def ids(row):
    return [card["id"] for card in row["items"]]


def test_a_record_page_has_its_series_read_alikes_and_more_by_its_author(town, start_api):
    stock(town, SAGA)
    with client(start_api().base_url, None) as browser:
        listed = browser.get("/titles/saga%2F2/carousels").json()["carousels"]
        series, alike, by_author = (browser.get(row["href"]).json() for row in listed)
        filled = browser.get("/titles/saga%2F2/carousels?fill=3").json()["carousels"]
        assert browser.get("/titles/nothing/carousels").status_code == 404
        assert browser.get(f"/titles/space-1/carousels/{listed[0]['id']}").status_code == 404
    headings = ["In the series Saga", "More like Saga 2", "More by Mystery Writer0"]
    assert [row["title"] for row in listed] == headings
    assert ids(series) == ["saga/1", "saga/2.5", "saga/3", "saga/4"]
    assert {card["author"] for card in by_author["items"]} == {"Writer0, Mystery"}
    assert all(card["reason"] and card["genres"][0] == "Mystery" for card in alike["items"])
    assert [*map(ids, filled)] == [ids(series), ids(alike), ids(by_author)]
    assert len({each for row in filled for each in ids(row)}) == sum(len(ids(r)) for r in filled)


def test_with_a_token_it_follows_the_patron(town, start_api):
    stock(town, SAGA, [("reader", "saga/3", NOW)])
    api = start_api()

    def shown(user):
        with client(api.base_url, api.post(f"/users/{user}/tokens").json()["token"]) as browser:
            reply = browser.get("/titles/saga%2F2/carousels?fill=3")
        assert "no-store" in reply.headers["cache-control"]
        return [card for row in reply.json()["carousels"] for card in row["items"]]

    assert {"saga/3", "saga/4"} & {card["id"] for card in shown("reader")} == {"saga/4"}
    assert "adult" not in {card["audience"] for card in shown("kids-fan-0")}
