"""`--replace` removes only what the library's system no longer has."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from bookwheel.ingest.load import import_files
from bookwheel.ingest.options import ImportOptions
from bookwheel.records import Title
from bookwheel.service.records import put_title, withdraw_title
from tests.ingest.exports import delimited, marc, record

DOCS = (Path(__file__).parents[2] / "docs" / "importing.md").read_text()
HEADER = "user_id,title_id,loaned_at\n"
HISTORY = [f"ann,t{n},2024-01-1{n}\n" for n in range(9)]
CATALOG = "title_id,title\n" + "".join(f"t{n},Book {n}\n" for n in range(10))

KOHA = """
    CREATE TABLE borrowers (borrowernumber INTEGER PRIMARY KEY, privacy INTEGER DEFAULT 1);
    CREATE TABLE items (itemnumber INTEGER PRIMARY KEY, biblionumber INTEGER);
    CREATE TABLE deleteditems (itemnumber INTEGER PRIMARY KEY, biblionumber INTEGER);
    CREATE TABLE issues (borrowernumber INTEGER, itemnumber INTEGER, issuedate TEXT);
    CREATE TABLE old_issues (borrowernumber INTEGER,
        itemnumber INTEGER REFERENCES items ON DELETE SET NULL, issuedate TEXT);
    CREATE TABLE systempreferences (variable TEXT, value TEXT);
    PRAGMA foreign_keys = ON;
    INSERT INTO systempreferences VALUES ('AnonymousPatron', '8');
    INSERT INTO borrowers (borrowernumber) VALUES (7), (8);
    INSERT INTO borrowers VALUES (9, 2);
    INSERT INTO items VALUES (11, 1), (12, 2), (13, 3), (14, 4), (15, 5);
    INSERT INTO issues VALUES (7, 15, '2024-05-05 10:00:00'), (9, 15, '2024-05-06 10:00:00');
    INSERT INTO old_issues SELECT 7, itemnumber, '2024-04-' || itemnumber || ' 10:00:00'
        FROM items WHERE itemnumber < 15;
"""


def titles_of(library, user_id="ann"):
    return [title for title, _ in library.loans(user_id)]


@pytest.mark.parametrize(
    "spoilt",
    ["ann,t3,someday", "ann,t3,2999-01-13", "ann,unknown,2024-01-13", "9.9E+15,t3,2024-01-13"],
)
def test_a_rejected_row_keeps_its_loan_and_no_other(library, spoilt):
    library.stock()
    library.load("loans", HEADER + "".join(HISTORY))
    export = HEADER + "".join((*HISTORY[:3], f"{spoilt}\n", *HISTORY[5:]))
    _, said = library.run("loans", export, "--replace")
    assert titles_of(library) == [f"t{n}" for n in range(9) if n != 4]
    assert "1 absent loans stay" in said


@pytest.mark.parametrize("spoilt", ["ann,t3,13 Jan, 2024", 'ann,"t3,2024-01-13'])
def test_a_row_whose_cells_run_together_keeps_every_loan_of_its_patron(library, spoilt):
    library.stock()
    library.load("loans", HEADER + "".join(HISTORY))
    library.load("loans", HEADER + "".join(HISTORY[4:]) + spoilt, replace=True, force=True)
    assert len(titles_of(library)) == 9


def test_a_damaged_record_hides_no_title(library):
    records = [record(f"001 {n}", f"245 00$aBook {n}", f"852   $p30{n}") for n in range(9)]
    library.load("titles", marc(*records))
    damaged = marc(*records[:8]) + b"XXXXX" + marc(records[8])[5:]
    assert library.load("titles", damaged, replace=True).rejected == 1
    assert not any(title.hidden for title in library.titles().values())
    assert len(library.lendable()) == 9


def test_the_koha_query_keeps_history_through_weeding_and_not_through_anonymizing(library):
    query = re.search(r"```sql\n(.*?)```", DOCS, re.DOTALL)[1]
    library.load("titles", "biblionumber,title\n" + "".join(f"{n},A\n" for n in range(1, 6)))

    def night():
        rows = koha.execute(query)
        export = delimited([[column[0] for column in rows.description], *rows], delimiter=";")
        library.load("loans", export, replace=True)
        return [titles_of(library, patron) for patron in "789"]

    with closing(sqlite3.connect(":memory:")) as koha:
        koha.executescript(KOHA)
        assert night() == [list("12345"), [], []]
        koha.execute("DELETE FROM items WHERE itemnumber < 14")
        assert night() == [list("12345"), [], []]
        koha.execute("UPDATE old_issues SET borrowernumber = 8 WHERE issuedate < '2024-04-12'")
        assert night() == [list("2345"), [], []]


def test_the_evergreen_command_needs_no_input():
    [command] = re.findall(r"marc_export [^`\n]*", DOCS)
    assert {"--all", "--items"} <= set(command.split())


@pytest.mark.parametrize(
    ("age", "holds"), [(0.1, True), (-0.1, True), (-2, False)], ids=["older", "copied", "later"]
)
def test_an_export_does_not_undo_what_the_api_did_after_it(library, age, holds):
    library.stock()
    withdraw_title(library.database, "t1")
    put_title(library.database, Title("t2", "Corrected"))
    put_title(library.database, Title("new", "New"))
    library.write(CATALOG)
    export = library.age("export", age)
    import_files(library.database, "titles", [export], ImportOptions(replace=True))
    titles = library.titles()
    kept = [titles["t1"].hidden, titles["t2"].title == "Corrected", not titles["new"].hidden]
    assert kept == [holds] * 3


def test_an_older_file_undoes_no_withdrawal_without_replace_either(library):
    library.stock()
    library.write("title_id,title,hidden\nt1,Book 1,no\nt2,Retitled,no\n")
    withdraw_title(library.database, "t1")
    put_title(library.database, Title("t2", "Book 2"))
    import_files(library.database, "titles", [library.age("export", 0.1)])
    assert (library.titles()["t1"].hidden, library.titles()["t2"].title) == (True, "Retitled")


def test_an_export_that_may_be_later_can_hide_a_title_or_raise_its_audience(library):
    for name in "abc":
        put_title(library.database, Title(name, "Posted", audience="child"))
    library.write("title_id,title,audience,hidden\na,A,child,yes\nb,B,adult,no\nc,C,child,no\n")
    import_files(
        library.database, "titles", [library.age("export", -0.1)], ImportOptions(replace=True)
    )
    found = [(each.title, each.audience, each.hidden) for each in library.titles().values()]
    assert sorted(found) == [
        ("A", "child", True),
        ("B", "adult", False),
        ("Posted", "child", False),
    ]


def test_a_date_that_has_gone_missing_costs_no_loan(library):
    library.stock()
    library.load("loans", HEADER + "".join(HISTORY))
    library.load("loans", HEADER + "ann,t0,0000-00-00\n" + "".join(HISTORY[1:]), replace=True)
    assert ("t0", "2024-01-10 00:00:00") in library.loans("ann")
