"""A series with its wild days pulled in, each judged only by the days before it.

This is Huber's psi function around an exponentially weighted level and scale (Gelper, Fried and
Croux 2010). A 60,000-step day then counts as a very active one, and no more.
"""

import math
from typing import NamedTuple

import numpy as np

from tendsto.statistics.compiled import Bools, Floats, kernel, leaf, subkernel

WARM_UP = 14
"""The first values are judged together, as nothing is said of a measure until it has this many."""
CLIP = 3.0
"""How many deviations from the level a value may lie."""

_LEVEL_GAIN = 0.1
_SCALE_DAYS = 90
_JUMP_DAYS = 3


class Cleaned(NamedTuple):
    """Arrays by day.

    `values` are NaN in the gaps. `deviations` are their distances from the level, in `scales`, and
    0 in the gaps. `jumps` marks where the level was found to have leapt, as with a new device.
    """

    values: Floats
    deviations: Floats
    scales: Floats
    jumps: Bools


def clean(values: Floats, least_scale: float) -> Cleaned:
    """Differences within a few `least_scale`s are never wild, however steady the series is.

    >>> steps = np.r_[np.resize([7000.0, 9000.0], 20), 60_000]
    >>> round(clean(steps, 500.0).values[-1], -3)
    np.float64(11000.0)
    """
    return Cleaned(*_track(values, least_scale))


@subkernel
def _outset(values: Floats) -> tuple[float, float]:
    """The level and the spread of the first values."""
    first, distances, count = np.zeros(WARM_UP), np.zeros(WARM_UP), 0
    for day in range(len(values)):
        if count < WARM_UP and not math.isnan(values[day]):
            _insert(first, count, values[day])
            count += 1
    level = (first[count // 2] + first[max(count - 1, 0) // 2]) / 2
    for k in range(count):
        _insert(distances, k, abs(first[k] - level))
    # The third quartile, and not the median: a weekend or a run of ties must not look wild.
    return level, distances[count * 3 // 4] / 1.15


@leaf
def _insert(ascending: Floats, count: int, value: float) -> None:
    """Numba's own sort takes seconds to compile."""
    while count and ascending[count - 1] > value:
        ascending[count], count = ascending[count - 1], count - 1
    ascending[count] = value


@kernel
def _track(values: Floats, least_scale: float) -> tuple[Floats, Floats, Floats, Bools]:
    cleaned, deviations, scales = values.copy(), np.zeros(len(values)), np.empty(len(values))
    jumps, (level, spread) = np.zeros(len(values), np.bool_), _outset(values)
    variance = spread**2
    count = run = 0
    for day in range(len(values)):
        scale = max(math.sqrt(variance), least_scale)
        if not math.isnan(values[day]):
            distance = values[day] - level
            side = (distance > CLIP * scale) - (distance < -CLIP * scale)
            run = run + side if run * side > 0 else side
            if abs(run) == _JUMP_DAYS:
                level, distance, run, jumps[day] = values[day], 0.0, 0, True
            distance = min(max(distance, -CLIP * scale), CLIP * scale)
            cleaned[day], deviations[day] = level + distance, distance / scale
            count += 1
            level += _LEVEL_GAIN * distance
            variance += (distance**2 - variance) / min(count + WARM_UP / 2, _SCALE_DAYS)
        scales[day] = max(math.sqrt(variance), least_scale)
    return cleaned, deviations, scales, jumps
