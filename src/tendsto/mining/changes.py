"""When a measure's level changed, in a step or steadily, and by how much.

At each weekly look, the best step and the best bend in the last half year are found by least
squares. The better is then weighed by a likelihood ratio against no change, with both sides free to
choose how much the measure carries over and wanders. So a slow swing is not taken for a change.
Both sides see the values without their skew, or a few high days would hide a fall and fake a rise.
"""

import math
from typing import NamedTuple

import numpy as np

from tendsto.statistics.compiled import Floats, Ints, kernel, subkernel
from tendsto.statistics.kalman import likelihood_ratio
from tendsto.statistics.regression import two_sided_p

STEP, DRIFT = 1, 2
WINDOW_DAYS = 182
FEWEST_VALUES = 10
"""On each side of a step, and in all of a drift."""

_TRIES = 40.0
"""How many independent tests the search over dates counts for."""
_SCREEN_T = 4.0
"""No change is ever confirmed under this z-score. A rough t is held to a share of it."""
_FIRST_SCREEN = 0.75
_SKEW_TO_POWER, _MOST_BENT = 0.9, 0.9
_UNDONE_SHARE = 0.4
_STEP_PREFERENCE = 4.0


class Shape(NamedTuple):
    """A `STEP` or `DRIFT`, or 0 for none, that begins at a `row` of the values.

    `effect` is the step, or the drift's whole rise. `z` is the root of twice the log likelihood
    ratio.
    """

    kind: int
    row: int
    effect: float
    error: float
    z: float


SEARCH = np.dtype(
    [
        ("kind", "i8"),  # The `Shape` that was found last, among the values from row `first` on.
        ("row", "i8"),
        ("effect", "f8"),
        ("error", "f8"),
        ("first", "i8"),
        ("look", "i8"),  # At which it was found.
        ("ended", "i8"),  # The look at which it was seen to be undone, or 0.
        ("p_value", "f8"),
        ("start", "i8"),  # The first row that the next look takes.
    ]
)
Searches = np.ndarray[tuple[int], np.dtype[np.void]]
"""The search for a change in each measure. It is all zeros before any look."""


class Limits(NamedTuple):
    """A change must be of the size `least`, and have lasted `fewest_days`.

    After a drift, no other is sought for `rest` days.
    """

    least: float
    fewest_days: int
    rest: int


@kernel
def search_on(
    days: Ints, values: Floats, looks: Ints, stops: Ints, rates: Floats, limits: Limits, it: np.void
) -> None:
    """Take a search through these `looks`, each of which sees the values up to its `stops`.

    `rates[look, kind - 1]` is the p-value that confirms.
    """
    for look in looks:
        stop = stops[look]
        if it["kind"] and not it["ended"]:
            if _undone(it["effect"], values[it["first"] : stop], it["row"] - it["first"]):
                it["ended"], it["start"] = look, max(stop - FEWEST_VALUES, it["row"])
            if it["kind"] == DRIFT and days[stop - 1] <= days[stops[it["look"]] - 1] + limits.rest:
                continue
        while it["start"] < stop and days[it["start"]] <= days[stop - 1] - WINDOW_DAYS:
            it["start"] += 1
        start = it["start"]
        if stop - start < 2 * FEWEST_VALUES or max(rates[look, 0], rates[look, 1]) <= 0:
            continue
        new = best_shape(days[start:stop], values[start:stop], limits.fewest_days, _SCREEN_T)
        p = _TRIES * two_sided_p(new.z)
        stands = new.kind and p <= rates[look, new.kind - 1] and abs(new.effect) >= limits.least
        if stands and not _undone(new.effect, values[start:stop], new.row):
            it["kind"], it["row"], it["first"] = new.kind, start + new.row, start
            it["effect"], it["error"], it["p_value"] = new.effect, new.error, p
            it["look"], it["ended"] = look, 0
            it["start"] = it["row"] if new.kind == STEP else stop


@subkernel
def _undone(effect: float, values: Floats, split: int) -> bool:
    """Whether the last fortnight's values lie much nearer the old level than the new."""
    before = _mean(values[: max(split, FEWEST_VALUES // 2)])
    lately = _mean(values[max(split, len(values) - 14) :])
    return (lately - before) / effect < _UNDONE_SHARE


@subkernel
def _mean(values: Floats) -> float:
    total = 0.0
    for k in range(len(values)):
        total += values[k]
    return total / len(values)


@kernel
def best_shape(days: Ints, values: Floats, fewest_days: int, screen: float) -> Shape:
    """The likeliest change. None if it is too young to judge, or its z-score is under `screen`."""
    plain = _without_weekdays(days, values)
    row, gain = _best_step(plain, 0.0)
    if max(gain, _best_bend(days, plain)[1]) < (_FIRST_SCREEN * screen) ** 2 * _variance(plain):
        return Shape(0, 0, 0.0, 0.0, 0.0)
    level = _without_weekdays(days, _without_skew(values, row))
    row, gain = _best_step(level, 0.0)
    bend, bend_gain = _best_bend(days, level)
    best, pattern = Shape(0, 0, 0.0, 0.0, 0.0), np.empty(len(days))
    for kind in range(STEP, DRIFT + 1):
        if kind == DRIFT:
            if bend_gain <= gain:
                break
            row, gain = bend, bend_gain
        _draw(days, kind, row, pattern)
        t, rho = _rough_t(level, pattern, gain)
        if t < _FIRST_SCREEN * screen:
            continue
        if kind == STEP and rho > 0.2:
            row = _best_step(level, rho)[0]
            _draw(days, kind, row, pattern)
        ratio = likelihood_ratio(days, level, pattern)[0]
        if ratio > best.z**2 + _STEP_PREFERENCE * best.kind and ratio > screen**2:
            _, effect, error = likelihood_ratio(days, plain, pattern)
            best = Shape(kind, row, effect, error, math.sqrt(ratio))
    young = len(days) - best.row < FEWEST_VALUES or days[-1] - days[best.row] + 1 < fewest_days
    return Shape(0, 0, 0.0, 0.0, 0.0) if young else best


@subkernel
def _variance(centred: Floats) -> float:
    total = 1e-300
    for k in range(len(centred)):
        total += centred[k] ** 2
    return total / len(centred)


@subkernel
def _without_skew(values: Floats, split: int) -> Floats:
    """Yeo and Johnson's (2000) transformation, with its power from the skew on each side."""
    n, mean = len(values), _mean(values)
    before, after = _mean(values[:split]), _mean(values[split:])
    total = squares = cubes = 1e-100
    for k in range(n):
        residual = values[k] - (before if k < split else after)
        total += (values[k] - mean) ** 2
        squares, cubes = squares + residual**2, cubes + residual**3
    skew = cubes / n / (squares / n) ** 1.5 * n / (n + 2 * FEWEST_VALUES)
    bent, deviation = min(max(_SKEW_TO_POWER * skew, -_MOST_BENT), _MOST_BENT), (total / n) ** 0.5
    even = np.empty(n)
    for k in range(n):
        z = (values[k] - mean) / deviation
        power = 1 - bent if z > 0 else 1 + bent
        even[k] = math.copysign(((1 + abs(z)) ** power - 1) / power, z)
    return even


@subkernel
def _without_weekdays(days: Ints, values: Floats) -> Floats:
    """Also centred. With few weeks a weekday's mean is mostly noise, so only part is taken out."""
    totals, counts, level, mean = np.zeros(7), np.zeros(7), np.empty(len(days)), _mean(values)
    for k in range(len(days)):
        totals[days[k] % 7] += values[k] - mean
        counts[days[k] % 7] += 1
    for k in range(len(days)):
        level[k] = values[k] - mean - totals[days[k] % 7] / (counts[days[k] % 7] + 4)
    return level


@subkernel
def _best_step(level: Floats, rho: float) -> tuple[int, float]:
    """The row at which a step explains the most, with this autocorrelation, and the squares."""
    n, kept = len(level), 1 - rho
    mean = (level[-1] - level[0] + kept * (_mean(level) * n - level[-1])) / (n - 1)
    best, most, later = FEWEST_VALUES, 0.0, 0.0
    for k in range(n - 1, FEWEST_VALUES - 1, -1):
        fresh, count = level[k] - rho * level[k - 1] - mean, n - 1 - k
        spread = 1 + kept**2 * count - (1 + kept * count) ** 2 / (n - 1)
        gain = (fresh + kept * later) ** 2 / spread
        if gain > most and count > 1:
            best, most = k, gain
        later += fresh
    return best, most


@subkernel
def _best_bend(days: Ints, level: Floats) -> tuple[int, float]:
    """The row from which a straight slope explains the most, and the squares that it explains."""
    n, mean, best, most = len(days), _mean(level), 0, 0.0
    later = product = total = squares = 0.0
    for k in range(n - 2, -1, -1):
        count, gap = n - 1 - k, days[k + 1] - days[k]
        later += level[k + 1] - mean
        product, squares = product + gap * later, squares + gap * (2 * total + gap * count)
        total += gap * count
        gain = product**2 / (squares - total**2 / n)
        if gain > most:
            best, most = k, gain
    return best, most


@subkernel
def _draw(days: Ints, kind: int, row: int, pattern: Floats) -> None:
    """A change of size 1."""
    for k in range(len(days)):
        slope = max(days[k] - days[row], 0) / max(days[-1] - days[row], 1)
        pattern[k] = slope if kind == DRIFT else k >= row


@subkernel
def _rough_t(level: Floats, pattern: Floats, gain: float) -> tuple[float, float]:
    """A t statistic that allows for the residuals' autocorrelation, and that autocorrelation."""
    centre, mean = _mean(pattern), _mean(level)
    xx = xy = 1e-300
    for k in range(len(level)):
        xx, xy = xx + (pattern[k] - centre) ** 2, xy + (pattern[k] - centre) * level[k]
    squares = neighbours = 1e-300
    for k in range(1, len(level)):
        before = level[k - 1] - mean - xy / xx * (pattern[k - 1] - centre)
        residual = level[k] - mean - xy / xx * (pattern[k] - centre)
        squares, neighbours = squares + residual**2, neighbours + residual * before
    rho = min(max(neighbours / squares, 0.0), 0.95)
    return math.sqrt(gain * len(level) / squares * (1 - rho) / (1 + rho)), rho
