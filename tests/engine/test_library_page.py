from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given

from bookwheel.engine.carousels.similarity import bis
from bookwheel.engine.pipeline import top_titles
from bookwheel.engine.presets import SimilarityWeights
from bookwheel.engine.rules.curation import Curation, StaffList
from bookwheel.records import Holding, Title
from tests.support import plain
from tests.support.library import NOW, collect, town_loans, town_titles
from tests.support.random_libraries import random_library, seeds
from tests.support.visits import STRATEGIES, captions_of, ids_of, picks_of, rows_of, visit_of


@given(seeds)
def test_no_work_twice_none_borrowed_and_every_row_true_to_its_heading(seed):
    titles, loans = random_library(seed, editions=True)
    work = {title.id: title.work_id or title.id for title in titles}
    borrowed = [title for user, title, _ in loans if user == "p0" and seed % 4]
    visit = visit_of(titles, borrowed, loans)
    for strategy in STRATEGIES:
        rows = rows_of(visit, strategy)
        works = [work[card["id"]] for cards in rows.values() for card in cards]
        assert len(set(works)) == len(works)
        assert not set(works) & {work[each] for each in borrowed}
        assert len(rows) <= 8
        for row, cards in rows.items():
            assert len(cards) >= 4
            assert not {card["id"] for card in cards} & {t.id for t in titles if t.hidden}
            assert not {"child", "adult"} <= {card["audience"] for card in cards}
            if row.type in ("genre", "subject", "author"):
                assert all(
                    plain.matches(SimpleNamespace(**card), row.type, row.values) for card in cards
                )


def test_series_are_offered_by_the_next_unread_volume_or_the_first():
    sagas = [
        Title(
            f"{name}{n:g}", f"{name} {n}", "Teller, Ann", ("Mystery",), series=name, series_number=n
        )
        for name in "ABCDEF"
        for n in (1, 2, 3, 3.5, 4, 9)
    ]
    borrowed = ["A1", "A2", "A3", "B1", "C1", "D3", "D1", "D2", "E9", "E1", "E2", "E3", "E4"]
    visit = visit_of(town_titles() + sagas, borrowed)
    assert ids_of(visit) & {title.id for title in sagas} == {"A4", "B2", "C2", "D4", "F1"}
    [next_up] = (cards for row, cards in rows_of(visit).items() if row.type == "series")
    assert {card["id"] for card in next_up} == {"A4", "B2", "C2", "D4"}


def test_a_publishers_numbered_series_is_no_reading_order():
    folio = [
        Title(f"f{n}", "Roman", f"Auteur {n}", ("Roman",), series="Folio", series_number=n)
        for n in range(1, 9)
    ]
    assert ids_of(visit_of(folio, ["f3"])) == {title.id for title in folio} - {"f3"}


def test_an_author_with_one_title_left_gets_no_padded_row():
    rare = [Title(f"rare{n}", f"Rare {n}", "Rare, Rita", ("Mystery",)) for n in range(3)]
    visit = visit_of(town_titles() + rare, ["rare0", "rare1"])
    assert "rare2" in ids_of(visit)
    assert all(row.values != ("Rare, Rita",) for row in rows_of(visit))


def test_editions_are_one_card_in_the_readers_medium_and_borrowing_one_excludes_all():
    editions = [
        Title(m, "Dune", "Herbert, Frank", medium=m) for m in ("book", "audiobook", "large print")
    ]
    others = [Title(f"o-{m}", m, "Herbert, Frank", medium=m) for m in ("audiobook", "video")]
    loans = [(f"p{n}", "large print", NOW) for n in range(5)]

    def offered(borrowed):
        visit = visit_of(editions + others, borrowed, loans)
        return {visit.catalog.record(t)["id"] for t, _ in top_titles(*visit, 9)} - {
            t.id for t in others
        }

    assert offered(["o-audiobook"]) == {"audiobook"}
    assert offered(["o-video"]) == {"large print"}
    assert offered(["book"]) == set()


def test_a_small_branch_still_gets_full_rows_of_what_it_holds():
    titles = [Title(str(n), f"T{n}", genres=("Mystery",)) for n in range(1, 3_001)]
    holdings = [Holding(n, "East" if n % 50 == 0 else "Main", True) for n in range(1, 3_001)]
    rows = rows_of(visit_of(titles, ["1"], holdings=holdings, branch="east"))
    assert max(map(len, rows.values())) >= 15
    assert all(int(card["id"]) % 50 == 0 for cards in rows.values() for card in cards)


def test_a_blank_record_is_not_different():
    full = Title("a", "A", "X", ("Drama",), ("Cats",), "adult", "book", True)
    other = Title("b", "B", "Y", ("Humor",), ("Dogs",), "adult", "book", True)
    catalog = collect([full, other, Title("c", "C")])[0].catalog
    likeness = bis(catalog, np.array([1]), np.array([2, 3]), SimilarityWeights(), blanks_match=True)
    assert likeness.tolist() == [[0.5, 1]]


def test_a_medium_that_the_reader_never_borrows_is_no_surprise():
    record = Title("record", "Readings", "Voice, Vera", ("Mystery",), medium="music", fiction=True)

    loans = [(f"{user}/{n}", title, at) for user, title, at in town_loans() for n in range(5)]

    def surprises(borrowed):
        titles = [*town_titles(), record, Title("other", "Songs", medium="music")]
        visit = visit_of(titles, borrowed, loans)
        picks = (pick for _, row in picks_of(visit, ["diversity"]) for pick in row)
        record_of = visit.catalog.record
        return {record_of(pick.title)["id"] for pick in picks if pick.picked_by == "diversity"}

    assert "record" not in surprises(["mystery-1", "mystery-2"])
    assert "record" in surprises(["mystery-1", "mystery-2", "other"])


def test_a_bare_catalog_without_loans_still_has_a_row():
    visit = visit_of([Title(str(n), f"T{n}") for n in range(40)], [])
    assert captions_of(visit) == [("Top picks", "From the library's shelves")]


def test_picks_sit_where_they_are_seen():
    visit = visit_of(town_titles(), ["mystery-1", "mystery-2"], town_loans())
    _, picks = picks_of(visit, ["combined"])[0]
    assert [pick.picked_by for pick in picks[:4]] == ["prediction"] * 3 + ["novelty"]


def test_headings_read_well():
    titles = [
        Title(str(n), f"T{n}", "Christie, Agatha, 1890-1976", fiction=True) for n in range(40)
    ]
    assert ("More by Agatha Christie", "In line with your latest loans") in captions_of(
        visit_of(titles, ["1"])
    )


@pytest.mark.parametrize("borrowed", [[], ["mystery-0"]])
def test_a_staff_list_comes_first_in_its_own_order(borrowed):
    listed = ("space-9", "mystery-3", "space-2")
    curation = Curation(lists=[StaffList(heading="Ours", titles=listed)], blocked=["mystery-3"])
    row, cards = next(iter(rows_of(visit_of(town_titles(), borrowed, curation=curation)).items()))
    assert (row.name, [card["id"] for card in cards]) == ("Ours", ["space-9", "space-2"])
