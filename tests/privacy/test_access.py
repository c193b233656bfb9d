import base64
import re
import time

import jwt
import pytest

from bookwheel.errors import SettingsError
from bookwheel.settings import Settings
from bookwheel.store.db.connect import open_database
from bookwheel.store.keys import add_key, revoke_key
from tests.support.backends import on_sqlite
from tests.support.pages import page, shown
from tests.support.running import client

FAN = "mystery-fan-0"
OPEN = {"/carousels", "/carousels/{carousel}", "/titles/{title_id}/similar", "/widget.js"}
OPEN |= {"/titles/{title_id}/carousels", "/titles/{title_id}/carousels/{carousel}"}
OPEN |= {"/picks", "/picks/titles", "/picks/genres", "/row", "/row.atom"}
OPEN |= {"/titles/{title_id}/summary"}
OPEN |= {"/healthz", "/readyz", "/metrics"}


def who_may(path):
    if path == "/events":
        return {"catalog", "patron"}
    return {
        {"me": "patron", "staff": "staff", "account": "account"}.get(path.split("/")[1], "catalog")
    }


def token_for(api, user=FAN, **body):
    return api.post(f"/users/{user}/tokens", json=body).json()["token"]


def as_key(secret):
    return jwt.PyJWK({"kty": "oct", "k": jwt.utils.base64url_encode(secret).decode()}, "HS256")


@on_sqlite
def test_every_route_with_no_credential_and_each_wrong_one(town, api):
    signing_key = town.secret.derive("token")
    claims = {"sub": "00" * 16, "aud": "bookwheel:patron", "exp": time.time() + 60, "readers": None}
    right = {role: add_key(town, role, role) for role in ("catalog", "staff")}
    right |= {"patron": token_for(api), "account": token_for(api, purpose="account")}
    revoked = add_key(town, "old", "catalog")
    revoke_key(town, "old")
    invalid = [
        None,
        revoked,
        "bw_unknown",
        "é".encode().decode("latin-1"),
        jwt.encode(claims, as_key(b"another key, of a length that will do")),
        jwt.encode(claims, None, "none"),
        jwt.encode(claims | {"exp": time.time() - 60}, as_key(signing_key)),
        jwt.encode(claims | {"aud": "other"}, as_key(signing_key)),
        jwt.encode({"sub": claims["sub"], "aud": claims["aud"]}, as_key(signing_key)),
    ]
    paths = api.get("/openapi.json").json()["paths"]
    private = [(method, path) for path in paths.keys() - OPEN for method in paths[path]]
    assert len(private) > 20

    with client(api.base_url) as anyone:
        for method, path in private:
            url = re.sub(r"\{\w+\}", "x", path)

            def ask(credential, method=method, url=url):
                headers = {b"Authorization": f"Bearer {credential}".encode()} if credential else {}
                return anyone.request(method, url, headers=headers)

            assert [ask(credential).status_code for credential in invalid] == [401] * len(
                invalid
            ), path
            for role, credential in right.items():
                reply = ask(credential)
                assert (reply.status_code == 403) == (role not in who_may(path)), (path, role)
                assert reply.status_code != 401
                assert "no-store" in reply.headers["cache-control"]


@on_sqlite
def test_a_token_opens_its_patrons_page_and_hides_their_id(api):
    token = token_for(api)
    assert FAN.encode() not in base64.urlsafe_b64decode(token.split(".")[1] + "==")
    with client(api.base_url, token) as browser:
        reply = browser.get("/me/carousels?fill=100&on=2025-05-15")
        assert shown(reply.json()) == shown(page(api, FAN))
        assert reply.headers["cache-control"] == "private, no-store"
        assert FAN not in reply.text
        event = {"type": "click", "title_id": "space-1", "user_id": "space-fan-0"}
        assert browser.post("/events", json=[event]).status_code == 403


@on_sqlite
def test_a_carousel_id_opens_only_for_its_patron(api):
    row = page(api, FAN)["carousels"][0]["id"]
    assert api.get(f"/users/{FAN}/carousels/{row}").status_code == 200
    assert api.get(f"/users/space-fan-0/carousels/{row}").status_code == 404
    assert api.get(f"/carousels/{row}").status_code == 404


@on_sqlite
def test_a_tokens_audience_cannot_be_overruled(api):
    with client(api.base_url, token_for(api, audience="child")) as browser:
        reply = browser.get("/me/carousels?fill=100&audience=adult").json()
    assert set(shown(reply, "audience")) == {"child"}


@on_sqlite
def test_tokens_are_limited_by_patron_and_keys_only_on_request(town, start_api):
    api = start_api(token_requests_per_minute=3)
    with (
        client(api.base_url, token_for(api)) as one,
        client(api.base_url, token_for(api, "b")) as other,
    ):
        assert [one.get("/me/carousels").status_code for _ in range(4)] == [200, 200, 200, 429]
        assert other.get("/me/carousels").status_code == 200
    assert {api.get("/titles/space-1").status_code for _ in range(5)} == {200}
    limited = start_api(key_requests_per_minute=1)
    assert [limited.get("/titles/space-1").status_code for _ in range(2)] == [200, 429]


@on_sqlite
def test_origins_are_an_allow_list(town, start_api):
    def allowed(api, origin):
        return api.get("/carousels", headers={"Origin": origin}).headers.get(
            "access-control-allow-origin"
        )

    listed = start_api(origins=("https://opac.example",))
    assert allowed(listed, "https://opac.example") == "https://opac.example"
    assert allowed(listed, "https://other.example") is None
    assert allowed(start_api(), "https://opac.example") is None


def test_another_secret_is_refused(database):
    changed = Settings(**database.settings.model_dump() | {"secret": "not the same secret at all"})
    with pytest.raises(SettingsError, match="different secret"), open_database(changed):
        pass
