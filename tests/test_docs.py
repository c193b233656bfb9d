"""The docs' commands and requests are run, and their links and settings checked."""

import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from bookwheel.engine.presets import Preset
from bookwheel.sample.library import write_sample
from bookwheel.settings import Settings
from tests.support.running import bookwheel, environment, server_process

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
    assert page.parent == ROOT or f"docs/{page.name}" in PAGES[0].read_text()


def test_every_setting_is_documented():
    documented = set(re.findall(r"`(\w+)`", (ROOT / "docs/settings.md").read_text()))
    assert {*Settings.model_fields, *Preset.model_fields} - documented == set()


@pytest.mark.parametrize("page", ["docs/embedding.md", "docs/settings.md"])
def test_the_settings_shown_are_accepted(page):
    shown = [Settings(**tomllib.loads(block)) for block in blocks(page, "toml")]
    assert shown[0].origins
    assert all(settings.title_url for settings in shown)


def test_the_version_is_the_one_that_the_docs_name(sqlite_settings):
    _, version = bookwheel(sqlite_settings, "--version").stdout.split()
    assert f"bookwheel-{version}-py3-none-any.whl" in (ROOT / "README.md").read_text()
    assert f"## {version}\n" in (ROOT / "CHANGELOG.md").read_text()


def test_a_step_out_of_order_names_the_next_one(sqlite_settings, tmp_path):
    write_sample(tmp_path)
    slip = bookwheel(sqlite_settings, "import", tmp_path / "titles.csv", check=False)
    assert "titles|copies|loans" in slip.stderr
    assert "keys add" in bookwheel(sqlite_settings, "keys", "list").stderr
    with server_process(sqlite_settings, tmp_path / "log"):
        said = (tmp_path / "log").read_text()
    assert f"No model is in {sqlite_settings.data_dir}" in said
    assert "`origins`" in said
    for kind in ("titles", "loans"):
        assert f"`bookwheel import {kind} FILE`" in bookwheel(sqlite_settings, "status").stdout
        bookwheel(sqlite_settings, "import", kind, tmp_path / f"{kind}.csv")
    assert "`bookwheel train`" in bookwheel(sqlite_settings, "status").stdout


def test_the_readme_and_the_api_tour_work(sqlite_settings, tmp_path):
    write_sample(tmp_path)
    config = tmp_path / "bookwheel.toml"
    config.write_text(blocks("docs/embedding.md", "toml")[0])
    variables = environment(sqlite_settings, config=config)
    variables["PATH"] = f"{Path(sys.executable).parent}:{variables['PATH']}"

    def shell(script):
        done = subprocess.run(
            ["bash", "-ec", script], cwd=tmp_path, env=variables, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    [steps] = (block for block in blocks("README.md", "sh") if "bookwheel serve" in block)
    before, after = re.split(r"bookwheel serve.*\n", steps)
    variables["KEY"], variables["PATRON"] = shell(f"{before}echo $KEY $PATRON").split()
    requests = after + "".join(blocks("docs/api.md", "sh"))
    requests = requests.replace("curl", "curl -fsS -w '\\n' --noproxy '*'")
    with server_process(sqlite_settings, tmp_path / "log", config=config) as (_, url):
        replies = shell(requests.replace("http://127.0.0.1:8000", url))
    assert replies.count('"personal":true') == 6
    assert '"url":"https://catalog.example.org/record/' in replies

    [added] = re.findall(r"-X PUT .*/titles/(\w+)", requests)
    assert f"\n{added}," not in (tmp_path / "titles.csv").read_text(), "overwrites a sample title"

    real = json.loads(replies.splitlines()[0])["carousels"]
    filled, empty = json.loads(blocks("docs/api.md", "json")[0])["carousels"]
    assert (filled.keys(), empty.keys()) == (real[0].keys(), real[1].keys())
    assert filled["items"][0].keys() <= real[0]["items"][0].keys()
