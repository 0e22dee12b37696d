"""A candidate that passed, made into an insight: its figures, histograms, words and slots."""

import numpy as np
from numpy.typing import NDArray

from tendsto.catalog import SLOTS, Calendar, Catalog, Event, Measure, slot_of
from tendsto.mining import phrasing
from tendsto.mining.candidates import Candidates
from tendsto.mining.gates import Passed
from tendsto.mining.insight import Insight, Side
from tendsto.statistics.compiled import Floats, Ints, Sides, kernel
from tendsto.statistics.two_sample import BINS, sweep_ks, sweep_ranks


def insight_of(
    passed: Passed, candidates: Candidates, catalog: Catalog, calendar: Calendar
) -> Insight:
    candidate = passed.candidate
    measure, comparison = candidates.measure(candidate), candidates.comparison(candidate)
    ascending, order, sides = candidates.sweep(candidate)
    delta, _ = sweep_ranks(ascending, order, sides)
    counts, low, high = _histograms(ascending, order, sides)
    words = _phrase(candidates, candidate, catalog, calendar)
    days, means = candidates.days[candidate].tolist(), candidates.means[candidate].tolist()
    a, b = (
        Side(
            context=words.contexts[side],
            label=words.labels[side],
            days=days[side],
            mean=means[side],
            counts=counts[side].tobytes(),
        )
        for side in (0, 1)
    )
    higher = a.mean > b.mean
    past = comparison.kind == "period"
    return Insight(
        id=f"{measure.name}:{a.context}:{b.context}",
        kind=comparison.kind,
        measure=measure.name,
        driver=comparison.driver.name if comparison.driver else None,
        a=a,
        b=b,
        direction="higher" if higher else "lower",
        effect_size=delta,
        p_value=passed.p_value,
        q_value=passed.q_value,
        ks_p_value=sweep_ks(ascending, order, sides, a.days, b.days)[1],
        text=phrasing.sentence(
            measure, (a.mean, b.mean), words.words, past=past, wording=catalog.wording
        ),
        low=low,
        high=high,
        clock=measure.style == "clock",
        slots=tuple(sorted({*words.slots, *_slots(comparison.kind, measure, higher, delta)})),
    )


def _phrase(
    candidates: Candidates, candidate: int, catalog: Catalog, calendar: Calendar
) -> phrasing.Phrasing:
    measure, comparison = candidates.measure(candidate), candidates.comparison(candidate)
    driver, lag, wording = comparison.driver, comparison.lag, catalog.wording
    if isinstance(driver, Event):
        return phrasing.phrase_event(driver, comparison.other, lag, measure, wording)
    if isinstance(driver, Measure):
        threshold = float(candidates.thresholds[candidates.plan.measures.index(driver)])
        return phrasing.phrase_link(driver, threshold, lag, measure, wording)
    if comparison.kind == "period":
        return phrasing.phrase_period(comparison, candidates.end, wording)
    return phrasing.phrase_calendar(comparison, measure, catalog, calendar)


def _slots(kind: str, measure: Measure, higher: bool, delta: float) -> list[int]:
    direction = "higher" if higher else "lower"
    size = "small" if abs(delta) < 0.33 else "medium" if abs(delta) < 0.474 else "large"
    names = [f"kind:{kind}", f"topic:{measure.topic}", f"direction:{direction}", f"effect:{size}"]
    if measure.healthy != "neither":
        names.append(f"valence:{'healthier' if measure.healthy == direction else 'less_healthy'}")
    return [slot_of("measure", measure.name, measure.slot), *(SLOTS[name] for name in names)]


@kernel
def _histograms(
    ascending: Floats, order: Ints, sides: Sides
) -> tuple[NDArray[np.uint16], float, float]:
    """Both sides' counts, over equal bins from the least value of either to the greatest."""
    first, last = 0, len(order) - 1
    while sides[order[first]] == 0:
        first += 1
    while sides[order[last]] == 0:
        last -= 1
    low, high = ascending[first], ascending[last]
    scale = BINS / (high - low) if high > low else 0.0
    counts = np.zeros((2, BINS), dtype=np.uint16)
    for k in range(first, last + 1):
        side, column = sides[order[k]], min(int((ascending[k] - low) * scale), BINS - 1)
        counts[0, column] += side > 0
        counts[1, column] += side < 0
    return counts, low, high
