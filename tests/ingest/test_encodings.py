import pytest

from bookwheel.errors import InvalidInputError
from tests.ingest.exports import delimited, marc, problems, record

CATALOGS = [
    ("cp1250", "Władca pierścieni|Ogniem i mieczem|Ziemia obiecana|Chłopi|Przedwiośnie|Księga"),
    ("cp1250", "Osudy dobrého vojáka Švejka|Babička|Příliš hlučná samota|Žert|Válka s mloky"),
    ("cp1251", "Война и мир|Мастер и Маргарита"),
    ("cp1253", "Οδύσσεια|Η φόνισσα"),
    ("cp1254", "Benim Adım Kırmızı|Çalıkuşu|Saatleri Ayarlama Enstitüsü"),
    ("cp1255", "סיפור על אהבה וחושך"),
    ("cp1256", "موسم الهجرة إلى الشمال"),
    ("cp1250", "Książę"),
    ("cp1252", "Brontë"),
    ("cp932", "吾輩は猫である"),
    ("koi8-r", "Война и мир|Мастер и Маргарита"),
    *((each, "Emma|Dune") for each in ("utf-16-le", "utf-16-be", "utf-16", "utf-32")),
    *((each, "Brontë, Emily|Война и мир") for each in ("utf-8", "utf-8-sig", "utf-16-le")),
    *(("cp1252", each) for each in ("Mañana", "Où es-tu", "Août", "Garçon", "Größe")),
    ("cp1252", "São João|Blåbær og fløde|L’étranger|Perché così"),
    ("cp1252", "The Life of Charlotte Brontë"),
    ("cp1252", "Jane Eyre|Brontë, Charlotte|Brontë, Emily"),
]


def export(titles, encoding):
    rows = ((number, title, "Ann Cox") for number, title in enumerate(titles))
    return delimited([("title_id", "title", "author"), *rows]).encode(encoding)


def names(desk):
    return [title.title for title in desk.titles().values()]


@pytest.mark.parametrize(("encoding", "titles"), CATALOGS)
def test_a_small_windows_file_is_read(desk, encoding, titles):
    desk.load("titles", export(titles.split("|"), encoding))
    assert names(desk) == titles.split("|")


@pytest.mark.parametrize(("encoding", "titles"), [*CATALOGS[:3], ("cp1252", "Déjà vu à l'hôtel")])
def test_accents_count_when_they_are_few_and_late(desk, encoding, titles):
    desk.load("titles", export(["the book " * 500] * 60 + titles.split("|"), encoding))
    assert names(desk)[60:] == titles.split("|")


@pytest.mark.parametrize(
    ("encoding", "title"),
    [("cp1257", "Mērnieku laiki"), ("cp850", "L'été"), ("mac-roman", "L'été"), ("cp1252", "à la")],
)
def test_an_encoding_that_is_not_found_can_be_named(desk, encoding, title):
    assert desk.load("titles", export([title], encoding)).files[0].encoding  # named as a guess
    desk.load("titles", export([title], encoding), encoding=encoding)
    assert names(desk) == [title]


def test_a_guess_is_reported(desk):
    assert "read as cp1252" in desk.run("titles", export(["Garçon"], "cp1252"))[1]
    assert "read as" not in desk.run("titles", export(["Garçon"], "utf-8"))[1]


def marc_of(*titles, flag=b" "):
    """With these very bytes as titles."""

    def saved(number, title):
        data = marc(record(f"001 {number}", f"245 00$a{'#' * len(title)}"))
        return (data[:9] + flag + data[10:]).replace(b"#" * len(title), title)

    return b"".join(saved(*each) for each in enumerate(titles))


@pytest.mark.parametrize("flag", [b" ", b"a"])
def test_bronte_is_one_name_whatever_the_leader_says(desk, flag):
    spellings = (b"Bront\xe8e", "Brontë".encode(), "Bronte\u0308".encode())
    desk.load("titles", marc_of(*spellings, flag=flag))
    assert names(desk) == ["Brontë"] * 3


@pytest.mark.parametrize(
    ("encoding", "title"),
    [*(("latin-1", t) for t in ("Les Misérables", "Brontë", "São", "Männer")), ("cp1251", "Мы")],
)
def test_marc_in_another_encoding_is_never_taken_for_marc_8(desk, encoding, title):
    data = marc_of(b"Emma", title.encode(encoding))
    ((reason, positions),) = problems(desk.load("titles", data)).items()
    assert (names(desk), "--encoding" in reason, positions) == (["Emma"], True, [2])
    desk.load("titles", data, encoding=encoding)
    assert names(desk) == ["Emma", title]


def test_marc_8_that_could_be_latin_1_can_be_named(desk):
    with pytest.raises(InvalidInputError, match=r"--encoding.*marc-8"):
        desk.load("titles", marc_of(b"Ha\xe9sek"))
    desk.load("titles", marc_of(b"Ha\xe9sek"), encoding="marc-8")
    assert names(desk) == ["Hašek"]


def test_romanized_russian_is_marc_8(desk):
    desk.load("titles", marc_of(b"Tikha\xebi\xeca gavan\xa7", b"Bu\xe6ikov"))
    assert names(desk) == ["Tikhai\ufe20a\ufe21 gavanʹ", "Buĭkov"]


@pytest.mark.parametrize("encoding", [None, "utf-8"])
def test_a_stray_byte_in_utf_8_is_named_by_its_line(desk, encoding):
    data = export(["Le Maître, récit", "Cort#zar"], "utf-8").replace(b"#", b"\xe1")
    with pytest.raises(InvalidInputError, match="line 3 is not utf-8"):
        desk.load("titles", data, encoding=encoding)
