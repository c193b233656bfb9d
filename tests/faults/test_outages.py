"""The generous bounds on time here tell a deadline from a hang. They do not measure speed."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from bookwheel.store.patrons.reads import Reads
from tests.support.backends import on_postgres
from tests.support.library import TODAY
from tests.support.pages import page, shown
from tests.support.servers import wait_until

pytestmark = on_postgres

FAN = "mystery-fan-0"


@contextmanager
def down(server):
    server.stop()
    try:
        yield
    finally:
        server.start()


@contextmanager
def frozen(server):
    server.freeze()
    try:
        yield
    finally:
        server.thaw()


@contextmanager
def full(redis):
    redis.command("FLUSHALL")
    redis.command("CONFIG SET", "maxmemory", 1)
    try:
        yield
    finally:
        redis.command("CONFIG SET", "maxmemory", 0)


@contextmanager
def holding_garbage(redis):
    keys = redis.command("KEYS", "*")
    values = [redis.command("GET", key) for key in keys]
    for key, value in zip(keys, [b"x", *values], strict=False):  # rubbish, or another entry's value
        redis.command("SET", key, value)
    redis.command("DEL", keys[-1])
    redis.command("LPUSH", keys[-1], "the wrong type")
    yield


@pytest.mark.parametrize("fault", [down, frozen, full, holding_garbage])
def test_redis_fails_and_the_replies_stay_the_same(api, redis, fault):
    redis.command("FLUSHALL")
    before = page(api, FAN), page(api)
    with fault(redis):
        assert api.get(f"/users/{FAN}/carousels?fill=8").elapsed.total_seconds() < 1
        assert (page(api, FAN), page(api)) == before
    redis.command("FLUSHALL")
    assert wait_until(lambda: page(api, FAN) == before[0] and redis.command("DBSIZE"))
    assert all(redis.command("TTL", key) > 0 for key in redis.command("KEYS", "*"))


def test_redis_comes_back_with_old_keys(api, redis):
    taken = shown(page(api, FAN))[0]
    redis.command("SAVE")
    with down(redis):
        api.post("/loans", json=[{"user_id": FAN, "title_id": taken}])
    (redis.folder / "dump.rdb").unlink()
    assert redis.command("DBSIZE")
    assert taken not in shown(page(api, FAN))


@pytest.mark.parametrize("fault", [down, frozen])
def test_postgres_fails(api, postgres, fault):
    loan = {"user_id": FAN, "title_id": "space-1"}
    assert api.post("/loans", json=[loan]).status_code == 200
    for_visitors, for_children = page(api), page(api, audience="child")
    row = page(api, FAN)["carousels"][0]

    with fault(postgres), ThreadPoolExecutor(20) as pool:
        reads = [pool.submit(api.get, f"/users/{FAN}/carousels") for _ in range(18)]
        write = pool.submit(api.post, "/loans", json=[loan | {"title_id": "space-2"}])
        assert api.get("/healthz").elapsed.total_seconds() < 1.5
        for reply in (each.result() for each in (*reads, write)):
            assert (reply.status_code, reply.headers["retry-after"]) == (503, "5")
            assert reply.elapsed.total_seconds() < 3.5
        assert page(api) == for_visitors
        fallback = page(api, FAN, audience="child")
        assert (fallback["personal"], shown(fallback)) == (False, shown(for_children))
        listed_earlier = api.get(f"{row['href']}&audience=child").json()
        assert not listed_earlier["personal"]
        assert api.get("/titles/space-1/similar").json()["items"]
        assert api.get("/readyz").status_code == 503
        assert "bookwheel_fallbacks_total 0.0" not in api.get("/metrics").text

    wait_until(lambda: api.get(f"/users/{FAN}/carousels?on={TODAY}").status_code == 200)
    borrowed = [each["title_id"] for each in api.get(f"/users/{FAN}/data").json()["loans"]]
    assert borrowed[-1] == "space-1"


def test_no_request_fails_after_a_restart_of_postgres(api, postgres):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: page(api, f"space-fan-{n}"), range(8)))
    with down(postgres):
        pass
    assert page(api, FAN)["personal"]
    assert api.post("/loans", json=[{"user_id": FAN, "title_id": "space-1"}]).status_code == 200


def test_a_queue_longer_than_the_deadline_is_no_outage(database):
    async def rush():
        reads = Reads(database)
        slow = (reads._fetch("SELECT 1 FROM pg_sleep(0.5)", (), probe=False) for _ in range(40))
        rows = await asyncio.gather(*slow)
        await reads.close()
        return rows

    with ThreadPoolExecutor() as pool:  # a browser's event loop may hold this thread
        assert pool.submit(asyncio.run, rush()).result() == [[(1,)]] * 40
