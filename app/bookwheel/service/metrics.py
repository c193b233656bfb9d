"""Prometheus metrics. No label ever holds anything about a patron or a title."""

import os

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

from bookwheel.service.worker.news import News
from bookwheel.service.worker.snapshot import Snapshot
from bookwheel.store.runs import last_success
from bookwheel.store.verdict import KINDS, judge
from bookwheel.times import now

LATENCY = Histogram(
    "bookwheel_request_seconds",
    "Time to answer, by route",
    ["method", "route", "status"],
    buckets=(0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 3),
)
_LOOKUPS = Counter("bookwheel_cache_lookups", "Cache look-ups, by result", ["result"])
CACHE_HITS, CACHE_MISSES = _LOOKUPS.labels("hit"), _LOOKUPS.labels("miss")
FALLBACKS = Counter("bookwheel_fallbacks", "Requests answered without the database")
_AGES = {
    name: Gauge(f"bookwheel_{name}_age_seconds", about, multiprocess_mode="mostrecent")
    for name, about in {
        "model": "Time since the live model was trained; NaN without one",
        "catalog": "Time since records were last imported or changed; NaN if never",
        "sync": "Time since a sync last succeeded; NaN if never",
        "shelves": "Time since the copies' statuses were last current; NaN if never",
    }.items()
}
_PROBLEMS = Gauge(
    "bookwheel_problem",
    "1 for each kind of problem that `bookwheel status` reports",
    ["kind"],
    multiprocess_mode="mostrecent",
)


def render_metrics(snapshot: Snapshot, news: News) -> bytes:
    model, synced = snapshot.usual.model, last_success(news.runs, "sync")
    times = {
        "model": model.trained_at if model else None,
        "catalog": snapshot.state.imported_at,
        "sync": synced.at if synced else None,
        "shelves": news.shelves_at,
    }
    for name, time in times.items():
        _AGES[name].set((now() - time) / 1e6 if time else float("nan"))
    problems = judge(
        news.runs,
        has_titles=len(snapshot.catalog) > 1,  # number 0 stands for none
        changed_at=times["catalog"],
        trained_at=times["model"],
    )
    for kind in KINDS:
        _PROBLEMS.labels(kind).set(any(each.kind == kind for each in problems))
    if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
        return generate_latest()
    all_workers = CollectorRegistry()
    MultiProcessCollector(all_workers)  # type: ignore[no-untyped-call]
    return generate_latest(all_workers)
