import pytest
from starlette.responses import Response

from bookwheel.api.app import create_app
from bookwheel.store.keys import add_key
from tests.staff.console import Console
from tests.support.running import client, serving
from tests.widget.tabs import Tabs

PREFIX = "/library/suggestions"


@pytest.fixture
def staff(town, start_api):
    """A staff client, on another server than the one that `api` calls."""
    with client(start_api().base_url, add_key(town, "desk", "staff")) as http:
        yield http


def behind_proxy(app):
    async def proxy(scope, receive, send):
        if scope["type"] == "http":
            if not scope["path"].startswith(PREFIX):
                return await Response(status_code=404)(scope, receive, send)
            scope |= {name: scope[name][len(PREFIX) :] for name in ("path", "raw_path")}
        return await app(scope, receive, send)

    return proxy


@pytest.fixture(scope="module")
def tabs(browser):
    return Tabs(browser)


@pytest.fixture
def console(tabs, town):
    """Also fails a test in which a request left the path."""
    key, page = add_key(town, "desk", "staff"), tabs.lend(1_280, 720)
    with serving(behind_proxy(create_app(town.settings))) as url:
        yield Console(page, url + PREFIX, key)
        strays = [r.url for r in page.sent if not r.url.startswith((url + PREFIX, "blob:"))]
        tabs.take_back()
    assert not strays
