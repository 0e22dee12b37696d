"""The second half of each menstrual cycle, worked out from the days of the periods."""

import statistics
from itertools import pairwise

import numpy as np

from tendsto.statistics.compiled import Bools

PERIOD, LUTEAL = "period", "luteal_phase"

LUTEAL_DAYS = 14
CYCLE_DAYS = range(21, 46)
"""Between periods that lie further apart, one was probably not logged."""

_LONGEST_PAUSE = 10
_LATE_DAYS = 5


def luteal_days(period: Bools) -> Bools:
    """The two weeks before each period. The cycle under way is taken to be of the usual length.

    >>> np.flatnonzero(luteal_days(np.arange(44) % 28 < 5))[[0, 13, 14, -1]].tolist()
    [14, 27, 42, 43]
    """
    flow = np.flatnonzero(period)
    starts = flow[np.diff(flow, prepend=-_LONGEST_PAUSE - 1) > _LONGEST_PAUSE].tolist()
    cycles = [(start, end) for start, end in pairwise(starts) if end - start in CYCLE_DAYS]
    luteal = np.zeros(len(period), np.bool_)
    for _, end in cycles:
        luteal[end - LUTEAL_DAYS : end] = True
    if cycles:
        due = starts[-1] + statistics.median_low(end - start for start, end in cycles)
        luteal[due - LUTEAL_DAYS : due + _LATE_DAYS] = True
    return luteal & ~period
