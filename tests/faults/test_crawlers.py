"""Callers without a credential can neither evict nor starve patrons."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Event

from bookwheel.service import recommendations
from tests.support.backends import on_postgres
from tests.support.library import TODAY
from tests.support.pages import page
from tests.support.running import client

FAN = "mystery-fan-0"


@on_postgres
def test_visitors_put_nothing_into_redis(api, redis):
    redis.command("FLUSHALL")
    page(api, FAN)
    patrons = redis.command("DBSIZE")
    with client(api.base_url) as crawler:
        for day in range(5):
            page(crawler, on=TODAY + timedelta(day))
            crawler.get(f"/titles/space-{day}/similar").raise_for_status()
    assert redis.command("DBSIZE") == patrons > 0


def test_a_patron_does_not_queue_behind_a_crawler(api, monkeypatch):
    """It counts the crawler's pages that are made while a patron asks 20 times, not seconds."""
    made, done, plan = [], Event(), recommendations.plan_page

    def slow(*visit):
        made.append(time.sleep(0.05))
        return plan(*visit)

    def crawl(worker):
        with client(api.base_url) as crawler:
            for day in range(100 * worker, 100 * worker + 100):
                if not done.is_set():
                    reply = crawler.get("/carousels", params={"on": TODAY + timedelta(day)})
                    assert reply.status_code in (200, 429)

    page(api, FAN, fill=0)
    monkeypatch.setattr(recommendations, "plan_page", slow)
    with ThreadPoolExecutor(16) as pool:
        crawlers = pool.map(crawl, range(16))
        time.sleep(0.5)
        before = len(made)
        for _ in range(20):
            page(api, FAN, fill=0)
        during = len(made) - before
        done.set()
        list(crawlers)
    assert before > 0
    assert during < 15
