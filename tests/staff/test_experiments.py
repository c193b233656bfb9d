import json
from datetime import datetime

import pytest

from bookwheel.progress import silent
from bookwheel.records import Title
from bookwheel.service.experiments import read_results
from bookwheel.store.db.connect import open_database
from bookwheel.store.patrons.engagement import count_by_arm
from bookwheel.store.status import read_status
from bookwheel.times import DAY, now
from bookwheel_trainer.training import train_and_publish
from tests.staff.activity import publish_untrained, record_visits, running
from tests.support.backends import on_sqlite
from tests.support.library import NOW, stock
from tests.support.pages import page, shown
from tests.support.running import bookwheel

FANS = [f"space-fan-{n}" for n in range(20)]
ARMS = [{"name": "usual"}, {"name": "fresh", "preset": "paper", "strategy": "novelty"}]


def start(staff, name="trial", arms=ARMS, expected=204):
    reply = staff.post("/staff/experiments", json={"name": name, "arms": arms})
    assert reply.status_code == expected, reply.text
    return reply


def strategies(api, users=FANS):
    return [page(api, user, fill=1)["carousels"][0]["strategy"] for user in users]


def totals(database):
    with database.read() as connection:
        tallies = count_by_arm(connection, "trial", database.policy.zone).values()
    return [sum(int(tally[column].sum()) for tally in tallies) for column in range(3)]


def test_assignment_is_stable_and_the_same_on_every_server(town, api, staff, start_api):
    assert "`bookwheel train --model blend --standby`" in start(staff, expected=409).text
    publish_untrained(town, "blend", live=True)
    start(staff, arms=[ARMS[0]] * 2, expected=422)
    same = start(staff, arms=[ARMS[0], ARMS[0] | {"name": "twin"}], expected=422)
    assert "are the same" in same.text
    start(staff)
    start(staff, "another", expected=409)

    given = strategies(api)
    assert given == [running(town).arm_of(town.secret.patron_key(fan)).strategy for fan in FANS]
    assert set(given) == {"combined", "novelty"}
    api.post("/loans", json=[{"user_id": fan, "title_id": "space-55"} for fan in FANS])
    assert strategies(start_api()) == given
    preview = staff.post("/staff/preview", json={"titles": ["space-1"], "arm": "fresh"}).json()
    assert preview["carousels"][0]["strategy"] == "novelty"

    assert staff.post("/staff/experiments/trial/stop").status_code == 204
    assert set(strategies(api)) == {"combined"}
    assert "earlier experiment" in start(staff, expected=409).text


@on_sqlite
def test_the_guards_hold_in_an_arm_with_the_papers_preset(town, staff, start_api):
    fits = {"author": "Doe, Jo", "subjects": ("Divorce",), "audience": "child", "language": "en"}
    changes = {"adult": {"audience": "adult"}, "spanish": {"language": "es"}}
    titles = [Title(name, name, **fits | changes.get(name, {})) for name in (*"abcd", *changes)]
    stock(town, titles, [("child", name, NOW) for name in "abc"])
    publish_untrained(town, "blend", live=True)
    api = start_api(preset="paper")

    def exposed():
        reply = page(api, "child")
        return {*shown(reply), *(row["title"] for row in reply["carousels"])}

    stock(town, [Title("e", "e", "Doe, Jo", audience="child")], [("child", "e", NOW)])
    assert {"adult", "spanish", "Theme: Divorce"} <= exposed()
    start(
        staff,
        arms=[{"name": s, "preset": "paper", "strategy": s} for s in ("combined", "original")],
    )
    assert "d" in exposed()
    assert not {"adult", "spanish", "Theme: Divorce"} & exposed()


def test_repeats_count_once_and_a_loan_within_14_days_converts(town, api, staff):
    publish_untrained(town, "blend", live=True)
    stock(town, [Title(name, "Twice", "Doe, Jo") for name in ("print", "audio")])
    start(staff)
    midnight = now() // DAY * DAY

    def report(kind, *titles):
        events = [{"user_id": "reader", "type": kind, "title_id": title} for title in titles]
        assert api.post("/events", json=events * 2).status_code == 204

    def converted(title, at, user="reader"):
        before = totals(town)[2]
        stock(town, loans=[(user, title, at)])
        return totals(town)[2] - before

    for _ in range(2):
        report("impression", "kids-1", "kids-2", "kids-9")
        report("click", "kids-1", "kids-2", "kids-3", "print")
        report("not_interested", "kids-8")
    assert totals(town) == [5, 4, 0]
    assert not converted("kids-1", midnight - 2 * DAY)
    assert not converted("kids-1", midnight + 15 * DAY)
    assert not converted("kids-1", now(), "someone else")
    assert not converted("kids-9", now())
    assert converted("kids-1", midnight)
    assert not converted("kids-1", midnight + DAY)
    assert converted("kids-2", now() + 14 * DAY)
    assert converted("audio", now())
    arms = staff.get("/staff/experiments/trial").json()["arms"]
    assert [arm[figure] for arm in arms for figure in ("patrons", "loans")] == [None] * 4


@pytest.mark.parametrize(
    ("loaned_at", "counts"),
    [
        ("2025-10-31T17:00:00-07:00", False),  # in UTC, already the day of the click
        ("2025-11-01", True),
        ("2025-11-15T23:30:00", True),  # after the end of daylight time
        ("2025-11-16", False),
    ],
)
def test_days_are_the_librarys_own(town, start_api, staff, monkeypatch, loaned_at, counts):
    publish_untrained(town, "blend", live=True)
    start(staff)
    monkeypatch.setenv("TZ", "America/Los_Angeles")
    click = int(datetime.fromisoformat("2025-11-01T10:00:00-07:00").timestamp()) * 10**6
    monkeypatch.setattr("bookwheel.store.patrons.events.now", lambda: click)
    api = start_api()
    api.post("/events", json=[{"user_id": "reader", "type": "click", "title_id": "kids-1"}])
    api.post("/loans", json=[{"user_id": "reader", "title_id": "kids-1", "loaned_at": loaned_at}])
    with open_database(town.settings) as database:
        assert totals(database) == [1, 1, counts]


def test_adopting_the_winner_changes_what_everyone_gets(town, api, staff, monkeypatch):
    publish_untrained(town, "blend", live=True)
    train_and_publish(town, "ubcf", silent, standby=True)
    start(staff, arms=[ARMS[0], ARMS[1] | {"model": "ubcf"}])
    in_arm = FANS[strategies(api).index("novelty")]
    during = shown(page(api, in_arm))
    assert staff.post("/staff/experiments/trial/adopt", json={}).status_code == 409
    assert "too few patrons" in staff.get("/staff/experiments/trial/plot").text

    record_visits(town, {"usual": 0.1, "fresh": 0.2})
    results = staff.get("/staff/experiments/trial").json()
    assert results["verdict"]["winner"] == "fresh"
    assert staff.post("/staff/experiments/trial/adopt", json={}).json()["name"] == "fresh"
    assert running(town) is None
    assert read_status(town)["model"]["name"] == "ubcf"
    assert set(strategies(api, [*FANS, None])) == {"novelty"}
    assert set(shown(page(api, in_arm))) == set(during)

    monkeypatch.setattr("bookwheel.service.experiments.now", lambda: now() + 181 * DAY)
    assert read_results(town, "trial").verdict.outcome == "expired"


@on_sqlite
def test_the_command_line(town, settings, tmp_path):
    def run(*words, check=True):
        return bookwheel(settings, "experiments", *words, check=check)

    publish_untrained(town, "blend", live=True)
    refused = run("start", "trial", "--arm", "a", "--arm", "b,strategy=newest", check=False)
    assert refused.returncode == 1
    assert "'novelty'" in refused.stderr
    run("start", "trial", "--arm", "a", "--arm", "b, strategy = novelty")
    record_visits(town, {"a": 0.1, "b": 0.2})
    report = run("results", "trial", "--plot", tmp_path / "plot.PNG").stdout
    assert report.startswith("“b” wins")
    assert report.count("Loan rate") == report.count(" points [") == 2
    assert (tmp_path / "plot.PNG").read_bytes().startswith(b"\x89PNG")
    assert json.loads(run("results", "trial", "--json").stdout)["verdict"]["winner"] == "b"
    assert "b (blend, library, novelty)" in run("adopt", "trial").stderr
    assert "running" not in run("list").stdout


def test_a_page_from_before_the_start_counts_for_no_arm(town, api, staff):
    def click(row):
        event = {"type": "click", "user_id": FANS[0], "title_id": "space-55", "carousel": row["id"]}
        api.post("/events", json=[event]).raise_for_status()

    publish_untrained(town, "blend", live=True)
    earlier = page(api, FANS[0])["carousels"][0]
    start(staff)
    click(earlier)
    assert totals(town) == [0, 0, 0]
    click(page(api, FANS[0])["carousels"][0])
    assert totals(town) == [1, 1, 0]


@on_sqlite
def test_an_ordinary_name_and_an_arm_without_clicks(town, staff):
    publish_untrained(town, "blend", live=True)
    start(staff, "Spring (2027/28)")
    record_visits(town, {"usual": 0, "fresh": 0.2}, patrons=40)
    arms = staff.get("/staff/experiments/Spring (2027%2F28)").json()["arms"]
    assert arms[0]["clicks"]["count"] == 0 < arms[1]["clicks"]["count"]


@on_sqlite
def test_an_arm_is_as_patrons_get_it_unless_stated_and_counts_only_its_own_strategy(
    town, api, staff
):
    publish_untrained(town, "blend", live=True)
    start(staff, "first")
    staff.post("/staff/experiments/first/adopt", json={"arm": "fresh"}).raise_for_status()
    start(staff, arms=[{"name": "usual"}, {"name": "other", "strategy": "diversity"}])
    assert [(arm.preset, arm.strategy) for arm in running(town).arms] == [
        ("paper", "novelty"),
        ("paper", "diversity"),
    ]
    row = page(api, FANS[0], strategy="original")["carousels"][0]
    event = {"type": "click", "user_id": FANS[0], "title_id": "space-55", "carousel": row["id"]}
    api.post("/events", json=[event]).raise_for_status()
    assert totals(town) == [0, 0, 0]
