"""Where training runs: one process, or several under torchrun with patrons dealt among them."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

import torch
from torch import distributed


@contextmanager
def joined() -> Iterator[None]:
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield
        return
    if torch.cuda.is_available():
        torch.cuda.set_device(device())
    has_its_own_gpu = torch.cuda.device_count() >= int(os.environ.get("LOCAL_WORLD_SIZE", "1"))
    backend = "nccl" if torch.cuda.is_available() and has_its_own_gpu else "gloo"
    # The others wait while the first reads or publishes, which the default allows 10 minutes for.
    distributed.init_process_group(backend, timeout=timedelta(hours=6))
    try:
        yield
    finally:
        distributed.destroy_process_group()


def device() -> torch.device:
    if torch.cuda.is_available():
        turn = int(os.environ.get("LOCAL_RANK", "0")) % torch.cuda.device_count()
        return torch.device("cuda", turn)
    return torch.device("cpu")


def rank() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


def size() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


def share(count: int) -> slice:
    """This process's part of `count` things."""
    return slice(count * rank() // size(), count * (rank() + 1) // size())


def add_up(tensor: torch.Tensor) -> torch.Tensor:
    """Sum over all processes, in place."""
    if size() > 1:
        distributed.all_reduce(tensor)
    return tensor


def gather[T](parts: list[T]) -> list[T]:
    """Every process's list, end to end, in the order of `share`."""
    if size() == 1:
        return parts
    everyone: list[Any] = [None] * size()
    distributed.all_gather_object(everyone, parts)
    return [part for each in everyone for part in each]


def from_first[T](make: Callable[[], T]) -> T:
    """Made by the first process, and handed to all."""
    return gather([make()] if rank() == 0 else [])[0]
