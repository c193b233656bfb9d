"""Picks that suit the reader, rows that differ, and pages that change by the week."""

from dataclasses import replace
from datetime import timedelta

import numpy as np

from bookwheel.engine.ranking.habits import Habits
from bookwheel.engine.ranking.model import Model
from bookwheel.engine.ranking.profile import Profile
from bookwheel.records import Title
from tests.support.library import TODAY, town_loans, town_titles
from tests.support.visits import STRATEGIES, Visit, picks_of, rows_of, visit_of

BORROWED = [f"space-{n}" for n in range(8)]


def cards(visit, strategy="combined"):
    return [pick for _, picks in picks_of(visit, [strategy]) for pick in picks[:15]]


def picked(visit):
    return {title for title, by in cards(visit) if by not in ("prediction", "collection")}


def many(count):
    usual = town_titles()[60]
    return [usual._replace(id=f"x{n}", title=f"Star {n}", author=f"A{n}") for n in range(count)]


def test_a_pick_has_something_that_the_reader_borrows():
    visit = visit_of(town_titles(), BORROWED, town_loans())
    assert {visit.catalog.record(title)["genres"][0] for title in picked(visit)} == {
        "Science fiction"
    }


def test_a_reader_of_facts_gets_no_novel():
    facts = [Title(f"f{n}", f"Facts {n}", genres=("History",), fiction=False) for n in range(30)]
    rows = rows_of(visit_of(town_titles() + facts, [f"f{n}" for n in range(8)], town_loans()))
    assert {card["fiction"] for row in rows.values() for card in row} == {False}


def test_a_title_that_everyone_might_like_is_seldom_a_pick():
    visit = visit_of(town_titles() + many(6_000), BORROWED)
    weeks = [visit.but(today=TODAY + timedelta(7 * n)) for n in range(20)]
    favorites = sorted(picked(weeks[0]))

    def times_picked(exposure):
        model = Model(exposure=np.zeros(len(visit.catalog), np.float32))
        model.exposure[favorites] = exposure
        visits = (Visit(replace(visit.context, model=model), each.request) for each in weeks[1:])
        return sum(len(picked(each).intersection(favorites)) for each in visits)

    assert times_picked(1) < times_picked(0) / 3


def test_each_strategy_changes_the_page():
    visit = visit_of(town_titles(), BORROWED, town_loans())
    pages = [[title for title, _ in cards(visit, each)] for each in STRATEGIES]
    original, *others = pages
    assert original not in others


def test_rows_that_say_nearly_the_same_do_not_share_a_page():
    visit = visit_of(town_titles(), [f"mystery-{3 * n}" for n in range(8)], town_loans())
    named = [row.values for row in rows_of(visit) if {"Mystery", "Thriller"} & set(row.values)]
    assert named == [("Mystery",)]


def test_a_page_is_the_same_all_week_and_another_the_next():
    undated = [title._replace(added=None) for title in town_titles() + many(600)]
    visit = visit_of(undated, BORROWED)
    monday = TODAY - timedelta(TODAY.weekday())
    first, sunday, following = (cards(visit.but(today=monday + timedelta(n))) for n in (0, 6, 7))
    assert first == sunday
    assert len({title for title, _ in following} - {title for title, _ in first}) > len(first) / 10


def test_visitors_get_a_full_page_without_any_loans():
    titles = [title._replace(added=None) for title in town_titles()]
    assert len(rows_of(visit_of(titles, []))) == 8


def test_a_genre_that_is_rare_beside_the_favorite_gives_no_pick():
    titles = town_titles()
    stray = [title.id for title in titles if title.genres[0] == "Mystery"][:3]
    visit = visit_of(titles, [f"space-{n}" for n in range(12)] + stray, town_loans())
    unread = [n for n in range(1, len(visit.catalog)) if visit.catalog.record(n)["id"] not in stray]
    profile = Profile(visit.context.index, Model(), visit.request.patron.loans)
    suited = map(visit.catalog.record, np.array(unread)[Habits(profile).suit(np.array(unread))])
    authors = {title.author for title in titles if title.id in stray}
    assert {each["genres"][0] for each in suited if each["author"] not in authors} == {
        "Science fiction"
    }


def test_a_reader_of_novels_gets_facts_as_picks_only_on_a_favorite_theme():
    def book(name, subjects, fiction):
        return Title(
            name,
            name,
            genres=("Adventure",) * fiction or ("Travel",),
            subjects=subjects,
            fiction=fiction,
        )

    read = [book(f"r{n}", ("Space", "Survival")[: 1 + (n < 4)], True) for n in range(10)]
    others = [book("cosmos", ("Space",), False), book("alaska", ("Survival",), False)]
    visit = visit_of(read + others, [title.id for title in read])
    profile = Profile(visit.context.index, Model(), visit.request.patron.loans)
    assert Habits(profile).suit(visit.catalog.numbers(["cosmos", "alaska"])).tolist() == [
        True,
        False,
    ]
