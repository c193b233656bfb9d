import csv
import gzip
import io
import json
import shlex
from datetime import date

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bookwheel.errors import InvalidInputError
from bookwheel.ingest.load import read_loans
from bookwheel.ingest.options import ImportOptions
from bookwheel.ingest.ratings import Rating, read_ratings
from bookwheel.ingest.sources import files, streams
from bookwheel.ingest.sources.formats import find_sources
from bookwheel.records import Loan, Title
from bookwheel.times import UNDATED
from tests.ingest.exports import delimited, problems

ROWS = [
    ["title_id", "title", "author", "genres", "fiction", "added"],
    ["0042", "Les Misérables, première époque", "Hugo, Victor", "Classics;Drama", "true", ""],
    ["42", 'Le "petit" déjeuner à côté', "Brontë, Chloé", "", "false", "2024-01-31"],
]
EXPECTED = {
    "0042": Title("0042", ROWS[1][1], "Hugo, Victor", ("Classics", "Drama"), fiction=True),
    "42": Title("42", ROWS[2][1], "Brontë, Chloé", fiction=False, added=date(2024, 1, 31)),
}
CLEAN = delimited(ROWS)
OBJECTS = [{k: v for k, v in zip(ROWS[0], row, strict=True) if v} for row in ROWS[1:]]


def workbook(**sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


SAVED = {
    **{f"separated by {s!r}": delimited(ROWS, delimiter=s) for s in ",;\t|^"},
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")},
    "old Mac lines": delimited(ROWS, lineterminator="\r"),
    "gzipped": gzip.compress(CLEAN.encode()),
    "titled": f"sep=,\nOur titles; by branch\n\n{CLEAN},,,\n  \n",
    "header repeated": delimited([*ROWS[:2], ROWS[0], ROWS[2]]),
    "other names": delimited([["Bib ID", "TITLE ", "Auteur", "Genre", *ROWS[0][4:]], *ROWS[1:]]),
    "other spellings": CLEAN.replace("true", " Y ").replace("2024-01-31", "31/01/2024"),
    "xlsx": workbook(
        Notes=[["Read me"]],
        Books=[["Titles"], *ROWS[:2], [42, *ROWS[2][1:4], False, date(2024, 1, 31)]],
    ),
    "JSON": json.dumps(OBJECTS, indent=2),
    "JSON, wrapped": json.dumps({"total": 2, "records": OBJECTS}).encode("utf-16"),
    "JSON, as rows": json.dumps(ROWS),
    "JSON Lines": "\n\n".join(map(json.dumps, OBJECTS)),
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_titles(desk, way):
    assert problems(desk.load("titles", SAVED[way])) == {}
    assert desk.titles() == EXPECTED


CELL = st.text(st.sampled_from('ab é,;|^\t"\n\\{[')).map(lambda text: f"x{text}")


@given(
    rows=st.lists(st.tuples(CELL, CELL), min_size=2),
    save=st.sampled_from(
        [
            lambda rows: delimited(rows, delimiter=";"),
            lambda rows: delimited(rows, delimiter="\t", quoting=csv.QUOTE_ALL),
            lambda rows: json.dumps([dict(zip(rows[0], row, strict=True)) for row in rows[1:]]),
        ]
    ),
)
def test_readers_return_the_cells_that_were_written(tmp_path, monkeypatch, rows, save):
    monkeypatch.setattr(streams, "_CHUNK", 23)  # so that rows straddle chunks
    (path := tmp_path / "export").write_text(save([("title_id", "title"), *rows]), "utf-8")
    (table,) = find_sources(files.open_file(path, "utf-8"), "titles", ImportOptions())
    assert [row for _, row in table.rows("title_id", "title")] == rows


def test_broken_quotes_cost_only_their_own_line(desk):
    lines = ["title_id,title", '1,"Two\nlines"', '2,"Never closed', "3,Fine", '"4","A "stray" one"']
    report = desk.load("titles", "\n".join([*lines, "5,Too,many", "6,Fine"]))
    assert {key: title.title for key, title in desk.titles().items()} == {
        "1": "Two lines",
        "3": "Fine",
        "4": 'A "stray" one',
        "6": "Fine",
    }
    assert list(problems(report).values()) == [[4], [7]]


def test_a_french_librarys_files(desk):
    def load(kind, *lines):
        assert desk.load(kind, "\r\n".join(lines).encode("cp1252")).rejected == 0

    load(
        "titles",
        "N° notice;Titre;Auteur;Sujets;Support;Public;Langue;Année d'édition",
        "12;L'œuf [Texte imprimé] / Zoé Noël;Noël, Zoé (1950-....). Auteur;"
        "Poules -- Moeurs|Fermes -- Romans, nouvelles, etc.;Texte imprimé;Dès 6 ans;fre;DL 2019",
    )
    load("copies", "Code-barres;N° notice;Date d'acquisition", "0071;12;25/03/2020")
    load(
        "loans",
        "N° lecteur;Code-barres;Date de prêt;Type",
        "7;0071;03/04/2024 14h30;Prêt",
        "7;0071;25/04/2024 09h05;Retour",
    )
    assert desk.titles()["12"] == Title(
        *("12", "L'œuf", "Noël, Zoé", (), ("Poules", "Poules – Moeurs", "Fermes")),
        *("child", "book", True, "fr", 2019),
        added=date(2020, 3, 25),
    )
    assert desk.loans("7") == [("12", "2024-04-03 14:30:00")]


@pytest.mark.parametrize(
    "loans",
    [
        workbook(A=[["user_id", "title_id"], [7.0, 12.0]]),
        '[{"user":7.0,"bookid":12.0}]',
        "user_id,title_id\n7.0,12.0\n",
        "user_id;copy_id\n7,00;50,00\n",
        "user_id,barcode\n7.0,3001.0\n",
        "user_id,barcode\n7,3001\n",
    ],
    ids=["xlsx", "JSON", "pandas", "decimal comma", "barcode", "clean"],
)
def test_a_whole_number_joins_to_its_id(desk, loans):
    desk.load("titles", "title_id,title,work_id\n12.0,A,5.0\n012,B,\n12.5,C,\n")
    desk.load("copies", "copy_id,barcode,title_id\n50.0,3001.0,12.0\n")
    desk.load("loans", loans)
    works = {key: title.work_id for key, title in desk.titles().items()}
    assert (desk.loans("7"), works) == ([("12", "None")], {"12": "5", "012": None, "12.5": None})


def test_codes_that_were_saved_as_floats_still_guard(desk):
    desk.state(anonymous_patrons=[53])
    desk.stock()
    desk.load("copies", "id,record,circ_lib,status\n1,t0,4.0,3.0\n2,t1,4.0,0.0\n")
    report = desk.load("loans", "user_id,title_id,privacy\n53.0,t0,\n7.0,t0,2.0\n8.0,t0,1.0\n")
    assert (desk.lendable(), report.changes["loans added"], len(desk.loans("8"))) == ([2], 1, 1)


@pytest.mark.parametrize(
    ("other", "f_means"), [("NF", True), ("Non-fiction", True), ("N", True), ("T", False)]
)
@pytest.mark.parametrize("case", [str.upper, str.lower])
def test_the_rest_of_the_column_tells_what_f_means(desk, other, f_means, case):
    desk.load("titles", case(f"title_id,title,fiction\n1,A,F\n2,B,{other}\n"))
    assert [title.fiction for title in desk.titles().values()] == [f_means, not f_means]


def test_commas_split_lists_and_change_nothing_else(desk):
    row = ("A", "Fiction, Sci-Fi, Epic", "Lincoln, Abraham, 1809-1865")
    header = ("title_id", "title", "genres", "subjects")
    desk.load("titles", delimited([header, *((n, *row) for n in range(5))]))
    assert desk.titles()["0"][3:5] == (("Fiction", "Sci-Fi", "Epic"), (row[2],))


def test_a_broken_row_is_found_wherever_it_is(desk):
    lines = [f'{n},"Book {n}"' if n % 59 else f'{n},"A "stray" one"' for n in range(200)]
    assert desk.load("titles", "\n".join(["title_id,title", *lines])).kept == 200
    stray = {key for key, title in desk.titles().items() if title.title != f"Book {key}"}
    assert (len(desk.titles()), stray) == (200, {"0", "59", "118", "177"})


def test_long_ids_are_kept_apart_and_rounded_ones_refused(desk):
    ids = ["9912140633506421", "0042", "42", "9.91214E+15"]
    report = desk.load("titles", delimited([("title_id", "title"), *((i, "A") for i in ids)]))
    assert set(desk.titles()) == set(ids[:3])
    assert ["spreadsheet" in reason for reason in problems(report)] == [True]
    desk.load("titles", '[{"title_id": 99121406335064219999, "title": "A"}]')
    assert "99121406335064219999" in desk.titles()
    with pytest.raises(InvalidInputError, match="formatted as text"):
        desk.load("titles", workbook(Books=[["title_id", "title"], [9912140633506421, "A"]]))


@pytest.mark.parametrize(
    "wrapping",
    ["[%s,%s,%s]", '{"tags": ["x"], "a": {"b": [%s,%s]}, "c": [%s], "total": 3}', "%s %s %s"],
)
def test_json_ids_keep_their_digits_however_they_are_wrapped(desk, wrapping):
    ids = ('"0042"', "12.0", "9912140633506421")
    desk.load("titles", wrapping % tuple(f'{{"id": {each}, "title": "A\tB"}}' for each in ids))
    stored = {key: title.title for key, title in desk.titles().items()}
    assert stored == dict.fromkeys(("0042", "12", "9912140633506421"), "A B")


def test_a_rounded_isbn_is_reported(desk):
    report = desk.load("titles", "title_id,title,isbn\n1,A,9.78207E+12\n")
    assert problems(report) == {"isbn cannot be read, and is left unknown": [2]}


def test_headings_that_lost_their_punctuation_are_split(desk):
    cell = "Rabbits Juvenile fiction, Books and reading Juvenile fiction, Picture books"
    desk.load(
        "titles", delimited([("BibNum", "Title", "Subjects")] + [(n, "A", cell) for n in range(5)])
    )
    title = desk.titles()["0"]
    assert title[3:6] == (("Picture books",), ("Rabbits", "Books and reading"), "child")


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("", {}, "empty"),
        ("user_id,title_id\n7,1\n", {}, "bookwheel import loans"),
        ("Nr,Naam\n1,A\n", {}, "'Nr', 'Naam'.*--column title_id=HEADER"),
        (CLEAN, {"columns": {"author": "Writer"}}, "no column is named 'Writer'"),
        (CLEAN, {"columns": {"colour": "title"}}, "no field 'colour'"),
        ("title_id,title,fiction\n1,A,F\n", {}, "whether F means fiction or false"),
        ('title_id,title\n"1,234",A\n', {}, "grouped its digits"),
        ("title_id,title\n9912140633506420.0,A\n", {}, "rounded title_id"),
        (CLEAN, {"encoding": "marc-8"}, "not marc-8 text"),
        (CLEAN, {"encoding": "ascii"}, "not ascii text"),
        (CLEAN, {"encoding": "klingon"}, "--encoding takes"),
        (gzip.compress(CLEAN.encode())[:-20], {}, "gzip"),
        (b"PK\x03\x04 not a workbook", {}, "workbook"),
        (json.dumps(OBJECTS)[:-9], {}, "breaks off in record 2"),
        ('[{"id": 1, "title": "A"}, {"id": 2 "title": "B"}]', {}, "record 2, or is not valid"),
        ('[{"title": "' + "x" * 2 * streams.ROW_LIMIT + '"}]', {}, "breaks off in record 1"),
        ("[" * 100_000, {}, "breaks off in record 1"),
        (gzip.compress(b"x" * 2 * streams.ROW_LIMIT), {}, "longer than 4 MB"),
        ("title_id,title\n1," + "x" * 200_000, {}, "line 2: a field is longer than 10,000"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(desk, content, options, cause):
    with pytest.raises(InvalidInputError, match=cause):
        desk.load("titles", content, **options)
    assert desk.titles() == {}


def test_loans_without_a_header_are_not_quoted(desk):
    with pytest.raises(InvalidInputError, match="header") as refusal:
        desk.load("loans", "card-7731,t1\ncard-7732,t2\n")
    assert "card" not in str(refusal.value)


def test_held_out_loans_are_read_and_not_stored(desk):
    desk.stock()
    path = desk.write("Patron ID;Title ID\nann;t0\nann;unknown\nbob; t1\n")
    assert read_loans(desk.database, path) == [Loan("ann", 1, UNDATED), Loan("bob", 2, UNDATED)]
    assert desk.loans("ann") == []


def test_ratings(desk):
    path = desk.write("user_id;title_id;rating;part\nann;j1;-8,5;Train\nann;j2;0;\n")
    assert read_ratings(path) == [Rating("ann", "j1", -8.5, "train"), Rating("ann", "j2", 0, None)]
    with pytest.raises(InvalidInputError, match="line 2: the rating is not a number"):
        read_ratings(desk.write("user_id,title_id,rating\nann,j1,NaN\n"))


def test_a_readers_own_catalog(desk):
    desk.load(
        "titles",
        "id,title,Primary Author,tags,series_index,Binding\n"
        '1,"Low Tide (Harbour Tales, #2)",Edith Marsh,"Fantasy, Magic",,Kindle Edition\n',
    )
    assert desk.titles()["1"] == Title(
        *("1", "Low Tide", "Edith Marsh", (), ("Fantasy", "Magic"), None, "ebook"),
        series="Harbour Tales",
        series_number=2,
    )


def test_summaries_add_to_the_stored_records(desk):
    desk.load("titles", "title_id,title,author,publisher,fiction\n1,Dunes,Jo Cox,Holt,no\n")
    before = desk.titles()["1"]
    desk.load("titles", "title_id,title,summary\n1,Dunes,All about sand.\n")
    assert desk.titles()["1"] == before._replace(summary="All about sand.")


def test_one_refusal_names_every_missing_column_and_a_command_that_works(desk):
    export = "Shelf,Bib No,It's title; $(x)\nA,1,Dunes\n"
    with pytest.raises(AssertionError) as refusal:
        desk.run("titles", export, "--replace")
    message = str(refusal.value).splitlines()[0]
    assert "no column gives title_id, and none gives title" in message
    options = shlex.split(message.partition("run it: ")[2])[4:]
    assert options == [
        "--replace",
        "--column",
        "title_id=Bib No",
        "--column",
        "title=It's title; $(x)",
    ]
    desk.run("titles", export, *options)
    assert desk.titles()["1"].title == "Dunes"
