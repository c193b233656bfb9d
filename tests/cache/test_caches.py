import asyncio

import pytest

from bookwheel.cache.memory import MemoryCache
from bookwheel.cache.redis import RedisCache
from bookwheel.cache.sealed import Entry
from bookwheel.secret import Secret

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(params=["memory", "redis"])
async def cache(request, anyio_backend):
    cache = (
        RedisCache(request.getfixturevalue("redis").url)
        if request.param == "redis"
        else MemoryCache()
    )
    yield cache
    await cache.close()


async def test_a_value_comes_back_until_it_expires(cache):
    assert await cache.get(b"short") is None
    await cache.set(b"short", b"\x00old", 60)
    await cache.set(b"short", b"\xffnew", 1)
    assert await cache.get(b"short") == b"\xffnew"
    await asyncio.sleep(1.1)
    assert await cache.get(b"short") is None


async def test_redis_is_reached_with_the_password_and_database_of_its_url(redis):
    redis.command("ACL SETUSER", "reader", "on", ">secret", "~*", "+@all")
    url = f"redis://reader:{{}}@127.0.0.1:{redis.port}/3"
    right, wrong, other = map(RedisCache, (url.format("secret"), url.format("guess"), redis.url))
    await right.set(b"guarded", b"page", 60)
    assert [await each.get(b"guarded") for each in (right, wrong, other)] == [b"page", None, None]
    for each in (right, wrong, other):
        await each.close()


async def test_a_sealed_entry_opens_only_for_the_same_request_and_secret(cache):
    await Entry(cache, Secret("a"), ("stamp", 1)).set(b"page", 60)
    assert await Entry(cache, Secret("a"), ("stamp", 1)).get() == b"page"
    assert await Entry(cache, Secret("a"), ("stamp", 2)).get() is None
    assert await Entry(cache, Secret("b"), ("stamp", 1)).get() is None


async def test_the_process_cache_drops_what_was_used_longest_ago():
    cache = MemoryCache(max_bytes=10)
    for key in (b"a", b"b"):
        await cache.set(key, b"12345", 60)
    await cache.get(b"a")
    await cache.set(b"c", b"12345", 60)
    assert [bool(await cache.get(key)) for key in (b"a", b"b", b"c")] == [True, False, True]
