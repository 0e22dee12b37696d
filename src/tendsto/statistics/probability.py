"""The arithmetic of predicted probabilities, for the models that need no PyTorch."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

_Float = TypeVar("_Float", bound=np.floating[Any])


def sigmoid(logits: NDArray[_Float]) -> NDArray[_Float]:
    """In the precision of `logits`, and with no overflow.

    >>> sigmoid(np.array([-1000, 0, 1000], np.float32))
    array([0. , 0.5, 1. ], dtype=float32)
    """
    return np.asarray(np.exp(-np.logaddexp(0, -logits)), logits.dtype)


def log_softmax(logits: NDArray[_Float]) -> NDArray[_Float]:
    """Along the last axis, and with no overflow."""
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True)))


def auc(scores: NDArray[_Float], truth: NDArray[np.bool_]) -> float | None:
    """The chance that a true case outscores a false one, ties counting half. None without both.

    >>> auc(np.array([0.9, 0.4, 0.4, 0.1]), np.array([True, True, False, False]))
    0.875
    """
    right, wrong = scores[truth], np.sort(scores[~truth])
    if not (len(right) and len(wrong)):
        return None
    beaten = wrong.searchsorted(right, "left") + wrong.searchsorted(right, "right")
    return float(beaten.mean() / (2 * len(wrong)))
