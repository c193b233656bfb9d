import gzip
import re
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bookwheel.errors import InvalidInputError
from bookwheel.ingest.sources import marc_records
from bookwheel.ingest.sources.files import open_file
from bookwheel.records import Title
from bookwheel.store.catalog.copies import read_holdings
from tests.ingest.exports import fixed, marc, marc_json, marcxml, problems, record

FULL = record(
    "001 ocm123",
    fixed(at6="r20111937", at22="e", at33="1", at35="fre"),
    "020   $a9780062073556 (pbk.)",
    "082 04$a823/.912$222",
    "100 1 $aChristie, Agatha,$d1890-1976,$eauthor.$4aut",
    "245 10$aPoirot$h[text] :$bles enquêtes.$nTome 2,$pLe Nil /$cAgatha Christie.",
    "264  1$aParis :$bLe Masque,$c2011.",
    "490 0 $aLivre de poche",
    '520   $a"Un crime sur le Nil."--Provided by publisher.',
    "650  0$aPrivate investigators$zEgypt$vFiction.",
    "650  7$aDetectives.$2fast",
    "655  7$aDetective and mystery fiction.$2lcgft",
    "655  7$aFiction.$2fast",
    "800 1 $aChristie, Agatha.$tHercule Poirot ;$vbk. 17.",
    "942   $cBK",
    "952   $00$10$70$9501$aEAST$d2020-05-01$p3001",
    "952   $01$10$70$9502$aWEST$d2018-02-03$p3002",
    "999   $c77$d77",
)


def prefixed(*records):
    return re.sub(rb"<(/?)(?=[a-z])", rb"<\1marc:", marcxml(*records))


def numbered(count):
    return [record(f"001 {n}", f"245 00$aBook {n}") for n in range(1, count + 1)]


@pytest.mark.parametrize(
    "save",
    [
        marc,
        marcxml,
        prefixed,
        marc_json,
        lambda r: r.as_json(indent=2),
        lambda r: gzip.compress(marc(r)),
    ],
)
def test_marc_gives_every_field_and_its_copies(desk, save):
    desk.load("titles", save(FULL))
    assert desk.titles()["77"] == Title(
        "77",
        "Poirot: les enquêtes. Tome 2, Le Nil",
        "Christie, Agatha",
        ("Mystery",),
        ("Private investigators",),
        *("adult", "book", True, "fr", 2011, 1937, date(2018, 2, 3)),
        *("Hercule Poirot", 17, "9780062073556"),
        summary="Un crime sur le Nil.",
        call_number="823.912",
        publisher="Le Masque",
    )
    with desk.database.read() as connection:
        held = {each.branch: each.lendable for each in read_holdings(connection)}
    assert held == {"EAST": True, "WEST": False}


CASES = [
    ("nam", [fixed(at22="j")], "audience", "child"),
    ("nam", [fixed(at22="g")], "audience", None),
    ("nas", [fixed(at22="a")], "audience", None),  # in a serial, that is microfilm
    ("nam", ["521 0 $a3.1"], "audience", None),  # a reading level
    ("nam", ["521 1 $a014-018."], "audience", "teen"),
    ("nam", ["521 2 $aYoung Adult"], "audience", "teen"),
    ("nam", ["521 2 $aK-3."], "audience", "child"),
    ("nam", ["385   $aNurses", "385   $aTeenagers"], "audience", "teen"),
    ("nim", [fixed(at30="t ")], "fiction", False),  # an interview
    ("nam", ["385   $aChildren$2lcdgt"], "audience", "child"),
    ("nam", ["650  1$aBears"], "audience", "child"),
    ("nam", ["650  1$aLove", "655  7$aYoung adult fiction."], "audience", "teen"),
    ("nam", ["650  6$aOurs$vRomans, nouvelles, etc. pour la jeunesse."], "audience", "child"),
    ("nam", [fixed(at23="d")], "medium", "large print"),
    ("nam", [fixed(at23="o")], "medium", "ebook"),
    ("nim", ["338   $aonline resource"], "medium", "eaudiobook"),
    ("nim", [fixed(at30="f ")], "fiction", True),
    ("nam", [fixed(at33="0"), "655  7$aFantasy fiction."], "fiction", True),
    ("nam", [fixed(at24="6", at34="b")], "genres", ("Comics", "Biography")),
    ("nam", ["008 970701s1989 it a u000 0 ita u"], "language", "it"),
    ("nam", [fixed(at35="   "), "041 1 $adut$hger"], "language", "nl"),
    ("nam", [fixed(at7="19uu"), "260   $cc1998."], "year", 1998),
    ("nam", ["100 0 $aLeonardo,$cda Vinci,$d1452-1519."], "author", "Leonardo da Vinci"),
    ("nam", ["700 1 $aA, B,$eeditor.", "700 1 $aCox, Jo,$eauthor."], "author", "Cox, Jo"),
    ("nam", ["100 1 $aO&#x2019;Brien, Ed."], "author", "O\u2019Brien, Ed"),
    ("nam", ["942   $n1"], "hidden", True),
    ("dam", [], "hidden", True),
    ("nam", [fixed(at22="j"), "521 1 $a14 and up."], "audience", "teen"),
    ("nam", ["385   $aNinth grade students$2lcdgt"], "audience", "teen"),
    ("nim", [fixed(at23="q"), "250   $aPlayaway."], "medium", "audiobook"),
    ("nim", [fixed(at23="o"), "300   $a1 audio media player"], "medium", "audiobook"),
    ("nam", ["300   $a1 videocassette (30 min.)"], "medium", "video"),
    ("nam", ["300   $a248 p. +$e1 videodisc", "007 cr |n"], "medium", "book"),
    ("nmm", ["336   $atext", "338   $aonline resource"], "medium", "ebook"),
    ("nam", ["340   $nlarge print"], "medium", "large print"),
    ("nam", ["700 1 $aReed, Ann."], "author", "Reed, Ann"),
    ("nam", ["700 1 $aReed, Ann,$eillustrator."], "author", None),
    ("ngm", ["700 1 $aReed, Ann."], "author", None),
    ("nam", ["880 10$6245-01$a海边 /$c王."], "title", "海边"),
    ("nam", [fixed(at6="r19372011")], "first_published", 1937),
    ("nam", [fixed(at7="1432"), "260   $c1432 [2011]"], "year", 2011),
    ("nam", [fixed(at7="1390")], "year", None),
    ("nam", ["830  0$aWarriors.$pNew prophecy ;$v2."], "series", "Warriors. New prophecy"),
    ("nam", ["490 1 $aWarriors.$aNew prophecy ;$v2"], "series", "Warriors. New prophecy"),
    ("nam", ["490 0 $aTides / Ann Reed ;$vpt. 2"], "series", "Tides"),
    ("nam", ["099   $aSTACK 4", "050  4$aQL737$b.C2"], "genres", ("Nature",)),
    ("nam", ["651  0$aGermany.", "651  7$aDeutschland.$2gnd"], "subjects", ("Germany",)),
    (
        "nam",
        ["651  0$aUtah$xHistory$yCivil War, 1861-1865."],
        "subjects",
        ("Utah", "Utah – Civil War"),
    ),
]


def test_where_each_field_comes_from(desk):
    assert desk.as_read(CASES, "245 00$aA") == CASES


@pytest.mark.parametrize(
    ("line", "options", "expected"),
    [
        ("901   $a5$bAUTOGEN$c5$tbiblio", {}, "5"),
        ("907   $a.b12345672$b08-17-21", {}, ".b12345672"),
        ("907   $a.o23494360", {}, "ocm1"),  # an order
        ("999   $aFIC A$wDEWEY$c1$i3001", {}, "ocm1"),  # Symphony's first copy
        ("035   $a(Local)9", {"columns": {"title_id": "035$a"}}, "(Local)9"),
    ],
)
def test_the_id_is_the_one_that_loans_use(desk, line, options, expected):
    desk.load("titles", marc(record("001 ocm1", "245 00$aA", line)), **options)
    assert list(desk.titles()) == [expected]


@pytest.mark.parametrize(("usual", "expected"), [("fre", "Ours"), ("eng", "Bears")])
def test_headings_are_in_the_language_of_the_whole_catalog(desk, usual, expected):
    borrowed = record("001 0", "040   $bger", "245 00$aA", "650  0$aBears.", "650  6$aOurs.")
    own = [record(f"001 {n}", f"040   $b{usual}", "245 00$aA") for n in (1, 2)]
    desk.load("titles", marc(borrowed, *own))
    assert desk.titles()["0"].subjects == (expected,)


def test_an_archives_title_may_be_its_form(desk):
    desk.load("titles", marc(record("001 1", "245 10$kLetters,$f1900-1950.")))
    assert desk.titles()["1"].title == "Letters"


def test_an_id_is_never_invented(desk):
    with pytest.raises(InvalidInputError, match=r"no id in 999\$c, 901\$c, 907\$a.*001"):
        desk.load("titles", marc(record("245 00$aA")))


@pytest.mark.parametrize(
    "damage",
    [lambda r: b"XXXXX" + r[5:], lambda r: r[:24] + b"?" * 12 + r[36:], lambda r: r[:-9]],
    ids=["leader", "directory", "cut short"],
)
def test_one_corrupt_record_of_a_hundred_is_reported(desk, damage):
    records = [each.as_marc() for each in numbered(100)]
    records[49] = damage(records[49])
    report = desk.load("titles", b"".join(records))
    assert (len(desk.titles()), problems(report)) == (99, {"the record is damaged": [50]})


def test_one_ill_formed_xml_record_is_reported(desk):
    report = desk.load("titles", marcxml(*numbered(100)).replace(b"Book 50", b"Tom & Jerry"))
    assert (len(desk.titles()), list(problems(report).values())) == (99, [[50]])


@given(at=st.integers(0, len(marc(FULL)) - 2), junk=st.binary(min_size=1, max_size=4))
def test_no_damage_to_a_record_costs_its_neighbors(tmp_path, at, junk):
    (before, after), data = numbered(2), marc(FULL)
    (path := tmp_path / "export").write_bytes(
        marc(before) + data[:at] + junk + data[at + 1 :] + marc(after)
    )
    first, *_, last = marc_records.read_binary(open_file(path), {"001", "245"})
    assert (first.first("001"), last.first("001")) == ("1", "2")
