"""What is particular to Koha: the plugin's queries, its package, and its tokens."""

import json
import subprocess
import time
import zipfile
from base64 import urlsafe_b64encode
from datetime import date

import jwt
import pytest

from bookwheel.api.app import create_app
from bookwheel.store.keys import add_key, revoke_key
from tests.support.running import client, serving
from tests.support.servers import wait_until
from tests.sync.synced import THEN, TITLES
from tests.sync.systems import PLUGIN


@pytest.fixture
def settings(sqlite_settings):
    return sqlite_settings


def test_the_feed_never_names_a_patron_who_keeps_no_history(koha):
    koha.check_out(99, 702, 12, THEN)
    koha.hold(702, 10)
    koha.keep_no_history(702)
    koha.anonymize(30)
    koha.ours.sync()
    answers = [*map(json.loads, koha.site.sent)]
    answers += [koha.call(query=name, values={"ids": [702, 999]}) for name in ("loans", "holds")]
    cells = {str(cell) for answer in answers for row in answer["rows"] for cell in row}
    assert "701" in cells
    assert not cells & {"702", "999", "Confidential"}


def test_a_library_may_use_only_the_history_that_is_kept_forever(koha):
    koha.ours.sync()
    koha.sql("UPDATE borrowers SET privacy = 0 WHERE borrowernumber = 701")
    koha.settings["only_forever"] = 1
    koha.ours.sync()
    assert koha.ours.status()["patrons"] == 1
    assert koha.ours.status()["sync"]["patrons"] == {
        "have a history that is used": 1,
        "are anonymous": 1,
        "did not choose to keep their history forever": 5,
    }


def test_the_feed_runs_nothing_but_its_queries(koha):
    assert [koha.call(query=name, values={}) for name in ("reader", "preference", "x")] == [
        None
    ] * 3
    values = {"ids": ["1) OR (1", "701"]}
    assert {int(row[0]) for row in koha.call(query="loans", values=values)["rows"]} == {701}


@pytest.mark.parametrize(
    ("change", "is_shown"),
    [
        ("UPDATE items SET itemlost = 2 WHERE itemnumber = 9", False),
        ("UPDATE items SET withdrawn = 1 WHERE itemnumber = 9", False),
        ("UPDATE items SET notforloan = -1 WHERE itemnumber = 9", False),
        ("UPDATE items SET restricted = 1 WHERE itemnumber = 9", False),
        ("UPDATE items SET itype = 'REF' WHERE itemnumber = 9", False),
        ("UPDATE items SET biblioitemnumber = 1 WHERE itemnumber = 9", False),
        ("INSERT INTO branchtransfers VALUES (9, NOW(), NULL, NULL)", True),
        ("INSERT INTO recalls VALUES (9, 'waiting')", True),
    ],
)
def test_what_takes_a_copy_off_the_shelf(koha, change, is_shown):
    koha.sql("INSERT INTO itemtypes VALUES ('REF', 1)")
    koha.sql("INSERT INTO biblioitems VALUES (1, 'REF')")
    koha.sql("INSERT INTO branchtransfers VALUES (8, NOW(), NOW(), NULL), (7, NULL, NULL, NULL)")
    koha.ours.sync()
    koha.sql(change)
    koha.ours.sync()
    assert (koha.ours.on_shelf(), "9" in koha.ours.shown()) == (TITLES - {"9"}, is_shown)


def test_a_floating_copy_is_on_the_shelf_where_it_stands(koha):
    koha.ours.sync()
    koha.sql("UPDATE items SET holdingbranch = 'EAST' WHERE itemnumber = 9")
    assert koha.ours.sync() == {"copies that went out or came in": 1}
    assert (koha.ours.on_shelf("EAST"), koha.ours.on_shelf("MAIN")) == ({"9"}, TITLES - {"9"})


def test_suppression_counts_only_while_koha_obeys_it(koha):
    koha.suppress(4)
    koha.age()
    for setting, shown in ((0, TITLES), (1, TITLES - {"4"})):
        koha.sql(
            "UPDATE systempreferences SET value = ? WHERE variable = 'OpacSuppression'", setting
        )
        koha.ours.sync()
        assert koha.ours.shown() == shown


def test_who_is_a_child(koha):
    def audience(category, age):
        born = age and f"{date.today().year - age}-01-01"  # noqa: DTZ011
        koha.sql("UPDATE borrowers SET categorycode = ?, dateofbirth = ?", category, born)
        return koha.call(reader=701)["audience"]

    cases = {
        ("J", 8): "child", ("J", None): "child", ("J", 15): "teen", ("J", 40): "child",
        ("YA", None): "teen", ("PT", 8): "child", ("PT", 40): None, ("PT", None): None,
    }  # fmt: skip
    assert {case: audience(*case) for case in cases} == cases
    koha.keep_no_history(702)
    assert [koha.call(reader=each)["is_kept"] for each in (701, 702, 999, 5)] == [1, 0, 0, 0]


def test_kohas_tokens_open_a_page_while_its_key_lasts(koha):
    koha.ours.sync()
    database, secrets = koha.ours.database, {"feed_secret": "a" * 64, "token_secret": "b" * 64}

    def page(secret="b" * 64, **changes):
        claims = {"sub": "701", "aud": "bookwheel:patron", "exp": time.time() + 60, "readers": None}
        key = jwt.PyJWK({"kty": "oct", "k": urlsafe_b64encode(secret.encode()).decode()}, "HS256")
        with client(url, jwt.encode(claims | changes, key)) as browser:
            return browser.get("/me/carousels?fill=9", headers={"Origin": koha.url})

    with serving(create_app(database.settings)) as url:
        with client(url, add_key(database, "again", "catalog")) as plugin:
            assert plugin.put("/koha", json=secrets).json()["source_url"] == koha.url
        reply = wait_until(lambda: page().is_success and page())
        card = reply.json()["carousels"][0]["items"][0]
        assert reply.json()["personal"]
        assert reply.headers["access-control-allow-origin"] == koha.url
        assert (
            card["hold_url"] == f"{koha.url}/cgi-bin/koha/opac-reserve.pl?biblionumber={card['id']}"
        )
        assert (card["available"], card["call_number"]) == (True, "FIC WRI")
        assert page(readers="child").json()["carousels"] == []
        for wrong in ({"secret": "a" * 64}, {"exp": time.time() - 60}, {"aud": "other"}):
            assert page(**wrong).status_code == 401
        assert b"a" * 64 not in database.settings.data_dir.joinpath("bookwheel.db-wal").read_bytes()
        revoke_key(database, "again")
        wait_until(lambda: page().status_code == 401)


def test_pairing_says_what_is_missing(api):
    reply = api.put("/koha", json={"feed_secret": "a" * 64, "token_secret": "b" * 64})
    assert (reply.status_code, "BOOKWHEEL_SOURCE=koha" in reply.json()["detail"]) == (409, True)


def test_one_make_target_packs_the_plugin(tmp_path):
    subprocess.run(["make", "kpz", f"DIST={tmp_path}"], cwd=PLUGIN.parents[1], check=True)
    with zipfile.ZipFile(tmp_path / "bookwheel.kpz") as package:
        packed = {name for name in package.namelist() if not name.endswith("/")}
    assert packed == {str(path.relative_to(PLUGIN)) for path in PLUGIN.glob("Koha/**/*.*")}
    assert "Koha/Plugin/Bookwheel.pm" in packed
