"""One person's candidates: a plan of comparisons, laid over their days."""

import math
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tendsto.catalog import WEEKDAYS, Calendar, Catalog, Measure, unwrap_clock
from tendsto.errors import InputError
from tendsto.history import History
from tendsto.mining.comparisons import SHARES, Comparison, Plan, plan_for
from tendsto.mining.ranking import Ranked
from tendsto.statistics.compiled import Bools, Floats, Ints, Sides, kernel

MIN_DAYS = 21
"""A measure is mined once it has this many values."""

LATELY_DAYS = 120
"""A sentence in the present tense needs values from these last days, that do not gainsay it."""

_LOGGING_MARGIN = 14


@dataclass(frozen=True, slots=True, eq=False)
class Candidates:
    """`sides` and `contrasts` have a row for each comparison, the rest one for each candidate.

    `thresholds[m]` is the value above which measure m counts as high. `days` and `means` hold side
    a, then side b. `weights` sum to one over the candidates that have enough days, and are 0 for
    the others.
    """

    plan: Plan
    end: date
    ranked: Ranked
    thresholds: Floats
    sides: Sides
    contrasts: Floats
    days: Ints
    means: Floats
    differences: Floats
    weights: Floats

    @classmethod
    def of(cls, history: History, catalog: Catalog, calendar: Calendar) -> Self | None:
        """None where no measure has enough days."""
        measures, values = _minable(history, catalog)
        if not measures:
            return None
        events, occurred = _commonest(history, catalog.contexts.max_events)
        plan = plan_for(catalog, measures, events, calendar.weekend)
        ranked = Ranked.of(values)
        thresholds = np.array([_threshold(ranked, m, it) for m, it in enumerate(plan.measures)])
        high = np.subtract(values > thresholds[:, None], values <= thresholds[:, None], dtype=float)
        weekday = (np.arange(history.days) + history.start.weekday()) % 7
        fixed = [
            plan.weekly[:, weekday],
            _dated_sides(history.start, history.days, catalog, calendar),
        ]
        by_event = _event_sides(occurred)
        contrasts = _stack(fixed, [ranked.swings, by_event], np.float64)
        contrasts[plan.slopes] = np.arange(1, history.days + 1)
        sides = _stack(fixed, [high, by_event], np.int8)
        days, means = _summarise(values, sides, plan.tests)
        weights = _weights(plan, days, catalog)
        figures = days, means, means[:, 0] - means[:, 1], weights
        return cls(plan, history.end, ranked, thresholds, sides, contrasts, *figures)

    def measure(self, candidate: int) -> Measure:
        measure: Measure = self.plan.measures[self.plan.tests[candidate, 0]]
        return measure

    def comparison(self, candidate: int) -> Comparison:
        comparison: Comparison = self.plan.comparisons[self.plan.tests[candidate, 1]]
        return comparison

    def sweep(self, candidate: int) -> tuple[Floats, Ints, Sides]:
        """The arguments of the two-sample kernels."""
        m, c, _ = self.plan.tests[candidate].tolist()
        count = self.ranked.counts[m]
        return self.ranked.ascending[m, :count], self.ranked.order[m, :count], self.sides[c]


def _minable(history: History, catalog: Catalog) -> tuple[tuple[str, ...], Floats]:
    counts = history.days - np.isnan(history.values).sum(axis=1)
    ongoing = ~np.isnan(history.values[:, -LATELY_DAYS:]).all(axis=1)
    rows = np.flatnonzero((counts >= MIN_DAYS) & ongoing)
    names = tuple(history.measures[row] for row in rows)
    values = np.ascontiguousarray(history.values[rows], np.float64)
    for name, series in zip(names, values, strict=True):
        if (measure := catalog.measures.get(name)) is None:
            raise InputError(f"the catalogue has no measure {name!r}")
        if measure.style == "clock":
            series[:] = unwrap_clock(series)
        elif measure.ends_cut_short(series):
            series[-1] = np.nan
    return names, values


def _commonest(history: History, most: int) -> tuple[tuple[str, ...], Bools]:
    counts = history.occurred.sum(axis=1).tolist()
    rows = sorted(range(len(counts)), key=lambda row: (-counts[row], history.events[row]))[:most]
    rows = sorted((row for row in rows if counts[row]), key=history.events.__getitem__)
    return tuple(history.events[row] for row in rows), history.occurred[rows]


def _threshold(ranked: Ranked, row: int, measure: Measure) -> float:
    """A round figure that splits the days about in half."""
    ascending, count = ranked.ascending[row], ranked.counts.item(row)
    median: float = ascending.item(count // 2)
    if median == ascending.item(count - 1):  # Nothing lies above it, so split below.
        median = float(ascending[max(np.searchsorted(ascending[:count], median) - 1, 0)])
    spread = ascending.item(count * 3 // 4) - ascending.item(count // 4)
    step = 10.0**-measure.decimals
    if spread > 4 * step:
        power = 10.0 ** math.floor(math.log10(spread / 4))
        step = power * (5 if spread >= 20 * power else 1)
    return round(round(median / step) * step, 9)


@lru_cache(maxsize=64)
def _dated_sides(start: date, length: int, catalog: Catalog, calendar: Calendar) -> Floats:
    """Holidays, the last weeks and the months."""
    dates = np.datetime64(start) + np.arange(length)
    years = range(start.year, dates[-1].item().year + 1)
    holidays = np.array([day for year in years for day in calendar.holidays(year)], dates.dtype)
    working = np.is_busday(dates, [day not in calendar.weekend for day in WEEKDAYS])
    holiday = working * np.where(np.isin(dates, holidays), 1.0, -1.0)

    weeks_back = np.arange(length)[::-1] // 7
    spans = catalog.contexts.recent_weeks
    recent = np.where(weeks_back < np.array([*spans, *sorted(spans)[-1:]])[:, None], 1.0, -1.0)

    months = dates.astype("datetime64[M]").astype(int)
    in_month = months[-1] - months == np.arange(catalog.contexts.months + 1)[:, None]
    return np.vstack([holiday, recent, np.subtract(in_month[:-1], in_month[1:], dtype=float)])


def _event_sides(occurred: Bools) -> Floats:
    """Each event against its absence, then each pair of events on days with only one of them."""
    happened = occurred.astype(float)
    if not len(happened):
        return happened
    pairs = [happened[e] - happened[e + 1 :] for e in range(len(happened) - 1)]
    against_absence = 2 * happened - 1
    # Long before someone's first entry, or after their last, no entry does not mean no event.
    logged = np.flatnonzero(occurred.any(axis=0))
    against_absence[:, : max(logged[0] - _LOGGING_MARGIN, 0)] = 0
    against_absence[:, logged[-1] + _LOGGING_MARGIN + 1 :] = 0
    return np.vstack([against_absence, *pairs])


def _stack(fixed: list[Floats], driven: list[Floats], dtype: DTypeLike) -> NDArray[Any]:
    """The rows in a plan's order: the calendar's, the drivers', and the drivers' a day later."""
    rows: NDArray[Any] = np.concatenate([*fixed, *driven, *driven], dtype=dtype, casting="unsafe")
    later = rows[len(rows) - sum(map(len, driven)) :]
    later[:, 1:] = later[:, :-1]
    later[:, 0] = 0
    return rows


def _weights(plan: Plan, days: Ints, catalog: Catalog) -> Floats:
    """Each share is split among its own candidates. A share with none goes to the others."""
    prior = plan.prior * (days.min(axis=1) >= plan.min_days)
    shares = np.array([catalog.contexts.shares[share] for share in SHARES])
    totals = np.bincount(plan.share, prior, len(SHARES))
    weights: Floats = prior * (shares / np.maximum(totals, 1e-300))[plan.share]
    return weights / max(float(weights.sum()), 1e-300)


@kernel
def _summarise(values: Floats, sides: Sides, tests: Ints) -> tuple[Ints, Floats]:
    days, means = np.empty((len(tests), 2), np.int64), np.empty((len(tests), 2))
    for k in range(len(tests)):
        series, side = values[tests[k, 0]], sides[tests[k, 1]]
        n = m = 0
        total_a = total_b = 0.0
        for day in range(len(series)):
            seen = series[day] == series[day]
            in_a, in_b = seen & (side[day] > 0), seen & (side[day] < 0)
            n, m = n + in_a, m + in_b
            total_a += series[day] if in_a else 0.0
            total_b += series[day] if in_b else 0.0
        days[k, 0], days[k, 1], means[k, 0], means[k, 1] = n, m, total_a / n, total_b / m
    return days, means
