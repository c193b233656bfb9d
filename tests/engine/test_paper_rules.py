import random
from collections import Counter
from datetime import date

import numpy as np
import pytest
from hypothesis import given, settings, strategies

from bookwheel.engine.carousels.similarity import bis
from bookwheel.engine.pipeline import PageRequest, plan_page
from bookwheel.engine.presets import PRESETS, SimilarityWeights
from bookwheel.engine.ranking.model import Model
from bookwheel.engine.rules.curation import CALENDAR, Curation
from bookwheel.engine.rules.eligibility import PatronHistory
from bookwheel.records import Title
from bookwheel.times import to_datetime
from tests.support import plain
from tests.support.library import TODAY, collect
from tests.support.random_libraries import random_library, seeds
from tests.support.visits import STRATEGIES, context_of

PAPER = PRESETS["paper"]
SMALL_POOLS = PAPER.model_copy(update={"diversity_pool": 8, "serendipity_pool": 20, "row_pages": 1})


@given(seeds)
def test_similarity_is_the_papers(seed):
    titles = random_library(seed)[0][:25]
    numbers = np.arange(1, len(titles) + 1)
    computed = bis(collect(titles)[0].catalog, numbers, numbers[::-1], SimilarityWeights())
    expected = [[float(plain.bis(a, b)) for b in titles[::-1]] for a in titles]
    np.testing.assert_allclose(computed, expected)


@settings(max_examples=25)
@given(seeds, strategies.sampled_from([PAPER, SMALL_POOLS]), strategies.booleans())
def test_rows_and_their_filling_are_the_papers(seed, preset, has_history):
    titles, loans = random_library(seed)
    collection, _ = collect(titles, loans)
    by_id, number = {t.id: t for t in titles}, {t: n for n, t in enumerate(titles, 1)}
    history = [by_id[title] for user, title, _ in loans if user == "p0" and has_history]
    unread = [title for title in titles if title not in history]
    top_n = random.Random(seed).sample(unread, len(unread) // 2)
    first_choices = Counter(random.Random(seed).choices(titles[:6], k=9)).most_common()

    def numbers(listed):
        return np.array([number[title] for title in listed], np.int32)

    model = Model(
        first_choices=numbers(title for title, _ in first_choices),
        first_choice_counts=np.array([count for _, count in first_choices]),
    )
    patron = PatronHistory(numbers(history), predictions=numbers(top_n))
    plan = plan_page(context_of(collection, model), PageRequest(preset, TODAY, patron))
    shelves = plan.rows

    predicted = [title for title in top_n if not title.hidden and has_history]
    if has_history:
        rows = plain.rows(predicted[:5], list(dict.fromkeys(reversed(history)))[:5])
    else:
        pooled = [title for title, count in first_choices for _ in range(count)]
        rows = plain.rows(pooled, [by_id[loan[1]] for loan in reversed(loans)], single_genres=False)
    shelf_order = sorted(unread, key=lambda title: collection.catalog.shuffle[number[title]])
    stocks = {
        row: [
            title
            for title in shelf_order
            if not title.hidden and plain.matches(title, row[0], row[2])
        ]
        for row in rows
    }
    assert [shelf.row[:3] for shelf in shelves] == [row for row in rows if stocks[row]]

    last_loan = {by_id[title]: to_datetime(at).date() for _, title, at in loans}
    for shelf in shelves[::2]:
        stock = stocks[shelf.row[:3]]
        ours = [title for title in predicted if title in stock]
        for strategy in STRATEGIES:
            picks = plan.fill(shelf, strategy)
            expected = plain.fill(strategy, ours, stock, history, last_loan, TODAY, preset)
            assert [(titles[title - 1], by) for title, by in picks[:15]] == expected
            assert len({pick.title for pick in picks}) == len(picks)


@pytest.mark.parametrize(
    ("day", "heading"),
    [
        (date(2024, 12, 1), "Winter holidays"),
        (date(2025, 1, 1), "Winter holidays"),
        (date(2025, 1, 2), None),
        (date(2024, 3, 17), "Spring and Easter"),
        (date(2025, 3, 17), None),
        (date(2025, 4, 21), "Spring and Easter"),
    ],
)
def test_an_event_comes_first_while_it_is_active(day, heading):
    titles = [
        Title(str(n), "T", "A", subjects=(s,))
        for n, s in enumerate(["Christmas", "easter", "Cats"])
    ]
    titles = [title._replace(work_id=title.id) for title in titles]
    context = context_of(collect(titles)[0], curation=Curation(events=CALENDAR))
    first = plan_page(context, PageRequest(PAPER, day, PatronHistory(np.array([3])))).rows[0]
    assert (first.row.name or None) == heading
    if heading:
        assert first.candidates.titles.tolist() == [1 if heading == "Winter holidays" else 2]
