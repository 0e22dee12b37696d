"""Whitening by the Kalman filter, so that a run of similar days counts for what it is worth.

A measure is a level that wanders, a rhythm of the week, a part that carries over from day to day,
and noise (Harvey 1989). The filter forecasts each day from those before it. Passing regressors
through the same filter turns least squares on its errors into generalised least squares (de Jong
1991). Nothing is revised by later days, so what was true of a day stays true of it.

How much wanders and carries over is chosen among `MODELS`, by how well each has forecast so far.
"""

import math

import numpy as np
from numpy.typing import NDArray

from tendsto.statistics.compiled import Bools, Floats, Ints, kernel, leaf, subkernel

Singles = NDArray[np.float32]  # Twice as quick, and a z-score needs three digits.

AUTOCORRELATION, CARRIED, NOISE, WANDER = range(4)
DIFFUSE = 1e4
"""The variance of a level of which nothing is known."""

_WEEKEND_VARIANCE, _WEEKDAY_VARIANCE = 2.0, 0.5
_STATES = 9  # The level, the carried part, and seven weekdays.
_CHOOSE_EVERY = 7
_LIKELIHOOD_MEMORY = 1 - 1 / 365


def _model(autocorrelation: float, noise: float, wander: float) -> list[float]:
    """The variances of the three parts, scaled so that a settled forecast's error has variance 1.

    `noise` is the share of the stationary variance that does not carry over.
    """
    carried = (1 - noise) * (1 - autocorrelation**2)
    level = cross = part = error = 1.0
    for _ in range(300):
        level, cross = level + wander, cross * autocorrelation
        part = part * autocorrelation**2 + carried
        a, b = level + cross, cross + part
        error = a + b + noise
        level, cross, part = level - a * a / error, cross - a * b / error, part - b * b / error
    return [autocorrelation, carried / error, noise / error, wander / error]


MODELS = np.array(
    [
        *(_model(rho, 0.0, 0.001) for rho in (0.25, -0.2, 0.0, 0.45, 0.65, 0.8, 0.92)),
        _model(0.9, 0.5, 0.001),
        _model(0.85, 0.2, 0.001),
        _model(0.1, 0.0, 0.03),
        _model(0.0, 0.0, 0.4),
    ]
)
"""A row of `AUTOCORRELATION` and the three variances for each. The first serves until a choice."""
_LOG_PRIORS = np.array([0.0, -1.5, -0.5, 0.0, 0.0, -0.5, -1.0, -1.0, -1.0, -1.0, -1.0])
_RESTLESS = np.array([0.0, 0.0, 0.0, 0.0, 0.0, 2.0, 10.0, 0.0, 8.0, 14.0, 16.0])
"""Twice the log odds against each model, where it would explain away a change of level."""

# The rows of a bank, which runs every model at once on a series y and a regressor x.
(
    _LEVEL_VARIANCE,
    _PART_VARIANCE,
    _CROSS,
    _Y_LEVEL,
    _Y_PART,
    _X_LEVEL,
    _X_PART,
    _YY,
    _XY,
    _XX,
    _PRECISIONS,
) = range(11)
_BY_FIELD = np.ascontiguousarray(MODELS.T)


@subkernel
def _new_bank() -> Floats:
    bank = np.zeros((_PRECISIONS + 1, len(MODELS)))
    for m in range(len(MODELS)):
        bank[_PART_VARIANCE, m] = MODELS[m, CARRIED] / (1 - MODELS[m, AUTOCORRELATION] ** 2)
        bank[_YY, m], bank[_PRECISIONS, m] = 1e-300, 1.0
    return bank


@leaf
def _run_bank(
    bank: Floats, days: Ints, y: Floats, x: Floats, jumps: Bools, start: int, stop: int, calm: bool
) -> None:
    """Take these rows.

    A `calm` bank leaves out the slight wander that lets a level follow a trend.
    """
    for k in range(start, stop):
        for _ in range(days[k] - days[k - 1] if k else 0):
            for m in range(len(MODELS)):
                rho, wander = _BY_FIELD[AUTOCORRELATION, m], _BY_FIELD[WANDER, m]
                bank[_Y_PART, m] *= rho
                bank[_X_PART, m] *= rho
                bank[_CROSS, m] *= rho
                bank[_LEVEL_VARIANCE, m] += 0.0 if calm and wander < 0.01 else wander
                bank[_PART_VARIANCE, m] = bank[_PART_VARIANCE, m] * rho**2 + _BY_FIELD[CARRIED, m]
        for m in range(len(MODELS) if k == 0 or jumps[k] else 0):
            bank[_Y_LEVEL, m] = y[k]
            bank[_LEVEL_VARIANCE, m] += DIFFUSE
        for m in range(len(MODELS)):
            a, b = (
                bank[_LEVEL_VARIANCE, m] + bank[_CROSS, m],
                bank[_CROSS, m] + bank[_PART_VARIANCE, m],
            )
            precision = 1 / (a + b + _BY_FIELD[NOISE, m])
            of_y = y[k] - bank[_Y_LEVEL, m] - bank[_Y_PART, m]
            of_x = x[k] - bank[_X_LEVEL, m] - bank[_X_PART, m]
            bank[_Y_LEVEL, m] += a * precision * of_y
            bank[_Y_PART, m] += b * precision * of_y
            bank[_X_LEVEL, m] += a * precision * of_x
            bank[_X_PART, m] += b * precision * of_x
            bank[_LEVEL_VARIANCE, m] -= a * a * precision
            bank[_PART_VARIANCE, m] -= b * b * precision
            bank[_CROSS, m] -= a * b * precision
            bank[_YY, m] += of_y * of_y * precision
            bank[_XY, m] += of_x * of_y * precision
            bank[_XX, m] += of_x * of_x * precision
            bank[_PRECISIONS, m] *= precision


@kernel
def choose_models(days: Ints, values: Floats, jumps: Bools) -> Ints:
    """For each value, the row of `MODELS` that had the greatest likelihood some values before."""
    bank, logs, chosen = _new_bank(), np.zeros(len(MODELS)), np.empty(len(days), np.int64)
    best, count, kept = 0, -1.0, _LIKELIHOOD_MEMORY**_CHOOSE_EVERY
    for start in range(0, len(days), _CHOOSE_EVERY):
        stop = min(start + _CHOOSE_EVERY, len(days))
        for k in range(start, stop):
            chosen[k] = best
        _run_bank(bank, days, values, values, jumps, start, stop, count < -1)
        most, count = -np.inf, count + stop - start
        for m in range(len(MODELS)):
            logs[m] += math.log(bank[_PRECISIONS, m])
            score = _LOG_PRIORS[m] + (logs[m] - count * math.log(bank[_YY, m])) / 2
            if score > most:
                best, most = m, score
            bank[_PRECISIONS, m], bank[_YY, m], logs[m] = 1.0, bank[_YY, m] * kept, logs[m] * kept
        count *= kept
    return chosen


@subkernel
def likelihood_ratio(days: Ints, values: Floats, regressor: Floats) -> tuple[float, float, float]:
    """Twice the log likelihood ratio of a regressor to none, and its coefficient and error.

    Each side has the model that suits it best.
    """
    bank, no_jumps = _new_bank(), np.zeros(len(days), np.bool_)
    _run_bank(bank, days, values, regressor, no_jumps, len(days) * 0, len(days), len(days) > 0)
    freedom = len(days) - 4
    without, best, effect, error = -np.inf, -np.inf, 0.0, 0.0
    for m in range(len(MODELS)):
        yy, xy, xx = bank[_YY, m], bank[_XY, m], bank[_XX, m]
        left, fixed = max(yy - xy**2 / xx, 1e-9 * yy), math.log(bank[_PRECISIONS, m]) - _RESTLESS[m]
        without = max(without, fixed - freedom * math.log(yy))
        if fixed - freedom * math.log(left) > best:
            best = fixed - freedom * math.log(left)
            effect, error = xy / xx, math.sqrt(left / freedom / xx)
    return best - without, effect, error


@kernel
def whiten(
    columns: Singles, days: Ints, models: Ints, jumps: Bools, weekend: Floats, with_weekdays: bool
) -> Floats:
    """Replace `columns[k]`, the values on `days[k]`, by their standardised forecast errors.

    `weekend` is 1 for each day off among the first seven days. `with_weekdays`, the forecast learns
    a rhythm of the week, so that no column gets credit for it. Returns each forecast's variance.
    """
    states = _STATES if with_weekdays else 2
    covariance, shared = np.zeros((_STATES, _STATES)), np.zeros(_STATES)
    if with_weekdays:
        for i in range(7):
            for j in range(7):
                covariance[2 + i, 2 + j] = _WEEKEND_VARIANCE * weekend[i] * weekend[j]
            covariance[2 + i, 2 + i] += _WEEKDAY_VARIANCE
    covariance[0, 0], covariance[1, 1] = DIFFUSE, 1.0
    width = columns.shape[1]
    means, variances = np.zeros((_STATES, width), np.float32), np.empty(len(days))
    for k in range(len(days)):
        day, row = days[k], columns[k]
        model, gap = MODELS[models[k]], day - days[k - 1] if k else 1
        rho = model[AUTOCORRELATION] ** gap
        for i in range(states):
            covariance[1, i] *= rho
            covariance[i, 1] *= rho
        covariance[0, 0] += model[WANDER] * gap + DIFFUSE * jumps[k]
        covariance[1, 1] += model[CARRIED] * (1 - rho**2) / (1 - model[AUTOCORRELATION] ** 2)
        today = 2 + day % 7
        for i in range(states):
            shared[i] = covariance[0, i] + covariance[1, i] + covariance[today, i]
        variances[k] = shared[0] + shared[1] + shared[today] + model[NOISE]
        inverse, decay = 1 / variances[k], np.float32(rho)
        for c in range(width):
            means[1, c] *= decay
            row[c] -= means[0, c] + means[1, c] + means[today, c]
        for i in range(states):
            gain = shared[i] * inverse
            for j in range(states):
                covariance[i, j] -= gain * shared[j]
            for c in range(width):
                means[i, c] += np.float32(gain) * row[c]
        scale = np.float32(math.sqrt(inverse))
        for c in range(width):
            row[c] *= scale
    return variances
