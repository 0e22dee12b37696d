"""The test behind the default gate: does a contrast explain a measure, other things allowed for?

It is a regression of the measure's normal scores with first-order autoregressive errors. Both
sides are whitened (Prais and Winsten 1954, here across gaps), so that a run of similar days counts
for what it is worth. Whatever must not take the credit is projected out of both.
"""

import math
from enum import IntEnum
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from tendsto.mining.ranking import (
    TREND_DAYS,
    Ranked,
    long_memory,
    observed_days,
    remove_weekday_means,
    usual_gap,
)
from tendsto.statistics.compiled import Floats, Ints, kernel

_Singles = NDArray[np.float32]  # Twice as quick, and a z-score needs three digits.
_ZERO = np.float32(0)
_MAX_KNOTS = 16
_MIN_FREEDOM = 10
_LARGE_CHANGE = 0.2  # The share of a measure's variance that a period explains.
_CYCLE_DAYS = 30


class Allow(IntEnum):
    """What a test allows for."""

    TREND = 0
    """For weekly patterns."""
    WEEK = 1
    """For periods."""
    BOTH = 2
    """For links and events, or the weekend and the season would relate everything."""


def z_scores(ranked: Ranked, contrasts: Floats, tests: Ints, given: Ints | None = None) -> Floats:
    """A standard normal statistic for each row `(measure, contrast, Allow)` of `tests`.

    A contrast has a number for each day: positive on side a, negative on side b, 0 to leave the
    day out. The `given` contrasts are allowed for as well. Tests that cannot be made give 0.
    Rows that share a measure and an allowance share their work, if they stand together.

    >>> weekend = np.resize([-1.0, -1, -1, -1, -1, 1, 1], (1, 70))
    >>> sleep = np.random.default_rng(0).normal(420, 30, (1, 70)) + 25 * weekend
    >>> z_scores(Ranked.of(sleep), weekend, np.array([[0, 0, Allow.TREND]])) > 4
    array([ True])
    """
    given = np.empty(0, np.int64) if given is None else given
    background = _background(contrasts.shape[1])
    return _z_scores(ranked.scores, ranked.memory, background, contrasts, tests, given)


@lru_cache(maxsize=16)
def _background(days: int) -> Floats:
    """Seven rows that pick a weekday each, then the tents whose sums draw any slow trend."""
    day = np.arange(days)
    knots = min(max(round(days / TREND_DAYS), 1), _MAX_KNOTS)
    tents = 1 - np.abs(day * knots / max(days - 1, 1) - np.arange(knots + 1)[:, None])
    return np.vstack([day % 7 == np.arange(7)[:, None], tents.clip(0)])


@kernel
def _z_scores(
    scores: Floats, memory: Floats, background: Floats, contrasts: Floats, tests: Ints, given: Ints
) -> Floats:
    z = np.zeros(len(tests))
    start = 0
    while start < len(tests):
        measure, allow, stop = tests[start, 0], tests[start, 2], start + 1
        while stop < len(tests) and tests[stop, 0] == measure and tests[stop, 2] == allow:
            stop += 1
        first = 7 if allow == Allow.TREND.value else 0
        last = 7 if allow == Allow.WEEK.value else len(background)
        rho = memory[measure, int(allow == Allow.WEEK.value)]
        series, others = scores[measure], background[first:last]
        _regress(series, rho, others, contrasts, tests[start:stop], given, z[start:])
        if allow == Allow.WEEK.value:
            # A large change looks like a long memory, and would hide behind it.
            for k in range(start, stop):
                own = _memory_apart_from(series, contrasts[tests[k, 1]])
                if own < rho:
                    _regress(series, own, others, contrasts, tests[k : k + 1], given, z[k:])
        start = stop
    return z


@kernel
def _memory_apart_from(scores: Floats, contrast: Floats) -> float:
    """The autocorrelation that is left once a contrast is fitted, or 1 if it explains little."""
    total = squares = product = count = energy = 0.0
    for day in range(len(scores)):
        seen = scores[day] == scores[day]
        x, y = (contrast[day], scores[day]) if seen else (0.0, 0.0)
        total, squares, product = total + x, squares + x * x, product + x * y
        count, energy = count + seen, energy + y * y
    spread = squares - total**2 / count  # Scores have a mean of zero already.
    if not product**2 > _LARGE_CHANGE * spread * energy > 0:
        return 1.0
    days, residuals = observed_days(scores), scores.copy()
    for day in days:
        residuals[day] -= product / spread * contrast[day]
    remove_weekday_means(residuals, days, residuals)
    return long_memory(residuals, days, 3)  # More, as the contrast was picked for its fit.


@kernel
def _regress(
    scores: Floats,
    rho: float,
    background: Floats,
    contrasts: Floats,
    tests: Ints,
    given: Ints,
    z: Floats,
) -> None:
    days = observed_days(scores)
    n = len(days)
    if n <= _MIN_FREEDOM:
        return
    whitener = _whitener(days, rho)
    basis, rank = np.empty((len(background) + len(given) + 1, n), np.float32), 0
    raw, residual = np.zeros(n + 1, np.float32), np.empty(n, np.float32)
    for k in range(len(background) + len(given)):
        if k < len(background):
            _gather(background[k], days, raw)
        else:
            _gather_contrast(contrasts[given[k - len(background)]], days, raw)
        rank += _direction(raw, whitener, basis, rank, basis[rank])
    _gather(scores, days, raw)
    freedom = n - rank - 1
    if freedom < _MIN_FREEDOM or not _direction(raw, whitener, basis, rank, residual):
        return
    for k in range(len(tests)):
        _gather_contrast(contrasts[tests[k, 1]], days, raw)
        if _direction(raw, whitener, basis, rank, basis[rank]):
            z[k] = _normal_deviate(basis[rank], residual, freedom)
            if tests[k, 2] == Allow.BOTH.value and abs(z[k]) > 2:
                z[k] /= math.sqrt(_shared_rhythm(basis[rank], residual))


@kernel
def _whitener(days: Ints, rho: float) -> _Singles:
    """The weights of each value and of the one before it that leave independent unit noise."""
    weights, usual = np.empty((2, len(days)), np.float32), usual_gap(days)
    weights[0, 0], weights[1, 0] = 1.0, 0.0
    weights[0, 1:] = 1 / math.sqrt(1 - rho**2)
    weights[1, 1:] = -rho / math.sqrt(1 - rho**2)
    for k in range(1, len(days)):
        if days[k] - days[k - 1] > usual:
            carried = max(rho, 0.0) ** ((days[k] - days[k - 1]) / usual)
            weights[0, k] = 1 / math.sqrt(1 - carried**2)
            weights[1, k] = -carried * weights[0, k]
    return weights


@kernel
def _gather(series: Floats, days: Ints, raw: _Singles) -> None:
    """Put the observed days' values after a leading zero, which stands for the day before."""
    for k in range(len(days)):
        raw[k + 1] = series[np.uint64(days[k])]  # Unsigned, to spare the check for wrap-around.


@kernel
def _gather_contrast(contrast: Floats, days: Ints, raw: _Singles) -> None:
    """Also centre the days that take part, so that a is set against b and not against the rest."""
    _gather(contrast, days, raw)
    total, count = _ZERO, 0
    for k in range(len(raw)):
        total += raw[k]
        count += raw[k] != 0
    mean = np.float32(total / max(count, 1))
    for k in range(len(raw)):
        raw[k] -= mean if raw[k] != 0 else _ZERO


@kernel
def _direction(
    raw: _Singles, whitener: _Singles, basis: _Singles, rank: int, out: _Singles
) -> bool:
    """Whiten, project the basis out and scale to length one. False if nothing is left."""
    before = after = _ZERO
    for k in range(len(out)):
        out[k] = whitener[0, k] * raw[k + 1] + whitener[1, k] * raw[k]
        before += out[k] * out[k]
    for row in range(rank):
        overlap = _ZERO
        for k in range(len(out)):
            overlap += basis[row, k] * out[k]
        for k in range(len(out)):
            out[k] -= overlap * basis[row, k]
    for k in range(len(out)):
        after += out[k] * out[k]
    if after <= 1e-6 * before:
        return False
    scale = np.float32(1 / math.sqrt(after))
    for k in range(len(out)):
        out[k] *= scale
    return True


@kernel
def _normal_deviate(x: _Singles, y: _Singles, freedom: int) -> float:
    """The t statistic of two unit vectors' correlation, as a standard normal value."""
    n = len(x)
    r = x_cubes = y_cubes = x_fourths = noise = _ZERO
    for k in range(n):
        r += x[k] * y[k]
        x_cubes += x[k] * x[k] * x[k]
        y_cubes += y[k] * y[k] * y[k]
        x_fourths += x[k] * x[k] * x[k] * x[k]
    for k in range(n):
        term = x[k] * (y[k] - r * x[k])
        noise += term * term
    unexplained = max(1 - float(r) ** 2, 1e-6)

    # Weekends and rare events often scatter more than other days, which is not a shift. The part
    # of the excess that is beyond its own standard error counts against the finding.
    excess = n * float(noise) / unexplained - math.sqrt(2 * max(float(x_fourths) - 1 / n, 0.0))
    t_squared = freedom * float(r) ** 2 / unexplained / max(excess, 1.0)

    # Hill's (1970) transformation of Student's t. The autocorrelation was estimated too, which
    # widens the tails about as much as losing a third of the degrees of freedom.
    degrees = freedom * 2 / 3
    w = (degrees - 0.5) * math.log1p(t_squared / degrees)
    z = math.sqrt(w) * (1 + (w + 3) / (48 * (degrees - 0.5) ** 2))

    # A few days set against a measure that is mostly one value give a long tail. Wilson and
    # Hilferty's cube root takes it in.
    skew = float(x_cubes * y_cubes) * math.sqrt(n) * math.copysign(1.0, r)
    if skew > 1e-3:
        z = min(z, 6 / skew * ((1 + skew * z / 2) ** (1 / 3) - 1) + skew / 6)
    return math.copysign(z, r)


@kernel
def _shared_rhythm(x: _Singles, y: _Singles) -> float:
    """Bartlett's factor on the variance, for what whitening leaves: two monthly cycles, say."""
    factor = 1.0
    for lag in range(1, min(_CYCLE_DAYS, len(x) // 4) + 1):
        of_x = of_y = _ZERO
        later_x, later_y = x[lag:], y[lag:]
        for k in range(len(later_x)):
            of_x += x[k] * later_x[k]
            of_y += y[k] * later_y[k]
        factor += 2 * float(of_x * of_y)
    return max(factor, 1.0)


@kernel
def two_sided_p(z: Floats) -> Floats:
    p = np.empty(len(z))
    for k in range(len(z)):
        p[k] = math.erfc(abs(z[k]) / math.sqrt(2))
    return p
