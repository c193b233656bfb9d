"""Who is calling, and whether they may."""

from base64 import urlsafe_b64encode
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import jwt
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from bookwheel.engine.index.shelves import Shelves
from bookwheel.engine.rules.audience import young_audience
from bookwheel.errors import ForbiddenError, RateLimitedError, UnauthorizedError, UnavailableError
from bookwheel.records import Audience
from bookwheel.service.worker.runtime import Runtime
from bookwheel.service.worker.snapshot import Snapshot
from bookwheel.store.keys import KEY_PREFIX, key_hash
from bookwheel.store.patrons.reads import PatronState

Who = Literal["anyone", "catalog", "staff", "patron", "account"]
Purpose = Literal["rows", "account"]

_AUDIENCES: dict[Purpose, str] = {"rows": "bookwheel:patron", "account": "bookwheel:account"}
"""A token states its purpose as its `aud`."""
_CLOCK_SKEW_SECONDS = 30
_CREDENTIALS = {
    "catalog": "a catalog key",
    "staff": "a staff key",
    "patron": "a patron token",
    "account": "an account token",
}


class Caller(NamedTuple):
    role: Who
    snapshot: Snapshot
    shelves: Shelves
    patron_state: PatronState | None
    """None while the database is out of reach."""
    patron_key: bytes | None = None
    """The patron whom the call is about."""
    audience: Audience | None = None
    """Fixed by a token."""
    key_hash: bytes = b""


class Access:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._signing_key = _key_of(runtime.secret.derive("token"))
        self._limiter = FixedWindowRateLimiter(MemoryStorage())

    async def issue_token(
        self, patron_key: bytes, audience: Audience | None, purpose: Purpose
    ) -> tuple[str, datetime]:
        """A signed token for one patron, and when it expires.

        `readers` fixes the audience. `young` tells the widget what the loans suggest.
        """
        lifetime = timedelta(minutes=self._runtime.settings.token_minutes)
        expires = datetime.now(UTC).replace(microsecond=0) + lifetime
        claims = {"sub": patron_key.hex(), "aud": _AUDIENCES[purpose], "exp": expires}
        young = None if audience else await self.young_audience(patron_key)
        claims |= {"readers": audience, "young": young}
        return jwt.encode(claims, self._signing_key, "HS256"), expires

    async def admit(self, allowed: Collection[Who], credential: str, user_id: str | None) -> Caller:
        is_token = credential and not credential.startswith(KEY_PREFIX)
        if "anyone" in allowed and not (is_token and "patron" in allowed):
            async with self._runtime.anonymous.entry():
                patron_state = await self._patron_state(None)
            return Caller("anyone", self._runtime.snapshot, self._runtime.shelves, patron_state)
        if not credential:
            raise UnauthorizedError(f"{_needed(allowed)}, sent as `Authorization: Bearer ...`.")
        if is_token:
            caller = await self._token_holder(credential)
        else:
            caller = await self._key_holder(credential, user_id)
        if caller.role not in allowed:
            raise ForbiddenError(f"{_needed(allowed)}, not {_CREDENTIALS[caller.role]}.")
        return caller

    async def young_audience(self, patron_key: bytes) -> Audience | None:
        """A patron whose loans are out of reach may be a child."""
        reads, catalog = self._runtime.reads, self._runtime.snapshot.catalog
        with suppress(UnavailableError):
            reader = await reads.reader(await reads.patron_state(patron_key), None)
            return young_audience(catalog, reader.loans)
        return "child"

    async def _key_holder(self, credential: str, user_id: str | None) -> Caller:
        runtime = self._runtime
        patron_key = None if user_id is None else runtime.secret.patron_key(user_id)
        if key_hash(runtime.secret, credential) in runtime.snapshot.keys:
            runtime.anonymous.note_other_caller()
            patron_state = await self._patron_state(patron_key)
        else:  # made a moment ago, or made up
            async with runtime.anonymous.entry():
                patron_state = await self._patron_state(patron_key)
        key = await runtime.find_key(credential, patron_state)
        if not key:
            raise UnauthorizedError("This key is unknown or revoked. See `bookwheel keys`.")
        self._count(f"key {key.name}", runtime.settings.key_requests_per_minute)
        return Caller(
            key.role, runtime.snapshot, runtime.shelves, patron_state, patron_key, key_hash=key.hash
        )

    async def _token_holder(self, token: str) -> Caller:
        runtime = self._runtime
        if claims := _claims(token, self._signing_key):
            patron_key = bytes.fromhex(claims["sub"])
        elif claims := self._signed_by_koha(token):
            patron_key = runtime.secret.patron_key(claims["sub"])
        else:
            raise UnauthorizedError("This credential is invalid or has expired.")
        self._count(patron_key.hex(), runtime.settings.token_requests_per_minute)
        runtime.anonymous.note_other_caller()
        patron_state = await self._patron_state(patron_key)
        role: Who = "account" if claims["aud"] == _AUDIENCES["account"] else "patron"
        return Caller(
            role, runtime.snapshot, runtime.shelves, patron_state, patron_key, claims["readers"]
        )

    def _signed_by_koha(self, token: str) -> dict[str, Any] | None:
        """The plugin signs its own, so that Koha never waits for us."""
        pairing = self._runtime.snapshot.pairing
        return _claims(token, _key_of(pairing.token_secret.encode())) if pairing else None

    async def _patron_state(self, patron_key: bytes | None) -> PatronState | None:
        with suppress(UnavailableError):
            return await self._runtime.patron_state(patron_key)
        return None

    def _count(self, holder: str, per_minute: int | None) -> None:
        if per_minute and not self._limiter.hit(RateLimitItemPerMinute(per_minute), holder):
            raise RateLimitedError(f"More than {per_minute} requests in a minute. Wait a moment.")


@lru_cache(4)
def _key_of(secret: bytes) -> jwt.PyJWK:
    return jwt.PyJWK({"kty": "oct", "k": urlsafe_b64encode(secret).decode().rstrip("=")}, "HS256")


def _claims(token: str, key: jwt.PyJWK) -> dict[str, Any] | None:
    with suppress(jwt.InvalidTokenError):
        return jwt.decode(
            token,
            key,
            algorithms=["HS256"],
            audience=[*_AUDIENCES.values()],
            leeway=_CLOCK_SKEW_SECONDS,
            options={"require": ["exp", "sub", "aud"]},
        )
    return None


def _needed(allowed: Collection[Who]) -> str:
    return "This route needs " + " or ".join(_CREDENTIALS[who] for who in allowed)
