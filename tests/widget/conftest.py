import pytest
from playwright.sync_api import expect

from bookwheel.api.app import create_app
from bookwheel.settings import Settings
from bookwheel.store.db.connect import open_database
from bookwheel.store.keys import add_key
from tests.support.library import stock, town_loans, town_titles
from tests.support.running import client, serving
from tests.widget.catalog_site import Site
from tests.widget.tabs import Tabs


@pytest.fixture(scope="module")
def running_site(tmp_path_factory):
    site = Site()
    with serving(site.app) as site.url:
        site.settings = Settings(
            data_dir=tmp_path_factory.mktemp("widget"),
            origins=site.url,
            title_url="/record/{id}",
            hold_url="/hold/{id}",
            page={"row_length": 10},  # so that the town's rows have a second page
        )
        with open_database(site.settings) as database:
            stock(database, town_titles(), town_loans())
            site.key = add_key(database, "tests", "catalog")
        with serving(create_app(site.settings)) as url, client(url, site.key) as site.api:
            yield site


@pytest.fixture
def site(running_site):
    running_site.reset()
    return running_site


@pytest.fixture(scope="module")
def tabs(browser):
    return Tabs(browser)


@pytest.fixture
def new_page(tabs):
    yield tabs.lend
    tabs.take_back()


@pytest.fixture
def visit(site, new_page):
    """Open the site's page, with these attributes on the element, and wait for the outcome."""

    def open_page(page=None, state="ready", **attributes):
        site.embed(**attributes)
        page = page or new_page()
        page.goto(site.url)
        expect(page.locator("bookwheel-carousels")).to_have_attribute("state", state)
        return page

    return open_page
