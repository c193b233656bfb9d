from playwright.sync_api import expect

from bookwheel.api.app import create_app
from tests.support.reference import operations


def test_the_reference_loads_nothing_from_another_host(site, new_page):
    page, ours = new_page(), str(site.api.base_url)
    page.route(lambda url: not url.startswith(ours), lambda route: route.abort())
    page.goto(f"{ours}/docs")
    expect(page.get_by_text("/users/{user_id}/predictions")).to_be_visible()
    assert all(request.url.startswith((ours, "data:")) for request in page.sent)


def test_every_parameter_is_described(sqlite_settings):
    assert not [
        (path, parameter["name"])
        for _, path, operation in operations(create_app(sqlite_settings).openapi())
        for parameter in operation.get("parameters", ())
        if not parameter.get("description")
    ]
