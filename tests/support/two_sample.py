"""The two-sample kernels, called on plain samples."""

import numpy as np

from tendsto.statistics.two_sample import sweep_ks, sweep_ranks


def ks_test(a, b):
    """The distance D, and its exact two-sided p-value."""
    return sweep_ks(*_pooled(a, b), len(a), len(b))


def mann_whitney_test(a, b):
    """Cliff's delta of a against b, and the two-sided p-value."""
    return sweep_ranks(*_pooled(a, b))


def _pooled(a, b):
    values = np.concatenate([a, b], dtype=np.float64)
    order = np.argsort(values)
    return values[order], order, np.repeat(np.array([1, -1], np.int8), [len(a), len(b)])
