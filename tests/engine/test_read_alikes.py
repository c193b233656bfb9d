from dataclasses import replace

import pytest

from bookwheel.engine.pipeline import similar_titles
from bookwheel.engine.ranking.model import Model
from bookwheel.engine.ranking.similar import with_newer_works
from bookwheel.engine.rules.eligibility import Filters, PatronHistory
from bookwheel.presentation.reasons import reasons
from bookwheel.records import Title
from bookwheel_trainer.models.spaces.text import text_space
from tests.support.library import collect, described_titles, town_titles
from tests.support.visits import context_of


def context_for(titles, *, trained=True):
    index, _ = collect(titles)
    return context_of(index, Model(text=text_space(index.catalog)) if trained else None)


def alike(context, title_id, count=10):
    """The ids, each with its reason."""
    catalog = context.index.catalog
    title = catalog.number(title_id)
    picks = similar_titles(context, title, PatronHistory(), Filters(), count)
    ids = (catalog.record(pick.title)["id"] for pick in picks)
    return dict(zip(ids, reasons(context, title, picks, "en"), strict=True))


@pytest.mark.parametrize("topic", ["sea", "мороз", "茶"])
def test_summaries_alone_tell_what_is_alike_in_any_script(topic):
    found = alike(context_for(described_titles()), f"{topic}-0")
    assert [each.partition("-")[0] for each in found] == [topic] * 10


def test_a_title_that_is_newer_than_the_model_takes_part_at_once():
    titles = described_titles()
    newer = titles[0]._replace(id="newer", title="A new one", author="Newcomer, Jo")
    model, later = context_for(titles).model, context_for([*titles, newer], trained=False)
    later = replace(later, model=with_newer_works(model, later.index))
    assert {each.partition("-")[0] for each in alike(later, "newer")} == {"sea"}
    assert "newer" in alike(later, "sea-0")


@pytest.mark.parametrize("trained", [True, False])
def test_a_shared_word_in_the_title_is_not_enough(trained):
    nights = [
        Title("night", "Night of the long fences", "A, B", ("Memoir",), ("Prisons",)),
        Title("stands", "One night stands and other jokes", "C, D", ("Humor",), ("Dating",)),
    ]
    assert alike(context_for(town_titles() + nights, trained=trained), "night") == {}


def test_two_by_the_author_and_one_volume_of_a_series():
    usual = town_titles()[0]
    saga = [
        usual._replace(id=f"v{n}", title=f"Saga {n}", author="A, B", series="S", series_number=n)
        for n in range(1, 6)
    ]
    context = context_for(town_titles() + saga)
    found = alike(context, "mystery-0")
    assert list(found.values()).count("By the same author") == 2
    assert [each for each in alike(context, "mystery-0", 100) if each.startswith("v")] == ["v1"]
    own = alike(context, "v2", 100)
    assert {k: v for k, v in own.items() if k.startswith("v")} in (
        {"v1": "In the same series"},
        {"v3": "In the same series"},
    )


def test_each_reason_is_true():
    titles = {title.id: title for title in town_titles()}
    found = alike(context_for(town_titles()), "space-0", 40)
    assert len(set(found.values())) > 1
    for title_id, reason in found.items():
        other, named = titles[title_id], reason.partition(": ")[2].lower().split(" and ")
        if reason == "By the same author":
            assert other.author == titles["space-0"].author
        else:
            assert set(named) <= {each.lower() for each in other.genres + other.subjects}


@pytest.mark.parametrize(("medium", "is_alike"), [("music", True), ("video", False)])
def test_a_few_words_of_long_blurbs_link_only_within_a_medium(medium, is_alike):
    def blurb(start):
        return "producer classic feature tour studio " + " ".join(f"{start}{n}x" for n in range(12))

    blues = Title("blues", "Seesaw", "A, B", medium="music", summary=blurb("aa"))
    other = Title("other", "Daleks", "C, D", medium=medium, summary=blurb("bb"))
    assert ("other" in alike(context_for([blues, other, *described_titles()]), "blues")) is is_alike
