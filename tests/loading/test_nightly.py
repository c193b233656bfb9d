import json
import subprocess
from datetime import UTC, datetime

import pytest
from sqlalchemy import insert, select

from bookwheel.errors import InvalidInputError
from bookwheel.ingest.load import catalog, import_files
from bookwheel.service.records import PostedLoan, post_loans
from bookwheel.store.db.connect import open_database
from bookwheel.store.db.state import read_state
from bookwheel.store.db.tables import predictions
from bookwheel.store.patrons import loans, rights
from bookwheel.store.patrons.accounts import read_patrons
from bookwheel.store.status import read_status
from tests.ingest.exports import Desk, problems
from tests.support.running import command, environment

LOANS = "user_id,title_id,loaned_at\n"
HISTORY = LOANS + "".join(f"ann,t{n},2024-01-1{n}\n" for n in range(9))
BOB = "bob,t1,2024-02-01\n"


def state(library):
    with library.database.read() as connection:
        tokens = read_state(connection)._replace(pulse=0)  # which the log of runs moves
        return tokens, sorted(read_patrons(connection)), library.titles()


@pytest.mark.parametrize("bulk", [0, 100])
def test_a_row_twice_and_a_file_twice_give_the_same_state(library, monkeypatch, bulk):
    monkeypatch.setattr(loans, "_BULK", bulk)
    exports = {
        "titles": "title_id,title,genres,year\nt1,Old,Drama,1999\nt1,New,Poetry,\n",
        "copies": "copy_id,title_id,branch\nc1,t1,East\nc1,t1,\n",
        "loans": LOANS + BOB * 2,
    }
    for kind, content in exports.items():
        library.load(kind, content)
    before = state(library)
    for kind, content in exports.items():
        assert library.load(kind, content, replace=True).changes.total() == 0
    assert state(library) == before
    title = library.titles()["t1"]
    assert (title.title, title.genres, title.year) == ("New", ("Drama", "Poetry"), 1999)
    assert library.loans("bob") == [("t1", "2024-02-01 00:00:00")]


def test_rows_far_apart_are_merged_too(desk, monkeypatch):
    monkeypatch.setattr(catalog, "_BATCH", 2)
    between = "1,Book,,\n"
    desk.load("titles", f"title_id,title,genres,hidden\nx,A,Drama,yes\n{between}x,A,Poetry,\n")
    assert (desk.titles()["x"].genres, desk.titles()["x"].hidden) == (("Drama", "Poetry"), True)


def test_a_file_with_fewer_columns_wipes_nothing(desk):
    desk.load("titles", "title_id,title,author,genres,hidden\n1,A,Ann,Drama,yes\n")
    desk.load("titles", "title_id,title,genres,audience\n1,A,,teen\n")
    title = desk.titles()["1"]
    assert (title.author, title.genres, title.audience, title.hidden) == ("Ann", (), "teen", True)


def test_bad_loans_are_reported_by_reason_and_line(desk):
    desk.stock()
    report = desk.load("loans", f"{HISTORY}ann,nothing,\nann,t1,never\nann,t1,2999-01-01\n,t1,\n")
    assert (report.kept, report.rejected) == (9, 3)
    assert {reason[:17]: at for reason, at in problems(report).items()} == {
        "no imported title": [11],
        "the date cannot b": [12],
        "the date is befor": [13],
        "no patron, as on ": [14],
    }


def test_a_mostly_bad_file_undoes_the_files_before_it(library):
    library.stock()
    before = state(library)
    paths = [library.write(HISTORY, "good"), library.write(f"{LOANS}{BOB}a,x,\nb,y,\n", "bad")]
    with pytest.raises(InvalidInputError, match=r"2 of 3 rows.*line 3, 4: no imported title"):
        import_files(library.database, "loans", paths)
    assert state(library) == before


def test_a_killed_import_changes_nothing(library):
    library.stock()
    path = library.write(LOANS + "".join(f"u{n % 999},t1,{10**9 + n}\n" for n in range(120_000)))
    options = {"env": environment(library.database.settings), "stderr": subprocess.PIPE}
    before = state(library)

    def fail_late(step, done, total):
        if done > total / 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        import_files(library.database, "loans", [path], progress=fail_late)
    with subprocess.Popen(command("import", "loans", path), **options) as process:
        assert process.stderr.readline().startswith(b"Reading")
        process.kill()
    assert state(library) == before
    assert library.load("loans", HISTORY).kept == 9


def test_without_dates_the_files_order_is_the_order_of_borrowing(library):
    library.stock()
    library.load("loans", "user_id,title_id\nann,t5\nann,t2\nann,t7\nann,t5\n")
    assert [title for title, _ in library.loans("ann")] == ["t5", "t2", "t7"]


def test_a_later_row_settles_the_order_of_dates(desk):
    desk.stock()
    with pytest.raises(InvalidInputError, match=r"03/04/2024.*--date-order"):
        desk.load("loans", f"{LOANS}ann,t1,03/04/2024\n")
    desk.load("loans", f"{LOANS}ann,t1,03/04/2024\nbob,t1,25/04/2024\n")
    desk.load("loans", f"{LOANS}ann,t2,03/04/2024\n", date_order="mdy")
    assert desk.loans("ann") == [("t2", "2024-03-04 00:00:00"), ("t1", "2024-04-03 00:00:00")]


SYSTEM_LOANS = {
    "Koha": "borrowernumber;itemnumber;timestamp;issuedate;privacy\n"
    "7;50;2025-01-01;2024-03-15 12:00:00;0\n7;51;;2024-03-16;2\n99;51;;2024-03-16;1\n",
    "Koha statistics": "datetime,type,itemnumber,borrowernumber\n"
    "2024-03-15 12:00,issue,50,7\n2024-03-16,renew,51,7\n2024-03-17,return,51,7\n",
    "Evergreen": "usr,target_copy,xact_start,parent_circ\n"
    "7,50,2024-03-15 08:00:00.123456-04,\n7,51,2024-03-16,812\n",
    "Sierra": "patron_record_id|bib_record_id|op_code|transaction_gmt\n"
    "7|b1234567a|o|2024-03-15 12:00\n7|b7654321|i|2024-03-16\n",
    "FOLIO": json.dumps(
        {
            "loans": [
                {
                    "userId": "7",
                    "itemId": "50",
                    "loanDate": "2024-03-15T12:00Z",
                    "action": "renewed",
                },
                {"itemId": "51", "loanDate": "2024-03-16T12:00Z"},
            ]
        }
    ),
    "barcodes": "Patron,Item Barcode,Checkout Date\n7,51,15 Mar 2024 12:00\nNULL,50,\n",
}


@pytest.mark.parametrize("system", SYSTEM_LOANS)
def test_only_a_patrons_checkout_counts_as_reading(desk, system):
    desk.state(anonymous_patrons=[99])
    desk.load("titles", "title_id,title\n.b12345672,A\nb7654321,B\n")
    desk.load("copies", "copy_id,barcode,title_id\n50,51,.b12345672\n51,3002,b7654321\n")
    assert desk.load("loans", SYSTEM_LOANS[system]).rejected == 0
    assert desk.loans("7") == [(".b12345672", "2024-03-15 12:00:00")]
    assert read_status(desk.database)["loans"] == 1


def test_a_chosen_column_loses_its_usual_meaning(desk):
    desk.stock()
    with pytest.raises(InvalidInputError, match="--column title_id="):
        desk.load("loans", "Wie,item_id\nann,t1\n", columns={"user_id": "wie"})
    desk.load("loans", "Wie,item_id\nann,t1\n", columns={"user_id": "wie", "title_id": "item_id"})
    assert desk.loans("ann") == [("t1", "None")]


def test_replace_hides_missing_titles_until_they_return(library):
    library.stock()
    library.load(
        "titles", "title_id,title\nt0,\n" + "".join(f"t{n},A\n" for n in range(1, 9)), replace=True
    )
    assert [title.id for title in library.titles().values() if title.hidden] == ["t9"]
    library.stock()
    assert not library.titles()["t9"].hidden


def test_dates_under_an_unknown_header_are_not_dropped_in_silence(desk):
    desk.stock()
    _, said = desk.run("loans", "user_id,title_id,Quand\nann,t1,2024-01-31\n")
    assert "not read: Quand" in said
    assert "--column loaned_at=" in said


def test_replace_erases_missing_loans_and_what_came_of_them(library):
    library.stock()
    for loans_of_one in (HISTORY, LOANS + BOB):  # so that Ann has the lower number
        library.load("loans", loans_of_one)
    ann, bob = state(library)[1]
    with library.database.write() as connection:
        for patron in (ann, bob):
            connection.execute(insert(predictions).values((patron.number, "m", "", 0, b"")))
    library.load("loans", HISTORY, replace=True)
    same_ann, new_bob = state(library)[1]
    assert library.loans("bob") == []
    assert (same_ann, new_bob.scrubs, new_bob.stamp != bob.stamp) == (ann, 1, True)
    with library.database.read() as connection:
        assert connection.scalars(select(predictions.c.patron)).all() == [ann.number]


def test_replace_keeps_a_loan_posted_after_the_export(library, monkeypatch):
    library.stock()
    with monkeypatch.context() as past:
        past.setattr(
            loans.time, "time_ns", lambda: int(datetime(2023, 1, 1, tzinfo=UTC).timestamp() * 1e9)
        )
        post_loans(library.database, [PostedLoan("bob", "t1", 0)])
    post_loans(library.database, [PostedLoan("bob", "t2", 0)])
    for _ in range(2):
        library.load("loans", HISTORY, replace=True)
        assert [title for title, _ in library.loans("bob")] == ["t2"]


@pytest.mark.parametrize(
    ("kind", "short"), [("titles", "title_id,title\nt1,Book 1\n"), ("loans", LOANS)]
)
def test_replace_refuses_a_short_file_unless_forced(library, kind, short):
    library.stock()
    library.load("loans", HISTORY)
    before = state(library)
    with pytest.raises(InvalidInputError, match=r"remove 9 of.*--force"):
        library.load(kind, short, replace=True)
    assert state(library) == before
    assert library.load(kind, short, replace=True, force=True).changes[f"{kind} removed"] == 9


def test_a_large_import_restamps_only_known_patrons_with_new_loans(library, monkeypatch):
    monkeypatch.setattr(loans, "_BULK", 0)
    library.stock()
    for loans_of_one in (HISTORY, LOANS + BOB):
        library.load("loans", loans_of_one)
    ann, bob = state(library)[1]
    library.load("loans", f"{HISTORY}bob,t2,\ncy,t3,\n")
    same_ann, new_bob, _ = state(library)[1]
    assert (same_ann, new_bob.stamp != bob.stamp, library.loans("cy")) == (
        ann,
        True,
        [("t3", "None")],
    )


def test_an_import_does_not_bring_back_an_erased_history(library):
    library.stock()
    library.load("loans", HISTORY + BOB)
    rights.erase(library.database, library.database.secret.patron_key("ann"))
    assert library.load("loans", HISTORY + BOB, replace=True).withheld == 9
    assert library.loans("ann") == []


def test_a_dry_run_shows_everything_but_patrons_and_changes_nothing(library):
    titles = "BibNum;Name;Genre\n1;Emma / by Jane Austen.;Romance\n2;;\n3;B;\n"
    _, said = library.run("titles", titles, "--column", "title=Name")
    assert "1 rejected at line 3: title is missing" in said
    assert "50% of titles have genres. Titles without genres are in no genre row." in said
    before = state(library)
    printed, said = library.run(
        "loans", "Card Number,BibNum,Date\ncard-7731,1,2024-01-31\n", "--dry-run"
    )
    for expected in ("user_id <- Card Number", "loaned_at: 2024-01-31", "1 loans added", "dry run"):
        assert expected in said
    assert ("7731" in said, printed, state(library)) == (False, "", before)


def test_an_import_holds_up_no_erasure_or_post_and_honors_both(postgres_settings, tmp_path):
    with open_database(postgres_settings) as database:
        library = Desk(database, tmp_path)
        library.stock()
        library.load("loans", HISTORY + BOB)

        def meanwhile():
            yield from ((f"u{n % 2_000}", 1, n) for n in range(25_000))
            yield from ((user, 2, n) for n in range(12_500) for user in ("ann", "bob"))
            rights.erase(database, database.secret.patron_key("ann"))  # they are staged by now
            post_loans(database, [PostedLoan("bob", "t1", 7)])

        with database.write() as connection:
            counts = loans.add_loans(database, connection, meanwhile())
        assert counts == (37_499, 1, 12_500)
        assert library.loans("ann") == []


@pytest.mark.parametrize("times", [1, 2])
def test_a_file_of_summaries_shows_no_hidden_or_removed_title_again(desk, times):
    full = "title_id,title,author,hidden\n" + "".join(f"t{n},Book,Ann,{n == 1}\n" for n in range(9))
    desk.load("titles", full)
    desk.load("titles", full.removesuffix("t8,Book,Ann,False\n"), replace=True)
    desk.load("titles", "title_id,title,summary\n" + "t1,Book,A tale\nt8,Book,A tale\n" * times)
    assert {(desk.titles()[each].hidden, desk.titles()[each].author) for each in ("t1", "t8")} == {
        (True, "Ann")
    }
    desk.load("titles", full)
    assert not desk.titles()["t8"].hidden


def test_a_subject_does_not_make_an_adults_book_a_childs(desk):
    desk.load("titles", "title_id,title,audience\n1,A,adult\n2,B,\n")
    desk.load(
        "titles",
        "title_id,title,subjects\n1,A,Cats -- Juvenile fiction\n2,B,Cats -- Juvenile fiction\n",
    )
    assert [title.audience for title in desk.titles().values()] == ["adult", "child"]


def test_a_suppression_is_lifted(desk):
    for code, hidden in (("n", True), ("-", False)):
        desk.load("titles", f"title_id,title,bcode3\n1,A,{code}\n")
        assert desk.titles()["1"].hidden is hidden


def test_a_removed_copy_no_longer_gives_its_title_an_audience(desk):
    desk.state(codes={"shelf": {"J": {"audience": "child"}}})
    desk.load("titles", "title_id,title,audience\n1,A,adult\n")
    kept = "copy_id,title_id,shelf\nc2,1,\n"
    desk.load("copies", kept + "c1,1,J\n")
    assert desk.titles()["1"].audience == "child"
    desk.load("copies", kept, replace=True)
    assert desk.titles()["1"].audience == "adult"


def test_only_checkouts_are_loans_however_the_others_are_named(desk):
    desk.stock()
    events = ("Checked out", "Return", "Check in", "Hold placed")
    desk.load(
        "loans",
        "user_id,title_id,event\n" + "".join(f"ann,t{n},{e}\n" for n, e in enumerate(events)),
    )
    assert [title for title, _ in desk.loans("ann")] == ["t0"]


def test_an_unreadable_row_does_not_keep_a_removed_history(library):
    library.stock()
    library.load("loans", HISTORY + BOB + "cy,t1,2024-03-01\ncy,t2,2024-03-02\n")
    library.load("loans", HISTORY + 'bob,"t1,2024-02-01\n', replace=True)
    assert (len(library.loans("bob")), library.loans("cy")) == (1, [])
