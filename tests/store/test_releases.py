"""A database made by each release must open, whole, in this one. Never change those files.

To add one: python -m tests.store.test_releases
"""

import gzip
import json
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from bookwheel.api.app import create_app
from bookwheel.progress import silent
from bookwheel.settings import Settings
from bookwheel.store.db.connect import open_database
from bookwheel.store.keys import add_key
from bookwheel.store.status import read_status
from bookwheel.times import to_datetime
from bookwheel_trainer.training import train_and_publish
from tests.ingest.exports import Desk, delimited
from tests.support.library import stock, town_loans, town_titles
from tests.support.pages import page, shown
from tests.support.running import client, serving

RELEASES = Path(__file__).with_name("releases")
FAN = "mystery-fan-0"
HELD = (f"/users/{FAN}/data", "/users/space-fan-0/data", "/titles/space-1")


def settings_in(folder):
    return Settings(data_dir=folder, secret="a secret for the tests alone", event_days=36_500)


def unpack(release, folder):
    packed = release.with_suffix(".db.gz").read_bytes()
    (folder / "bookwheel.db").write_bytes(gzip.decompress(packed))


@pytest.mark.parametrize("release", sorted(RELEASES.glob("*.json")), ids=lambda path: path.stem)
def test_a_released_database_opens_whole(release, tmp_path):
    kept, settings = json.loads(release.read_text()), settings_in(tmp_path)
    unpack(release, tmp_path)
    with (
        open_database(settings) as database,
        serving(create_app(settings)) as url,
        client(url, kept["key"]) as api,
    ):
        assert [read_status(database)[name] for name in ("titles", "loans", "patrons")] == [
            240,
            790,
            79,
        ]
        assert api.get("/readyz").json()["model"] == kept["model"]
        for path, held in kept["replies"].items():
            assert api.get(path).json().items() >= held.items()
        assert api.get(kept["href"]).json()["items"]
        assert shown(page(api, FAN))[0].startswith("mystery")
        api.post("/loans", json=[{"user_id": "new", "title_id": "kids-1"}])
        assert set(shown(page(api, "new"), "audience")) == {"child"}
        assert stock(database, [], town_loans()).added == 0  # the opt-out still holds
        train_and_publish(database, "popular", silent)


@pytest.mark.parametrize("zone", ["Europe/Berlin", "America/Los_Angeles"])
def test_the_first_releases_export_adds_nothing_in_the_librarys_zone(tmp_path, monkeypatch, zone):
    monkeypatch.setenv("TZ", zone)
    unpack(RELEASES / "1.0.0.json", tmp_path)
    rows = [(u, t, f"{to_datetime(at):%Y-%m-%d %H:%M}") for u, t, at in town_loans()]
    with open_database(settings_in(tmp_path)) as database:
        desk = Desk(database, tmp_path)
        report = desk.load("loans", delimited([("user_id", "title_id", "loaned_at"), *rows]))
        assert (report.changes.total(), read_status(database)["loans"]) == (0, 790)
        assert desk.loans(FAN)[0][1].endswith({"E": "22:00:00", "A": "07:00:00"}[zone[0]])


def keep_this_release(folder):
    settings = settings_in(folder)
    with open_database(settings) as database:
        stock(database, town_titles(), town_loans())
        [model] = train_and_publish(database, None, silent)
        kept = {"key": add_key(database, "catalog", "catalog"), "model": model.id}
        with serving(create_app(settings)) as url, client(url, kept["key"]) as api:
            api.put("/users/space-fan-0/opt-out")
            api.post(
                "/events", json=[{"type": "not_interested", "user_id": FAN, "title_id": "space-1"}]
            )
            kept["href"] = page(api, FAN)["carousels"][0]["href"]
            kept["replies"] = {path: api.get(path).json() for path in HELD}
    name = version("bookwheel")
    (RELEASES / f"{name}.json").write_text(json.dumps(kept) + "\n")
    (RELEASES / f"{name}.db.gz").write_bytes(gzip.compress((folder / "bookwheel.db").read_bytes()))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        keep_this_release(Path(scratch))
