"""Ridge regression of every label at once, on sparse or dense vectors."""

from typing import TYPE_CHECKING

import numpy as np

from tendsto.tagging.examples import Floats32, Targets

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_TOLERANCE = 0.02
_MAX_STEPS = 100


def ridge(vectors: "Floats32 | csr_array", targets: Targets, penalty: float = 1.0) -> Floats32:
    """The slopes that predict how far each label is above its usual share.

    Conjugate gradients on the dual, as scikit-learn's `sparse_cg` solver, but for all labels in
    each pass over the vectors instead of one.

    >>> ridge(np.eye(2, dtype=np.float32), np.eye(2, dtype=bool))
    array([[ 0.25, -0.25],
           [-0.25,  0.25]], dtype=float32)
    """
    residual = targets - targets.mean(axis=0, dtype=np.float32)
    dual, direction = np.zeros_like(residual), residual.copy()
    error = (residual**2).sum(axis=0)
    enough, tiny = _TOLERANCE**2 * error, np.finfo(np.float32).tiny
    for _ in range(_MAX_STEPS):
        if (error <= enough).all():
            break
        image = vectors @ (vectors.T @ direction) + penalty * direction
        step = error / ((direction * image).sum(axis=0) + tiny)
        dual += step * direction
        residual -= step * image
        before, error = error, (residual**2).sum(axis=0)
        direction = residual + error / (before + tiny) * direction
    return np.asarray(vectors.T @ dual, np.float32)
