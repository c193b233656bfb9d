"""A later release migrates the database under a replica of this one."""

import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from alembic.migration import MigrationContext
from alembic.operations import Operations
from sqlalchemy import Column, Text, text

from bookwheel.errors import SettingsError
from bookwheel.progress import silent
from bookwheel.store.db import connect, tables
from bookwheel.store.status import read_status
from bookwheel_migrations import REVISIONS
from bookwheel_trainer.training import train_and_publish
from tests.support.pages import page, shown, under_load
from tests.support.servers import wait_until

FAN = "mystery-fan-0"


def later_migration(connection):
    operations = Operations(MigrationContext.configure(connection))
    for name in reversed(tables.metadata.tables):
        operations.add_column(name, Column("later", Text))
    connection.execute(text("UPDATE alembic_version SET version_num = 'later'"))


def start_later_release(settings):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(connect, "REVISIONS", (*REVISIONS, "later"))
        patch.setattr("bookwheel_migrations.upgrade.upgrade", later_migration)
        with connect.open_database(settings):
            pass


def test_no_request_fails_during_or_after_a_migration(town, api):
    patrons = count()

    def borrow():
        patron = f"new-{next(patrons)}"
        api.post("/loans", json=[{"user_id": patron, "title_id": "space-1"}]).raise_for_status()
        return page(api, patron, fill=1)["personal"]

    with under_load(borrow, lambda: page(api, FAN, fill=1)["personal"]) as personal:
        with ThreadPoolExecutor(1) as pool, town.read() as backup:
            backup.execute(text("SELECT count(*) FROM loans"))
            migration = pool.submit(start_later_release, town.settings)
            time.sleep(2.5 if town.is_postgres else 0)  # past the deadline of a page's query
        migration.result()
        during = len(personal)
        wait_until(lambda: len(personal) > during + 4)
    assert all(personal)
    assert read_status(town)["loans"] == 800 + next(patrons)

    # What runs already can still write everything, but this release can no longer start.
    [model] = train_and_publish(town, "popular", silent)
    api.put("/titles/fresh", json={"title": "Fresh", "author": "Writer1, Space"}).raise_for_status()
    api.delete(f"/users/{FAN}").raise_for_status()
    assert api.get("/readyz").json()["model"] == model.id
    assert shown(page(api, FAN)) == shown(page(api))
    with (
        pytest.raises(SettingsError, match="newer Bookwheel"),
        connect.open_database(town.settings),
    ):
        pass
