"""What is on the shelf: on the cards, as a filter and as a row."""

import os
import re
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import insert, update

from bookwheel.engine.index.shelves import IN, NO_COPIES, OUT, UNSURE, Shelves
from bookwheel.ingest.load import import_files
from bookwheel.store.catalog.titles import title_numbers
from bookwheel.store.db.state import beat, read_state
from bookwheel.store.db.tables import holds, patrons, state
from bookwheel.store.patrons.accounts import find_patrons, restamp
from bookwheel.times import MINUTE, now

PAGE = "/users/mystery-fan-0/carousels?fill=20"


def post(api, statuses, branch="Main"):
    copies = [
        {"copy_id": f"{title} {branch}", "title_id": title, "branch": branch, "status": status}
        for title, status in statuses.items()
    ]
    assert api.post("/copies", json=copies).status_code == 204


def rows(api, query=""):
    return api.get(PAGE + query).raise_for_status().json()["carousels"]


def availability(api, query=""):
    return {card["id"]: card["available"] for row in rows(api, query) for card in row["items"]}


def misses(api):
    return re.search(r'result="miss"} (\S+)', api.get("/metrics").text)[1]


@pytest.fixture
def stocked(api):
    """The even mysteries are in and the odd ones out. Other titles have no copies."""
    post(api, {f"mystery-{n}": "Checked out" if n % 2 else "available" for n in range(60)})
    return api


def test_cards_follow_a_checkout_from_the_cache_and_the_same_index(stocked, town):
    before = availability(stocked)
    assert set(before.values()) == {True, False, None}
    assert all(value is (int(k[8:]) % 2 == 0) for k, value in before.items() if "mystery" in k)
    title, missed = next(k for k, value in before.items() if value), misses(stocked)
    with town.read() as connection:
        revision = read_state(connection).revision
    post(stocked, {title: "on_loan"})
    assert availability(stocked) == before | {title: False}
    assert misses(stocked) == missed
    with town.read() as connection:
        assert read_state(connection).revision == revision


def test_the_filter_gives_only_what_is_in_and_at_the_branch(stocked):
    found = availability(stocked, "&available=true")
    assert set(found.values()) == {True}
    post(stocked, {(title := next(iter(found))): "in transit"})
    assert title not in availability(stocked, "&available=true")
    east = {f"space-{n}" for n in range(9)}
    post(stocked, dict.fromkeys(east, "available") | {"space-9": "checked out"}, "East")
    assert set() < availability(stocked, "&available=true&branch=east").keys() <= east
    alike = stocked.get("/titles/mystery-3/similar?available=true").json()["items"]
    assert {card["available"] for card in alike} == {True}


def test_a_patron_with_a_branch_gets_a_row_of_its_shelves(stocked, town):
    def shelf(query=""):
        return [
            card["id"]
            for row in rows(stocked, query)
            if row["type"] == "shelf"
            for card in row["items"]
        ]

    assert shelf() == []
    assert shelf("&branch=Main")
    with town.write() as connection:
        connection.execute(update(patrons).values(branch="Main", stamp="moved"))
    first, *others = shelf()
    assert {int(title[8:]) % 2 for title in (first, *others)} == {0}
    shown = [card["id"] for row in rows(stocked) for card in row["items"]]
    assert len(shown) == len(set(shown))
    post(stocked, {first: "checked out"})
    assert set(others) <= set(shelf()) - {first}
    assert first not in shelf()


def test_stale_shelves_are_unknown_until_someone_vouches_for_them(stocked, town):
    availability(stocked)
    with town.write() as connection:
        connection.execute(update(state).values(shelves_at=now() - 61 * MINUTE))
        beat(connection)
    assert set(availability(stocked).values()) == {None}
    assert availability(stocked, "&available=true") == {}
    assert "shelf" not in [row["type"] for row in rows(stocked, "&branch=Main")]
    post(stocked, {})
    assert True in availability(stocked).values()


def test_an_export_is_as_fresh_as_its_file_and_undoes_no_post(api, town, tmp_path):
    def export(age):
        lines = (f"mystery-{n} Main,mystery-{n},Available\n" for n in range(60))
        (file := tmp_path / "copies.csv").write_text("copy_id,title_id,status\n" + "".join(lines))
        os.utime(file, (time.time() - age,) * 2)
        import_files(town, "copies", [file])
        return availability(api)

    assert set(export(7_200).values()) == {None}
    title = next(k for k, value in export(60).items() if value)
    post(api, {title: "checked out"})
    assert export(60)[title] is False


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"title_id": "nothing"}, "body.1: nothing was stored, since no imported title"),
        ({"status": "Shelf 9"}, "the status 'Shelf 9' is unknown"),
        ({"status": " "}, "status"),
        ({"brnch": "East"}, "nearly `branch`"),
    ],
)
def test_one_bad_copy_stores_none(api, wrong, cause):
    good = {"copy_id": "1", "title_id": "mystery-1", "status": "lost"}
    reply = api.post("/copies", json=[good, good | {"copy_id": "2"} | wrong])
    assert (reply.status_code, cause in reply.json()["detail"]) == (422, True), reply.text
    assert "counts as lendable" not in reply.text
    assert "mystery-1" in api.get("/titles/mystery-7/carousels?fill=3").text


def test_a_card_has_the_mark_on_the_shelf_and_a_hold_link(town, start_api):
    api = start_api(hold_url="/hold/{id}")
    title = next(iter(availability(api)))
    api.put(f"/titles/{title}", json=api.get(f"/titles/{title}").json() | {"call_number": "823.9"})
    copy = {"copy_id": "1", "title_id": title, "status": "in", "call_number": "FIC WRI"}
    api.post("/copies", json=[copy]).raise_for_status()
    [card] = [card for row in rows(api) for card in row["items"] if card["id"] == title]
    assert (card["call_number"], card["hold_url"]) == ("FIC WRI", f"/hold/{title}")


def test_a_work_on_hold_is_not_offered(api, town):
    title, key = next(iter(availability(api))), town.secret.patron_key("mystery-fan-0")
    with town.write() as connection:
        patron = find_patrons(connection, [key])[key].number
        connection.execute(
            insert(holds).values((patron, title_numbers(connection, [title])[title]))
        )
        restamp(connection, [patron])
    assert title not in availability(api)


def test_a_record_that_is_not_shown_is_not_named_by_its_rows(api):
    api.delete("/titles/mystery-7")
    [row] = api.get("/titles/mystery-7/carousels?fill=3").json()["carousels"]
    assert (row["title"], row["values"]) == ("You might also like", [])


COPIES = st.lists(
    st.tuples(
        st.integers(1, 6), st.sampled_from(["a", "b", None]), st.sampled_from([OUT, UNSURE, IN])
    )
)


@given(COPIES, COPIES, st.sets(st.integers(1, 6)))
def test_shelves_that_are_updated_give_the_best_state_of_the_copies(old, new, changed):
    new = [copy for copy in new if copy[0] in changed]
    shelves = Shelves().updated(1, old, ()).updated(2, new, changed)
    copies = new + [copy for copy in old if copy[0] not in changed]
    for branch in ("a", "b", None):
        states = [
            [state if branch in (None, at) else OUT for of, at, state in copies if of == title]
            for title in range(8)
        ]
        best = [max(each, default=NO_COPIES) for each in states]
        assert shelves.state(np.arange(8), branch).tolist() == best
