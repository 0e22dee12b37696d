"""A person's measures, sorted once and turned into normal scores."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from tendsto.statistics.compiled import Floats, Ints, kernel

TREND_DAYS = 29
"""Anything slower than this is a trend, and must not pass for a link or a weekly pattern."""

_MOST_MEMORY = 0.97


@dataclass(frozen=True, slots=True, eq=False)
class Ranked:
    """Arrays with a row for each measure.

    The first `counts[m]` entries of `order[m]` are the days with a value, lowest first, and those
    of `ascending[m]` are the values. `scores` are the normal scores of the ranks, NaN in the gaps.
    `swings` are the scores without their weekday means and their trend, 0 in the gaps. `memory`
    is the autocorrelation of the swings (column 0), and of the scores with their trend (column 1).
    """

    values: Floats
    counts: Ints
    order: Ints
    ascending: Floats
    scores: Floats
    swings: Floats
    memory: Floats

    @classmethod
    def of(cls, values: Floats) -> Self:
        """Rank `values[measure, day]`, in which a missing day is NaN."""
        missing = np.isnan(values)
        order = np.where(missing, np.inf, values).argsort()  # Several times quicker without NaN.
        counts = values.shape[1] - missing.sum(axis=1)
        ascending, scores, swings = np.zeros((3, *values.shape))
        memory = np.zeros((len(values), 2))
        _describe(values, counts, order, ascending, scores, swings, memory)
        return cls(values, counts, order, ascending, scores, swings, memory)


@kernel
def _describe(
    values: Floats,
    counts: Ints,
    order: Ints,
    ascending: Floats,
    scores: Floats,
    swings: Floats,
    memory: Floats,
) -> None:
    for m in range(len(values)):
        scores[m].fill(np.nan)
        for k in range(counts[m]):
            ascending[m, k] = values[m, order[m, k]]
        _score(ascending[m], order[m], counts[m], scores[m])
        days = observed_days(scores[m])
        if len(days) < 8:
            continue
        remove_weekday_means(scores[m], days, swings[m])
        memory[m, 1] = long_memory(swings[m], days, 1)
        _remove_trend(days, swings[m])
        fast = _autocorrelation(swings[m], days)
        # Removing a moving mean makes neighbours look less alike than they are.
        fast += (1 + fast) / min(len(days), TREND_DAYS)
        memory[m, 0] = min(max(fast, -0.3), _MOST_MEMORY)


@kernel
def long_memory(residuals: Floats, days: Ints, caution: int) -> float:
    """A cautious autocorrelation, for periods, which suffer the most from one that is too low.

    Each step of `caution` adds the bias of one fitted level, and half a standard error.
    """
    rho, n = _autocorrelation(residuals, days), len(days)
    rho += caution * ((1 + 3 * rho) / n + 0.5 * math.sqrt(max(1 - rho**2, 0.0) / n))
    return min(max(rho, 0.0), _MOST_MEMORY)


@kernel
def _score(ascending: Floats, order: Ints, count: int, scores: Floats) -> None:
    """Van der Waerden's scores. Equal values share the mean of theirs."""
    first, total = 0, 0.0
    for k in range(count):
        total += _normal_quantile((k + 1) / (count + 1))
        if k + 1 == count or ascending[k] != ascending[k + 1]:
            for tied in range(first, k + 1):
                scores[order[tied]] = total / (k + 1 - first)
            first, total = k + 1, 0.0


@kernel
def _normal_quantile(p: float) -> float:
    """Abramowitz and Stegun 26.2.22. Its error of 0.003 is nothing to a score."""
    t = math.sqrt(-2 * math.log(min(p, 1 - p)))
    return math.copysign(t - (2.30753 + 0.27061 * t) / (1 + t * (0.99229 + 0.04481 * t)), p - 0.5)


@kernel
def observed_days(series: Floats) -> Ints:
    days, count = np.empty(len(series), np.int64), 0
    for day in range(len(series)):
        days[count] = day
        count += not math.isnan(series[day])
    return days[:count]


@kernel
def usual_gap(days: Ints) -> int:
    """One for a daily measure, seven for a weekly weighing. Autocorrelation is at this distance."""
    return int((days[-1] - days[0]) // (len(days) - 1))


@kernel
def remove_weekday_means(scores: Floats, days: Ints, out: Floats) -> None:
    totals, counts = np.zeros(7), np.zeros(7)
    for day in days:
        totals[day % 7] += scores[day]
        counts[day % 7] += 1
    for day in days:
        out[day] = scores[day] - totals[day % 7] / counts[day % 7]


@kernel
def _remove_trend(days: Ints, series: Floats) -> None:
    running = np.zeros(len(days) + 1)
    for k in range(len(days)):
        running[k + 1] = running[k] + series[days[k]]
    for k in range(len(days)):
        first = max(min(k - TREND_DAYS // 2, len(days) - TREND_DAYS), 0)
        last = min(first + TREND_DAYS, len(days))
        series[days[k]] -= (running[last] - running[first]) / (last - first)


@kernel
def _autocorrelation(series: Floats, days: Ints) -> float:
    gap, product, energy = usual_gap(days), 0.0, 1e-12
    for k in range(1, len(days)):
        if days[k] - days[k - 1] <= gap:
            before, after = series[days[k - 1]], series[days[k]]
            product += before * after
            energy += (before**2 + after**2) / 2
    return product / energy
