from playwright.sync_api import expect


def test_the_reference_loads_nothing_from_another_host(site, new_page):
    page, ours = new_page(), str(site.api.base_url)
    page.route(lambda url: not url.startswith(ours), lambda route: route.abort())
    page.goto(f"{ours}/docs")
    expect(page.get_by_text("/users/{user_id}/predictions")).to_be_visible()
    assert all(request.url.startswith((ours, "data:")) for request in page.sent)
