"""A series with its wild days pulled in, each judged only by the days before it.

This is Huber's psi function around an exponentially weighted level and scale (Gelper, Fried and
Croux 2010). A 60,000-step day then counts as a very active one, and no more.
"""

import math
from typing import NamedTuple

import numpy as np

from tendsto.statistics.compiled import Bools, Floats, kernel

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
    days = len(values)
    out = Cleaned(values.copy(), np.zeros(days), np.empty(days), np.zeros(days, np.bool_))
    first = sorted(values[~np.isnan(values)][:WARM_UP].tolist()) or [0.0]
    level = (first[len(first) // 2] + first[(len(first) - 1) // 2]) / 2
    # The third quartile, and not the median: a weekend or a run of ties must not look wild.
    spread = sorted([abs(value - level) for value in first])[len(first) * 3 // 4] / 1.15
    _track(values, level, spread**2, least_scale, *out)
    return out


@kernel
def _track(
    values: Floats,
    level: float,
    variance: float,
    least_scale: float,
    cleaned: Floats,
    deviations: Floats,
    scales: Floats,
    jumps: Bools,
) -> None:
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
