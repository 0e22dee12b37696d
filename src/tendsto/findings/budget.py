"""The one error budget, from which every confirmed claim about a person is paid.

A person is looked at again and again, and chance has a new try each time. So the rate that a look
may spend depends on how long they have been followed (an alpha-spending rule, after Lan and DeMets
1983). It is least at first, when evidence swings the most and early signs do the talking. It is
greatest at half a year, and then falls, so that the sum over a long life grows only slowly.

`contexts.shares` in the catalogue splits each look's rate among the sorts of claim.
"""

import numpy as np
from numpy.typing import ArrayLike

from tendsto.statistics.compiled import Floats

RATES = {21: 0.001, 56: 0.003, 112: 0.006, 147: 0.012, 168: 0.05, 182: 0.05, 210: 0.012, 365: 0.006}
"""The chance of any false claim that one look may take, by days. In between it is a line."""

CHANGE_RATE = 0.03
"""The least rate for a change of level, which is news only for a while and so cannot wait."""

SINGLE_LOOK = 0.04
"""The same, for data that is looked at only once."""


def error_rate(days: ArrayLike) -> Floats:
    """The rate for a look at so many days. Before the first of `RATES`, nothing is confirmed.

    >>> error_rate([20, 56]).tolist()
    [0.0, 0.003]
    """
    return np.asarray(np.interp(np.asarray(days), list(RATES), list(RATES.values()), left=0.0))
