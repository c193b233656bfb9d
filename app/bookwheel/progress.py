"""How long jobs say where they are, without printing."""

from collections.abc import Callable

type Progress = Callable[[str, int, int], None]
"""Called with the name of a step, how much of it is done, and its total (0 if unknown)."""


def silent(step: str, done: int, total: int) -> None:
    """The progress callback that shows nothing."""
