"""A sentence quotes two plain means. These checks keep it from misleading with true figures."""

import math

import numpy as np

from tendsto.mining.candidates import LATELY_DAYS, Candidates
from tendsto.statistics.compiled import Floats, Sides, kernel
from tendsto.statistics.two_sample import sweep_ranks

_FEWEST_DAYS = 4


def is_fair(candidates: Candidates, candidate: int) -> bool:
    """Most days agree with the means, the habit has not turned round, and it is not the week's."""
    m, c, _ = candidates.plan.tests[candidate].tolist()
    values, sides = candidates.ranked.values[m], candidates.sides[c]
    difference, kind = (
        float(candidates.differences[candidate]),
        candidates.comparison(candidate).kind,
    )
    if sweep_ranks(*candidates.sweep(candidate))[0] * difference <= 0:
        return False
    if kind == "period":
        return True
    lately = _difference_within(values[-LATELY_DAYS:], sides[-LATELY_DAYS:], 1)
    if lately * math.copysign(1, difference) <= -candidates.plan.min_effect[candidate]:
        return False
    # Someone who drinks on Fridays sleeps longer after a drink, mostly because it is Saturday.
    return kind == "calendar" or bool(_difference_within(values, sides, 7) / difference >= 0.5)


@kernel
def _difference_within(values: Floats, sides: Sides, cycle: int) -> float:
    """The mean of a less that of b, among days that lie whole cycles apart. NaN if too few."""
    counts, totals = np.zeros((2, cycle)), np.zeros((2, cycle))
    for day in range(len(values)):
        if sides[day] != 0 and values[day] == values[day]:
            side = 0 if sides[day] > 0 else 1
            counts[side, day % cycle] += 1
            totals[side, day % cycle] += values[day]
    difference = weight = 0.0
    for k in range(cycle):
        n, m = counts[0, k], counts[1, k]
        difference += (m * totals[0, k] - n * totals[1, k]) / max(n + m, 1.0)
        weight += n * m / max(n + m, 1.0)
    return difference / weight if 2 * weight >= _FEWEST_DAYS else np.nan
