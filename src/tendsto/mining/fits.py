"""One measure's candidates, and their regressions on any stretch of its days."""

import math
from typing import NamedTuple

import numpy as np

from tendsto.statistics.compiled import Bools, Floats, Ints, leaf, subkernel
from tendsto.statistics.kalman import Singles
from tendsto.statistics.regression import MIN_FREEDOM, Fit, fit

WEEKLY, HOLIDAY, EVENT, MEASURE = range(4)
"""The sorts of regressor. A weekly one is set against an outcome that still has its rhythm."""

_WITHIN_WEEKS_Z = 2.2  # Two measures must go together within weeks too, beyond chance.
_WITHIN_WEEKS_SHARE = 0.75  # A true link nearly always keeps this much of its z within weeks.


class Trial(NamedTuple):
    """One measure's candidates. A row is a day with a value, and a column a candidate.

    `raw` holds the regressors and `whitened` their forecast errors. `outcomes` and `freedom` have a
    row for the weekly candidates and one for the others. `priors[column]` are the fields of a
    `Prior`.
    """

    weeks: Ints
    values: Floats
    raw: Singles
    whitened: Singles
    outcomes: Singles
    freedom: Floats
    sorts: Ints
    min_days: Ints
    priors: Floats
    well_learned: Bools
    min_effect: float


class Sums(NamedTuple):
    """Running sums by row, from which any stretch's plain regression follows at once."""

    xy: Floats
    xx: Floats
    yy: Floats
    freedom: Floats


@subkernel
def running_sums(trial: Trial) -> Sums:
    rows, width = trial.whitened.shape
    sums = Sums(
        np.zeros((rows + 1, width)),
        np.zeros((rows + 1, width)),
        np.zeros((2, rows + 1)),
        np.zeros((2, rows + 1)),
    )
    for row in range(rows):
        plain, adjusted = trial.outcomes[0, row], trial.outcomes[1, row]
        for k in range(width):
            x = trial.whitened[row, k]
            y = plain if trial.sorts[k] == WEEKLY else adjusted
            sums.xy[row + 1, k], sums.xx[row + 1, k] = (
                sums.xy[row, k] + x * y,
                sums.xx[row, k] + x * x,
            )
        for group in range(2):
            sums.yy[group, row + 1] = sums.yy[group, row] + trial.outcomes[group, row] ** 2
            sums.freedom[group, row + 1] = sums.freedom[group, row] + trial.freedom[group, row]
    return sums


@leaf
def quick_fit(trial: Trial, sums: Sums, k: int, start: int, stop: int) -> Fit:
    """With nothing else allowed for, and the model taken at its word."""
    group = int(trial.sorts[k] != WEEKLY)
    xy, xx = sums.xy[stop, k] - sums.xy[start, k], sums.xx[stop, k] - sums.xx[start, k]
    yy = sums.yy[group, stop] - sums.yy[group, start]
    freedom = sums.freedom[group, stop] - sums.freedom[group, start] - 1
    if freedom < MIN_FREEDOM or xx < 1e-3 or yy <= 0:
        return Fit(0.0, np.inf, 0.0)
    effect = xy / xx
    error = math.sqrt(max(yy - effect * xy, 1e-9 * yy) / (freedom * xx))
    return Fit(effect, error, effect / error)


@subkernel
def careful_fit(trial: Trial, sums: Sums, k: int, given: Ints, start: int, stop: int) -> Fit:
    group = int(trial.sorts[k] != WEEKLY)
    outcome, columns, weeks = (
        trial.outcomes[group, start:stop],
        trial.whitened[start:stop],
        trial.weeks[start:stop],
    )
    freedom = sums.freedom[group, stop] - sums.freedom[group, start]
    it = fit(outcome, columns, k, given, weeks, freedom, group < 0)
    if trial.sorts[k] != MEASURE or abs(it.z) < 1:
        return it
    sign = math.copysign(1.0, it.z)
    within = fit(outcome, columns, k, given, weeks, freedom, group > 0).z * sign
    most = within / _WITHIN_WEEKS_SHARE if within >= _WITHIN_WEEKS_Z else 0.0
    return Fit(it.effect, it.error, sign * min(abs(it.z), most))


@leaf
def correlation_of(trial: Trial, k: int, other: int, start: int, stop: int) -> float:
    both = first = second = 1e-12
    for row in range(start, stop):
        x, y = trial.whitened[row, k], trial.whitened[row, other]
        both, first, second = both + x * y, first + x * x, second + y * y
    return abs(both) / math.sqrt(first * second) if min(first, second) > 1e-3 else 0.0


@leaf
def entangled_with(trial: Trial, k: int, start: int, stop: int, least: float, out: Ints) -> int:
    """List in `out` the habits that fall on a habit's days more often, or less, than by chance."""
    least, count = max(least, 2.5 / math.sqrt(stop - start + 1)), 0
    for other in range(len(trial.sorts) if trial.sorts[k] == EVENT else 0):
        habit = other != k and trial.sorts[other] == EVENT
        if habit and correlation_of(trial, k, other, start, stop) >= least:
            out[count], count = other, count + 1
    return count


@leaf
def plainly_so(trial: Trial, k: int, effect: float, start: int, stop: int) -> bool:
    """Each side has enough days, and their plain means differ the way that the test found."""
    in_a = in_b = 0
    total_a = total_b = 0.0
    for row in range(start, stop):
        x = trial.raw[row, k]
        a, b = x > 0, x < 0 or (x == 0 and trial.sorts[k] != MEASURE)
        in_a, total_a = in_a + a, total_a + a * trial.values[row]
        in_b, total_b = in_b + b, total_b + b * trial.values[row]
    return min(in_a, in_b) >= trial.min_days[k] and (total_a / in_a - total_b / in_b) * effect > 0
