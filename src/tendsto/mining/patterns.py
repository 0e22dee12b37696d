"""Comparisons that stand, or have just faded, as findings."""

import math
from collections.abc import Iterator

import numpy as np

from tendsto.catalog import WEEKDAYS, Event, Measure
from tendsto.findings import Estimate, Evidence, Facts, Finding
from tendsto.findings.finding import Status, figure
from tendsto.mining.candidates import Candidates
from tendsto.mining.evidence import evidence_of, record_of, spoken_size, weekly_differences
from tendsto.mining.examination import LATELY_DAYS, Examination, shortfall
from tendsto.mining.life import CONFIRMED, EMERGING, FADED
from tendsto.statistics.cleaning import WARM_UP
from tendsto.statistics.compiled import Floats, Sides, kernel
from tendsto.statistics.plain import mean
from tendsto.statistics.shrinkage import expected_within

STATUSES: dict[int, Status] = {EMERGING: "emerging", CONFIRMED: "confirmed", FADED: "faded"}
INTEREST = {"confirmed": 0.95, "emerging": 0.8, "faded": 0.6}
FADED_DAYS = 14
"""How long it is news that a finding has faded."""
INTERVAL = 0.9
OWN_CASE = 0.3
"""The chance that someone whose own days have confirmed a finding is unlike other people."""

_OF_MINOR_MEASURE = 0.25


def patterns(examination: Examination) -> Iterator[Finding]:
    candidates, catalog = examination.candidates, examination.candidates.catalog
    for candidate in np.flatnonzero(examination.lives["status"]).tolist():
        life, values = examination.lives[candidate], candidates.values[candidates.row(candidate)]
        status = STATUSES[life["status"]]
        if status == "faded" and candidates.days - life["status_day"] > FADED_DAYS:
            continue
        known = candidates.known_days[candidates.row(candidate)]
        if len(known) < WARM_UP or known[-WARM_UP] < candidates.days - LATELY_DAYS:
            continue
        comparison, sign = candidates.comparison(candidate), float(life["sign"])
        counted = 0 if status == "faded" else known[life["start"]]
        sides, measure = candidates.sides(comparison, counted), candidates.measure(candidate)
        p_value, look = float(life["p_value"]), life["look"]
        rate = examination.rates[look, candidate]
        cost = examination.spent[look, candidates.row(candidate)] / rate if rate else np.inf
        test = p_value, float(min(p_value * cost, 1.0))
        evidence = evidence_of(measure, values, sides, comparison.contexts, test, sign)
        if evidence is None:
            continue
        estimate = estimate_of(examination, candidate, sides, own_case=status == "confirmed")
        if status != "faded" and estimate.value * sign <= 0:
            continue
        size = spoken_size(measure, estimate.value, catalog)
        facts = facts_of(candidates, candidate, evidence, size)
        facts["status_since"] = str(candidates.date_of(life["status_day"] + 1))
        if status != "faded" and (short := _less_recorded(values, sides)):
            facts["less_recorded"] = short
        promoted = status == "confirmed" and "less_recorded" not in facts
        promoted &= bool(
            life["first_day"] < life["status_day"] >= candidates.days - FADED_DAYS // 2
        )
        first, weeks = weekly_differences(
            values, sides, candidates.start, life["first_day"], catalog.language.first_day
        )
        if len(weeks) and np.isfinite(weeks[-1]) and abs(weeks[-1]) >= measure.least:
            latest = first + 7 * len(weeks) - 7
            facts["latest_week"] = {
                "week": str(candidates.date_of(latest)),
                "sides": sides[latest : latest + 7].tolist(),
                "difference": spoken_size(measure, float(weeks[-1]), catalog),
            }
        interest = INTEREST[status] - 0.1 * min(test[1], 1) + 0.04 * abs(evidence.effect_size)
        yield pattern_of(
            candidates,
            candidate,
            evidence,
            facts,
            form=status + "_unequal" * ("less_recorded" in facts) + "_now" * promoted,
            status=status,
            once=status == "faded",
            occasion=facts["status_since"] if status == "faded" else None,
            estimate=estimate,
            record=record_of(weeks, sign),
            since=candidates.date_of(life["first_day"] + 1),
            interest=interest - _OF_MINOR_MEASURE * measure.minor,
        )


def pattern_of(
    candidates: Candidates, candidate: int, evidence: Evidence, facts: Facts, **fields: object
) -> Finding:
    comparison = candidates.comparison(candidate)
    driver = comparison.driver
    return Finding.of(
        candidates.catalog,
        "pattern",
        measures_of(candidates, candidate),
        facts,
        id=candidates.plan.ids[candidate],
        kind=comparison.kind,
        driver=driver.name if driver else None,
        evidence=evidence,
        **fields,
    )


def measures_of(candidates: Candidates, candidate: int) -> tuple[str, ...]:
    driver, measure = candidates.comparison(candidate).driver, candidates.measure(candidate)
    return (driver.name, measure.name) if isinstance(driver, Measure) else (measure.name,)


def estimate_of(
    examination: Examination, candidate: int, sides: Sides, *, own_case: bool
) -> Estimate:
    """The person's own estimate, shrunk towards what the population model expects."""
    candidates, life = examination.candidates, examination.lives[candidate]
    row = candidates.row(candidate)
    cleaned, scale = candidates.cleaned[row], float(candidates.cleaned[row].scales[-1])
    prior = examination.priors.of(candidate)
    if own_case:
        prior = prior._replace(exceptional=OWN_CASE, inflation=1.0)
    sizes = expected_within(life["effect"] / scale, life["error"] / scale, INTERVAL, *prior)
    days = candidates.known_days[row]
    a, b = days[(known := sides[days]) > 0], days[known < 0]
    if isinstance(candidates.comparison(candidate).driver, Measure):
        regressor = candidates.regressors[:, candidates.plan.tests[candidate, 1]].astype(float)
        scale *= mean(regressor[a]) - mean(regressor[b])
    clipped = candidates.values[row] - cleaned.values
    lost = _middle_mean(clipped[a], scale) - _middle_mean(clipped[b], scale)
    return Estimate(*(round(size * scale + lost, 4) for size in sizes))


def _middle_mean(clipped: Floats, scale: float) -> float:
    """What cleaning took from a side's ordinary days. It is 0 where only a few days were wild."""
    ends = len(clipped) // 10 + 1
    if np.count_nonzero(np.abs(clipped) > 1e-9 * abs(scale)) <= ends or len(clipped) <= 2 * ends:
        return 0.0
    return mean(np.sort(clipped)[ends:-ends])


def facts_of(candidates: Candidates, candidate: int, evidence: Evidence, size: float) -> Facts:
    measure = candidates.measure(candidate)
    means = {"a": figure(measure, evidence.a.mean, 4), "b": figure(measure, evidence.b.mean, 4)}
    claim = {"direction": evidence.direction, "difference": size}
    return comparison_facts(candidates, candidate) | claim | means


def comparison_facts(candidates: Candidates, candidate: int) -> Facts:
    """Which days are set against which."""
    it = candidates.comparison(candidate)
    if isinstance(it.driver, Measure):
        threshold = figure(it.driver, candidates.threshold(it.driver))
        return {"comparison": "measure", "threshold": threshold, "lag": it.lag}
    if isinstance(it.driver, Event):
        facts = {"comparison": "event", "event": it.driver.name, "lag": it.lag}
        against = {"comparison": "event_against_event", "other_event": it.other and it.other.name}
        return facts | against if it.other else facts
    if it.share == "day_of_week":
        day_off = it.name in candidates.calendar.weekend
        return {"comparison": it.share, "weekday": it.name, "day_off": day_off}
    group = {"group": it.name} if it.share == "day_group" else {}
    return {
        "comparison": it.share,
        "weekdays": [WEEKDAYS[day] for day in sorted(it.weekdays)],
    } | group


def _less_recorded(values: Floats, sides: Sides) -> str | None:
    short = _shortfall(values, sides)
    return None if abs(short) < 0.2 else "a" if short > 0 else "b"


@kernel
def _shortfall(values: Floats, sides: Sides) -> float:
    """A long gap hides both sides alike, and does not count."""
    known_a = days_a = known_b = days_b = 0.0
    last = -100
    for day in range(len(values)):
        seen = not math.isnan(values[day])
        last = day if seen else last
        a, b = day - last < 7 and sides[day] > 0, day - last < 7 and sides[day] < 0
        known_a, days_a = known_a + a * seen, days_a + a
        known_b, days_b = known_b + b * seen, days_b + b
    return shortfall(known_a, days_a, known_b, days_b)
