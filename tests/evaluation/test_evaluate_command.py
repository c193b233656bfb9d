import json
import random
import subprocess

import pytest
from axe_playwright_python.sync_playwright import Axe

from bookwheel.cli.main import app
from bookwheel.errors import InvalidInputError
from bookwheel.records import Title
from bookwheel.store.artifacts.registry import read_registry
from bookwheel.store.db.state import read_state
from bookwheel.times import UNDATED
from tests.support.library import stock, town_loans, town_titles
from tests.support.running import bookwheel, command, environment


def results(out):
    return json.loads((out / "results.json").read_text())


def look_at(browser, out):
    """The report's text, once it has proved whole, accessible and fit for a phone."""
    page = browser.new_page(viewport={"width": 360, "height": 800})
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto((out / "report.html").as_uri())
    assert [url for url in fetched if not url.startswith("data:")] == [page.url]
    assert page.evaluate("[...document.images].filter(i => i.naturalWidth).length") >= 7
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert (
        Axe().run(page, options={"resultTypes": ["violations"], "preload": 0}).violations_count == 0
    )
    return page.inner_text("main")


@pytest.mark.parametrize("settings", ["postgres"], indirect=True)
def test_on_loans(town, settings, tmp_path, browser):
    def stored():
        with town.read() as connection:
            return read_state(connection), read_registry(connection)

    before, out = stored(), tmp_path / "new" / "folder"
    run = bookwheel(settings, "evaluate", "--out", out, "--models", "ubcf:9, ibcf", "--patrons", 10)
    found = results(out)
    assert stored() == before
    assert list(found["models"]) == ["ubcf:9", "ibcf"]
    for figure in ("precision", "recall", "map", "ndcg", "abis"):
        assert {f"{figure}@{k}" for k in (10, 25, 50, 100, 250)} <= found["models"]["ibcf"].keys()
        low, high = found["intervals"]["ibcf"][f"{figure}@25"]
        assert low < found["models"]["ibcf"][f"{figure}@25"] < high
    assert found["models"]["ibcf"]["abis@10"] > found["baselines"]["random"]["abis@10"]
    assert set(found["data"]["completeness"].values()) == {1}

    pages, published = found["carousels"], found["paper_carousels"]
    assert (pages["preset"], pages["patrons"], published["preset"]) == ("library", 10, "paper")
    combined = pages["strategies"]["combined"]
    by_type = [each["n2dcg"]["mean"] for each in combined["by_row_type"].values()]
    assert sum(by_type) == pytest.approx(combined["n2dcg"]["mean"])
    assert combined["repeat_share"] == 0 < published["strategies"]["combined"]["repeat_share"]
    assert len({each["internal_similarity"]["original"] for each in found["weightings"]}) == 5

    text = look_at(browser, out)
    assert "Compared with predictions alone" in text
    for sentence in found["verdict"]:
        assert sentence in text
        assert sentence in run.stdout
    assert "Measuring the carousels" in run.stderr
    assert "-fan-" not in run.stdout + run.stderr + "".join(f.read_text() for f in out.iterdir())


def test_on_ratings_without_torch_or_a_database(sqlite_settings, tmp_path, browser):
    draw = random.Random(0)
    lines = [
        f"rater{user},j{joke},{draw.gauss(4 if user % 2 == joke % 2 else -4, 1):.2f}"
        for user in range(60)
        for joke in range(40)
    ]
    (tmp_path / "ratings.csv").write_text("\n".join(["user_id,title_id,rating", *lines]))
    run = subprocess.run(
        command("evaluate", "--out", tmp_path, "--ratings", tmp_path / "ratings.csv"),
        env=environment(sqlite_settings) | {"PYTHONPROFILEIMPORTTIME": "1"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert " numpy\n" in run.stderr
    assert " torch\n" not in run.stderr
    assert not sqlite_settings.data_dir.exists()
    models = results(tmp_path)["models"]
    assert models["ubcf:25"]["precision"] > 0.95 > 0.7 > models["popular"]["precision"]
    text = look_at(browser, tmp_path)
    assert "clearly better" in text
    assert "rater" not in text


@pytest.fixture
def evaluate(sqlite_settings, tmp_path, monkeypatch):
    monkeypatch.setenv("BOOKWHEEL_DATA_DIR", str(sqlite_settings.data_dir))
    return lambda *words: app(["evaluate", "--out", str(tmp_path), *words], standalone_mode=False)


@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
def test_on_undated_loans_of_bare_titles(database, evaluate, tmp_path):
    titles = [Title(title.id, title.title) for title in town_titles()]
    stock(database, titles, [(user, title, UNDATED) for user, title, _ in town_loans()])
    evaluate("--models", "popular", "--split", "random", "--patrons", "2")
    found = results(tmp_path)
    assert found["paper_carousels"]["strategies"] == {}
    assert set(found["data"]["completeness"].values()) == {0}
    assert found["models"]["popular"]["recall@250"] == 1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "at least 10 patrons"),
        (["--paper-filter", "--split", "hundred"], "at least 10 patrons"),
        (["--split", "random"], "at least 10 patrons"),
        (["--cut", "2024-01-01"], "loans with dates"),
        (["--models", ","], "names no model"),
        (["--models", "blend,svd"], "no model named 'svd'"),
        (["--test", __file__, "--ratings", __file__], "--test has no meaning with --ratings"),
        (["--test", __file__, "--split", "time"], "--split has no meaning with --test"),
        (["--split", "random", "--cut", "2024-01-01"], "--cut has no meaning"),
        (["--given", "5"], "--given has no meaning without --ratings"),
    ],
)
def test_a_mistake_on_an_empty_database_names_its_cause(evaluate, words, message):
    with pytest.raises(InvalidInputError, match=message):
        evaluate(*words)
