"""One row by its name, and its Atom feed."""

from collections import Counter
from xml.etree import ElementTree

import pytest

from bookwheel.store.keys import add_key
from tests.support.library import town_loans
from tests.support.running import client

ATOM = {"": "http://www.w3.org/2005/Atom"}


def ids(api, **query):
    return [card["id"] for card in api.get("/row", params=query).raise_for_status().json()["items"]]


def curate(api, town, **entries):
    with client(api.base_url, add_key(town, "desk", "staff")) as staff:
        staff.patch("/staff/curation", json={"add": entries}).raise_for_status()


def test_newest_and_most_read(api):
    assert ids(api, genre="MYSTERY", order="newest", limit=3) == [
        "mystery-59",
        "mystery-58",
        "mystery-57",
    ]
    readers = Counter(title for _, title, _ in town_loans())
    counts = [readers[title] for title in ids(api, genre="Mystery", limit=60)]
    public = [count if count >= 5 else 0 for count in counts]
    assert public == sorted(public, reverse=True)
    assert counts != sorted(counts, reverse=True), "fewer than five readers must not show"
    assert ids(api, author="Mystery Writer1") == ids(api, author="writer1, mystery") != []
    assert {title[:4] for title in ids(api, subject="Magic", audience="child")} == {"kids"}


def test_lists_and_events_by_their_headings(api, town):
    lists = [
        {"heading": "Ours", "titles": ["space-3", "kids-9", "space-50"]},
        {"heading": "Soon", "titles": ["space-3"], "start": "2999-01-01"},
        {"heading": "Over", "titles": ["space-3"], "end": "2001-01-01"},
    ]
    event = {
        "heading": "Red planet",
        "start": "02-29",
        "end": "02-29",
        "subjects": ["Mars", "Bears"],
    }
    curate(api, town, lists=lists, events=[event], blocked=["space-59"])
    assert ids(api, list="ours") == ["space-3", "kids-9", "space-50"]
    assert ids(api, list="Ours", order="newest") == ["space-50", "kids-9", "space-3"]
    assert (ids(api, list="Over"), api.get("/row?list=Soon").status_code) == ([], 404)
    assert ids(api, event="Red planet", order="newest", limit=2) == ["kids-57", "space-56"]


def test_a_childs_token_holds_on_any_row(api):
    token = api.post("/users/kids-fan-0/tokens").json()["token"]
    borrowed = {title for user, title, _ in town_loans() if user == "kids-fan-0"}
    with client(api.base_url, token) as child:
        found = ids(child, genre="Adventure", limit=100)
    assert {title[:4] for title in found} == {"kids"}
    assert not borrowed & {*found}


@pytest.mark.parametrize(
    ("query", "status", "cause"),
    [
        ("", 422, "just one of"),
        ("genre=a&author=b", 422, "just one of"),
        ("genre=Mistery", 404, "no such genre"),
    ],
)
def test_a_slip_is_named(api, query, status, cause):
    for path in ("/row", "/row.atom"):
        reply = api.get(f"{path}?{query}")
        assert (reply.status_code, cause in reply.json()["detail"]) == (status, True)


def test_the_feed_has_the_rows_titles_as_text(town, start_api):
    api = start_api(title_url="/record/{id}", origins=("https://opac.example",))
    record = {
        "title": "Tom & <Jerry>",
        "genres": ["Mystery"],
        "added": "2025-06-01",
        "summary": "1 < 2",
    }
    api.put("/titles/a b", json=record).raise_for_status()
    reply = api.get("/row.atom?genre=Mystery&order=newest", headers={"Accept-Language": "fr"})
    feed = ElementTree.fromstring(reply.content)
    entries = feed.findall("entry", ATOM)
    assert (reply.headers["content-type"], len(entries)) == ("application/atom+xml", 30)
    assert [entries[0].findtext(tag, None, ATOM) for tag in ("title", "content", "updated")] == [
        "Tom & <Jerry>",
        "1 < 2",
        feed.findtext("updated", None, ATOM),
    ]
    assert entries[0].find("link", ATOM).get("href") == "https://opac.example/record/a%20b"
    assert len({entry.findtext("id", None, ATOM) for entry in entries}) == 30


def test_a_summary_comes_from_any_edition_and_never_from_a_hidden_one(api):
    book = {"title": "Emma", "author": "Austen, Jane"}
    for title_id, more in (("e1", {}), ("e2", {"summary": "A matchmaker."})):
        api.put(f"/titles/{title_id}", json=book | more)
    assert api.get("/titles/e1/summary").json() == {"summary": "A matchmaker."}
    api.delete("/titles/e2")
    assert api.get("/titles/e1/summary").json() == {"summary": None}
    assert api.get("/titles/e2/summary").status_code == 404
