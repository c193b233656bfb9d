"""Cache entries that only someone who knows the whole request can find or read.

A patron's stamp is part of each request, so replacing it shreds their entries wherever those
survive. The seal also tells a true entry from rubbish.
"""

import os
from collections.abc import Sequence

import orjson
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from bookwheel.cache import Cache
from bookwheel.secret import Secret

_NONCE_BYTES = 12


class Entry:
    """The place in a cache for the reply to one request."""

    def __init__(self, cache: Cache, secret: Secret, request: Sequence[object]) -> None:
        derived = secret.derive("cache", orjson.dumps(request, default=tuple), 48)
        self._cache = cache
        self._key, self._cipher = derived[:16].hex().encode(), AESGCM(derived[16:])

    async def get(self) -> bytes | None:
        sealed = await self._cache.get(self._key)
        if not sealed:
            return None
        try:
            return self._cipher.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None)
        except InvalidTag, ValueError:
            return None

    async def set(self, value: bytes, seconds: int) -> None:
        nonce = os.urandom(_NONCE_BYTES)
        await self._cache.set(self._key, nonce + self._cipher.encrypt(nonce, value, None), seconds)
