from datetime import date
from itertools import permutations

import pytest

from tests.ingest.exports import marc, record


def test_local_codes_win_and_outlast_the_next_catalog(library):
    library.state(
        codes={
            "shelf": {"j*": {"audience": "child"}, "A": {"audience": "adult"}},
            "item_type": {"LP": {"medium": "Large Print"}},
            "branch": {"STORE": {"hidden": True}},
        }
    )
    catalog = "title_id,title,audience,shelf\n1,A,adult,\n2,B,,\n3,C,,\n4,D,,JNF\n"
    library.load("titles", catalog)
    library.load(
        "copies",
        "copy_id,title_id,shelf,itype,branch\na,1,JFIC,lp,\nb,2,JFIC,,\nc,2,A,,\nd,3,,,Store\n",
    )
    library.load("titles", catalog, replace=True)
    assert {key: (each.audience, each.medium) for key, each in library.titles().items()} == {
        "1": ("child", "large print"),
        "2": ("adult", None),
        "3": (None, None),
        "4": ("child", None),
    }
    assert library.lendable() == [1, 2, 2]


def test_a_slip_in_its_row_withdraws_no_copy(desk):
    desk.stock()
    desk.load("copies", "barcode,title_id\nc0,t0\nc1,t1\nc2,t2\n")
    desk.load("copies", "barcode,title_id\nc0,t0\nc1,t1\nc2,\n", replace=True)
    assert desk.lendable() == [1, 2, 3]


def test_a_slip_in_a_marc_record_withdraws_none_of_its_copies(desk):
    def export(*titles):
        lines = ((f"001 {n}", f"245 00$a{each}", f"852   $p{n}") for n, each in enumerate(titles))
        return marc(*(record(*each) for each in lines))

    desk.load("titles", export("A", "B", "C"))
    assert desk.load("titles", export("A", "B", ""), replace=True).rejected == 1
    assert desk.lendable() == [1, 2, 3]


def test_an_unknown_barcode_is_not_taken_for_another_copys_id(library):
    library.stock()
    library.load("copies", "copy_id,barcode,title_id\n17,3001,t1\n3002,,t2\n")
    assert library.load("loans", "user_id,barcode\nann,3001\nann,17\nann,3002\n").rejected == 1
    assert [title for title, _ in library.loans("ann")] == ["t1", "t2"]


def test_a_status_in_words(desk):
    desk.stock()
    statuses = ["Not lost", "En prêt", "Lost", "Exclu du prêt", "En commande", "Not for loan"]
    rows = (f"c{n},t{n},{status}\n" for n, status in enumerate(statuses))
    desk.load("copies", "copy_id,title_id,status\n" + "".join(rows))
    assert desk.lendable() == [1, 2]


def test_old_loans_still_resolve_through_a_removed_copy(library):
    library.stock()
    library.load("copies", "copy_id,title_id\nc0,t0\nc1,t1\n")
    library.load("copies", "copy_id,title_id\nc1,t1\n", replace=True)
    library.load("loans", "user_id,copy_id\nann,c0\n")
    assert (library.lendable(), library.loans("ann")) == ([2], [("t0", "None")])


def test_sierra_titles_and_copies_come_from_one_file(desk):
    export = (
        "RECORD #|TITLE|SUBJECT|RECORD #|CREATED|LOCATION|STATUS\n"
        '"b12345672"|"Uniform"~"Dune / Frank Herbert."|"Sand."~"Spice."|"i1"|"01-27-2014"|"a"|"m"\n'
        '"b1234567"|"Dune"||"i2"|"  -  -    "|"b"|"-"\n'
    )
    desk.load("titles", export.rsplit('"b1234567"')[0])
    desk.load("copies", export)
    (title,) = desk.titles().values()
    assert (title.title, title.subjects, title.added) == (
        "Dune",
        ("Sand", "Spice"),
        date(2014, 1, 27),
    )
    assert desk.lendable() == [1]


NAMINGS = {
    "both": "copy_id,barcode,title_id\n50,3001,t1\n",
    "barcode": "barcode,title_id\n3001,t1\n",
    "barcode as id": "copy_id,title_id\n3001,t1\n",
}


@pytest.mark.parametrize("order", list(permutations(NAMINGS)), ids=str)
def test_a_copy_is_one_copy_under_any_of_its_names(desk, order):
    desk.stock()
    for naming in order:
        desk.load("copies", NAMINGS[naming], replace=True)
        assert desk.copies() == [(2, True)]


def test_a_sierra_copy_is_one_copy_with_or_without_its_check_digit(desk):
    desk.stock()
    desk.load("copies", "copy_id,title_id,status\n.i12345672,t1,-\n", system="sierra")
    desk.load("copies", "copy_id,title_id,status\ni1234567,t1,w\n", system="sierra")
    assert desk.copies() == [(2, False)]


def test_a_loan_by_copy_id_and_by_barcode_counts_once(library):
    library.stock()
    library.load("copies", "barcode,title_id,status,added\n3001,t0,Lost,2020-01-31\n")
    library.load("copies", "copy_id,barcode,title_id\n50,3001,t1\n")
    library.load("copies", "barcode,title_id\n3001,t2\n")
    library.load("loans", "user_id,copy_id,loaned_at\nann,50,2024-01-31\n")
    library.load("loans", "user_id,barcode,loaned_at\nann,3001,2024-01-31\n")
    assert library.loans("ann") == [("t2", "2024-01-31 00:00:00")]
    assert (library.copies(), library.titles()["t2"].added) == ([(3, False)], date(2020, 1, 31))


@pytest.mark.parametrize("step", [1, -1])
def test_an_id_that_looks_like_a_barcode_is_another_copy(desk, step):
    desk.stock()
    for export in ["copy_id,barcode,title_id\n17,3001,t1\n", "barcode,title_id\n17,t2\n"][::step]:
        desk.load("copies", export)
    desk.load("copies", "copy_id,title_id\n3001,t3\n")
    assert desk.lendable() == [2, 3, 4]


def test_a_copy_keeps_what_a_file_has_no_column_for(library):
    library.state(codes={"shelf": {"J": {"audience": "child"}}})
    library.stock()
    library.load("copies", "copy_id,title_id,status,shelf\na,t0,Withdrawn,\nb,t1,,J\n")
    library.load("copies", "copy_id,title_id,branch\na,t0,East\nb,t1,East\nc,t2,East\n")
    assert (library.lendable(), library.titles()["t1"].audience) == ([2, 3], "child")
    library.load("copies", "copy_id,title_id,status,shelf\na,t0,,\nb,t1,,A\n")
    assert (library.lendable(), library.titles()["t1"].audience) == ([1, 2, 3], None)


def test_a_copy_that_one_export_left_out_returns_with_the_next(library):
    library.stock()
    for export, lendable in (("a,t0\nb,t1\n", [1, 2]), ("b,t1\n", [2]), ("a,t0\nb,t1\n", [1, 2])):
        library.load("copies", f"copy_id,title_id\n{export}", replace=True)
        assert library.lendable() == lendable


def test_a_full_export_without_a_status_revives_no_copy(desk):
    desk.stock()
    desk.load("copies", "copy_id,title_id,status\na,t0,Withdrawn\nb,t1,\n")
    report = desk.load("copies", "copy_id,title_id\na,t0\nb,t1\n", replace=True)
    assert (desk.lendable(), report.unrevived) == ([2], 1)
