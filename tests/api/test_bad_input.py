import os
import socket
from contextlib import suppress

import pytest
import schemathesis
from hypothesis import Phase, given, settings, strategies
from schemathesis.checks import not_a_server_error

from bookwheel.store.keys import add_key
from bookwheel.store.status import read_status
from tests.support.backends import on_postgres, on_sqlite
from tests.support.running import client, server_process


def assert_problem(reply, status):
    assert reply.headers["content-type"] == "application/problem+json"
    assert reply.status_code == reply.json()["status"] == status


@on_sqlite
def test_bad_requests_get_problem_documents_and_change_nothing(town, api):
    before = read_status(town)
    for query in ("strategy=best", "audience=baby", "on=0001-01-01", "fill=-1", "language=?"):
        assert_problem(api.get(f"/carousels?{query}"), 422)
    for body in (b"{", b"[NaN]", b'[{"user_id": "\\ud800", "title_id": "a"}]', b"\xff"):
        assert api.post("/loans", content=body).json()["status"] in (400, 422)
    assert api.post("/loans", content=b"[" * 500_000).json()["status"] in (400, 422)
    assert_problem(api.post("/recommendations", json={"titles": ["space-1"] * 1_001}), 422)
    assert_problem(api.post("/recommendations", json={"titles": ["unknown"]}), 422)
    assert_problem(api.get("/carousels/é%00"), 404)
    assert_problem(api.get("/nowhere"), 404)
    assert_problem(api.patch("/loans"), 405)
    assert read_status(town) == before


@on_sqlite
def test_a_misspelled_name_is_refused_and_a_strange_one_ignored(api):
    loan = {"user_id": "kid", "title_id": "kids-1"}
    for reply in (
        api.get("/carousels?audiance=child"),
        api.get("/users/kid/carousels?Audience=child"),
        api.post("/users/kid/tokens?audiance=child"),
        api.put("/titles/new", json={"title": "New", "hiden": True}),
        api.post("/loans", json=[loan | {"date": "2020-01-01"}]),
    ):
        assert_problem(reply, 422)
    assert api.get("/carousels?_=17&utm_source=mail").json() == api.get("/carousels").json()
    assert api.put("/titles/new", json={"title_id": "new", "title": "New"}).is_success
    assert api.post("/loans", json=[loan | {"loaned_at": None, "desk": 2}]).json()["added"] == 1


@on_sqlite
def test_what_is_too_large_is_refused_before_authentication(api):
    with client(api.base_url) as anyone:
        assert_problem(anyone.post("/loans", content=b" " * 2**20 + b" "), 413)
        assert_problem(anyone.get("/users/x/data", headers={"X-Padding": "x" * 40_000}), 431)
    assert_problem(api.post("/loans", content=iter([b" " * 2**19] * 3)), 413)


@on_sqlite
def test_a_header_without_end_is_cut_off(town, tmp_path):
    with server_process(town.settings, tmp_path / "log") as (_, url):
        line = socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2])), timeout=10)
        with line, suppress(ConnectionError):
            line.sendall(b"GET /carousels HTTP/1.1\r\nX-Padding: " + b"x" * 200_000)
            assert not line.recv(1)


@pytest.mark.filterwarnings("ignore::ResourceWarning")
@on_postgres
def test_schemathesis_finds_no_server_error(town, api):
    credentials = {role: add_key(town, role, role) for role in ("catalog", "staff")}
    credentials["patron"] = api.post("/users/mystery-fan-0/tokens").json()["token"]
    credentials["account"] = api.post("/users/mystery-fan-0/tokens?purpose=account").json()["token"]
    schema = schemathesis.openapi.from_dict(api.get("/openapi.json").json())
    schema.config.generation.update(with_security_parameters=False)
    operations = [result.ok() for result in schema.get_all_operations()]
    assert len(operations) > 30

    for operation in operations:
        role = next(iter(operation.definition.raw.get("security", [{}])[0]), "catalog")
        headers = {"Authorization": f"Bearer {credentials[role]}"}
        modes = [
            operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode
        ]

        @settings(max_examples=int(os.environ.get("SCHEMA_EXAMPLES", 8)), phases=[Phase.generate])
        @given(case=strategies.one_of(modes))
        def check(case, headers):
            case.call_and_validate(str(api.base_url), headers=headers, checks=[not_a_server_error])

        check(headers=headers)
