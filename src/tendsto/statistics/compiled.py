"""How the kernels are compiled: once per installation, and free of the GIL."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Sides = NDArray[np.int8]
"""For each day: 1 if it is on side a, -1 if it is on side b, 0 if it is on neither."""

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile with Numba. Sums may be reordered, which lets loops use vector instructions."""
    compile_ = numba.njit(
        cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"}
    )
    return cast(_Function, compile_(function))
