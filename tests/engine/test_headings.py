import pytest

from bookwheel.engine.index.classes import read_class, with_class
from bookwheel.engine.rules.curation import Curation
from bookwheel.engine.rules.sensitive import Sensitivity
from bookwheel.records import Title
from tests.support.visits import captions_of, rows_of, visit_of


def shelf(name, count, title="{} {}", language="fr", **more):
    return [
        Title(f"{name}{n}", title.format(name, n), f"{name} {n}", language=language, **more)
        for n in range(count)
    ]


def themes(titles, borrowed=(), **more):
    rows = rows_of(visit_of(titles, borrowed, **more))
    return sorted(value for row in rows if row.type == "subject" for value in row.values)


@pytest.mark.parametrize("form", ["Grundlagenwerk", "[Manuels]", "Large type books", "Congresses"])
def test_a_form_heads_no_row(form):
    assert themes(shelf("a", 10, subjects=(form,)) + shelf("b", 10, subjects=("Chats",))) == [
        "Chats"
    ]


@pytest.mark.parametrize(
    ("french", "german"), [("Allemagne", "Deutschland"), ("Suisse", "Schweiz")]
)
def test_a_subject_in_two_languages_heads_one_row_in_the_librarys(french, german):
    titles = shelf("a", 30, french + " en {}{}", subjects=(german, french))
    titles += shelf("b", 10, german + " im {}{}", "de", subjects=(german, french))
    assert themes(titles + shelf("c", 60)) == [french]


def test_headings_that_are_renamed_alike_are_one_row():
    titles = shelf("a", 10, genres=("Whodunits",)) + shelf("b", 10, genres=("Sleuths",))
    visit = visit_of(
        titles, [], curation=Curation(renamed={"Whodunits": "Crime", "Sleuths": "Crime"})
    )
    assert [caption.title for caption in captions_of(visit)] == ["Crime"]
    [cards] = rows_of(visit).values()
    assert {card["id"][0] for card in cards} == {"a", "b"}


@pytest.mark.parametrize(
    ("call_number", "expected"),
    [
        ("J 599.75 SMI", ("Nature", False)),
        ("823.914", ("", True)),
        ("843", ("", True)),
        ("811.54", ("Poetry", None)),
        ("YA FIC GREEN", ("", True)),
        ("RC537 .W87 1995", ("Health", False)),
        ("TX724 .B3", ("Cooking", False)),
        ("DVD 1234", None),
        ("R DUP", None),
    ],
)
def test_a_class_gives_a_topic_and_fiction(call_number, expected):
    assert read_class(call_number) == expected


def test_a_class_never_overrules_the_record():
    title = Title("1", "Soup", genres=("Memoir",), fiction=True, call_number="641.5")
    assert with_class(title) == title
    assert with_class(title._replace(genres=(), fiction=None))[3:8:4] == (("Cooking",), False)


@pytest.mark.parametrize(
    ("call_number", "expected"),
    [
        ("616.85", Sensitivity.SENSITIVE),
        ("306.89", Sensitivity.SENSITIVE),
        ("BS1192 .A1", Sensitivity.SENSITIVE),
        ("598.2", Sensitivity.HARMLESS),
        ("346.01", Sensitivity.UNKNOWN),
    ],
)
def test_a_class_tells_harmless_from_sensitive(call_number, expected):
    visit = visit_of([Title("1", "Morgenrot", subjects=("Xylem",), call_number=call_number)], [])
    assert visit.context.rules.topics.of_title(1) is expected
