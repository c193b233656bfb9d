"""What the trainer learns from the catalog, and the next-loan model."""

import numpy as np
import pytest

from bookwheel.errors import SettingsError
from bookwheel.progress import silent
from bookwheel.settings import Settings
from bookwheel_trainer.dataset import Dataset
from bookwheel_trainer.models.spaces import pretrained
from bookwheel_trainer.models.spaces.cells import space_of
from bookwheel_trainer.models.spaces.sequence import sequence_space
from bookwheel_trainer.models.spaces.text import text_space
from bookwheel_trainer.training import train_and_publish
from tests.support.library import (
    NOW,
    TOPICS,
    collect,
    described_titles,
    keyed,
    stock,
    town_loans,
    town_titles,
)


def test_it_trains_without_any_loans(database, start_api):
    stock(database, described_titles())
    [published] = train_and_publish(database, None, silent)
    assert published.report["loans"] == 0
    stock(database, [described_titles()[0]._replace(id="sea-new", title="Later", author="B, C")])
    api = start_api()
    for title in ("sea-1", "sea-new"):
        items = api.get(f"/titles/{title}/similar").json()["items"]
        assert [card["id"].partition("-")[0] for card in items] == ["sea"] * 15


def test_a_search_finds_the_nearest_among_many():
    random = np.random.default_rng(0)
    vectors = random.normal(size=(40, 16)).repeat(1_000, 0) + random.normal(0, 0.3, (40_000, 16))
    space = space_of(vectors)
    query = space.at(np.array([7]))[0]
    exact = np.argsort(-space.at(np.arange(40_000)) @ query)[:20]
    assert np.isin(space.nearest(query, 20), exact).mean() >= 0.9


def sequence_of(loans):
    data = Dataset.of(*collect(town_titles(), loans), Settings())
    return data.catalog, sequence_space(data, silent)


def test_the_next_loan_model_places_what_nobody_has_borrowed():
    catalog, space = sequence_of(town_loans())
    unread = space.at(catalog.numbers(["space-55"]))[0]
    assert {catalog.record(work)["id"][:5] for work in space.nearest(unread, 30)} == {"space"}


def test_a_title_with_one_reader_has_no_vector_of_its_own():
    catalog, space = sequence_of([*town_loans(), ("kids-fan-1", "space-58", NOW)])
    # The same author, genre and subject, and a period that neither has readers in by itself.
    borrowed, twin = space.at(catalog.numbers(["space-58", "space-52"]))
    kids = space.at(catalog.numbers([f"kids-{n}" for n in range(50)])).mean(axis=0)
    assert borrowed @ twin > 0.9
    assert abs(borrowed @ kids - twin @ kids) < 0.1


@pytest.fixture(scope="module")
def text_model(tmp_path_factory):
    """A tiny model in a folder, for which the words of the first two topics mean the same."""
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding
    from tokenizers import Tokenizer, models, pre_tokenizers

    topics = [words.split() for words in TOPICS.values()]
    vocabulary = ["?", *(word for words in topics for word in words)]
    tokenizer = Tokenizer(models.WordLevel({w: n for n, w in enumerate(vocabulary)}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    meanings = [0, *(max(n, 1) for n, words in enumerate(topics) for _ in words)]
    weights = np.eye(8, dtype=np.float32)[meanings]
    folder = tmp_path_factory.mktemp("model")
    SentenceTransformer(modules=[StaticEmbedding(tokenizer, weights)]).save(
        str(folder), create_model_card=False
    )
    return str(folder)


def test_a_pretrained_model_adds_what_words_alone_miss_and_encodes_only_what_is_new(
    text_model, tmp_path
):
    totals = []

    def encoded(titles):
        catalog = collect(titles)[0].catalog
        arguments = keyed(titles), text_model, tmp_path, lambda *step: totals.append(step[2])
        return catalog, pretrained.encode_works(catalog, *arguments)

    titles = described_titles()
    catalog, first = encoded(titles)
    assert max(totals) == len(titles)
    totals.clear()
    _, second = encoded([*titles[:-1], titles[-1]._replace(summary="harbor")])
    assert (max(totals), (first[:-1] == second[:-1]).all()) == (1, True)

    def cosine(space):
        sea, frost = space.at(catalog.numbers(["sea-0", "мороз-0"]))
        return sea @ frost

    assert cosine(text_space(catalog, first)) > cosine(text_space(catalog)) + 0.15


def test_a_text_model_that_cannot_be_loaded_is_named(text_model, tmp_path):
    titles = described_titles()
    with pytest.raises(SettingsError, match=r"text_model .* cannot be loaded"):
        pretrained.encode_works(
            collect(titles)[0].catalog, keyed(titles), str(tmp_path), tmp_path, silent
        )
