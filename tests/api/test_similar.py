"""`/titles/{id}/similar` with a patron's token."""

from tests.support.backends import on_sqlite
from tests.support.library import stock, town_loans, town_titles
from tests.support.running import client


def similar(api, title, user=None, **grant):
    token = user and api.post(f"/users/{user}/tokens", json=grant).json()["token"]
    with client(api.base_url, token) as browser:
        reply = browser.get(f"/titles/{title}/similar?limit=100").raise_for_status()
    assert ("no-store" in reply.headers.get("cache-control", "")) == bool(user)
    return {card["id"]: card["audience"] for card in reply.json()["items"]}


def test_it_follows_the_patrons_audience(town, start_api):
    stock(town, [town_titles()[60]._replace(id="junior", title="Blast off", audience="child")])
    api = start_api()
    assert set(similar(api, "space-0").values()) == {"adult"}
    assert set(similar(api, "space-0", "kids-fan-0").values()) == {"child"}
    assert set(similar(api, "space-0", "no loans yet", audience="child").values()) == {"child"}
    assert "adult" not in similar(api, "space-0", "teen-fan-0").values()
    assert set(similar(api, "kids-0", "space-fan-0").values()) == {"child"}


def test_it_leaves_out_what_was_borrowed_or_dismissed(api):
    borrowed = {title for user, title, _ in town_loans() if user == "space-fan-0"}
    anyones = similar(api, "space-55").keys()
    dismissed = next(iter(similar(api, "space-55", "space-fan-0")))
    event = {"type": "not_interested", "user_id": "space-fan-0", "title_id": dismissed}
    api.post("/events", json=[event])
    theirs = similar(api, "space-55", "space-fan-0").keys()
    assert anyones & borrowed
    assert theirs
    assert not theirs & {dismissed, *borrowed}
    assert similar(api, "space-55").keys() == anyones


@on_sqlite
def test_a_token_that_has_ended_is_not_taken_for_a_visitor(api):
    with client(api.base_url, "a.spent.token") as browser:
        assert browser.get("/titles/space-0/similar").status_code == 401
