"""Records load from any source, with no file behind it."""

import pytest

from bookwheel.errors import InvalidInputError
from bookwheel.ingest.load import load
from bookwheel.ingest.options import ImportOptions
from bookwheel.ingest.report import FileReport
from bookwheel.ingest.sources.base import Source
from bookwheel.times import now
from tests.ingest.exports import problems


class Feed(Source):
    def __init__(self, *entries):
        self.entries, self.fields, self.made_at = entries, entries[0].keys(), now()
        self.report = FileReport("feed")

    def records(self):
        return enumerate(map(dict, self.entries), 1)


def test_titles_and_loans_load_from_memory(desk):
    emma = {"title_id": "0042", "title": "Emma : a novel", "author": "Austen, Jane, 1775-1817"}
    load(desk.database, "titles", [Feed(emma)])
    loans = Feed(
        {"user_id": "ann", "title_id": "0042", "loaned_at": "03/04/2024"},
        {"user_id": "bob", "title_id": "0042", "loaned_at": "25/04/2024"},
        {"user_id": "bob", "title_id": "42", "loaned_at": "26/04/2024"},
    )
    report = load(desk.database, "loans", [loans])
    assert desk.titles()["0042"][1:3] == ("Emma: a novel", "Austen, Jane")
    assert desk.loans("ann") == [("0042", "2024-04-03 00:00:00")]
    assert (report.kept, list(problems(report).values())) == (2, [[3]])


def test_a_title_keeps_the_fields_that_a_source_lacks_unless_it_replaces(desk):
    desk.load("titles", "title_id,title,author\n1,A,Ann Cox\n")
    load(desk.database, "titles", [Feed({"title_id": "1", "title": "B"})])
    assert desk.titles()["1"][1:3] == ("B", "Ann Cox")
    load(
        desk.database,
        "titles",
        [Feed({"title_id": "1", "title": "C"})],
        ImportOptions(replace=True),
    )
    assert desk.titles()["1"][1:3] == ("C", None)


def test_a_field_that_is_not_ours_is_reported(desk):
    feed = Feed({"title_id": "1", "title": "A", "authors": "Ann Cox"})
    load(desk.database, "titles", [feed])
    assert feed.report.unread == ["authors"]


def test_an_unknown_kind_is_refused(desk):
    with pytest.raises(InvalidInputError, match="one of titles, copies, loans"):
        desk.load("books", "title_id,title\n1,A\n")
