"""Which candidates may be shown."""

import math
from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from tendsto.mining.candidates import Candidates
from tendsto.mining.comparisons import lead_of
from tendsto.mining.fairness import is_fair
from tendsto.mining.regression import two_sided_p, z_scores
from tendsto.statistics.compiled import Floats, Ints, Sides, kernel
from tendsto.statistics.two_sample import sweep_ks, sweep_ranks

PAPER_ALPHA = 0.05

LEVELS = {28: 0.004, 56: 0.015, 150: 0.015, 180: 0.04}
"""The false discovery rate that is allowed, by the days in a history. In between it is a line.

People are mined every day, and chance has a new try each time. A short history changes the most
from one try to the next, and can show the least, so it is given the least.
"""

_LOOK_AHEAD = 4
_MOST_WEEKLY = 2
_SAME_THING_CORRELATION = 0.3


class Passed(NamedTuple):
    candidate: int
    p_value: float
    q_value: float


def distinct_findings(candidates: Candidates, level: float | None = None) -> list[Passed]:
    """Weighted false discovery control, over findings and not over their variants.

    The candidate with the least p-value for its weight is taken first, so a weekend goes before a
    Saturday that says no more. The rest must then hold with that finding allowed for. The k-th
    finding has to reach k times the level, as in Benjamini and Hochberg's procedure.
    """
    days = candidates.ranked.values.shape[1]
    level = level or float(np.interp(days, list(LEVELS), list(LEVELS.values())))
    pool = _promising(candidates)
    cost = {candidate: 1 / float(candidates.weights[candidate]) for candidate in pool}

    taken: dict[int, float] = {}
    while pool:
        best = min(pool, key=lambda candidate: pool[candidate] * cost[candidate])
        if pool[best] > PAPER_ALPHA or pool[best] * cost[best] > level * (len(taken) + _LOOK_AHEAD):
            break
        p_value = pool.pop(best)
        if is_fair(candidates, best) and not _crowded(candidates, taken, best):
            taken[best] = p_value
            _allow_for(candidates, list(taken), pool)

    q_values = step_up([p_value * cost[candidate] for candidate, p_value in taken.items()])
    passed = (Passed(*finding, q) for finding, q in zip(taken.items(), q_values, strict=True))
    return [finding for finding in passed if finding.q_value <= level]


def _promising(candidates: Candidates) -> dict[int, float]:
    """The p-values of the candidates that are large enough to matter and might pass."""
    large = np.abs(candidates.differences) >= candidates.plan.min_effect
    tried = np.flatnonzero((candidates.weights > 0) & large)
    p = _p_values(candidates, tried)
    near = p < candidates.weights[tried]
    return dict(zip(tried[near].tolist(), p[near].tolist(), strict=True))


def _p_values(candidates: Candidates, tried: Ints, given: Ints | None = None) -> Floats:
    """One where the test points the other way from the means, which the sentence would quote."""
    z = z_scores(candidates.ranked, candidates.contrasts, candidates.plan.tests[tried], given)
    return two_sided_p(z * (z * candidates.differences[tried] > 0))


def _crowded(candidates: Candidates, taken: Collection[int], candidate: int) -> bool:
    """Three busy days make the other four quiet, but a week needs no seven sentences."""
    if len(taken) < _MOST_WEEKLY:
        return False
    lead = lead_of(candidates.measure(candidate))
    weekly = [c for c in (*taken, candidate) if candidates.comparison(c).weekdays]
    alike = [c for c in weekly if lead_of(candidates.measure(c)) == lead]
    return candidate in alike and len(alike) > _MOST_WEEKLY


def _allow_for(candidates: Candidates, taken: list[int], pool: dict[int, float]) -> None:
    """Test again the candidates that the newest finding may explain, and drop its rewordings."""
    tests, about = candidates.plan.tests, candidates.plan.subjects
    subjects = about[taken[-1]]
    if len(subjects) > 1:
        for candidate in [c for c in pool if len(subjects & about[c]) > 1]:
            del pool[candidate]
    alike = _same_thing(candidates, tests[taken[-1], 0])
    if rivals := [candidate for candidate in pool if tests[candidate, 0] in alike]:
        given = np.array([tests[c, 1] for c in taken if tests[c, 0] in alike])
        p_values = _p_values(candidates, np.array(rivals), given)
        for candidate, p in zip(rivals, p_values.tolist(), strict=True):
            pool[candidate] = max(pool[candidate], p)


def _same_thing(candidates: Candidates, row: int) -> set[int]:
    """The measures that the catalogue calls the same as this one, if this person's agree."""
    swings = candidates.ranked.swings
    return {row} | {
        other
        for other in candidates.plan.siblings[row]
        if abs(swings[row] @ swings[other])
        >= _SAME_THING_CORRELATION
        * math.sqrt((swings[row] @ swings[row]) * (swings[other] @ swings[other]))
    }


def step_up(ascending: list[float]) -> list[float]:
    """Benjamini and Hochberg's q-values, from p-values already divided by their weights."""
    q_values = [1.0]
    for rank in range(len(ascending), 0, -1):
        q_values.append(min(ascending[rank - 1] / rank, q_values[-1]))
    return q_values[:0:-1]


def two_sample_p_values(candidates: Candidates, *, by_ranks: bool = False) -> tuple[Ints, Floats]:
    """The candidates that have enough days, and the exact KS or Mann-Whitney p-value of each."""
    plan, ranked = candidates.plan, candidates.ranked
    # A slope has the same sides as its step.
    tried = np.flatnonzero(candidates.weights * ~np.isin(plan.tests[:, 1], plan.slopes))
    arrays = ranked.ascending, ranked.order, ranked.counts, candidates.sides
    return tried, _sweep_all(*arrays, plan.tests[tried], candidates.days[tried], by_ranks)


@kernel
def _sweep_all(
    ascending: Floats,
    order: Ints,
    counts: Ints,
    sides: Sides,
    tests: Ints,
    days: Ints,
    by_ranks: bool,
) -> Floats:
    p = np.empty(len(tests))
    for k in range(len(tests)):
        m = tests[k, 0]
        sweep = ascending[m, : counts[m]], order[m, : counts[m]], sides[tests[k, 1]]
        p[k] = sweep_ranks(*sweep)[1] if by_ranks else sweep_ks(*sweep, days[k, 0], days[k, 1])[1]
    return p


def _each_alone(tried: Ints, p: Floats) -> list[Passed]:
    """Susaiyah et al. (2020): whatever has p under 0.05, with no regard for the other tests."""
    order = np.argsort(p, kind="stable")
    q_values = step_up((p[order] * len(p)).tolist())
    rows = map(Passed, tried[order].tolist(), p[order].tolist(), q_values)
    return [row for row in rows if row.p_value < PAPER_ALPHA]


GATES: dict[str, Callable[[Candidates], list[Passed]]] = {
    "default": distinct_findings,
    "once": lambda candidates: distinct_findings(candidates, max(LEVELS.values())),
    "ks": lambda candidates: _each_alone(*two_sample_p_values(candidates)),
    "mann-whitney": lambda candidates: _each_alone(*two_sample_p_values(candidates, by_ranks=True)),
}
