"""The stored index: additions to its base, loan figures of their own, and manifests."""

import random
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pytest
from hypothesis import given
from sqlalchemy import func, select, update

from bookwheel.engine.arrays import Array
from bookwheel.engine.index.additions import affected_titles, with_additions
from bookwheel.engine.index.catalog import Catalog
from bookwheel.engine.index.popularity import Index, Popularity
from bookwheel.engine.presets import PRESETS
from bookwheel.engine.ranking.model import Model
from bookwheel.engine.rules.audience import young_audience
from bookwheel.errors import SettingsError
from bookwheel.progress import silent
from bookwheel.records import Copy, Holding, KeyedTitle, Title
from bookwheel.service import records
from bookwheel.service.worker.snapshot import Arrays
from bookwheel.store.artifacts import indexing
from bookwheel.store.artifacts.index import IndexState
from bookwheel.store.artifacts.publishing import publish
from bookwheel.store.artifacts.registry import Published, Serving
from bookwheel.store.artifacts.storage import load_artifact, save_artifact
from bookwheel.store.catalog import changes, copies, titles
from bookwheel.store.db import tables
from bookwheel.store.db.state import bump_revision, read_state
from bookwheel.times import DAY, now
from bookwheel_trainer.training import train_and_publish
from tests.support.backends import on_sqlite
from tests.support.library import NOW, collect, keyed, stock, town_titles
from tests.support.pages import page, shown
from tests.support.random_libraries import random_library, seeds
from tests.support.visits import STRATEGIES, Visit, captions_of, context_of, rows_of, visit_of


def changed(title, draw):
    """One of the ways in which a record changes, new terms and other works among them."""
    change = draw.choice(
        [
            {"hidden": not title.hidden},
            {"genres": ("Aviation", "DRAMA", "Zoology"), "subjects": ("cats",)},
            {"genres": (), "subjects": (), "author": None},
            {"author": draw.choice(["author a", "Newcomer, N"]), "title": "Book 1"},
            {"work_id": draw.choice([None, f"w{draw.randrange(60)}"])},
            {"medium": "dvd", "language": draw.choice(["de", "fr"]), "audience": "teen"},
            {"series": draw.choice(["Saga 1", "Another"]), "series_number": 1},
        ]
    )
    return title._replace(**change)


def holdings_of(numbers, draw):
    branches = ["East", "Main", "annex", None]
    return [Holding(n, draw.choice(branches), draw.random() < 0.8) for n in numbers if n % 4]


@given(seeds)
def test_a_base_with_its_additions_gives_the_pages_of_a_full_rebuild(seed):
    (after, loans), draw = random_library(seed, editions=True), random.Random(seed)
    before, numbers = after[: draw.randint(0, len(after))], range(1, len(after) + 1)
    edited = draw.sample(numbers, min(12, len(after)))
    held_before = holdings_of(numbers[: len(before)], draw)
    held = [each for each in held_before if each.title not in edited] + holdings_of(edited, draw)
    for number in edited:
        after[number - 1] = changed(after[number - 1], draw)

    base, records = Catalog.index(keyed(before), held_before), keyed(after)
    logged = [each for each in records if each.number in edited or each.number > len(before)]
    affected = affected_titles(base, logged)
    catalog = with_additions(
        base, (records[n - 1] for n in affected), (h for h in held if h.title in affected)
    )
    added_to = context_of(Index.of(catalog, collect(after, loans)[1]))

    borrowed = [title for user, title, _ in loans if user == "p0"]
    for history, branch in ((borrowed, None), ([], None), (borrowed, "Annex")):
        for preset in PRESETS.values():
            full = visit_of(after, history, loans, held, branch=branch).but(preset=preset)
            ours, strategy = Visit(added_to, full.request), draw.choice(STRATEGIES)
            assert [*rows_of(ours, strategy).items()] == [*rows_of(full, strategy).items()]
            assert captions_of(ours) == captions_of(full)


def built(database):
    with database.read() as connection:
        return IndexState.read(connection).built


def stored_bytes(database):
    with database.read() as connection:
        return connection.scalar(select(func.sum(func.length(tables.arrays.c.data))))


def test_a_put_is_served_without_storing_any_arrays(town, api):
    page(api)
    before, size = built(town), stored_bytes(town)
    for n in range(20):
        record = {"title": f"It {n}", "subjects": ["Zeppelins"], "audience": "adult"}
        api.put(f"/titles/new-{n}", json=record).raise_for_status()
    api.put("/titles/space-1", json=record | {"title": "Renamed"}).raise_for_status()
    api.delete("/titles/new-1").raise_for_status()
    cards = api.get("/titles/new-0/similar?limit=100").json()["items"]
    assert {card["title"] for card in cards} == {"Renamed", *(f"It {n}" for n in range(2, 20))}
    assert (built(town), stored_bytes(town)) == (before, size)


@on_sqlite
def test_workers_on_one_machine_make_the_additions_once(town, monkeypatch):
    indexing.refresh_index(town)
    stock(town, [Title("new", "New")])
    first = Arrays.fetch(town).index
    monkeypatch.setattr(Catalog, "completing", None)
    monkeypatch.setattr(Popularity, "of", None)
    assert Arrays.fetch(town).index.catalog.record(241) == first.catalog.record(241)


def test_loans_never_reindex_titles(town, api, monkeypatch):
    before = page(api)
    base = built(town).catalog
    monkeypatch.setattr(indexing, "read_catalog", None)
    stock(town, loans=[(f"crowd-{n}", "space-55", NOW) for n in range(40)])
    assert "space-55" in shown(page(api))[:45]
    assert page(api) != before
    train_and_publish(town, "popular", silent)
    assert built(town).catalog == base


def test_a_borrowed_title_that_joins_another_work_takes_its_readers_along(town, api):
    def readers():
        page(api)
        return Arrays.fetch(town).index.exact.readers

    before = readers()
    first, second = town_titles()[:2]
    api.put(f"/titles/{second.id}", json={"title": first.title, "author": first.author})
    assert before[2] > 0 == readers()[2]
    assert readers()[1] > before[1]


def test_a_copy_that_moves_changes_both_its_titles(town):
    def move_to(title_id):
        with town.write() as connection:
            copy = Copy("c1", None, title_id, "East", True, None, None, None)
            copies.save_copies(town, connection, [copy], titles.all_title_numbers(connection))
            changes.announce_titles(connection)
        catalog = Arrays.fetch(town).index.catalog
        return [catalog.record(n)["id"] for n in catalog.held[catalog.branches.find(b"east")]]

    indexing.refresh_index(town)
    assert move_to("kids-1") == ["kids-1"]
    with town.write() as connection:
        changes.note_changes(connection, range(1, 3 * changes.MOST_ADDITIONS))
        changes.announce_titles(connection)
    indexing.refresh_index(town)
    assert move_to("kids-2") == ["kids-2"]


@pytest.mark.parametrize("cause", ["many changes", "a day"])
def test_the_base_is_rebuilt_now_and_then(town, monkeypatch, cause):
    indexing.refresh_index(town)
    first = built(town).catalog
    if cause == "many changes":
        monkeypatch.setattr(changes, "MOST_ADDITIONS", 2)
    else:
        monkeypatch.setattr(indexing, "now", lambda: now() + 2 * DAY)
    stock(town, [Title(f"new-{n}", "New") for n in range(3)])
    assert len(indexing.refresh_index(town)[0].catalog) == 244
    with town.read() as connection:
        assert not changes.read_changes(connection)
        assert first.id not in connection.scalars(select(tables.arrays.c.bundle)).all()


def test_a_change_during_a_rebuild_is_not_lost(town, monkeypatch):
    count = Index.of

    def meanwhile(*arguments):
        stock(town, [Title("late", "Late")])
        return count(*arguments)

    monkeypatch.setattr(Index, "of", meanwhile)
    indexing.refresh_index(town)
    assert Arrays.fetch(town).index.catalog.number("late") == 241


def test_a_rebuild_that_lost_its_lock_stores_nothing(town, monkeypatch):
    count = Index.of

    def overtaken(*arguments):
        monkeypatch.setattr(Index, "of", count)
        records.withdraw_title(town, "kids-1")
        indexing._refresh(town)
        return count(*arguments)

    monkeypatch.setattr(Index, "of", overtaken)
    indexing.refresh_index(town)
    catalog = Arrays.fetch(town).index.catalog
    assert not catalog.showable[catalog.number("kids-1")]


def test_changes_pass_to_and_from_a_replica_of_the_first_release(town, api):
    """That one keeps no log, and knows of a change by the token `collection` alone."""

    def collection():
        with town.read() as connection:
            return read_state(connection).collection

    before = collection()
    with town.write() as connection:
        connection.execute(update(tables.titles).values(title="Renamed"))
        bump_revision(connection, collection="from 1.0")
    api.put("/titles/new", json={"title": "Renamed", "genres": ["Mystery"]}).raise_for_status()
    assert collection() not in (before, "from 1.0")
    assert set(shown(page(api), "title")) == {"Renamed"}


def test_loans_of_titles_that_are_not_indexed_yet_make_no_child_an_adult():
    unlabelled = [t._replace(audience=None) if t.audience == "adult" else t for t in town_titles()]
    catalog = Catalog.index([*keyed(unlabelled), KeyedTitle(300, "last", Title("last", "Last"))])
    assert young_audience(catalog, np.array([200, 201, 250, 251, 252])) == "child"


@dataclass(frozen=True)
class Older:
    FORMAT: ClassVar[int] = 1
    values: Array


@dataclass(frozen=True)
class Newer(Older):
    added_since: int = 7


@on_sqlite
def test_a_new_field_gets_its_default_and_another_format_is_refused(database, monkeypatch):
    with database.write() as connection:
        save_artifact(connection, "a", Older(np.arange(3)))
        loaded = load_artifact(database, connection, "a", Newer)
        assert (loaded.values.tolist(), loaded.added_since) == ([0, 1, 2], 7)
        monkeypatch.setattr(Newer, "FORMAT", 2)
        with pytest.raises(SettingsError, match="Another release"):
            load_artifact(database, connection, "a", Newer)


@on_sqlite
def test_an_index_of_another_format_is_built_again(town, start_api, monkeypatch):
    indexing.refresh_index(town)
    monkeypatch.setattr(Catalog, "FORMAT", Catalog.FORMAT + 1)
    assert shown(page(start_api()))
    monkeypatch.setattr(Catalog, "FORMAT", Catalog.FORMAT - 1)
    with town.read() as connection:
        assert not IndexState.read(connection).is_due


@on_sqlite
def test_an_unknown_signal_is_an_error(town):
    indexing.refresh_index(town)
    with town.read() as connection:
        before = Serving.read(connection)
    model = Model({"author": 1.0, "moon_phase": 2.0})
    publish(town, Published("m", "blend", now(), {}), model, [], before=before, live=True)
    with pytest.raises(SettingsError, match="moon_phase"):
        Arrays.fetch(town)


def test_an_import_that_only_drops_a_duplicate_copy_is_announced(desk):
    desk.stock(3)
    lost = "copy_id,barcode,title_id,status\nc1,B,t1,lost\n"
    desk.load("copies", lost)
    for title in ("t2", "t1"):
        desk.load("copies", f"copy_id,title_id,status\nB,{title},available\n")
    assert desk.load("copies", lost).changes.total() == 1
