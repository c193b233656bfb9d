import json
import subprocess

from sqlalchemy import text

from bookwheel.store.db.connect import open_database
from tests.support.library import stock, town_loans, town_titles
from tests.support.running import bookwheel, client, server_process
from tests.support.servers import postgres_programs

MARK = "zqmarkqz"


def test_patron_ids_are_nowhere_after_a_run_with_errors(settings, tmp_path, request):
    with open_database(settings) as database:
        stock(database, town_titles())
    rows = [
        f"{MARK}{user},{title},2025-01-{1 + n % 28:02}"
        for n, (user, title, _) in enumerate(town_loans())
    ]
    rows += [
        f"{MARK},unknown,2025-01-01",
        f"{MARK},space-1,{MARK}",
        f"{MARK}\x01,space-1,",
        f"{MARK},a,b,c,d",
    ]
    export, headless = tmp_path / "loans.csv", tmp_path / "headless.csv"
    export.write_text("\n".join(["user_id,title_id,loaned_at", *rows]))
    headless.write_text("\n".join(rows))
    runs = [
        bookwheel(settings, *words, check=False)
        for words in (
            ("import", "loans", headless),
            ("import", "loans", export, "--dry-run"),
            ("import", "loans", export),
            ("train", "--model", "ubcf"),
            ("evaluate", "--out", tmp_path / "report", "--models", "popular", "--patrons", "5"),
            ("keys", "add", "k", "--role", "catalog"),
        )
    ]
    assert [run.returncode for run in runs] == [1, 0, 0, 0, 0, 0]
    traces = {
        f"output of {run.args[3:5]} {n}": (run.stdout + run.stderr).encode()
        for n, run in enumerate(runs)
    }

    user, key = f"{MARK}space-fan-1", runs[-1].stdout.strip()
    with server_process(settings, tmp_path / "log") as (_, url), client(url, key) as api:
        assert api.get(api.get(f"/users/{user}/carousels").json()["carousels"][0]["href"]).json()[
            "personal"
        ]
        api.post("/events", json=[{"type": "click", "user_id": user, "title_id": "space-1"}])
        api.put(f"/users/{MARK}other/opt-out")
        traces["token"] = api.post(f"/users/{user}/tokens").content
        failures = [
            api.get(f"/users/{user}/nowhere"),
            api.get(f"/users/{user}/carousels/{user}"),
            api.get(f"/users/{user}/carousels?strategy={user}"),
            api.post("/loans", json=[{"user_id": user, "title_id": "unknown"}]),
            api.post("/loans", json=[{"user_id": [user]}]),
        ]
        with open_database(settings) as database, database.write() as connection:
            connection.execute(text("DROP TABLE dismissals"))
        failures.append(api.get(f"/users/{user}/predictions"))
        assert [reply.status_code // 100 for reply in failures] == [4, 4, 4, 4, 4, 5]
        traces["errors"] = b"".join(reply.content for reply in failures)
        traces["metrics"] = api.get("/metrics").content

    files = [tmp_path / "log", *(tmp_path / "report").iterdir(), *settings.data_dir.rglob("*")]
    traces |= {str(file): file.read_bytes() for file in files if file.is_file()}
    if settings.database_url:
        redis, url = request.getfixturevalue("redis"), settings.database_url.get_secret_value()
        traces["postgres"] = subprocess.check_output([postgres_programs() / "pg_dump", url])
        traces["redis"] = b"".join(
            k + (redis.command("GET", k) or b"") for k in redis.command("KEYS", "*")
        )
    for spelling in (MARK.encode(), MARK.encode().hex().encode(), key.encode()):
        assert [
            name for name, trace in traces.items() if spelling in trace and "keys" not in name
        ] == []

    lines = [
        json.loads(line) for line in (tmp_path / "log").read_text().splitlines() if line[0] == "{"
    ]
    logged = {line.get("request_id"): line.get("route") for line in lines}
    assert logged[failures[2].headers["x-request-id"]] == "/users/{user_id}/carousels"
