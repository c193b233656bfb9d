"""Small files that ask for much, and text that would steer a terminal."""

import io
import json
import subprocess
import sys
import zipfile

import openpyxl
import pytest

from bookwheel.errors import InvalidInputError
from tests.support.running import bookwheel, command, environment

PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1_000)"""


def workbook(rows, **cells):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in (["title_id", "title"], *rows):
        book.active.append(row)
    for place, value in cells.items():
        book.active[place] = value
    book.save(data)
    return data.getvalue()


def with_one_long_text():
    """Each of 2,000 cells names the same shared text, of a megabyte."""
    data = io.BytesIO()
    plain = workbook([n, "Same"] for n in range(2_000))
    with zipfile.ZipFile(io.BytesIO(plain)) as old, zipfile.ZipFile(data, "w") as new:
        inline, shared = b't="inlineStr"><is><t>Same</t></is>', b't="s"><v>0</v>'
        parts = {name: old.read(name).replace(inline, shared) for name in old.namelist()}
        texts = parts.get("xl/sharedStrings.xml", b"<sst><si><t>Same</t></si></sst>")
        parts["xl/sharedStrings.xml"] = texts.replace(b"Same", b"x" * 2**20)
        for name, content in parts.items():
            new.writestr(name, content)
    return data.getvalue()


@pytest.mark.skipif(sys.platform != "linux", reason="The limit on memory needs Linux")
@pytest.mark.parametrize(
    "make", [lambda: workbook([[1, "A"]], CZ500000="x"), with_one_long_text], ids=["far", "long"]
)
def test_a_workbook_that_asks_for_gigabytes_gets_one_line(desk, make):
    words = [sys.executable, "-c", PEAK, *command("import", "titles", desk.write(make()))]
    run = subprocess.run(words, env=environment(desk.database.settings), capture_output=True)
    assert run.stderr.splitlines()[-1].startswith(b"Error: export: the workbook has a stray cell")
    assert int(run.stdout) < 400


def test_a_stray_cell_nearby_costs_only_its_row(desk):
    report = desk.load("titles", workbook([[1, "A"], [2, "B"]], Z2000="a note"))
    assert (list(desk.titles()), report.rejected) == (["1", "2"], 0)


@pytest.mark.parametrize("save", ["json", "csv"])
def test_no_column_past_the_limit_is_dropped_in_silence(desk, save):
    row = {"title_id": "1", "title": "A", **{f"k{n}": "" for n in range(2_000)}, "hidden": "yes"}
    content = json.dumps([row]) if save == "json" else f"{','.join(row)}\n{','.join(row.values())}"
    with pytest.raises(InvalidInputError, match="over 2,000 columns"):
        desk.load("titles", content)


@pytest.mark.parametrize(
    "content",
    ["title_id,title,a\x1b]0;b\x07\x9b2J\n1,A,\n", "title_id,\x1b\x1btitle\n1,\n2,\n"],
    ids=["in the report", "in an error"],
)
def test_escape_codes_do_not_reach_the_terminal(desk, content):
    path = desk.write(content, "export\x1b]0;x\x07.csv")
    run = bookwheel(desk.database.settings, "import", "titles", path, "--dry-run", check=False)
    assert "\\x1b" in run.stderr
    assert run.stderr.replace("\n", "").isprintable()
