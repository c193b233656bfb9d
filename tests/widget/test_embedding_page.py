"""docs/embedding.md: its server code runs, and it names all that the widget offers."""

import json
import re
import shutil
import subprocess
from pathlib import Path
from urllib.error import HTTPError

import pytest

from tests.support.running import client
from tests.support.servers import wait_until

PAGE = (Path(__file__).parents[2] / "docs" / "embedding.md").read_text("utf-8")
PATRON = "branch 7/Zoë"


def snippet(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def in_python(*arguments):
    names = {}
    exec(snippet("python"), names)
    try:
        return names["bookwheel_token"](*arguments)
    except HTTPError as refusal:
        refusal.close()
        return None


def in_php(*arguments):
    if not shutil.which("php"):
        pytest.skip("Left out the PHP example. To run it: apt-get install php-cli")
    code = snippet("php") + "echo json_encode(bookwheel_token(...array_slice($argv, 1)));"
    without_extensions = ["php", "-n", "--", *arguments]
    return json.loads(subprocess.check_output(without_extensions, input=code, text=True))


@pytest.mark.parametrize("fetch_token", [in_python, in_php])
def test_the_server_code_fetches_a_token(site, fetch_token, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    site.api.post("/loans", json=[{"user_id": PATRON, "title_id": "space-1"}]).raise_for_status()
    grant = fetch_token(site.service, site.key, PATRON)
    assert set(grant) == {"token", "expires_at"}
    with client(site.service, grant["token"]) as patron:
        assert patron.get("/me/carousels").json()["personal"]
    assert fetch_token(f"{site.url}/nowhere", site.key, PATRON) is None


def test_every_attribute_and_variable_is_described(site, visit):
    attributes = visit().evaluate("customElements.get('bookwheel-carousels').observedAttributes")
    assert [name for name in attributes if f"`{name}`" not in PAGE] == []
    variables = re.compile(r"--bookwheel-[a-z-]+")
    assert set(variables.findall(site.api.get("/widget.js").text)) == set(variables.findall(PAGE))


def test_the_script_tags_do_not_hold_up_a_page_while_the_service_hangs(site, new_page):
    page, tags, waiting = new_page(), re.findall(r"<script .*?</script>", PAGE), []
    assert len(tags) == 2
    site.html = re.sub(r'src=".*?"', f'src="{site.service}/widget.js"', "".join(tags))
    page.route("**/widget.js", lambda route: waiting.append(route))
    page.goto(site.url, wait_until="domcontentloaded", timeout=5_000)
    wait_until(lambda: page.evaluate("true") and waiting)
    waiting[0].abort()
