import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from bookwheel.engine.index.columns import Kind
from bookwheel.engine.rules.curation import Curation
from bookwheel.engine.rules.editing import Edit
from bookwheel.records import Title
from bookwheel.service.search import find_headings, find_titles
from tests.support.backends import on_sqlite
from tests.support.library import TODAY, collect
from tests.support.pages import page, shown
from tests.support.running import client

FAN = "mystery-fan-0"
PICKS = {
    "heading": "Our picks",
    "titles": ["space-9", "space-2"],
    "start": None,
    "end": None,
    "notes": {},
}


def edit(staff, expected=204, **parts):
    reply = staff.patch("/staff/curation", json=parts)
    assert reply.status_code == expected, reply.text
    return reply


def rows(api, user=None, **choices):
    return {row["title"]: row for row in page(api, user, **choices)["carousels"]}


@on_sqlite
def test_every_route_needs_a_staff_key(api):
    paths = api.get("/openapi.json").json()["paths"]
    routes = [(m, path) for path in paths if path.startswith("/staff") for m in paths[path]]
    assert len(routes) >= 13
    with client(api.base_url) as anyone:
        for method, path in routes:
            assert anyone.request(method, path).status_code == 401
            assert api.request(method, path).status_code == 403
        assert anyone.get("/staff/console/..%2Fshell.py").status_code == 404


def test_each_kind_of_curation_changes_pages_on_another_server(api, staff):
    before = page(api, FAN)
    edit(staff, add={"lists": [PICKS | {"end": str(TODAY)}]})
    assert [item["id"] for item in rows(api)["Our picks"]["items"]] == PICKS["titles"]
    assert "Our picks" not in rows(api, on="2025-05-16")

    event = {"heading": "Mars week", "start": "05-10", "end": "05-17", "subjects": ["mars"]}
    edit(staff, add={"events": [event]})
    assert {item["subjects"][0] for item in rows(api)["Mars week"]["items"]} == {"Mars"}

    favorite = shown(before)[0]
    edit(staff, add={"blocked": [favorite]})
    assert favorite not in shown(page(api, FAN))

    edit(staff, add={"renamed": {"mystery": "Whodunits"}})
    genres = {genre for listed in shown(page(api, FAN), "genres") for genre in listed}
    assert "Whodunits" in genres
    assert "Mystery" not in genres

    assert any("Mystery" in row["values"] for row in rows(api, FAN).values())
    edit(staff, add={"sensitive": ["Myster*"]})
    assert not any("Mystery" in row["values"] for row in rows(api, FAN).values())


@on_sqlite
def test_only_preview_shows_a_list_before_its_start(api, staff):
    on = {"on": "2990-06-01"}
    edit(staff, add={"lists": [PICKS | {"start": "2990-01-01"}]})
    [first, *_] = staff.post("/staff/preview", params=on, json={}).json()["carousels"]
    assert first["title"] == "Our picks"
    token = api.post(f"/users/{FAN}/tokens").json()["token"]
    with client(api.base_url) as anyone, client(api.base_url, token) as patron:
        assert "Our picks" not in rows(anyone, **on) | rows(api, FAN, **on)
        assert "Our picks" not in patron.get("/me/carousels", params=on).text
        assert anyone.get(f"/carousels/{first['id']}", params=on).status_code == 404


def test_staff_who_edit_at_once_keep_each_others_work(staff):
    lists = [PICKS | {"heading": f"List {n}"} for n in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda entry: edit(staff, add={"lists": [entry]}), lists))
    ours, theirs = (lists[0] | {"titles": [title]} for title in ("kids-1", "kids-2"))
    edit(staff, remove={"lists": lists[:1]}, add={"lists": [theirs]})
    edit(staff, 409, remove={"lists": lists[:1]}, add={"lists": [ours], "blocked": ["kids-1"]})
    edit(staff, 409, add={"lists": [ours]})
    edit(staff, add={"renamed": {"Mars": "Red planet"}})
    edit(staff, 409, add={"renamed": {"MARS": "Barsoom"}})
    stored = staff.get("/staff/curation").json()
    assert sorted(stored["lists"], key=lambda entry: entry["heading"]) == [theirs, *lists[1:]]
    assert (stored["blocked"], stored["renamed"]) == ([], {"Mars": "Red planet"})
    assert {title["id"] for title in stored["titles"]} == {"kids-2", *PICKS["titles"]}


def test_a_list_keeps_its_place_under_a_new_heading():
    a, b, c, d, e = (PICKS | {"heading": heading} for heading in "abcde")
    change = Edit(remove={"lists": [a, b]}, add={"lists": [b, d, e]})
    assert change.apply(Curation(lists=[a, b, c])) == Curation(lists=[d, b, c, e])


def test_bad_input_is_refused_with_its_cause(staff):
    unknown = ["kids-1", "b404"]
    for reply in (
        edit(staff, 422, add={"blocked": unknown}),
        edit(staff, 422, add={"lists": [PICKS | {"titles": unknown}]}),
        staff.post("/staff/preview", json={"titles": unknown}),
    ):
        assert reply.json()["detail"].startswith("No title has the id “b404”.")
    edit(staff, 422, add={"sensitive": [f"term {n}" for n in range(5_000)]})
    edit(staff, 422, add={"lists": [PICKS | {"start": "0000-01-01"}]})
    far = {"heading": "x", "feast": "easter", "start": 0, "end": 10**30, "genres": ["x"]}
    edit(staff, 422, add={"events": [far]})
    for text in ("\0", "a\0", "\ud800", " "):
        for method, path, body in (
            ("PATCH", "curation", {"add": {"blocked": [text]}}),
            ("PATCH", "curation", {"add": {"renamed": {text: "x"}}}),
            ("POST", "preview", {"titles": [text]}),
            ("POST", "experiments", {"name": text, "arms": [{"name": "a"}, {"name": "b"}]}),
            ("POST", "experiments/x/adopt", {"arm": text}),
        ):
            reply = staff.request(method, f"/staff/{path}", content=json.dumps(body))
            assert reply.status_code == 422, reply.text
    for text in ("%00", "%ED%A0%80", "(%5B*", ""):
        assert staff.get(f"/staff/titles?q={text}").json() == []
        assert staff.get(f"/staff/headings?q={text}").json() == []
        assert staff.get(f"/staff/experiments/x{text}").status_code == 404


@on_sqlite
def test_the_preview_is_the_page_that_such_a_reader_gets(api, staff):
    titles = ["teen-1", "teen-2", "teen-3"]
    api.post("/loans", json=[{"user_id": "new", "title_id": title} for title in titles])
    for user, borrowed in (("new", titles), (None, [])):
        reply = staff.post("/staff/preview", json={"titles": borrowed}, params={"on": TODAY})
        assert shown(reply.json()) == shown(page(api, user)) != []


def test_status_shows_a_row_only_once_five_patrons_stand_behind_it(api, staff):
    def report(kind, *patrons):
        for user in (f"kids-fan-{n}" for n in patrons):
            row = next(row for row in rows(api, user).values() if row["type"] == "top_picks")
            event = {"user_id": user, "type": kind, "title_id": "kids-59", "carousel": row["id"]}
            assert api.post("/events", json=[event, event]).status_code == 204
        return staff.get("/staff/status").json()["rows"]

    assert report("impression", 0, 1, 2, 3) == []
    assert report("click", 1, 2, 3, 4) == [{"type": "top_picks", "impressions": 5, "clicks": None}]
    assert report("click", 5) == [{"type": "top_picks", "impressions": 6, "clicks": 5}]


BOOKS = (
    Title("0042", "Jane Eyre", "Brontë, Charlotte", ("Gothic fiction",)),
    Title("42", "Emma and the italics", "Li, Yiyun", ("Fiction",), ("Science",)),
    Title("b3", "Emma", "Austen, Jane", ("Fiction",)),
    Title("b4", "It", "King, Stephen"),
    Title("b5", "Looking glass", hidden=True),
)


@pytest.mark.parametrize(
    ("typed", "ids"),
    [
        ("0042", ["0042"]),
        (" b5 ", ["b5"]),
        ("BRONTE", ["0042"]),
        ("jane aust", ["b3"]),
        ("emma", ["b3", "42"]),
        ("emma li", ["42", "b3"]),
        ("it", ["b4"]),
        ("king", ["b4"]),
        ("mma", []),
    ],
)
def test_titles_are_found_by_title_author_or_id(typed, ids):
    collection, _ = collect(BOOKS)
    assert [BOOKS[number - 1].id for number in find_titles(collection, typed, 10)] == ids


def test_headings_are_found_the_commonest_first():
    catalog = collect(BOOKS)[0].catalog
    assert find_headings(catalog, [Kind.GENRE], "fict", 10) == ["Fiction", "Gothic fiction"]
    assert find_headings(catalog, [Kind.GENRE], "sci", 10) == []
    assert find_headings(catalog, [Kind.GENRE], "0", 10) == []
