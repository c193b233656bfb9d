"""A cache may forget, fail or return rubbish at any time, and nothing may depend on it."""

from typing import Protocol


class Cache(Protocol):
    """Bytes by key, each for some seconds."""

    async def get(self, key: bytes) -> bytes | None: ...

    async def set(self, key: bytes, value: bytes, seconds: int) -> None: ...

    async def close(self) -> None: ...
