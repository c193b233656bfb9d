import pytest

from bookwheel.errors import InvalidInputError
from tests.ingest.exports import delimited, marc, problems, record

STATUSES = {
    (False, None): "Not Available|ON_ORDER|ONORDER|Bestellt|In bestelling|En pedido|Perdido"
    "|Vermisst|Afgeschreven|Égaré|nicht verfügbar|LostAndPaid"
    "|No longer available|Not yet available|Out of circulation",
    (True, True): "Checked out|IN_TRANSIT|Prêté|Ausgeliehen|On holds shelf|Not on shelf",
    (True, False): "Available|On shelf|Disponible|Verfügbar",
}


def test_a_status_says_whether_a_copy_is_lendable_and_out(desk):
    desk.stock(1)
    expected = {word: state for state, words in STATUSES.items() for word in words.split("|")}
    rows = [("copy_id", "title_id", "status"), *((word, "t0", word) for word in expected)]
    assert problems(desk.load("copies", delimited(rows))) == {}
    assert {each.id: (each.lendable, each.out) for each in desk.held()} == expected


def test_an_unknown_status_is_reported_until_the_settings_have_it(desk):
    desk.stock(1)
    export = "copy_id,title_id,status\n1,t0,Attic 20456\n"
    [reason] = problems(desk.load("copies", export))
    assert "'Attic ...' is unknown" in reason
    desk.state(codes={"status": {"attic*": {"out": True}}})
    assert (problems(desk.load("copies", export)), desk.held()[0].out) == ({}, True)


def test_a_due_date_means_out_and_a_file_without_one_changes_nothing(desk):
    desk.stock(1)
    desk.load("copies", "copy_id,title_id,onloan,call_number\n1,t0,2024-05-01,641.5/9 A\n2,t0,,\n")
    desk.load("copies", "copy_id,title_id,branch\n1,t0,East\n2,t0,East\n")
    assert [(c.out, c.call_number) for c in desk.held()] == [(True, "641.59 A"), (False, None)]
    assert desk.titles()["t0"].genres == ("Cooking",)


@pytest.mark.parametrize("barcode", ["31 234 000 111", "31\u202f234", "31'234'000", "31.234.000"])
def test_a_barcode_with_grouped_digits_is_refused(desk, barcode):
    desk.stock(1)
    with pytest.raises(InvalidInputError, match="grouped its digits"):
        desk.load("copies", f"copy_id;barcode;title_id\n1;{barcode};t0\n")


def test_evergreens_note_is_no_status(desk):
    copies = (
        "852   $p1$sAvailable$zMissing map$xcirculating",
        "852   $p2$xnoncirculating$xvisible",
    )
    desk.load("titles", marc(record("245 00$aA", "901   $c5", *copies)))
    assert [each.lendable for each in desk.held()] == [True, False]


@pytest.mark.parametrize(
    ("lines", "hidden"),
    [
        (["999 ff$i0b1e2a34-0000-4000-8000-123456789abc$t1"], True),
        (["999 ff$i0b1e2a34-0000-4000-8000-123456789abc$t0"], False),
        (["907   $a.b12345672", "998   $en"], True),
        (["907   $a.b12345672", "998   $e-"], False),
        (["907   $a.b12345672", "998   $ez"], True),
    ],
)
def test_a_suppressed_record_is_hidden(desk, lines, hidden):
    desk.state(codes={"suppression": {"z": {"hidden": True}}})
    desk.load("titles", marc(record("245 00$aA", *lines)))
    assert [title.hidden for title in desk.titles().values()] == [hidden]


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (1, 2, 3, 0)])
def test_holdings_records_give_copies_wherever_they_stand(desk, order):
    records = [
        record("001 1", "245 00$aA"),
        record("001 91", "004 1", "852 0 $bmain$hFIC$iMAR", "876   $p3001", leader="nx "),
        record("001 92", "004 1", "852 0 $bmain", "876   $p3002$jlost", leader="ny "),
        record("001 93", "100 1 $aMarsh, Edith", leader="nz "),
    ]
    report = desk.load("titles", marc(*(records[each] for each in order)))
    assert (list(desk.titles()), report.rejected) == (["1"], 0)
    held = [(each.barcode, each.call_number, each.lendable) for each in desk.held()]
    assert held == [("3001", "FIC MAR", True), ("3002", None, False)]
