"""Means and medians of a few hundred values, on which NumPy's own spend most time in set-up."""

import numpy as np

from tendsto.statistics.compiled import Floats


def mean(values: Floats) -> float:
    """
    >>> mean(np.array([1.0, 2.0, 6.0])), median(np.array([6.0, 1.0, 2.0, 3.0]))
    (3.0, 2.5)
    """
    return float(np.add.reduce(values)) / len(values)


def median(values: Floats) -> float:
    ascending = np.sort(values)
    return float(ascending.item(len(values) // 2) + ascending.item((len(values) - 1) // 2)) / 2


def deviation(values: Floats) -> float:
    """The population's standard deviation."""
    centred = values - mean(values)
    return float(float(centred @ centred / len(values)) ** 0.5)
