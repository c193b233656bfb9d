"""What staff save is what patrons get, or else the outlook says why not."""

import pytest

from bookwheel.records import Title
from tests.staff.test_staff_routes import FAN, edit, rows
from tests.support.library import NOW, stock
from tests.support.pages import page
from tests.support.servers import wait_until

ALL_YEAR = {"start": "01-01", "end": "12-31"}


@pytest.fixture
def settings(sqlite_settings):
    return sqlite_settings


def ids(row):
    return [item["id"] for item in row["items"]]


def states(staff, part):
    return {name: each["state"] for name, each in staff.get("/staff/outlook").json()[part].items()}


def test_entries_are_counted_kept_in_order_and_said_to_be_crowded_out(api, staff):
    titles = {"All ages": ["space-1", "teen-1", "kids-1"], "B": ["space-1"], "C": ["space-3"]}
    lists = [
        {"heading": name, "titles": each} for name, each in (titles | {"D": ["space-4"]}).items()
    ]
    edit(staff, add={"lists": lists})
    shown = {name: ids(row) for name, row in rows(api).items() if row["type"] == "list"}
    assert [name.split(" ·")[0] for name in shown] == [*["All ages"] * 3, "B", "C"]
    assert shown["All ages"] == shown["B"] == ["space-1"]
    assert states(staff, "lists") == dict.fromkeys(titles, "showing") | {"D": "crowded_out"}

    edit(staff, first=["D"])
    assert next(iter(rows(api))) == "D"
    assert states(staff, "lists")["C"] == "crowded_out"


def test_what_will_never_show_is_told(staff):
    events = [ALL_YEAR | {"heading": name, "subjects": [name]} for name in ("Robots", "Zebras")]
    lists = [
        {"heading": "Blocked", "titles": ["kids-1"]},
        {"heading": "Later", "titles": ["kids-2"], "start": "2999-01-01"},
        {"heading": "Past", "titles": ["kids-2"], "end": "2001-01-01"},
    ]
    edit(staff, add={"events": events, "lists": lists, "blocked": ["kids-1"]})
    assert states(staff, "events").items() >= {("Robots", "showing"), ("Zebras", "too_few")}
    assert states(staff, "lists") == {"Blocked": "too_few", "Later": "scheduled", "Past": "ended"}


def test_a_list_keeps_its_editions_its_notes_and_its_length(town, api, staff):
    large = Title("large", "Tale 1 of space", "Writer1, Space", medium="large print", language="en")
    stock(town, [large])
    titles = ["large", *(f"{circle}-{n}" for circle in ("space", "mystery") for n in range(2, 40))]
    edit(
        staff, add={"lists": [{"heading": "Ours", "titles": titles, "notes": {"large": "Lovely"}}]}
    )
    previewed = staff.post("/staff/preview", json={}).json()["carousels"][0]
    assert ids(previewed) == titles
    for row in (rows(api)["Ours"], api.get("/row?list=ours").json(), previewed):
        assert [(item["id"], item["reason"]) for item in row["items"][:2]] == [
            ("large", "Lovely"),
            ("space-2", None),
        ]
    row, paged = rows(api)["Ours"], []
    while row["next"]:
        paged += ids(row := api.get(row["next"]).json())
    assert paged == titles[15:]
    api.delete("/titles/large")
    assert ids(rows(api)["Ours"])[0] == "space-1"
    assert staff.get("/staff/curation").json()["titles"][0]["withheld"] == "withdrawn"


def test_a_blocked_title_heads_no_row(town, start_api, staff):
    stock(town, loans=[("new", "space-3", NOW)])
    api = start_api(preset="paper", page={"more_rows": ["like"]})  # which offers every row

    def named():
        replies = page(api, "new"), api.get("/titles/space-3/carousels").json()
        return [
            "Tale 3 of space" in str([r["title"] for r in each["carousels"]]) for each in replies
        ]

    assert named() == [True, True]
    edit(staff, add={"blocked": ["space-3"]})
    assert named() == [False, False]


def test_read_alikes_are_pinned_and_removed_but_pass_every_guard(api, staff):
    def alike():
        return ids(api.get("/titles/kids-3/similar").json())

    bad, pinned = alike()[0], next(f"kids-{n}" for n in range(4, 60) if f"kids-{n}" not in alike())
    verdicts = {bad: False, "space-1": True, pinned: True}
    stated = [{"title": "kids-3", "other": other, "pinned": v} for other, v in verdicts.items()]
    edit(staff, add={"alikes": stated})
    assert alike()[0] == pinned
    assert not {bad, "space-1"} & {*alike()}
    edit(staff, remove={"alikes": stated})
    assert alike()[0] == bad


def test_a_hidden_heading_heads_no_row(api, staff):
    def values():
        return {value for row in rows(api, FAN).values() for value in row["values"]}

    assert "Mystery" in values()
    edit(staff, add={"hidden": ["mystery"]})
    assert "Mystery" not in values()


def test_a_rename_must_name_a_heading_and_is_shown_as_written(api, staff):
    refused = edit(staff, 422, add={"renamed": {"Space Writer1": "Someone"}})
    assert "Did you mean “Writer1, Space”?" in refused.json()["detail"]
    edit(staff, add={"renamed": {"Writer1, Space": "Space Writer, DBE"}})
    row = api.get("/row", params={"author": "Writer1, Space"}).json()
    assert row["title"] == "Books by Space Writer, DBE"
    assert {item["byline"] for item in row["items"]} == {"Space Writer, DBE"}


def test_a_complaint_names_its_field_plainly(staff):
    event = {"heading": "Leap", "start": "02-30", "end": "03-01", "subjects": ["Mars"]}
    detail = edit(staff, 422, add={"events": [event]}).json()["detail"]
    assert detail == "body.add.events.0.start: that month has no such day"


def test_a_heading_is_taken_in_any_letter_case(staff):
    edit(staff, add={"lists": [{"heading": "Ours", "titles": ["space-1"]}]})
    edit(staff, 409, add={"lists": [{"heading": "OURS", "titles": ["space-2"]}]})


def test_a_pin_by_the_same_author_stands_among_the_read_alikes_on_a_record_page(api, staff):
    edit(staff, add={"alikes": [{"title": "kids-3", "other": "kids-9", "pinned": True}]})
    by_type = {
        row["type"]: ids(row)
        for row in api.get("/titles/kids-3/carousels?fill=3").json()["carousels"]
    }
    assert (by_type["like"][0], "kids-9" in by_type["author"]) == ("kids-9", False)


def test_an_event_counts_only_the_audiences_that_get_a_row(town, staff):
    audiences = ["adult"] * 5 + ["teen"] * 2
    stock(
        town,
        [
            Title(f"z{n}", f"Zoo {n}", subjects=("Zoos",), audience=each)
            for n, each in enumerate(audiences)
        ],
    )
    edit(staff, add={"events": [ALL_YEAR | {"heading": "Zoo", "subjects": ["Zoos"]}]})
    wait_until(lambda: staff.get("/staff/outlook").json()["events"]["Zoo"]["titles"] == 5)
