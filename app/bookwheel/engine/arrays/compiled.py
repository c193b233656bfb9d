"""Loops that numpy would need dozens of small steps for are compiled by numba."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, cast, get_type_hints

import numba
import numpy as np
from numba.core import types

from bookwheel.engine.arrays import Array

Bools = Annotated[Array, types.Array(types.boolean, 1, "C", readonly=True)]
Bytes = Annotated[Array, types.Array(types.uint8, 1, "C", readonly=True)]
Int8s = Annotated[Array, types.Array(types.int8, 1, "C", readonly=True)]
Int32s = Annotated[Array, types.Array(types.int32, 1, "C", readonly=True)]
Int64s = Annotated[Array, types.Array(types.int64, 1, "C", readonly=True)]
Float32s = Annotated[Array, types.Array(types.float32, 1, "C", readonly=True)]
Float64s = Annotated[Array, types.Array(types.float64, 1, "C", readonly=True)]
Table = Annotated[Array, types.Array(types.float32, 2, "C", readonly=True)]
Int8Table = Annotated[Array, types.Array(types.int8, 2, "C", readonly=True)]
BoolTable = Annotated[Array, types.Array(types.boolean, 2, "C", readonly=True)]
Int = Annotated[int, types.int64]
Float = Annotated[float, types.float64]


def as_int32s(numbers: Array) -> Array:
    """The numbers in the form that compiled loops take."""
    return np.ascontiguousarray(numbers, np.int32)


def compiled[F: Callable[..., Any]](function: F) -> F:
    """For just the annotated types and on import, so that no request waits for the compiler.

    The code is kept on disk until its file changes, so it must call no loop from another file.
    Indexes go unchecked, except under `make test`.
    """
    hints = get_type_hints(function, include_extras=True)
    del hints["return"]
    signature = tuple(hint.__metadata__[0] for hint in hints.values())
    compile_ = partial(numba.njit, signature, error_model="numpy", nogil=True)
    try:
        return cast(F, compile_(cache=True)(function))
    except RuntimeError:  # no folder to keep it in, as under a service user without a home
        return cast(F, compile_(cache=False)(function))
