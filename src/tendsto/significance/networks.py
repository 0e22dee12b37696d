"""The networks' layers, written once for NumPy arrays and PyTorch tensors alike."""

from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any, Literal, TypeAlias

import numpy as np

from tendsto.significance import published
from tendsto.significance.walk import INPUTS

Architecture = Literal["walk", "rnna", "rnnb", "siam"]
Array: TypeAlias = Any
"""A NumPy array or a PyTorch tensor. Both have `@` and `clip`; `xp` supplies the rest."""

FEATURES = 100
"""The width of F5."""

LAYERS = {
    "walk": {"f1": (INPUTS, 128), "f2": (128, 128), "f5": (128, FEATURES), "out": (FEATURES, 2)},
    **published.LAYERS,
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


def f5(
    architecture: Architecture, weights: Mapping[str, Array], inputs: Array, xp: ModuleType = np
) -> Array:
    """The features that the last layer, and the preference models, read."""

    def layer(name: str, values: Array, activation: Callable[[Array], Array] = relu) -> Array:
        return activation(dense(weights, name, values))

    if architecture == "walk":
        return layer("f5", layer("f2", layer("f1", inputs)))
    return layer("f5", published.below_f5(architecture, layer, inputs, xp))
