"""What a personal page may name."""

import pytest

from bookwheel.engine.rules.curation import Curation
from bookwheel.presentation.headings import LOCALES
from bookwheel.records import Title
from tests.support.backends import on_sqlite
from tests.support.library import NOW, stock, town_titles
from tests.support.pages import page
from tests.support.visits import captions_of, ids_of, rows_of, visit_of

UNLISTED = ["Hyperactivité", "Psoriasis", "Cluttering", "Einnässen", "Проказа", "Cooking for IBS"]


def shelf_on(topic, fiction=False, genres=(), mark="t"):
    return [
        Title(
            f"{mark}{n}",
            f"{topic} {n}",
            f"Writer{n % 2}{mark}, Al",
            genres,
            (topic,),
            "adult",
            fiction=fiction,
        )
        for n in range(90)
    ]


def said(titles, **curation):
    visit = visit_of(titles, ["t0", "t1", "t2", "t3"], curation=Curation(**curation))
    return " | ".join(title for title, _ in captions_of(visit))


@pytest.mark.parametrize("fiction", [False, None])
@pytest.mark.parametrize("topic", UNLISTED)
def test_a_topic_that_no_list_has_keeps_its_rows_and_is_not_named(topic, fiction):
    headings = said(shelf_on(topic, fiction, ("Memoir",)) + shelf_on("Boats", mark="b"))
    assert topic not in headings
    assert "Writer0t" not in headings
    assert "From an author you have read" in headings


@pytest.mark.parametrize(
    "shelf",
    [
        shelf_on("Cooking, Italian"),
        shelf_on("Jardinage"),
        shelf_on("Smugglers", True),
        shelf_on("Smugglers", None, ("Romans policiers",)),
    ],
    ids=["harmless", "in French", "fiction", "fiction by its genre"],
)
def test_what_is_harmless_is_named(shelf):
    headings = said(shelf)
    assert f"Theme: {shelf[0].subjects[0]}" in headings
    assert "More by Al Writer" in headings


@pytest.mark.parametrize(
    "shelf",
    [
        [
            title._replace(title=f"Cooking with Psoriasis {title.id}")
            for title in shelf_on("Cooking")
        ],
        shelf_on("Psoriasis", None, ("Non–fiction",)),
        shelf_on("Psoriasis", None, ("Roman graphique",)),
        shelf_on("Psoriasis", False, ("Poetry",)),
    ],
    ids=["in the title alone", "non-fiction", "graphic", "poetry"],
)
def test_what_only_looks_harmless_is_not_named(shelf):
    assert "Psoriasis" not in said(shelf)


def test_the_novels_on_a_topic_do_not_vouch_for_a_guide():
    novels = shelf_on("Psoriasis", True)
    assert "Theme: Psoriasis" not in said([novels[0]._replace(fiction=False), *novels[1:]])


def test_staff_allow_and_forbid_a_heading():
    assert "Theme: Bonsai" not in said(shelf_on("Bonsai"))
    assert "Theme: Bonsai" in said(shelf_on("Bonsai"), allowed=["bonsai"])
    headings = said(shelf_on("Birds"), sensitive=["al writer0t"])
    assert ("Writer0t" in headings, "Writer1t" in headings) == (False, True)


@on_sqlite
def test_neutral_headings_never_repeat_and_hold_when_a_row_is_filled(database, start_api):
    shelves = [shelf_on(topic, mark=mark) for topic, mark in zip(UNLISTED, "abcdef", strict=True)]
    loans = [("ann", title.id, NOW) for shelf in shelves for title in shelf[:2]]
    stock(database, [title for shelf in shelves for title in shelf], loans)
    api = start_api()
    for locale in LOCALES:
        api.headers["Accept-Language"] = locale
        rows = page(api, "ann", fill=0)["carousels"]
        assert len({row["title"] for row in rows}) == len(rows) == len(shelves)
        assert not [
            word
            for word in (*UNLISTED, "Writer")
            if word in str([(r["title"], r["reason"], r["values"]) for r in rows])
        ]
        assert [api.get(row["href"]).json()["title"] for row in rows] == [r["title"] for r in rows]


def test_a_sensitive_loan_is_never_named_and_its_kind_is_still_recommended():
    topical = [
        Title(f"s{n}", f"Starting over {n}", "Counsel, Cleo", ("Self-help",), ("Divorce",), "adult")
        for n in range(40)
    ]
    visit = visit_of(town_titles() + topical, ["mystery-1", "s0", "s1", "s2"])
    said = str(captions_of(visit)).lower()
    assert not [
        word for word in ("divorce", "self-help", "starting over", "counsel") if word in said
    ]
    assert ids_of(visit) & {title.id for title in topical}

    allowed = visit_of(
        town_titles() + topical, ["s0", "s1"], curation=Curation(allowed=["Divorce", "Self-help"])
    )
    assert "divorce" in str(captions_of(allowed)).lower()


@pytest.mark.parametrize(
    ("text", "sensitive"),
    [
        ("Children of divorced parents", True),
        ("SANTÉ mentale", True),
        ("Self-harm", True),
        ("Brustkrebs", True),
        ("Gokverslaving", True),
        ("Essex (England)", False),
        ("The Chronicles of Narnia", False),
        ("Heroines", False),
    ],
)
def test_sensitive_topics_match_whole_words(text, sensitive):
    discretion = visit_of([], []).context.rules.topics
    assert (discretion.of_text(text).name == "SENSITIVE") == sensitive


def test_sensitive_loans_give_rise_to_no_series_or_author_row():
    volumes = [
        Title(f"{s}{n}", f"{s} {n}", "Doe, Jane", ("Erotic fiction",), series=s, series_number=n)
        for s in "ABCDE"
        for n in (1, 2)
    ]
    others = [Title(f"o{n}", f"Other {n}", "Doe, Jane") for n in range(20)]
    visit = visit_of(town_titles() + volumes + others, [f"{s}1" for s in "ABCDE"])
    assert not [row for row in rows_of(visit) if row.type == "series" or "Doe, Jane" in row.values]
