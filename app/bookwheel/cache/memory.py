"""A bounded cache in the process."""

import time
from collections import OrderedDict


class MemoryCache:
    """A `Cache` that drops the least recently used entries when it is full."""

    def __init__(self, max_bytes: int = 64 << 20) -> None:
        self._entries: OrderedDict[bytes, tuple[float, bytes]] = OrderedDict()
        self._room = max_bytes

    async def get(self, key: bytes) -> bytes | None:
        expires, value = self._entries.get(key, (0.0, b""))
        if expires <= time.monotonic():
            return None
        self._entries.move_to_end(key)
        return value

    async def set(self, key: bytes, value: bytes, seconds: int) -> None:
        self._room += len(self._entries.pop(key, (0.0, b""))[1]) - len(value)
        self._entries[key] = (time.monotonic() + seconds, value)
        while self._room < 0:
            self._room += len(self._entries.popitem(last=False)[1][1])

    async def close(self) -> None:
        self._entries.clear()
