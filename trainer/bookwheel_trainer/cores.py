"""Spread work for each patron, which is Python's to do and holds its lock, over all cores."""

import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Generator
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from bookwheel.engine.arrays import Array

_BATCHES_WORTH_FORKING = 6

_inherited: list[Callable[[int], Any]] = []


def count() -> int:
    """OMP_NUM_THREADS, which torchrun sets too, limits all of training."""
    stated = os.environ.get("OMP_NUM_THREADS", "")
    if stated.isdigit():
        return max(int(stated), 1)
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def for_each[T](function: Callable[[int], T], patrons: Array, batch: int = 250) -> Generator[T]:
    """In order. Forked processes share the model's arrays, and only Linux forks safely."""
    with threadpool_limits(1, "blas"):
        if len(patrons) < _BATCHES_WORTH_FORKING * batch or count() == 1 or sys.platform != "linux":
            yield from map(function, patrons.tolist())
            return
        batches = np.array_split(patrons, len(patrons) // batch)
        context = multiprocessing.get_context("fork")
        with ProcessPoolExecutor(min(count(), len(batches)), context, _begin, (function,)) as pool:
            for results in pool.map(_run, batches):
                yield from results


def _begin(function: Callable[[int], Any]) -> None:
    _inherited.append(function)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(patrons: Array) -> list[Any]:
    return list(map(_inherited[0], patrons.tolist()))
