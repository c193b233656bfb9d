from concurrent.futures import ThreadPoolExecutor

import pytest

from bookwheel.api.app import create_app
from bookwheel.progress import silent
from bookwheel.store.db.connect import open_database
from bookwheel.store.keys import add_key
from bookwheel_trainer.training import train_and_publish
from tests.ingest.exports import Desk, delimited
from tests.support.library import stock, town_loans, town_titles
from tests.support.pages import page
from tests.support.running import client, production, serving
from tests.support.servers import PgBouncer


@pytest.mark.skipif(
    not PgBouncer.program, reason="Left out the pooler test. To run it: apt-get install pgbouncer"
)
def test_everything_works_in_transaction_mode(postgres, tmp_path):
    postgres.emptied_database()
    with PgBouncer(postgres) as pooler:
        settings = production(tmp_path, postgres, url=pooler.url)
        with open_database(settings) as database:
            stock(database, town_titles())
            loans = [("user_id", "title_id"), *(loan[:2] for loan in town_loans())]
            Desk(database, tmp_path).load("loans", delimited(loans), replace=True)
            train_and_publish(database, "ibcf", silent)
            key = add_key(database, "tests", "catalog")

        def visit(number):
            patron = f"mystery-fan-{number % 20}"
            loan = {"user_id": patron, "title_id": f"space-{number}"}
            api.post("/loans", json=[loan]).raise_for_status()
            if number % 20 == 0:
                api.put(f"/titles/new-{number}", json={"title": "New"}).raise_for_status()
                api.delete(f"/users/kids-fan-{number // 20}").raise_for_status()
            return page(api, patron, fill=1)["personal"]

        with (
            serving(create_app(settings)) as url,
            client(url, key) as api,
            ThreadPoolExecutor(8) as pool,
        ):
            assert all(pool.map(visit, range(60)))
