"""Logistic regression that starts from a belief, so that it is of use before any answer."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from tendsto.statistics.compiled import Floats
from tendsto.statistics.probability import sigmoid


def sparse(names: Sequence[str], row: Floats) -> dict[str, float]:
    """A row of features by name, without its zeros. Names outlast a change of channels."""
    return {name: value for name, value in zip(names, row.tolist(), strict=True) if value}


def dense(names: Sequence[str], rows: Iterable[Mapping[str, float]]) -> Floats:
    table = [[row.get(name, 0.0) for name in names] for row in rows]
    return np.array(table).reshape(-1, len(names))


def fit_logistic(
    features: Floats, labels: Floats, belief: Floats, doubt: Floats, start: Floats | None = None
) -> Floats:
    """The likeliest weights under a normal prior of mean `belief` and deviation `doubt`.

    The optimum is unique, so `start` changes only how soon Newton's method reaches it.
    A weight with no doubt stays as believed.

    >>> fit_logistic(np.ones((4, 1)), np.array([1, 1, 1, 0]), np.zeros(1), np.array([1e3])).round(3)
    array([1.099])
    """
    scaled, believed = features * doubt, features @ belief

    def cost(shift: Floats) -> float:
        logits = believed + scaled @ shift
        return float(np.logaddexp(0.0, logits).sum() - labels @ logits + shift @ shift / 2)

    shift = np.zeros_like(belief)
    if start is not None:
        np.divide(start - belief, doubt, out=shift, where=doubt > 0)
    for _ in range(100):
        chances = sigmoid(believed + scaled @ shift)
        weighted = scaled * np.sqrt(chances * (1 - chances))[:, None]
        curvature = weighted.T @ weighted + np.eye(len(shift))
        move = np.linalg.solve(curvature, scaled.T @ (labels - chances) - shift)
        # Far from the optimum a full step can overshoot.
        while np.abs(scaled @ move).max(initial=0) > 1 and cost(shift + move) > cost(shift):
            move /= 2
        shift += move
        if np.abs(doubt * move).max() < 2e-3:  # Convergence is quadratic, so far less is left.
            break
    return belief + doubt * shift
