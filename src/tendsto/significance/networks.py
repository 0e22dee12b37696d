"""The four networks. Each is written once, for NumPy arrays and PyTorch tensors alike.

RNNA, RNNB and SIAM are those of Susaiyah, Härmä, Reiter and Petković (2020), "Iterative Neural
Scoring of Validated Insight Candidates". Layers keep the paper's names, and all four end in F5.
"""

from collections.abc import Mapping
from types import ModuleType
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tendsto.significance.walk import INPUTS
from tendsto.statistics.compiled import Ints
from tendsto.statistics.two_sample import BINS

Architecture = Literal["walk", "rnna", "rnnb", "siam"]
Array: TypeAlias = Any
"""A NumPy array or a PyTorch tensor. Both have `@` and `clip`; `xp` supplies the rest."""

FEATURES = 100
"""The width of F5."""


def _published(width: int, middle: Mapping[str, tuple[int, int]]) -> dict[str, tuple[int, int]]:
    inputs = {"f1": (BINS, width), "f2": (BINS, width), "f3": (width, 20), "f4": (width, 20)}
    joined = sum(size for _, size in middle.values())
    return {**inputs, **middle, "f5": (joined, FEATURES), "out": (FEATURES, 1)}


_RECURRENT = {"onward": (20 + 100, 100), "backward": (20 + 100, 100)}
LAYERS: dict[Architecture, dict[str, tuple[int, int]]] = {
    "walk": {"f1": (INPUTS, 128), "f2": (128, 128), "f5": (128, FEATURES), "out": (FEATURES, 2)},
    "rnna": _published(50, _RECURRENT),
    "rnnb": _published(100, _RECURRENT),
    "siam": _published(50, {"difference": (20, 100)}),
}
"""The inputs and outputs of each fully connected layer."""


def shapes_of(layers: Mapping[str, tuple[int, int]]) -> dict[str, tuple[int, ...]]:
    """The shape of each array of weights that these layers need."""
    weights = {f"{name}_weight": shape for name, shape in layers.items()}
    return {**weights, **{f"{name}_bias": shape[1:] for name, shape in layers.items()}}


def dense(weights: Mapping[str, Array], name: str, inputs: Array) -> Array:
    return inputs @ weights[f"{name}_weight"] + weights[f"{name}_bias"]


def relu(values: Array) -> Array:
    return values.clip(min=0)


def published_inputs(a: Ints, b: Ints) -> NDArray[np.float32]:
    """Both histograms side by side. They stay counts, as nothing else tells the samples' sizes."""
    return np.hstack([a, b], dtype=np.float32) / np.float32(10)


def f5(
    architecture: Architecture, weights: Mapping[str, Array], inputs: Array, xp: ModuleType = np
) -> Array:
    """The features that the last layer, and the preference models, read."""

    def layer(name: str, values: Array) -> Array:
        return relu(dense(weights, name, values))

    def recur(name: str, *sequence: Array) -> Array:
        state = xp.zeros((len(inputs), 100), dtype=inputs.dtype, device=inputs.device)
        for step in sequence:
            state = xp.tanh(dense(weights, name, xp.hstack([step, state])))
        return state

    if architecture == "walk":
        return layer("f5", layer("f2", layer("f1", inputs)))
    a, b = layer("f3", layer("f1", inputs[:, :BINS])), layer("f4", layer("f2", inputs[:, BINS:]))
    if architecture == "siam":
        return layer("f5", layer("difference", a - b))
    return layer("f5", xp.hstack([recur("onward", a, b), recur("backward", b, a)]))
