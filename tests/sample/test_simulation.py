import csv
from collections import Counter, defaultdict
from datetime import UTC, date, datetime
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bookwheel.engine.rules.curation import CALENDAR
from bookwheel.sample.library import READERS, write_sample
from bookwheel.sample.simulation import write_simulation
from bookwheel.sample.vocabulary import invented_name
from bookwheel.store.status import read_status
from tests.support.running import bookwheel

END = date(2025, 5, 15)


class Library:
    def __init__(self, folder):
        self.folder = folder
        self.titles = {row["title_id"]: row for row in self._rows("titles.csv")}
        self.loans = self._rows("loans.csv")
        self.histories = defaultdict(list)
        for loan in self.loans:
            self.histories[loan["user_id"]].append(self.titles[loan["title_id"]])

    def _rows(self, name):
        return list(csv.DictReader((self.folder / name).read_text("utf-8").splitlines()))


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulated")
    write_simulation(folder, 1_108, 10_519, 25_014)  # a fifth of the paper's library
    return Library(folder)


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample")
    write_sample(folder)
    return Library(folder)


@pytest.fixture(params=["simulated", "sample"])
def library(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def settings(sqlite_settings):
    return sqlite_settings


def share(truths):
    counts = Counter(map(bool, truths))
    return counts[True] / counts.total()


def is_new(title):
    return (datetime.now(UTC).date() - date.fromisoformat(title["added"])).days <= 183


@given(st.integers(1, 30), st.integers(1, 60), st.floats(0, 1), st.integers(0, 99))
def test_counts_are_exact_from_sparse_to_full(tmp_path_factory, patrons, titles, density, seed):
    loans = max(patrons, round(density * patrons * titles))
    folder = tmp_path_factory.mktemp("counts")
    write_simulation(folder, patrons, titles, loans, seed, END)
    made = Library(folder)
    assert (len(made.histories), len(made.titles), len(made.loans)) == (patrons, titles, loans)
    assert len({(loan["user_id"], loan["title_id"]) for loan in made.loans}) == loans
    for loan in made.loans:
        assert made.titles[loan["title_id"]]["added"] < loan["loaned_at"] < str(END)


def test_the_seed_and_the_end_fix_the_files(tmp_path):
    def files(seed):
        write_simulation(tmp_path, 30, 200, 400, seed, END)
        return {path.name: path.read_bytes() for path in tmp_path.iterdir()}

    assert files(1) == files(1) != files(2)


def test_import_keeps_every_row_and_merges_only_editions(library, database):
    for kind in ("titles", "loans"):
        bookwheel(database.settings, "import", kind, library.folder / f"{kind}.csv")
    status = read_status(database)
    works = {(title["title"], title["author"]) for title in library.titles.values()}
    made = map(len, (library.titles, works, library.loans, library.histories))
    assert [status[name] for name in ("titles", "works", "loans", "patrons")] == list(made)


def test_loans_are_in_order_and_after_their_title_came(library):
    times = [loan["loaned_at"] for loan in library.loans]
    assert times == sorted(times)
    assert 0 <= (datetime.now(UTC) - datetime.fromisoformat(times[-1])).days <= 1
    assert all(library.titles[x["title_id"]]["added"] < x["loaned_at"] for x in library.loans)


def test_series_are_read_in_order_from_the_start(library):
    runs = defaultdict(list)
    for patron, history in library.histories.items():
        for title in history:
            if title["series"]:
                runs[patron, title["series"]].append(int(title["series_number"]))
    assert share(len(run) > 1 for run in runs.values()) > 0.3
    assert all(run == list(range(1, len(run) + 1)) for run in runs.values())


def test_patrons_have_tastes(library):
    def genre(title):
        return title["genres"].split(";")[0]

    pairs = [pair for history in library.histories.values() for pair in pairwise(history)]
    strangers = list(pairwise(library.titles[loan["title_id"]] for loan in library.loans))
    for trait, factor in ((genre, 3), (lambda title: title["author"], 10)):
        ours, chance = (share(trait(a) == trait(b) for a, b in p) for p in (pairs, strangers))
        assert ours > factor * chance
    audiences = [{title["audience"] for title in h} - {""} for h in library.histories.values()]
    assert share(len(audience) == 1 for audience in audiences) > 0.8
    assert share(audience == {"adult", "child"} for audience in audiences) > 0.03


def test_new_titles_are_in_demand(library):
    lately = library.loans[-len(library.loans) // 10 :]
    borrowed = share(is_new(library.titles[loan["title_id"]]) for loan in lately)
    assert borrowed > 1.3 * share(map(is_new, library.titles.values())) > 0


def test_a_simulation_is_long_tailed_and_untidy(simulated):
    titles = simulated.titles.values()
    counts = sorted(Counter(loan["title_id"] for loan in simulated.loans).values(), reverse=True)
    assert sum(counts[: len(titles) // 10]) > 0.4 * len(simulated.loans)
    assert 0.5 < len(counts) / len(titles) < 0.8
    lengths = sorted(map(len, simulated.histories.values()))
    assert lengths[-1] > 10 * lengths[len(lengths) // 2]
    assert 0.05 < 1 - len({title["title"] for title in titles}) / len(titles) < 0.2
    assert 0.02 < share(title["language"] != "en" for title in titles) < 0.1
    assert 0.01 < share(not title["genres"] for title in titles) < 0.1


def test_invented_names_are_distinct():
    assert len({invented_name(number) for number in range(200_000)}) == 200_000


def test_the_sample_is_a_whole_library(sample):
    books = sample.titles.values()
    assert len(books) >= 650
    assert share(map(is_new, books)) == pytest.approx(0.1, abs=0.01)
    volumes = defaultdict(list)
    for book in books:
        assert ", " in book["author"]
        assert 1 <= len(set(book["genres"].split(";"))) <= 3
        assert 2 <= len(set(book["subjects"].split(";"))) <= 4
        if book["series"]:
            volumes[book["series"]].append(int(book["series_number"]))
    assert all(numbers == list(range(1, len(numbers) + 1)) for numbers in volumes.values())
    for event in CALENDAR:
        wanted = {*event.genres, *event.subjects}
        assert (
            sum(bool(wanted & {*f"{b['genres']};{b['subjects']}".split(";")}) for b in books) >= 10
        )


def test_the_sample_readers_are_what_they_are_called(sample):
    histories = {reader.user_id: sample.histories[reader.user_id] for reader in READERS}
    assert all(len(history) >= 10 for history in histories.values())
    assert all("Mystery" in book["genres"] for book in histories["mystery-lover"])
    assert {book["audience"] for book in histories["child-of-eight"]} == {"child"}
    assert {book["audience"] for book in histories["fantasy-teen"]} == {"teen"}
    assert {book["audience"] for book in histories["parent"]} == {"child", "adult"}
    assert {book["fiction"] for book in histories["fact-finder"]} == {"false"}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("--patrons", 0), "--patrons must be from 1"),
        (("--titles", 10**30), "--titles must be from 1"),
        (("--patrons", 10, "--loans", 9), "--loans must be from 10"),
        (("--patrons", 2, "--titles", 3, "--loans", 7), "from 2 to 6"),
        (("--end", "2999-01-01"), "--end"),
        (("--seed", -1), "--seed"),
    ],
)
def test_impossible_requests_get_one_line(settings, tmp_path, words, cause):
    result = bookwheel(settings, "simulate", "--out", tmp_path / "out", *words, check=False)
    assert result.returncode != 0
    assert len(result.stderr.splitlines()) == 1
    assert cause in result.stderr
    assert not (tmp_path / "out").exists()


def test_a_real_export_is_never_overwritten(settings, tmp_path):
    (tmp_path / "loans.csv").write_text("user_id,title_id\n42,b1\n")
    result = bookwheel(settings, "simulate", "--out", tmp_path, check=False)
    assert "is not simulated" in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["user_id,title_id\n42,b1\n"]
