"""RNNA, RNNB and SIAM, as published. The shipped model is none of them.

Susaiyah, Härmä, Reiter and Petković (2020), "Iterative Neural Scoring of Validated Insight
Candidates". Layers keep the paper's names.
"""

from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tendsto.statistics.compiled import Ints
from tendsto.statistics.two_sample import BINS


def _layers(width: int, **middle: tuple[int, int]) -> dict[str, tuple[int, int]]:
    inputs = {"f1": (BINS, width), "f2": (BINS, width), "f3": (width, 20), "f4": (width, 20)}
    return {**inputs, **middle, "f5": (100 * len(middle), 100), "out": (100, 1)}


LAYERS = {
    "rnna": _layers(50, onward=(20 + 100, 100), backward=(20 + 100, 100)),
    "rnnb": _layers(100, onward=(20 + 100, 100), backward=(20 + 100, 100)),
    "siam": _layers(50, difference=(20, 100)),
}


def inputs_of(a: Ints, b: Ints) -> NDArray[np.float32]:
    """Both histograms side by side. They stay counts, as nothing else tells the samples' sizes."""
    return np.hstack([a, b], dtype=np.float32) / np.float32(10)


def below_f5(architecture: str, layer: Callable[..., Any], inputs: Any, xp: ModuleType) -> Any:
    """What F5 reads. `layer(name, values, activation)` is a dense layer, by default rectified."""

    def recur(name: str, *sequence: Any) -> Any:
        state = xp.zeros((len(inputs), 100), dtype=inputs.dtype, device=inputs.device)
        for step in sequence:
            state = layer(name, xp.hstack([step, state]), xp.tanh)
        return state

    a, b = layer("f3", layer("f1", inputs[:, :BINS])), layer("f4", layer("f2", inputs[:, BINS:]))
    if architecture == "siam":
        return layer("difference", a - b)
    return xp.hstack([recur("onward", a, b), recur("backward", b, a)])
