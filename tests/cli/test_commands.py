import json
import os
import socket
import subprocess
import sys

import pytest

from tests.support.running import bookwheel, environment


def test_keys_and_status_on_an_empty_database(settings):
    key = bookwheel(settings, "keys", "add", "opac", "--role", "catalog").stdout
    assert key.split() == [key.strip()]
    assert bookwheel(settings, "keys", "list").stdout.split()[:2] == ["opac", "catalog"]
    bookwheel(settings, "keys", "revoke", "opac")
    status = json.loads(bookwheel(settings, "status", "--json").stdout)
    assert [
        status[name] for name in ("titles", "works", "copies", "loans", "patrons", "model")
    ] == [0] * 5 + [None]


@pytest.mark.parametrize(
    ("words", "variables", "cause"),
    [
        (["keys", "add", "x", "--role", "king"], {}, "king"),
        (["keys", "revoke", "x"], {}, "No key is named x"),
        (["status"], {"preset": "best"}, "preset"),
        (["status"], {"page__row_lenght": "9"}, "row_lenght"),
        (["status"], {"secret": "short"}, "secret"),
        (["status"], {"retention_day": "30"}, "Write BOOKWHEEL_RETENTION_DAYS"),
        (["status"], {"optin": "true"}, "Write BOOKWHEEL_OPT_IN"),
        (["status"], {"database_url": "mysql://x"}, "postgresql://"),
        (["status"], {"database_url": "postgresql://127.0.0.1/x"}, "BOOKWHEEL_SECRET"),
        (["status"], {"config": "missing.toml"}, "missing.toml"),
        (["serve", "--port", "0"], {}, "--port"),
    ],
)
def test_a_mistake_gets_one_line_with_its_cause(sqlite_settings, words, variables, cause):
    result = bookwheel(sqlite_settings, *words, check=False, **variables)
    [line] = result.stderr.splitlines()
    assert result.returncode != 0
    assert cause in line


def test_serve_says_when_its_port_is_taken(sqlite_settings):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = bookwheel(
            sqlite_settings, "serve", "--port", taken.getsockname()[1], "--workers", 2, check=False
        )
    assert result.returncode == 1
    assert "Choose another --host or --port" in result.stderr


def test_help_status_and_the_server_load_no_heavy_library(sqlite_settings):
    def loaded(*words):
        options = {"env": environment(sqlite_settings), "capture_output": True, "text": True}
        lines = subprocess.run(
            [sys.executable, "-X", "importtime", *words], check=True, **options
        ).stderr
        return {line.rpartition("|")[2].strip() for line in lines.splitlines()}

    heavy = {"torch", "scipy", "matplotlib", "numpy", "fastapi", "alembic"}
    bookwheel(sqlite_settings, "status", key="another program's", url="also")
    assert loaded("-m", "bookwheel", "--help") & (heavy | {"sqlalchemy", "pydantic"}) == set()
    assert loaded("-m", "bookwheel", "status") & heavy == set()
    # numba loads scipy.
    assert loaded("-c", "import bookwheel.api.server") & heavy == {"numpy", "fastapi", "scipy"}


def test_loops_compile_where_no_folder_can_keep_them():
    nowhere = os.environ | {
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
        "NUMBA_CACHE_DIR": "",
    }
    code = (
        "from bookwheel.engine.ranking import series; print(series._entry_points.stats.cache_path)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], env=nowhere) == b"None\n"
