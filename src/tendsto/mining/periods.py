"""Changes of level, as findings, while they are news."""

from collections.abc import Iterator

import numpy as np

from tendsto.findings import Estimate, Finding
from tendsto.findings.budget import CHANGE_RATE
from tendsto.findings.finding import Status, figure
from tendsto.mining.candidates import Candidates
from tendsto.mining.changes import DRIFT, FEWEST_VALUES, STEP, Shape, best_shape
from tendsto.mining.evidence import evidence_of, record_of, spoken_size
from tendsto.mining.examination import Examination
from tendsto.mining.patterns import FADED_DAYS, INTEREST
from tendsto.statistics.compiled import Ints
from tendsto.statistics.shrinkage import NINETY_PERCENT


def periods(examination: Examination) -> Iterator[Finding]:
    candidates, looks = examination.candidates, examination.looks
    for row in np.flatnonzero(examination.searches["kind"]).tolist():
        it, days = examination.searches[row], candidates.known_days[row]
        limits, found = examination.limits(row), int(looks[it["look"]])
        ended = int(looks[it["ended"]]) if it["ended"] else None
        began = days[it["row"]] if it["kind"] == STEP else found
        if candidates.days - began > limits.rest or (
            ended and candidates.days - ended > FADED_DAYS
        ):
            continue
        spent = max(examination.spent[it["look"], row], CHANGE_RATE)
        cost = spent / examination.period_rates[row, it["look"], it["kind"] - 1]
        kind, effect, error, p_value = it[["kind", "effect", "error", "p_value"]].item()
        shape, days = Shape(kind, it["row"] - it["first"], effect, error, 0.0), days[it["first"] :]
        if ended is None:  # Later days date and size it better.
            now = best_shape(days, candidates.cleaned[row].values[days], limits.fewest_days, 0.0)
            shape = now if now.effect * shape.effect > 0 else shape
        test = p_value, float(p_value * cost)
        yield from _finding(candidates, row, days, shape, test, found, ended)


def _finding(
    candidates: Candidates,
    row: int,
    known: Ints,
    it: Shape,
    test: tuple[float, float],
    found_on: int,
    ended_on: int | None,
) -> Iterator[Finding]:
    measure, values = candidates.plan.measures[row], candidates.values[row]
    sides = np.zeros(candidates.days, np.int8)
    sides[known[it.row if it.kind == STEP else -FEWEST_VALUES // 2 :]] = 1
    sides[known[: max(it.row, FEWEST_VALUES // 2)]] = -1
    evidence = evidence_of(measure, values, sides, ("recent", "before"), test, it.effect)
    if evidence is None:
        return
    status: Status = "confirmed" if ended_on is None else "faded"
    margin = NINETY_PERCENT * it.error
    estimate = Estimate(*(round(it.effect + shift, 4) for shift in (0, -margin, margin)))
    since, found, last = map(candidates.date_of, (known[it.row], found_on + 1, known[-1]))
    weeks = values[found_on + 1 :][: (candidates.days - found_on - 1) // 7 * 7].reshape(-1, 7)
    means = np.nanmean(weeks[~np.isnan(weeks).all(axis=1)], axis=1)
    shape = "drift" if it.kind == DRIFT else "step"
    yield Finding.of(
        candidates.catalog,
        "change",
        (measure.name,),
        {
            "comparison": "recent",
            "shape": shape,
            "since": str(since),
            "direction": evidence.direction,
            "difference": spoken_size(measure, estimate.value, candidates.catalog),
            "a": figure(measure, evidence.a.mean, 4),
            "b": figure(measure, evidence.b.mean, 4),
            "status_since": str(candidates.date_of((ended_on or found_on) + 1)),
        },
        id=f"{measure.name}:recent:before",
        kind="period",
        form=shape if status == "confirmed" else "faded",
        dates=(since, last),
        split=candidates.split(row, sides),
        evidence=evidence,
        status=status,
        estimate=estimate,
        record=record_of(means - evidence.b.mean, it.effect),
        since=found,
        occasion=str(found),
        once=status == "faded",
        interest=INTEREST[status],
    )
