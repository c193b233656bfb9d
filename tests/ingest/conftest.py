import shutil

import pytest

from bookwheel.settings import Settings
from bookwheel.store.db.connect import open_database
from tests.ingest.exports import Desk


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
