import pytest

from bookwheel.engine.index.works import find_works
from bookwheel.engine.rules.curation import Curation
from bookwheel.records import Title
from tests.support.library import keyed, town_titles
from tests.support.visits import ids_of, rows_of, visit_of

HOBBIT = Title("1", "The Hobbit", "Tolkien, J. R. R.", medium="book", language="en")


def count_works(*titles, main_language="en"):
    return len(set(find_works(keyed(titles), main_language)))


@pytest.mark.parametrize(
    "change",
    [
        {"title": "Hobbit: a novel"},
        {"title": "THE HOBBIT (Large print)", "medium": "large print"},
        {"title": "The hobbit: 75th anniversary edition"},
        {"title": "The hobbit, or, There and back again"},
        {"title": "The hobbit [sound recording]", "medium": "sound recording"},
        {"title": "The hobbit: a brief tale of a long walk", "author": "Tolkien, John R."},
        {"author": "J.R.R. Tolkien", "medium": "audiobook"},
        {"language": None, "series": "Middle-earth", "series_number": 2},
    ],
)
def test_editions_are_one_work(change):
    assert count_works(HOBBIT, HOBBIT._replace(id="2", **change)) == 1


@pytest.mark.parametrize(
    "change",
    [
        {"title": "The Hobbit. Vol. 2"},
        {"title": "The Hobbit: a graphic novel"},
        {"title": "The Hobbit: a study guide"},
        {"title": "The Hobbit: the desolation of Smaug"},
        {"title": "The Hobbit (young readers edition)"},
        {"series": "The Hobbit", "series_number": 2},
        {"author": "Taylor, Jo"},
        {"genres": ("Comics",)},
        {"medium": "video"},
        {"language": "fr"},
        {"work_id": "w1"},
    ],
)
def test_other_books_are_other_works(change):
    assert count_works(HOBBIT, HOBBIT._replace(id="2", **change)) == 2


def test_rival_subtitles_name_different_books():
    titles = ("Rome", "Rome: a history", "Rome: a guide for walkers")
    assert count_works(*(HOBBIT._replace(id=each, title=each) for each in titles)) == 3


@pytest.mark.parametrize("author", [None, "Anonymous", "Various artists", "Auteur inconnu"])
def test_a_title_alone_makes_no_work(author):
    assert count_works(Title("1", "Poems", author), Title("2", "Poems", author)) == 2


@pytest.mark.parametrize(("main_language", "works"), [("fr", 1), ("en", 2)])
def test_a_blank_language_is_the_main_one(main_language, works):
    editions = (HOBBIT._replace(id=str(each), language=each) for each in ("fr", None))
    assert count_works(*editions, main_language=main_language) == works


def saga(title_id, title, number=None, **more):
    series = "Harbour Tales" if number else None
    usual = town_titles()[0]._replace(author="Marsh, Edith", series=series, series_number=number)
    return usual._replace(id=title_id, title=title, **more)


def test_a_blank_language_splits_no_series():
    volumes = [
        saga(f"v{n}", f"Tide {n}", n, language=None if n == 4 else "en") for n in range(1, 7)
    ]
    shown = ids_of(visit_of(town_titles() + volumes, ["v1", "v2", "v3"]))
    assert shown & {"v4", "v5", "v6"} == {"v4"}


def test_a_block_covers_an_edition_with_a_subtitle():
    editions = [saga("a", "Dunes"), saga("b", "Dunes: a brief history of sand"), saga("c", "Gulls")]
    visit = visit_of(town_titles() + editions, ["mystery-0"], curation=Curation(blocked=("a",)))
    assert ids_of(visit) & {"a", "b", "c"} == {"c"}


@pytest.mark.parametrize("borrowed", [[], ["mystery-0"]])
def test_no_two_cards_read_the_same(borrowed):
    twins = [
        saga(f"d{n}", "Pocket Dictionary", author=None, added=town_titles()[59].added)
        for n in range(4)
    ]
    rows = rows_of(visit_of(town_titles() + twins, borrowed))
    assert [card["title"] for row in rows.values() for card in row].count("Pocket Dictionary") == 1


BUNDLES = [
    saga("set", "Harbour Tales Boxed Set"),
    saga("first", "The Harbour Omnibus (Harbour Tales, #1-3)"),
    saga("later", "More from the Harbour (Harbour Tales, #4-6)"),
    saga("sampler", "Low Tide: A Free Sampler"),
    saga("other", "The Desert Trilogy"),
]


@pytest.mark.parametrize(
    ("borrowed", "offered"),
    [("low", {"later", "other"}), ("first", {"sampler"}), ("sampler", {"low"})],
)
def test_a_bundle_of_what_was_read_is_not_offered(borrowed, offered):
    shown = ids_of(visit_of([*town_titles(), saga("low", "Low Tide", 1), *BUNDLES], [borrowed]))
    assert offered <= shown
    assert borrowed != "low" or not shown & {"set", "first", "sampler"}
    assert borrowed != "first" or "low" not in shown
