"""Which tendencies and rules may be claimed. Descriptions of a week need no test."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tendsto.mining.gates import step_up
from tendsto.mining.ranking import Ranked
from tendsto.mining.regression import Allow, two_sided_p, z_scores
from tendsto.statistics.compiled import Floats, Ints, kernel
from tendsto.summaries.diary import Diary
from tendsto.summaries.rules import Rule, Search, find_rules, weeks_of
from tendsto.summaries.summary import Facts

ERROR_RATES = {28: 0.004, 120: 0.015}
"""The error rate allowed to each type, by the days that it looks at. In between it is a line.

As with insights, chance has a new try every day, and few days change the most between tries.
"""
MIN_WEEKDAYS = 4
"""A weekday is tested once it has this many values."""


class Tendency(NamedTuple):
    """The measure in `row` is higher (`sign` 1) or lower (-1) on one `column` of the weeks."""

    row: int
    column: int
    sign: int
    facts: Facts


def weekday_tendencies(diary: Diary) -> list[Tendency]:
    """The weekdays that differ from the others, by the test that insights pass.

    It allows for autocorrelation and trend, and the false discovery rate is controlled over all of
    the person's measures and weekdays.
    """
    counts = (diary.levels >= 0).reshape(len(diary.series), -1, 7).sum(axis=1)
    rows, columns = np.nonzero(counts >= MIN_WEEKDAYS)
    if not len(rows):
        return []
    tests = np.column_stack([rows, columns, np.full(len(rows), Allow.TREND)])
    z = z_scores(Ranked.of(diary.values), _weekday_contrasts(len(diary.dates)), tests)
    p, allowed = two_sided_p(z), _error_rate(diary.last - diary.first + 1)
    order = np.argsort(p)[: np.count_nonzero(p <= allowed)].tolist()
    q_values = step_up((p[order] * len(p)).tolist())
    return [
        Tendency(int(rows[k]), int(columns[k]), 1 if z[k] > 0 else -1, _facts(float(p[k]), q))
        for k, q in zip(order, q_values, strict=True)
        if q <= allowed
    ]


def tested_rules(diary: Diary, search: Search, scopes: list[range]) -> Iterator[tuple[Rule, Facts]]:
    """The rules whose outcome beats its base rate by more than chance, with their p and q.

    The error rate is split evenly among the forms, and within each among the rules that had
    enough days to be found (Bonferroni). A second condition must be needed.
    """
    rules, tried = find_rules(diary, search, scopes)
    allowed = _error_rate(scopes[0].stop - max(scopes[0].start, diary.first))
    passed = set()
    for rule in sorted(rules, key=lambda rule: len(rule.conditions)):
        if any((item, rule.outcome, rule.scope) in passed for item in rule.conditions):
            continue
        rivals = tried[rule.form] * len(tried)
        p = excess_p(rule.hits, rule.total, rule.base, rule.examined)
        if p * rivals <= allowed and (p := max(p, _explained_p(rule, diary))) * rivals <= allowed:
            passed.add((*rule.conditions, rule.outcome, rule.scope))
            yield rule, _facts(p, p * rivals)


@lru_cache(maxsize=1024)
def _error_rate(days: int) -> float:
    return float(np.interp(days, list(ERROR_RATES), list(ERROR_RATES.values())))


def _explained_p(rule: Rule, diary: Diary) -> float:
    """The p-value of a rule against the duller things that could be behind it."""
    days, before, after = rule.evidence(diary)
    met, happened = rule.meets(before), after == rule.outcome.level
    held = weeks_of(days[(met == 1) & happened].tolist())
    if held < max(round(rule.search.support * weeks_of(days.tolist())), 2):
        return 1.0  # One unusual week is not a rule.
    if rule.form != "own":
        return _link_p(rule, diary, days + rule.search.lag, met)
    if rule.outcome not in rule.conditions:
        return 0.0
    # Most measures stay where they are. That is a rule only on a weekday that it is special to.
    _, before, after = rule.evidence(diary, range(diary.last))
    stays = after[rule.meets(before) == 1] == rule.outcome.level
    return excess_p(rule.hits, rule.total, int(stays.sum()), len(stays))


def _link_p(rule: Rule, diary: Diary, days: Ints, met: Ints) -> float:
    """Two measures also move together through the weekend, a season or their own inertia."""
    levels = diary.levels[[rule.outcome.row]]
    outcome = np.where(levels < 0, np.nan, levels == rule.outcome.level)
    contrast = np.zeros_like(outcome)
    contrast[0, days] = 2 * met - 1
    z = z_scores(Ranked.of(outcome), contrast, np.array([[0, 0, Allow.BOTH]]))
    return float(two_sided_p(z)[0]) / 2 if z[0] > 0 else 1.0


@kernel
def excess_p(hits: int, total: int, base: int, examined: int) -> float:
    """Fisher's one-sided exact test: the chance that `total` of the `examined` days, drawn at
    random, include at least `hits` of the `base` days that have the outcome.

    >>> round(excess_p(3, 3, 3, 6), 9)
    0.05
    """
    p = 0.0
    for k in range(hits, min(total, base) + 1):
        ways = _log_choose(base, k) + _log_choose(examined - base, total - k)
        p += math.exp(ways - _log_choose(examined, total))
    return min(p, 1.0)


@kernel
def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


@lru_cache(maxsize=16)
def _weekday_contrasts(days: int) -> Floats:
    return np.where(np.arange(days) % 7 == np.arange(7)[:, None], 1.0, -1.0)


def _facts(p: float, q: float) -> Facts:
    return {"p_value": p, "q_value": q}
