import pytest

from tests.support.backends import on_sqlite

LOAN = {"user_id": "ann", "title_id": "mystery-1", "loaned_at": "2025-01-31T10:00:00Z"}


def test_a_title_is_cleaned_as_in_an_import_and_can_be_withdrawn(api):
    record = {
        "title": "Emma : a novel / Jane Austen.",
        "author": "Austen, Jane, 1775-1817, author.",
        "genres": "Love stories.|Classics",
        "subjects": ["England -- Fiction."],
        "language": "eng",
        "medium": "Large Type",
        "series_number": 0,
        "first_published": -720,
    }
    stored = api.put("/titles/a%2Fb", json=record).raise_for_status().json()
    assert api.get("/titles/a%2Fb").json() == stored
    assert [stored[name] for name in ("id", *record)] == [
        *("a/b", "Emma: a novel", "Austen, Jane", ["Romance", "Classics"], ["England"]),
        *("en", "large print", 0, -720),
    ]
    assert api.put("/titles/a%2Fb", json=stored).json() == stored
    assert api.delete("/titles/a%2Fb").status_code == 204
    assert api.get("/titles/a%2Fb").json()["hidden"]


@on_sqlite
def test_a_bad_title_is_refused(api):
    changes = [
        {"title": " "},
        {"title": "x" * 10_001},
        {"language": "klingonese"},
        {"year": 10**30},
    ]
    for change in changes:
        assert api.put("/titles/new", json={"title": "A"} | change).status_code == 422, change
    assert api.put("/titles/9.91214E+15", json={"title": "A"}).status_code == 422
    assert api.get("/titles/new").status_code == api.delete("/titles/new").status_code == 404


def test_posting_a_loan_again_is_harmless(api):
    assert api.post("/loans", json=[LOAN, LOAN]).json() == {
        "added": 1,
        "repeated": 1,
        "withheld": 0,
    }
    assert api.post("/loans", json=[LOAN]).json() == {"added": 0, "repeated": 1, "withheld": 0}
    undated = [LOAN | {"loaned_at": None}]
    assert [api.post("/loans", json=undated).json()["added"] for _ in range(2)] == [1, 0]


def test_one_bad_loan_refuses_all_by_its_position(api):
    changes = {
        "user_id": [42, "", "..", "card\x007731", "7" * 501, "9.91214E+15"],
        "title_id": [1, "unknown"],
        "loaned_at": ["2999-01-01T00:00:00Z", "0001-01-01T00:00:00+05:00", "03/04/2024"],
    }
    for field, values in changes.items():
        for value in values:
            reply = api.post("/loans", json=[LOAN, LOAN | {field: value}])
            assert reply.status_code == 422, value
            assert f"1.{field}" in reply.json()["detail"]
            assert "7731" not in reply.text
    assert api.get("/users/ann/data").json()["loans"] == []


@pytest.mark.usefixtures("town")
@on_sqlite
def test_the_anonymous_patron_has_no_history(start_api):
    api = start_api(anonymous_patrons=("ann",))
    assert api.post("/loans", json=[LOAN]).json()["withheld"] == 1
