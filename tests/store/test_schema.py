import time

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from bookwheel.api.app import create_app
from bookwheel.settings import Settings
from bookwheel.store.db.connect import open_database
from bookwheel.store.db.tables import metadata
from bookwheel_migrations import REVISIONS
from tests.support.backends import on_postgres
from tests.support.running import bookwheel, client, launch, serving


def test_the_migrations_build_the_schema_that_the_store_expects(database):
    with database.read() as connection:
        context = MigrationContext.configure(connection)
        assert compare_metadata(context, metadata) == []
        assert context.get_current_revision() == REVISIONS[-1]


def test_four_processes_migrate_at_once(settings, tmp_path):
    log = tmp_path / "log"
    runs = [launch(settings, ("keys", "add", n, "--role", "staff"), log, log) for n in range(4)]
    assert [run.wait(60) for run in runs] == [0] * 4, log.read_text()
    with open_database(settings) as database, database.read() as connection:
        assert connection.scalar(text("SELECT count(*) FROM keys")) == 4


def test_postgres_set_up_otherwise_works_or_gets_one_line(postgres_settings, postgres):
    def add_key(url):
        words = ("keys", "add", "Толстой", "--role", "staff")
        return bookwheel(postgres_settings, *words, check=False, database_url=url)

    assert add_key(postgres.new_database("ENCODING SQL_ASCII TEMPLATE template0")).returncode == 0
    assert "UTF8" in add_key(postgres.new_database("ENCODING LATIN1 TEMPLATE template0")).stderr
    url = postgres_settings.database_url.get_secret_value()
    assert "disk space" in add_key(f"{url}?options=-c default_transaction_read_only%3Don").stderr
    postgres.execute("CREATE USER guest")
    for database in (url, postgres.new_database()):  # may not see the schema, or not add to it
        assert "owner" in add_key(database.replace("bookwheel@", "guest@")).stderr


def test_locks_and_writes_do_not_depend_on_the_servers_defaults(postgres_settings):
    url = postgres_settings.database_url.get_secret_value()
    url += "?options=-c default_transaction_isolation%3Dserializable"
    url += " -c idle_in_transaction_session_timeout%3D1500"
    settings = Settings(**postgres_settings.model_dump() | {"database_url": url})
    with open_database(settings) as database, database.one_at_a_time("import"):
        with database.write() as connection:
            assert connection.scalar(text("SHOW transaction_isolation")) == "read committed"
        time.sleep(1.6)


def test_options_in_a_postgres_url_reach_the_serving_connections(postgres_settings):
    url = postgres_settings.database_url.get_secret_value().replace("@", ":a%20b@")
    spaced = postgres_settings.model_dump() | {"database_url": f"{url}?options=-c%20timezone%3DUTC"}
    with serving(create_app(Settings(**spaced))) as address, client(address) as http:
        assert http.get("/readyz").status_code == 200


@on_postgres
def test_a_connection_that_is_in_use_at_closing_is_closed_afterwards(settings):
    with open_database(settings) as database, database.read() as connection:
        driver = connection.connection.driver_connection
        database.close()
    assert driver.closed
