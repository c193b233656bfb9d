from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bookwheel.engine.index.works import work_key
from bookwheel.errors import InvalidInputError
from bookwheel.ingest.clean import fields
from bookwheel.ingest.clean.dates import Dates
from bookwheel.ingest.clean.titles import clean_title
from bookwheel.records import Title
from bookwheel.times import to_time


def cleaned(**row):
    return clean_title({"title_id": "1", "title": "A book"} | row)


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *[("title", each) for each in ("M*A*S*H", "Either/Or", "Carrie / The Shining", "S.")],
        *[("title", each) for each in ("Stalky and Co.", "Forever...", "<b>Tom & Jerry</b>")],
        *[("title", each) for each in ("1984", "Null", "Stand by me", "Arabian nights [and days]")],
        *[("author", each) for each in ("J.K. Rowling", "Dr. Seuss", "50 Cent", "Blink-182")],
        *[("author", each) for each in ("King, Martin Luther, Jr.", "Geological Survey (U.S.)")],
        ("genres", ("Fiction", "Children's stories", "Sci-Fi")),
        ("subjects", ("Science Fiction", "World War, 1939-1945", "Paris, France", "Cars go fast")),
        ("subjects", ("HIV / AIDS", "AC / DC")),
        ("series", "Catch-22"),
        *[("medium", each) for each in ("video game", "jeu video", "sheet music", "cd rom")],
    ],
)
def test_clean_values_stay_as_they_are(field, value):
    assert getattr(cleaned(**{field: value}), field) == value


@pytest.mark.parametrize(
    ("field", "written", "expected"),
    [
        ("title", "On the edge/ Ilona Andrews.", "On the edge"),
        ("title", "Columbus : the four voyages /", "Columbus: the four voyages"),
        ("title", "880-02 Leng yu / Guo Peiwen zhu.", "Leng yu"),
        ("title", "L'étranger [Texte imprimé] / Albert Camus", "L'étranger"),
        ("title", " Two\n lines\x00\xa0here ", "Two lines here"),
        ("author", "King, Stephen, 1947-", "King, Stephen"),
        ("author", "King, Stephen, 1947-2020, author.", "King, Stephen"),
        ("author", "King, Stephen, b. 1947.", "King, Stephen"),
        ("author", "Robb, J. D., 1950- author.", "Robb, J. D."),
        ("author", "Scheffler, Axel, author and illustrator.", "Scheffler, Axel"),
        ("author", "Nothomb, Amélie (1966-....). Auteur du texte", "Nothomb, Amélie"),
        ("author", "Musso, Guillaume. Auteur", "Musso, Guillaume"),
        ("author", "Young, Ed.", "Young, Ed"),
        ("author", "Young, Ed, ed.", "Young, Ed"),
        ("author", "Ann Cox (Ed.)", "Ann Cox"),
        ("author", "Uderzo, Albert. Dessinateur", "Uderzo, Albert"),
        ("subjects", "Chats ** Moeurs", ("Chats", "Chats – Moeurs")),
        ("genres", "FICTION / Fantasy / Epic|FICTION / HORROR", ("Fantasy", "Horror")),
        ("medium", "Texte imprimé", "book"),
        ("medium", "CD audio", "music"),
        ("medium", "Music audio CD", "music"),
        ("medium", "Book with CD", "book"),
        ("medium", "Book + CD", "book"),
        ("medium", "Printed music", "printed music"),
        ("call_number", "FIC O'BRIEN O'B", "FIC O'BRIEN O'B"),
        ("audience", "À partir de 8 ans", "child"),
        ("audience", "De 13 à 15 ans", "teen"),
        ("isbn", "978 2 07 036002 4", "9782070360024"),
        ("author", "Grimm, Jacob;Grimm, Wilhelm", "Grimm, Jacob"),
        ("subjects", "Bats -- Ecology.|Bats. fast (OCoLC)fst00828755", ("Bats", "Bats – Ecology")),
        ("subjects", "France -- 1789-1799 -- Romans, nouvelles, etc.", ("France",)),
        (
            "genres",
            "Fiction.;Large type books.;Romans policiers.;Love stories.",
            ("Mystery", "Romance"),
        ),
        ("language", "ger", "de"),
        ("language", "en_GB", "en"),
        ("language", "Français", "fr"),
        ("medium", "Large Print Book", "large print"),
        ("medium", "E-Book", "ebook"),
        ("medium", "Book on CD", "audiobook"),
        ("medium", "Telescope", "telescope"),
        ("audience", "Jeunesse", "child"),
        ("audience", "General", None),
        ("audience", "Juvenile and adult", None),
        ("fiction", "Non-fiction", False),
        ("fiction", "Oui", True),
        ("series_number", "#DIV/0!", None),
        ("series_number", "\uff12\uff0e\uff15", 2.5),
        ("author", "#N/A", None),
        ("isbn", "9,782,070,360,024", "9782070360024"),
        ("year", "2,016", 2016),
        ("year", "2016.0", 2016),
        ("year", "New York : Holt, [2020]", 2020),
        ("year", "1432 AH", None),
        ("year", "5772 [2012]", 2012),
        ("title", "<<The>> salt road", "The salt road"),
        ("title", "¬Der¬ Hafen", "Der Hafen"),
        ("title", "Low Tide (Harbour Tales, #2)", "Low Tide"),
        ("title", "Tides (Harbour Tales, #1-3)", "Tides (Harbour Tales, #1-3)"),
        ("author", "Goethe, Johann <<von>>", "Goethe, Johann von"),
        ("author", "Dupont, Jean 19..-....", "Dupont, Jean"),
        ("author", "Marsh, Edith & Okafor, Ben", "Marsh, Edith"),
        ("author", "Marsh, Edith and Ben Okafor", "Marsh, Edith"),
        ("subjects", "Dupont, Jean 19..-....|[Manuels]", ("Dupont, Jean",)),
        ("subjects", "Teaching--Foreign languages", ("Teaching", "Teaching – Foreign languages")),
        ("subjects", "Harbors > Fiction", ("Harbors",)),
        ("medium", "xii, 248 pages ; 23 cm.", None),
        ("medium", "Audible Audio", "audiobook"),
        ("publisher", "New York : Holt, c2020.", "Holt"),
        ("publisher", "[publisher not identified]", None),
        ("summary", "<p>If a < b &amp; c</p><script>x()</script><p>then</p>", "If a < b & c then"),
        *(("series_number", each, 1.5) for each in ("1½", "1 1/2", "v. 1,5", "#1.5")),
        *(("series_number", each, 21) for each in ("book twenty-one", "XXI", "21st", "21. Band")),
        *(("series_number", each, 3) for each in ("tome troisième", "deel drie", "3 of 5", "T03")),
        *(("series_number", each, None) for each in ("SE 1", "1-3", "v. 2, no. 3", "C", "4b")),
        ("series_number", ".5", 0.5),
        ("isbn", "0-06-232022-x (pbk.)", "006232022X"),
    ],
)
def test_catalog_text_is_made_readable(field, written, expected):
    assert getattr(cleaned(**{field: written}), field) == expected


def test_a_book_about_childrens_books_is_not_for_children():
    title = cleaned(subjects="Children's stories -- History and criticism.;Juvenile delinquency.")
    assert (title.audience, title.fiction, title.genres) == (None, None, ())


def test_a_long_summary_is_cut_at_a_word():
    summary = cleaned(summary="seven words " * 50_000).summary
    assert (1_990 < len(summary) <= 2_000, summary[-6:] in ("seven…", "words…")) == (True, True)


def test_a_stated_audience_wins_over_headings():
    assert cleaned(subjects="Cats -- Juvenile fiction.", audience="adult").audience == "adult"


CATALOG_TEXT = st.lists(
    st.sampled_from([" / ", " : ", ".", ",", ";", "--", "(", ")", "[", "]", "1947-", "by ", "1"])
    | st.text(st.characters(), max_size=5)
).map("".join)


@given(
    st.dictionaries(st.sampled_from([f for f in Title._fields[1:] if f != "hidden"]), CATALOG_TEXT)
)
def test_any_record_is_refused_or_fit_to_store(row):
    if not fields.text(row.get("title", "A book")):
        with pytest.raises(ValueError, match="title is missing"):
            cleaned(**row)
        return
    title = cleaned(**row)
    for text in (
        title.title,
        title.author,
        title.series,
        *title[-3:],
        *title.genres,
        *title.subjects,
    ):
        assert text is None or (text.strip() and not {"\n", "\x00"} & set(text) and text.encode())
    assert work_key(title)


@given(st.text(st.characters(categories=["L", "N", "S"]), min_size=1).filter(lambda t: t != "NULL"))
def test_an_id_stays_as_written(text):
    assert fields.identifier(f" {text}\t") == text


@given(
    st.datetimes(datetime(1980, 1, 1), datetime(2024, 1, 1), timezones=st.just(UTC)),  # noqa: DTZ001
    st.sampled_from(
        [
            ("%Y-%m-%dT%H:%MZ", None),
            ("%Y/%m/%d %H:%M", None),
            ("%Y%m%d%H%M", None),
            ("%d %b %Y %H:%M", None),
            ("%B %d, %Y %I:%M %p", None),
            ("%a %b %d %H:%M:00 %Y", None),
            ("%d.%m.%Y %H:%M", "dmy"),
            ("%d/%m/%y %H:%M", "dmy"),
            ("%a %d/%m/%Y %Hh%M", "dmy"),
            ("%d %m %Y %H:%M", "dmy"),
            ("%m-%d-%Y %H:%M:00.0", "mdy"),
            ("%m/%d/%Y %I:%M:00 %p", "mdy"),
        ]
    ),
)
def test_every_spelling_gives_the_same_time(moment, spelling):
    moment, (form, order) = moment.replace(second=0, microsecond=0), spelling
    assert Dates(order).time(moment.strftime(form)) == to_time(moment, UTC)


@pytest.mark.parametrize(
    "text", ["2024-03-15 08:00:00.000-04", "45366.5", "1710504000", "15 Mar 2024 14:00 GMT+02:00"]
)
def test_zones_and_counted_times(text):
    assert Dates().time(text) == to_time(datetime(2024, 3, 15, 12, tzinfo=UTC), UTC)


@pytest.mark.parametrize(
    "text",
    ["1er août 2024", "jeudi 1 AOUT 2024 à 0h00", "1. August 2024", "1 de agosto de 2024"],
)
def test_months_in_other_languages(text):
    assert Dates().time(text) == to_time(datetime(2024, 8, 1, tzinfo=UTC), UTC)


@pytest.mark.parametrize(
    "text", ["March 2024", "2024", "31/02/2024", "030424", "mars 2024", "soon", "9" * 50]
)
def test_part_of_a_date_is_never_completed(text):
    with pytest.raises(ValueError, match="cannot be read"):
        Dates().time(text)


@pytest.mark.parametrize("column", [["03/04/2024"], ["13/04/2024", "04/13/2024"]])
def test_dates_that_do_not_settle_their_order_stop_the_import(column):
    with pytest.raises(InvalidInputError, match="--date-order"):
        Dates(column=lambda: column).time("03/04/2024")
