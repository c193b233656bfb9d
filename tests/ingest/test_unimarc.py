from datetime import date

import pytest

from bookwheel.records import Title
from tests.ingest.exports import marc, marc_json, marcxml, problems, record


def general(audience="u", dates="d2019    "):
    return f"100   $a20200101{dates}{audience:3}y0frey50      ba"


FULL = record(
    "001 77",
    "010   $a978-2-07-036002-4$bbr.",
    general("d"),
    "101 1 $afre$ceng",
    "105   $ay   z   000ay",
    "200 1 $a\x98La \x9cmarée basse$bTexte imprimé$eroman$fÉdith Marsh",
    "214  0$aParis$cÉditions du Port$dDL 2019",
    "225 2 $aFolio junior$v12",
    "330   $aUne île, un phare et un été.",
    "461  1$tContes du port$v2",
    "606   $aPhares$xGardiens$yBretagne$jRomans, nouvelles, etc.$2rameau",
    "606   $aLighthouses$2lc",
    "608   $aRoman policier",
    "676   $a843.92$v23",
    "700  1$aMarsh$bÉdith$f19..-....$4070",
    "702  1$aReed$bAnn$4730",
    "995   $9501$bEST$cOUEST$f3001$kJ MAR$o0$20$52020-05-01$n2024-06-01",
    "995   $9502$bEST$f3002$kJ MAR$o0$21",
)


@pytest.mark.parametrize("save", [marc, marcxml, marc_json])
def test_unimarc_gives_every_field_and_its_copies(desk, save):
    report = desk.load("titles", save(FULL))
    assert (report.files[0].format, problems(report)) == ("UNIMARC Koha", {})
    assert desk.titles()["77"] == Title(
        *("77", "La marée basse: roman", "Marsh, Édith", ("Mystery",)),
        *(("Phares", "Phares – Gardiens"), "child", "book", True, "fr", 2019, None),
        *(date(2020, 5, 1), "Contes du port", 2, "9782070360024"),
        summary="Une île, un phare et un été.",
        call_number="843.92",
        publisher="Éditions du Port",
    )
    assert [(c.barcode, c.branch, c.lendable, c.call_number, c.out) for c in desk.held()] == [
        ("3001", "EST", True, "J MAR", True),
        ("3002", "EST", False, "J MAR", False),
    ]


CASES = [
    ("nam", [general("e")], "audience", "teen"),
    ("nam", [general("cm")], "audience", "adult"),
    ("nam", [general("|||")], "audience", None),
    ("nam", ["333   $aÀ partir de 3 ans"], "audience", "child"),
    ("nam", ["995   $f1$qj"], "audience", "child"),
    ("nam", ["606   $aOurs$xOuvrages pour la jeunesse"], "audience", "child"),
    ("nam", [general(dates="e20191857")], "first_published", 1857),
    ("nam", ["210   $dcop. 1998"], "year", 1998),
    ("nam", ["105   $aa   t   000||"], "genres", ("Comics",)),
    ("nam", ["106   $ad"], "medium", "large print"),
    ("nim", [], "medium", "audiobook"),
    ("nlm", ["215   $a1 fichier EPUB"], "medium", "ebook"),
    ("nas", [], "medium", "periodical"),
    ("dam", [], "hidden", True),
    ("nam", ["700  1$aCox$bJo$4440", "701  1$aReed$bAnn$4690"], "author", "Reed, Ann"),
    ("nam", ["700  1$aRossi$b, Ada"], "author", "Rossi, Ada"),
    ("nam", ["702  1$aReed$bAnn$4730"], "author", None),
    ("nam", ["710 02$aMusée du port, Brest"], "author", "Musée du port Brest"),
    ("nam", ["600  1$aCox$bJo$f1900-1980$xBiographies"], "subjects", ("Cox, Jo",)),
    ("nam", ["610   $amer$a[Manuels]"], "subjects", ("mer",)),
    ("nam", ["225   $aLes enquêtes de Jo$v3"], "series_number", 3),
    ("nam", ["225   $aRivages noir$v1045"], "series", None),
    ("nam", ["225   $aLes petits savoirs$x1234-5678$v3"], "series", None),
]


def test_where_each_field_comes_from(desk):
    assert desk.as_read(CASES, "200 1 $aA") == CASES


@pytest.mark.parametrize(
    "written",
    [
        b"L'\xc2et\xc2e du gar\xd0con au c\xfaur",
        b"\x88L'\x89\xc2et\xc2e du gar\xd0con au c\xfaur",
        "\x1bHL'\x1bIété du garçon au cœur".encode(),
        "L'été du garçon au cœur".encode().decode("latin-1").encode(),
    ],
    ids=["ISO 5426", "with marks", "escapes", "encoded twice"],
)
def test_the_bytes_tell_the_character_set(desk, written):
    desk.load("titles", marc(record("001 1", "200 1 $a#$h3")).replace(b"#", written))
    title = desk.titles()["1"]
    assert (title.title, title.series_number) == ("L'été du garçon au cœur. 3", 3)


def test_copies_by_the_french_recommendation(desk):
    copies = ("995   $bBM$f1$kR MAR$op", "995   $bBM$f2$oc")
    desk.load("titles", marc(record("001 1", "200 1 $aA", *copies)))
    assert [(each.barcode, each.lendable) for each in desk.held()] == [("1", True), ("2", False)]
