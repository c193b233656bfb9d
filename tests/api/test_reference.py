"""The reference: all that it prefills works on the demo, and all that it asks for is described."""

import re
from urllib.parse import quote

from playwright.sync_api import expect

from bookwheel.api.app import create_app
from bookwheel.api.examples import PATRON
from tests.support.demo import running_demo


def operations(document):
    return [
        (method, path, each)
        for path, all_ in document["paths"].items()
        for method, each in all_.items()
    ]


def prefilled(schema, document):
    """As the page fills a body in. Without an example it would make one up, so this fails."""
    if "$ref" in schema:
        return document["components"]["schemas"][schema["$ref"].rpartition("/")[2]]["examples"][0]
    if "anyOf" in schema:
        return prefilled(schema["anyOf"][0], document)
    return schema["examples"][0] if "examples" in schema else [prefilled(schema["items"], document)]


def test_every_parameter_is_described(sqlite_settings):
    assert not [
        (path, parameter["name"])
        for _, path, operation in operations(create_app(sqlite_settings).openapi())
        for parameter in operation.get("parameters", ())
        if not parameter.get("description")
    ]


def test_every_example_works_on_the_demo(tmp_path_factory, browser):
    with running_demo(tmp_path_factory) as demo:
        with browser.new_page() as page:
            page.goto(f"{demo.url}/docs")
            page.locator('[data-path="/titles/{title_id}/similar"]').click()
            page.get_by_role("button", name="Try it out").click()
            page.get_by_role("button", name="Execute").click()
            expect(page.locator(".live-responses-table td").nth(2)).to_have_text("200")

        keys = {"catalog": r"Bearer (\S+)'", "staff": r"with the key (\S+)"}
        keys = {role: re.search(pattern, demo.said)[1] for role, pattern in keys.items()}
        document = demo.http.get("/openapi.json").json()

        def call(role, method, path, **request):
            headers = {"Authorization": f"Bearer {keys[role]}"} if role else {}
            reply = demo.http.request(method, path, headers=headers, **request)
            assert reply.is_success, f"{method} {path}: {reply.text}"
            return reply

        for role, purpose in (("patron", "rows"), ("account", "account")):
            asked = f"/users/{PATRON}/tokens?purpose={purpose}"
            keys[role] = call("catalog", "post", asked).json()["token"]

        def erases(entry):
            return entry[0] == "delete" or entry[1].endswith("opt-out"), "opt-out" in entry[1]

        for method, path, operation in sorted(operations(document), key=erases):
            role = next(iter(operation.get("security", [{}])[0]), None)
            stated = {
                each["name"]: each["example"]
                for each in operation.get("parameters", ())
                if "example" in each
            }
            address = re.sub(r"{(\w+)}", lambda m, s=stated: quote(s.pop(m[1], m[0])), path)
            listing, is_one, _ = address.partition("/%7Bcarousel%7D")
            if is_one:  # its id is not prefilled, since it must come from the list
                address = f"{listing}/{call(role, 'get', listing).json()['carousels'][0]['id']}"
            body = operation.get("requestBody", {}).get("content", {}).get("application/json")
            json = body and prefilled(body["schema"], document)
            call(role, method, address, params=stated, json=json)
