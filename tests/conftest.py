import gc
import os
import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings
from playwright.sync_api import sync_playwright

from bookwheel.api.app import create_app
from bookwheel.settings import Settings
from bookwheel.store.db.connect import open_database
from bookwheel.store.keys import add_key
from tests.ingest.exports import Desk
from tests.support.library import stock, town_loans, town_titles
from tests.support.running import client, production, serving
from tests.support.servers import Postgres, Redis, postgres_programs

hypothesis_settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
hypothesis_settings.load_profile("seeded")


def pytest_configure():
    os.environ["OMP_NUM_THREADS"] = "1"  # the tests themselves take every core
    for name in [name for name in os.environ if name.startswith("BOOKWHEEL_")]:
        del os.environ[name]  # a developer's own database is never touched
    os.environ["TZ"] = "UTC"
    os.environ["BOOKWHEEL_CONFIG"] = str(Path(__file__).parent / "support" / "empty.toml")


def pytest_collection_finish():
    gc.freeze()  # or each full collection would go through all the libraries again


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nIn CI a skipped test is a failure.")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def postgres():
    if not postgres_programs():
        pytest.skip("Left out the PostgreSQL suites. To run them: apt-get install postgresql")
    with Postgres(wal_megabytes=1) as server:
        yield server


@pytest.fixture(scope="session")
def redis():
    if not shutil.which("redis-server"):
        pytest.skip("Left out the Redis suites. To run them: apt-get install redis-server")
    with Redis() as server:
        yield server


@pytest.fixture
def sqlite_settings(tmp_path):
    return Settings(data_dir=tmp_path / "data")


@pytest.fixture
def postgres_settings(tmp_path, postgres, redis):
    return production(tmp_path / "data", postgres, redis, postgres.emptied_database())


@pytest.fixture(params=["sqlite", "postgres"])
def settings(request):
    """Runs a test on SQLite with the in-process cache, and on Postgres and Redis."""
    return request.getfixturevalue(f"{request.param}_settings")


@pytest.fixture
def database(settings, migrated):
    if not settings.database_url:
        shutil.copytree(migrated, settings.data_dir, dirs_exist_ok=True)
    with open_database(settings) as opened:
        yield opened


@pytest.fixture
def town(database):
    """The database, holding the titles and loans of `tests.support.library`."""
    stock(database, town_titles(), town_loans())
    return database


@pytest.fixture
def start_api(database):
    """Start a server, with any settings changed, and give a client that has a catalog key."""
    key = add_key(database, "tests", "catalog")
    with ExitStack() as stack:

        def start(**changes):
            url = stack.enter_context(
                serving(create_app(database.settings.model_copy(update=changes)))
            )
            return stack.enter_context(client(url, key))

        yield start


@pytest.fixture
def api(town, start_api):
    return start_api()


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Left out the browser suites. To run them: apt-get install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--disable-quic", "--disable-gpu"]
        )


@pytest.fixture(scope="session")
def migrated(tmp_path_factory):
    """A data folder with an empty database, which is quicker to copy than to make."""
    with open_database(Settings(data_dir=tmp_path_factory.mktemp("migrated"))) as database:
        return database.settings.data_dir


@pytest.fixture
def desk(migrated, sqlite_settings, tmp_path):
    """For reading and cleaning, which no database has a part in."""
    shutil.copytree(migrated, sqlite_settings.data_dir)
    with open_database(sqlite_settings) as database:
        yield Desk(database, tmp_path)


@pytest.fixture
def library(database, tmp_path):
    """On each database."""
    return Desk(database, tmp_path)
