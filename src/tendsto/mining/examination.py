"""Test all of a person's candidates, look by look, within the error budget."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from tendsto.catalog import WEEKDAYS
from tendsto.catalog.contexts import Share
from tendsto.findings.budget import CHANGE_RATE, SINGLE_LOOK, error_rate
from tendsto.mining.candidates import Candidates
from tendsto.mining.comparisons import SHARES
from tendsto.mining.fits import WEEKLY, Trial
from tendsto.mining.life import LIFE, Lives, Looks, Rules, follow
from tendsto.population import Population, Priors
from tendsto.statistics.cleaning import WARM_UP
from tendsto.statistics.compiled import Bools, Floats, Ints, kernel
from tendsto.statistics.kalman import Singles, choose_models, whiten

MIN_DAYS = 21
"""Nothing is confirmed of a measure until it has this many values."""
LATELY_DAYS = 120
"""A sentence in the present tense needs values from these last days, that do not gainsay it."""
DAILY_LOOKS = 56
"""A newcomer is looked at after each of so many days, and from then on after each Sunday."""

UNEQUAL_Z = 2.0
"""Two sides are recorded unequally where their shares of days with a value differ by this z."""
_TRIMMING_BIAS = 1.65
"""To drop a normal variable's lowest share q adds about this times q to its mean (Lee 2009)."""

_WHOLE_PERSON: tuple[Share, ...] = ("recent", "month", "rule")


@dataclass(frozen=True, eq=False)
class Examination:
    """`lives` has a row for each candidate.

    `rates[look, candidate]` is the p-value that it needed, and `spent[look, measure]` the error
    rate of the whole look. `period_rates[look, measure]` is what one unit of a period's share gets.
    """

    candidates: Candidates
    priors: Priors
    looks: Ints
    rates: Floats
    spent: Floats
    period_rates: Floats
    lives: Lives

    @classmethod
    def of(
        cls,
        candidates: Candidates,
        population: Population,
        *,
        once: bool = False,
        rules: Rules = Rules(),  # noqa: B008
    ) -> Self:
        """With `once` there is a single look, after the last day."""
        plan, days = candidates.plan, np.arange(candidates.days)
        due = (days < DAILY_LOOKS) | (candidates.weekdays == 6)
        looks = days[-1:] if once else days[due & (days >= WARM_UP - 1)]
        priors = population.priors(plan.pooled_ids, plan.groups)
        known = ~np.isnan(candidates.values)
        counts = known.cumsum(axis=1)[:, looks].T
        spans = looks[:, None] + 1 - np.array([it[0] for it in candidates.known_days], int)
        spent = np.where(counts >= MIN_DAYS, SINGLE_LOOK if once else error_rate(spans), 0.0)
        weights, period_weights = _weights(candidates, priors, looks, counts >= WARM_UP)
        rates = weights * spent[:, plan.tests[:, 0]]

        lives = np.zeros(len(plan.ids), LIFE)
        days_off = [WEEKDAYS[day] in candidates.calendar.weekend for day in range(7)]
        weekend = np.roll(days_off, -candidates.start.weekday()).astype(float)
        for row, span in enumerate(plan.spans):
            trial, schedule = _prepare(candidates, row, priors, looks, rates, weekend)
            follow(trial, schedule, rules, lives[span])
        return cls(
            candidates,
            priors,
            looks,
            rates,
            spent,
            period_weights * np.maximum(spent, CHANGE_RATE * (spent > 0)),
            lives,
        )


def _weights(
    candidates: Candidates, priors: Priors, looks: Ints, warm: Bools
) -> tuple[Floats, Floats]:
    """Each share is split among those of its candidates that can be tested at a look.

    A share with none goes to the others. Candidates on which the population model has learned
    enough pool their weights, and share them out by how often they prove true.
    """
    plan, shares = candidates.plan, candidates.catalog.contexts.shares
    ready = (candidates.regressors > 0).cumsum(axis=0, dtype=np.int32)[looks][:, plan.tests[:, 1]]
    prior = plan.prior * (
        warm[:, plan.tests[:, 0]] & ((ready >= plan.min_days) | (plan.sort == WEEKLY))
    )
    totals = prior @ (plan.share[:, None] == np.arange(len(SHARES)))
    split = np.array([shares[share] for share in SHARES]) / np.maximum(totals, 1e-300)
    weights = prior * split[:, plan.share]
    if priors.merit.any():
        merit = (weights > 0) * priors.merit
        pooled = (weights * (merit > 0)).sum(axis=1, keepdims=True)
        learned = pooled * merit / np.maximum(merit.sum(axis=1, keepdims=True), 1e-300)
        weights = np.where(merit > 0, learned, weights)
    whole = weights.sum(axis=1, keepdims=True) + sum(shares[it] for it in _WHOLE_PERSON) + 1e-300
    return weights / whole, warm / np.maximum(warm.sum(axis=1, keepdims=True), 1) / whole


def _prepare(
    candidates: Candidates, row: int, priors: Priors, looks: Ints, rates: Floats, weekend: Floats
) -> tuple[Trial, Looks]:
    """Whiten one measure with its candidates' regressors."""
    plan, cleaned, span = candidates.plan, candidates.cleaned[row], candidates.plan.spans[row]
    days, sorts = candidates.known_days[row], plan.sort[span]
    values, jumps = cleaned.values[days], cleaned.jumps[days]
    everyday = candidates.regressors.take(plan.tests[span, 1], axis=1)
    raw, models = everyday.take(days, axis=0), choose_models(days, values, jumps)
    weekly, outcome = plan.weekly, (values - values[0]).astype(np.float32)[:, None]
    blocks = [
        np.concatenate([part, outcome], axis=1) for part in (raw[:, :weekly], raw[:, weekly:])
    ]
    plain = whiten(blocks[0], days, models, jumps, weekend, False)
    adjusted = whiten(blocks[1], days, models, jumps, weekend, True)
    told = 1.0 * (plain < 100)  # A forecast that knew nothing of the level tests nothing.
    trial = Trial(
        days // 7,
        values,
        raw,
        np.concatenate([block[:, :-1] for block in blocks], axis=1),
        np.array([block[:, -1] for block in blocks]),
        np.array([told, told * plain / adjusted]),
        sorts,
        plan.min_days[span],
        priors.table[span],
        priors.merit[span] > 0,
        plan.measures[row].least,
    )
    back = np.array([[0], [candidates.catalog.contexts.days], [LATELY_DAYS]])
    stops, starts, lately = days.searchsorted(looks - back, side="right")
    bias = _recording_bias(cleaned.values, everyday, np.flatnonzero(plan.yes_or_no[span]), looks)
    own_rates = np.ascontiguousarray(rates[:, span])
    return trial, Looks(looks, stops, starts, lately, cleaned.scales[looks], own_rates, bias)


@kernel
def _recording_bias(values: Floats, regressors: Singles, tested: Ints, looks: Ints) -> Floats:
    """What the missing days could hide, if the side that has more of them left out its extremes."""
    bias = np.zeros((len(looks), regressors.shape[1]))
    days_a, known_a = np.zeros(len(tested)), np.zeros(len(tested))
    days = known = look = 0
    last = -100
    for day in range(looks[-1] + 1 if len(looks) else 0):
        seen = not math.isnan(values[day])
        last = day if seen else last
        if day - last < 7:  # A long gap hides both sides alike.
            days, known = days + 1, known + seen
            for i in range(len(tested)):
                on_a = regressors[day, tested[i]]
                days_a[i], known_a[i] = days_a[i] + on_a, known_a[i] + on_a * seen
        if day == looks[look]:
            for i in range(len(tested) if known < days else 0):
                short = shortfall(known_a[i], days_a[i], known - known_a[i], days - days_a[i])
                bias[look, tested[i]] = _TRIMMING_BIAS * abs(short)
            look += 1
    return bias


@kernel
def shortfall(known_a: float, days_a: float, known_b: float, days_b: float) -> float:
    """By what share side a (positive) or b is recorded less than the other. 0 if within chance.

    >>> shortfall(30, 60, 140, 140), shortfall(52, 60, 128, 140)
    (0.5, 0.0)
    """
    if min(days_a, days_b) < 1:
        return 0.0
    a, b, both = known_a / days_a, known_b / days_b, (known_a + known_b) / (days_a + days_b)
    if (a - b) ** 2 <= UNEQUAL_Z**2 * both * (1 - both) * (1 / days_a + 1 / days_b):
        return 0.0
    return (b - a) / max(a, b)
