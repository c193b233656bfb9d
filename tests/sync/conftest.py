import os
import subprocess
from contextlib import ExitStack

import pytest

from bookwheel.settings import Settings
from bookwheel.store.db.connect import open_database
from bookwheel.store.keys import add_key, key_hash
from bookwheel.store.pairing import Pairing, save_pairing
from bookwheel.sync.feeds import queries
from tests.support.servers import MariaDb
from tests.sync.synced import Synced, stock_system
from tests.sync.systems import FEED_SECRET, TOKEN_SECRET, Evergreen, Koha
from tests.sync.web import serving_site

collect_ignore = [] if os.environ.get("KOHA_STAFF_URL") else ["test_real_koha.py"]


@pytest.fixture(scope="session")
def koha_server():
    if (
        not MariaDb.program
        or subprocess.run(["perl", "-MDBD::mysql", "-MJSON::XS", "-e1"]).returncode
    ):
        pytest.skip(
            "Left out Koha's suites. To run them: "
            "apt-get install mariadb-server libdbd-mysql-perl libjson-xs-perl"
        )
    with MariaDb() as server, (koha := Koha(server)).perl:
        yield koha


@pytest.fixture(scope="session")
def evergreen_server(postgres):
    return Evergreen(postgres.new_database())


@pytest.fixture
def connect(settings, monkeypatch):
    """Opens our database with a source, whose lists come in pages of a few rows."""
    monkeypatch.setattr(queries, "RECORDS_AT_ONCE", 5)
    monkeypatch.setattr(queries, "COPIES_AT_ONCE", 5)
    with ExitStack() as stack:

        def opened(source, url, **more):
            stated = settings.model_dump(exclude_unset=True) | more
            ours = Settings(**stated, source=source, source_url=url)
            return Synced(stack.enter_context(open_database(ours)))

        yield opened


@pytest.fixture
def koha(koha_server, connect):
    with serving_site(koha_server.answer) as site:
        koha_server.site, koha_server.url = site, site.url
        koha_server.ours = connect("koha", site.url)
        database = koha_server.ours.database
        key = key_hash(database.secret, add_key(database, "koha", "catalog"))
        save_pairing(database, Pairing(feed_secret=FEED_SECRET, token_secret=TOKEN_SECRET), key)
        yield stock_system(koha_server)


@pytest.fixture
def evergreen(evergreen_server, connect):
    evergreen_server.ours = connect("evergreen", evergreen_server.url)
    return stock_system(evergreen_server)


@pytest.fixture(params=["koha", "evergreen"])
def system(request, settings):
    """Each system, already synced once into `system.ours`."""
    system = request.getfixturevalue(request.param)
    system.ours.sync()
    return system
