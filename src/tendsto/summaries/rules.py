"""Rules between levels: when a condition holds on one date, an outcome holds on it or the next.

The original mines them with cSPADE. Its patterns span two days at most, so here they are counted
directly, in one pass over the days for each set of measures.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, product
from typing import Literal, NamedTuple

import numpy as np

from tendsto.catalog import Measure
from tendsto.findings import Facts
from tendsto.statistics.compiled import Ints, kernel
from tendsto.summaries.claim import Claim
from tendsto.summaries.diary import LEVELS, Diary
from tendsto.summaries.quality import Quality
from tendsto.summaries.quantifier import Selection

Form = Literal["own", "other", "pair"]
"""The condition is on the outcome's own measure, on one other measure, or on two others."""

_SIZE = len(LEVELS)


@dataclass(frozen=True, kw_only=True)
class Search:
    """Which rules to look for.

    A rule must hold `min_count` times and in a share `support` of the weeks, and in more than a
    share `confidence` of the times that its condition does. `lag` is 1 for the next date.
    """

    forms: tuple[Form, ...]
    lag: int
    min_count: int = 2
    support: float = 0.0
    confidence: float = 0.0


class Item(NamedTuple):
    """A measure, by its row in the diary, at a level."""

    row: int
    level: int


class Rule(NamedTuple):
    """A rule that held on `hits` of the `total` days in `scope` that met its conditions.

    `base` of the `examined` days had the outcome, whatever their condition.
    """

    conditions: tuple[Item, ...]
    outcome: Item
    hits: int
    total: int
    base: int
    examined: int
    scope: range
    search: Search

    @property
    def form(self) -> Form:
        if len(self.conditions) == 2:
            return "pair"
        return "own" if self.conditions[0].row == self.outcome.row else "other"

    def evidence(self, diary: Diary, scope: range | None = None) -> tuple[Ints, Ints, Ints]:
        """The days that have every measure, their conditions' levels, and the outcomes' levels."""
        scope = scope or self.scope
        days = np.arange(scope.start, scope.stop, scope.step)
        before = diary.levels[[[item.row] for item in self.conditions], days].T
        after = diary.levels[self.outcome.row, days + self.search.lag]
        known = (before.min(axis=1) >= 0) & (after >= 0)
        return days[known], before[known], after[known]

    def meets(self, before: Ints) -> Ints:
        """1 for each row of levels that meets the conditions, and 0 for the others."""
        met: Ints = (before == [item.level for item in self.conditions]).all(axis=1).astype(int)
        return met


def find_rules(
    diary: Diary, search: Search, scopes: list[range]
) -> tuple[list[Rule], Counter[Form]]:
    """The rules in each scope of days, the best attested first, and how many could have been."""
    rules: list[Rule] = []
    tried: Counter[Form] = Counter()
    limits = search.lag, search.min_count, search.support, search.confidence
    for form, links in _links(tuple(series.measure for series in diary.series), search.forms):
        for scope in scopes:
            found, count = _count(diary.levels, links, scope.start, scope.stop, scope.step, *limits)
            tried[form] += count
            for a, b, target, level_a, level_b, level, hits, total, base, examined in found:
                conditions = (Item(a, level_a), Item(b, level_b))[: 1 + (a != b)]
                outcome = Item(target, level)
                rules.append(Rule(conditions, outcome, hits, total, base, examined, scope, search))
    return sorted(rules, key=lambda rule: (-rule.hits, rule.total)), +tried


def claim_of(
    rule: Rule, diary: Diary, kind: str, facts: Facts, interest: float, weekday: str | None = None
) -> Claim:
    """A rule as a claim of the type `kind`, with `facts` after its own."""
    days, before, after = rule.evidence(diary)
    met = rule.meets(before) == 1
    held = days[met & (after == rule.outcome.level)].tolist()
    failed = days[met & (after != rule.outcome.level)].tolist()
    outcome = Selection(rule.outcome.level, np.bincount(after[met], minlength=_SIZE).tolist())
    frequencies = [
        *(
            int(np.count_nonzero(levels == item.level)) / rule.examined
            for levels, item in zip(before.T, rule.conditions, strict=True)
        ),
        rule.base / rule.examined,
    ]
    support = weeks_of(held) / weeks_of(days.tolist()) if rule.search.support else None
    items = (*rule.conditions, rule.outcome)
    levels = [LEVELS[item.level] for item in items]
    names = ["level", "second_level"][: len(rule.conditions)]
    stated = dict(zip([*names, "outcome_level"], levels, strict=True))
    return Claim(
        type=kind,
        form=rule.form,
        series=tuple(diary.series[row] for row in dict.fromkeys(item.row for item in items)),
        detail=(weekday, *levels) if weekday else tuple(levels),
        facts=stated | {"lag": rule.search.lag, "count": rule.hits, "total": rule.total} | facts,
        quality=Quality.of_rule(outcome, rule.examined, frequencies, support),
        days=sorted({*held, *(day + rule.search.lag for day in held)}),
        split=[[day + rule.search.lag for day in it] for it in (held, failed)],
        interest=interest,
    )


def weeks_of(days: list[int]) -> int:
    return len({day // 7 for day in days})


@lru_cache(maxsize=256)
def _links(measures: tuple[Measure, ...], forms: tuple[Form, ...]) -> list[tuple[Form, Ints]]:
    """Rows of two conditions' measures and an outcome's. A single condition stands twice."""
    rows = range(len(measures))
    apart = {(a, b) for a, b in product(rows, rows) if not measures[a].is_kin(measures[b])}

    def links(form: Form) -> Iterator[tuple[int, int, int]]:
        if form == "own":
            return ((m, m, m) for m in rows)
        if form == "other":
            return ((a, a, target) for a, target in sorted(apart))
        return (
            (a, b, target)
            for (a, b), target in product(combinations(rows, 2), rows)
            if measures[a].night == measures[b].night
            and {(a, b), (a, target), (b, target)} <= apart
        )

    return [(form, np.array(found)) for form in forms if (found := list(links(form)))]


@kernel
def _count(
    levels: Ints,
    links: Ints,
    start: int,
    stop: int,
    step: int,
    lag: int,
    min_count: int,
    support: float,
    confidence: float,
) -> tuple[list[tuple[int, ...]], int]:
    found: list[tuple[int, ...]] = []
    tried = 0
    table, bases = np.empty((_SIZE * _SIZE, _SIZE), np.int64), np.empty(_SIZE, np.int64)
    totals = np.empty(_SIZE * _SIZE, np.int64)
    for link in range(len(links)):
        a, b, target = links[link, 0], links[link, 1], links[link, 2]
        table.fill(0)
        bases.fill(0)
        totals.fill(0)
        examined = weeks = next_week = 0
        for day in range(start, stop, step):
            first, second, after = levels[a, day], levels[b, day], levels[target, day + lag]
            if min(first, second, after) >= 0:
                table[first * _SIZE + second, after] += 1
                totals[first * _SIZE + second] += 1
                bases[after] += 1
                examined += 1
                if day >= next_week:
                    weeks, next_week = weeks + 1, day - day % 7 + 7
        needed = max(min_count, math.floor(support * weeks + 0.5))
        for code in range(_SIZE * _SIZE):
            for level in range(_SIZE if totals[code] >= needed else 0):
                hits, total, base = table[code, level], totals[code], bases[level]
                tried += base >= needed and base > confidence * total
                if hits >= needed and hits / total > confidence:
                    stated = a, b, target, code // _SIZE, code % _SIZE, level
                    found.append((*stated, hits, total, base, examined))
    return found, tried
