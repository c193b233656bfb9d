"""Picks: for anyone, with nothing stored; and kept, for a patron."""

import pytest

from bookwheel.progress import silent
from bookwheel.records import Title
from bookwheel.store.status import read_status
from bookwheel.times import DAY
from bookwheel_trainer.training import train_and_publish
from tests.support.library import NOW, stock
from tests.support.pages import page, shown
from tests.support.running import client


@pytest.fixture
def anyone(api):
    with client(api.base_url) as visitor:
        yield visitor


def account_of(api, user, **grant):
    token = api.post(f"/users/{user}/tokens", json={"purpose": "account", **grant}).json()["token"]
    return client(api.base_url, token)


def test_picks_give_rows_and_leave_no_trace(anyone, api, town):
    before = read_status(town)
    reply = anyone.post(
        "/picks", json={"titles": ["space-1", "space-2"], "genres": ["mystery"]}
    ).json()
    first, *others = reply["carousels"]
    assert (reply["personal"], first["title"], first["reason"]) == (
        True,
        "Mystery",
        "One of your choices",
    )
    assert {row["reason"] for row in others} == {"Suggested by the books you chose"}
    assert not {"space-1", "space-2"} & {*shown(reply)}
    assert read_status(town) == before
    genres = anyone.post("/picks", json={"genres": ["Mystery", "Fantasy"]}).json()["carousels"]
    assert {row["title"].split(" · ")[0] for row in genres} == {"Mystery", "Fantasy"}


def test_picks_cannot_probe_what_fewer_than_five_patrons_did(town, start_api):
    def probes():
        """By a visitor, by a patron, and by the catalog, which may know more."""
        train_and_publish(town, None, silent)
        api, odd = start_api(), {"titles": ["odd"]}
        with account_of(api, "prober") as account:
            account.put("/account/picks", json=odd).raise_for_status()
        replies = (api.post(path, json=odd).json() for path in ("/picks", "/recommendations"))
        return [*map(shown, (page(api, "prober"), *replies))]

    stock(town, [Title("odd", "Odd", "A, B", ("Mystery",)), Title("secret", "Xyz", "C, D")])
    before = probes()
    stock(
        town,
        loans=[
            (f"few-{n}", title, NOW - 25 * DAY) for n in range(4) for title in ("odd", "secret")
        ],
    )
    assert [now == then for now, then in zip(probes(), before, strict=True)] == [True, True, False]


def test_nothing_that_is_hidden_or_too_old_is_found_or_taken(anyone, api):
    def found(text, **more):
        return [
            each["id"] for each in anyone.get("/picks/titles", params={"q": text, **more}).json()
        ]

    assert found("tale 7 space")[0] == "space-7"
    assert found("tale 7", audience="child")[0] == "kids-7"
    assert found("space", audience="child") == []
    api.delete("/titles/space-7")
    assert "space-7" not in found("space-7") + found("tale 7 space")
    for query, picks in (
        ("", {"titles": ["space-7"]}),
        ("", {"titles": ["nothing"]}),
        ("?audience=child", {"titles": ["space-8"]}),
        ("", {"genres": ["nothing"]}),
        ("", {}),
    ):
        assert anyone.post(f"/picks{query}", json=picks).status_code == 422
    for user, grant in (("kids-fan-0", {}), ("new", {"audience": "child"})):
        with account_of(api, user, **grant) as account:
            assert account.put("/account/picks", json={"titles": ["space-8"]}).status_code == 422


def test_kept_picks_shape_the_page_until_there_are_five_loans(api):
    with account_of(api, "new") as account:
        account.put(
            "/account/picks", json={"titles": ["space-1", "space-9"], "genres": ["Thriller"]}
        )
        assert "Top picks for you" in [row["title"] for row in page(api, "new")["carousels"]]
        api.delete("/titles/space-1")
        fewer = {"titles": ["space-1"], "genres": ["Thriller"]}
        assert account.put("/account/picks", json=fewer).status_code == 204
    api.post("/loans", json=[{"user_id": "new", "title_id": f"mystery-{n}"} for n in range(5)])
    rows = page(api, "new")["carousels"]
    assert "Thriller" in [row["title"] for row in rows if row["type"] == "liked"]
    assert "Suggested by the books you chose" not in [row["reason"] for row in rows]


def test_preferences_filter_the_page_and_are_exported_and_erased(api, town):
    french = [
        Title(f"fr{n}", f"Conte {n}", f"A{n}", ("Mystery",), language="fr", medium="audiobook")
        for n in range(9)
    ]
    stock(town, french)
    user, nothing = "mystery-fan-0", api.get("/users/nobody/data").json()["preferences"]
    with account_of(api, user) as account:
        assert account.get("/account").json()["languages"] == {
            "chosen": [],
            "offered": ["en", "fr"],
        }
        for wishes in (
            {"languages": ["French"]},
            {"languages": ["fr", "en"], "mediums": ["audiobook"]},
        ):
            account.put("/account/preferences", json=wishes).raise_for_status()
            assert set(shown(page(api, user), "language")) == {"fr"}
        assert set(shown(page(api, user, medium="book"), "language")) == {"en"}
        assert account.put("/account/preferences", json={"languages": ["?"]}).status_code == 422
        data = account.get("/account/data").json()
        assert data == api.get(f"/users/{user}/data").json()
        assert data["preferences"] == nothing | wishes
        account.put("/account/opt-out")
        assert account.get("/account/data").json()["preferences"] == nothing
        assert account.put("/account/preferences", json=wishes).status_code == 409


def test_under_opt_in_turning_it_on_is_consent(town, api, start_api):
    api.put("/users/mystery-fan-0/opt-in")
    with account_of(start_api(opt_in=True), "mystery-fan-1") as account:
        assert not account.get("/account").json()["on"]
        account.delete("/account/opt-out")
        assert account.get("/account").json()["on"]


def test_undoing_a_dismissal_brings_the_work_back(api):
    user = "mystery-fan-0"
    title = shown(page(api, user))[0]
    api.post("/events", json=[{"type": "not_interested", "user_id": user, "title_id": title}])
    assert title not in shown(page(api, user))
    with account_of(api, user) as account:
        account.delete(f"/account/not-interested/{title}").raise_for_status()
    assert title in shown(page(api, user))
    assert api.get(f"/users/{user}/data").json()["events"] == []


def test_a_search_finds_what_people_type(town, anyone):
    adults = [Title(f"a{n}", f"Dog {n}", audience="adult") for n in range(2_100)]
    named = {"dog": "Dog Days", "charlottes web": "Charlotte's Web", "él": "Él"}
    stock(town, adults + [Title(each, each, audience="child") for each in named.values()])
    for typed, title in named.items():
        reply = anyone.get("/picks/titles", params={"q": typed, "audience": "child"})
        assert title in reply.text


def test_a_click_on_a_page_for_some_titles_is_heard(api):
    row = api.post("/recommendations", json={"titles": ["space-1"]}).json()["carousels"][0]
    event = {"type": "click", "user_id": "new", "title_id": "space-2", "carousel": row["id"]}
    api.post("/events", json=[event]).raise_for_status()
    assert api.get("/users/new/data").json()["events"][0]["row_type"] == row["type"]
    assert api.get(f"/users/new/carousels/{row['id']}").status_code == 404
