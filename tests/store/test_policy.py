"""The library's policy stays with its data."""

from sqlalchemy import select

from bookwheel.store.db.tables import documents
from bookwheel.store.status import read_status
from tests.support.backends import on_sqlite
from tests.support.running import bookwheel

POLICY = """
anonymous_patrons = ["card-5353"]
event_days = 400
[codes.shelf]
"J*" = { audience = "child" }
"""
TITLES = "title_id,title,shelf\nt1,Bears,JFIC\n"


def stored(settings):
    lines = bookwheel(settings, "policy").stdout.splitlines()
    return dict(line.partition(" (")[0].split(maxsplit=1) for line in lines)


def test_a_process_without_the_file_or_the_zone_obeys_them(library, settings, monkeypatch):
    monkeypatch.setenv("TZ", "Europe/Berlin")
    titles, config = library.write(TITLES, "titles"), library.write(POLICY, "bookwheel.toml")
    bookwheel(settings, "import", "titles", titles, config=config)

    monkeypatch.delenv("TZ")
    bookwheel(settings, "import", "titles", titles, "--replace")
    loans = "user_id,title_id,loaned_at\nann,t1,2024-01-15 12:00\ncard-5353,t1,\n"
    bookwheel(settings, "import", "loans", library.write(loans))
    assert library.titles()["t1"].audience == "child"
    assert library.loans("ann") == [("t1", "2024-01-15 11:00:00")]
    assert read_status(library.database)["loans"] == 1
    with library.database.read() as connection:
        assert "card-5353" not in str(connection.execute(select(documents)).all())


def test_a_running_server_follows_a_change(api, settings):
    said = bookwheel(settings, "train", "--model", "popular", anonymous_patrons="53").stderr
    assert "Stored for every process: anonymous_patrons" in said
    assert api.post("/loans", json=[{"user_id": "53", "title_id": "kids-1"}]).json()["withheld"]


@on_sqlite
def test_how_a_setting_ends(library, settings):
    config, words = (
        library.write(POLICY, "bookwheel.toml"),
        ("import", "titles", library.write(TITLES)),
    )
    bookwheel(settings, *words, config=config, retention_days=30)
    bookwheel(settings, *words, config=library.write("seed = 1", "another.toml"))
    assert stored(settings).items() >= {"event_days": "400", "retention_days": "30"}.items()

    library.write(POLICY.replace("event_days = 400", ""), "bookwheel.toml")
    bookwheel(settings, *words, config=config)
    bookwheel(settings, "policy", "--reset", "retention_days")
    assert stored(settings) == {
        "TZ": "UTC",
        "codes": "1 for shelf",
        "anonymous_patrons": "1",
        "opt_in": "false",
        "retention_days": "no limit",
        "event_days": "180",
    }


@on_sqlite
def test_a_trial_or_a_refused_setting_is_not_stored(town, library, settings):
    before, config = stored(settings), library.write(POLICY, "bookwheel.toml")
    words = ("import", "titles", library.write(TITLES), "--dry-run")
    assert "audience: child" in bookwheel(settings, *words, config=config).stderr
    bookwheel(settings, "keys", "list", retention_days=1)
    assert bookwheel(
        settings, "import", "loans", words[2], check=False, retention_days=1
    ).returncode
    assert "opted in" in bookwheel(settings, "train", check=False, opt_in=True).stderr
    assert stored(settings) == before
