"""What is said of a comparison that is no finding: that it is ruled out, or what it needs."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tendsto.catalog import Event
from tendsto.findings import Estimate, Facts, Finding
from tendsto.mining import Examination
from tendsto.mining.comparisons import delay_of
from tendsto.mining.fits import EVENT
from tendsto.mining.life import UNSAID
from tendsto.mining.patterns import OWN_CASE, comparison_facts, estimate_of, measures_of
from tendsto.statistics.shrinkage import NINETY_PERCENT, expected, posterior

NOTICEABLE = 0.5
"""An effect is ruled out once its 90% interval lies within this many deviations of none."""
LONG_LOGGED_DAYS = 90
LONGEST_WAIT = 365

_WONDERED_AT = ("sleep_duration", "mood")  # People ask what any habit does to these.
_IN_A_DAY = 4
_FEWEST_DAYS = 8
_CONFIRMING_Z = 3.5
_PLAIN_Z = 5.0  # Beyond it, more days are not what a comparison lacks.
_MANY_DAYS = 28
_USUAL_SHARE = 2 / 7  # Of days with a habit, until the person's own share is known.


class Verdict(NamedTuple):
    """`finding` words it. `days_needed` is None where more days like these would not settle it."""

    finding: Finding
    status: str
    estimate: Estimate | None
    days_needed: int | None


def ruled_out(examination: Examination) -> Iterator[Finding]:
    """Habits, long logged, that do nothing to speak of to a measure that they were expected to.

    Of those that a person may merely have wondered about, each day has a few in turn.
    """
    candidates = examination.candidates
    idle = [*_idle(examination)]
    suspected = [it for it in idle if candidates.plan.expected[it]]
    others = [it for it in idle if it not in suspected]
    turn = _IN_A_DAY * candidates.days
    in_turn = [others[(turn + k) % len(others)] for k in range(min(_IN_A_DAY, len(others)))]
    for interest, chosen in (0.7, suspected), (0.3, in_turn):
        verdicts = (verdict_on(examination, it, interest) for it in chosen)
        yield from (it.finding for it in verdicts if it.status == "ruled_out")


def _idle(examination: Examination) -> Iterator[int]:
    candidates, plan = examination.candidates, examination.candidates.plan
    lasting = set()
    for event, days in zip(plan.events, candidates.occurred, strict=True):
        logged = np.flatnonzero(days)
        if logged[-1] - logged[0] >= LONG_LOGGED_DAYS and candidates.days - logged[-1] <= 30:
            lasting.add(event.name)
    unsaid = (plan.sort == EVENT) & (examination.lives["status"] == UNSAID)
    wondered_at = np.array([it.name in _WONDERED_AT for it in plan.measures], bool)
    unsaid &= wondered_at[plan.tests[:, 0]] | plan.expected
    for candidate in np.flatnonzero(unsaid).tolist() if lasting else ():
        measure, it = candidates.measure(candidate), candidates.comparison(candidate)
        if (
            it.driver
            and it.driver.name in lasting
            and not delay_of(measure, it.driver, it.lag)
            and _bound(examination, candidate) is not None
        ):
            yield candidate


def verdict_on(examination: Examination, candidate: int, interest: float = 0.0) -> Verdict:
    candidates, life = examination.candidates, examination.lives[candidate]
    measure, comparison = candidates.measure(candidate), candidates.comparison(candidate)
    row, sides = candidates.row(candidate), candidates.sides(comparison)
    known = sides[candidates.known_days[row]]
    in_a, in_b = int(np.count_nonzero(known > 0)), int(np.count_nonzero(known < 0))
    testable = min(in_a, in_b) >= 2 and math.isfinite(life["error"])
    estimate = estimate_of(examination, candidate, sides, own_case=True) if testable else None
    facts = comparison_facts(candidates, candidate) | {"days_a": in_a, "days_b": in_b}

    def verdict(form: str, more: Facts, days: int | None, status: str = "open") -> Verdict:
        finding = Finding.of(
            candidates.catalog,
            "ruled_out" if status == "ruled_out" else "open",
            measures_of(candidates, candidate),
            facts | more,
            id=f"{status}:{candidates.plan.ids[candidate]}",
            driver=comparison.driver.name if comparison.driver else None,
            form=form,
            dates=candidates.dates_of(np.flatnonzero(sides[-60:] > 0) + max(len(sides) - 60, 0)),
            split=candidates.split(row, sides),
            estimate=estimate,
            once=True,
            interest=interest,
        )
        return Verdict(finding, status, estimate, days)

    if life["rival"] >= 0:
        rival = candidates.comparison(candidates.plan.spans[row].start + life["rival"]).driver
        other = {"other_event": rival.name if rival else "", "count": 2 * _FEWEST_DAYS}
        return verdict("inseparable", other, 2 * _FEWEST_DAYS)
    bound = _bound(examination, candidate)
    if estimate and bound is not None and min(in_a, in_b) >= _FEWEST_DAYS:
        scale = candidates.catalog.language.scale(measure)
        bound = scale.rounded_up(max(bound, -estimate.low, estimate.high))
        return verdict("plain", {"bound": bound, "count": in_a + in_b}, None, "ruled_out")
    rare_event = isinstance(comparison.driver, Event) and min(in_a, in_b) < 2
    if len(known) >= _MANY_DAYS and not testable and not rare_event:
        return verdict("no_contrast", {}, None)
    if len(known) >= _MANY_DAYS and testable and abs(life["effect"]) >= _PLAIN_Z * life["error"]:
        return verdict("unclear", {}, None)
    days = days_needed(examination, candidate, in_a, in_b)
    share = (in_a + 2 * _USUAL_SHARE) / (in_a + in_b + 2)
    if days > LONGEST_WAIT:
        rare = "seldom" if share < 0.5 else "always"
        return verdict(
            rare if isinstance(comparison.driver, Event) and abs(share - 0.5) > 0.35 else "slow",
            {},
            days,
        )
    if isinstance(comparison.driver, Event):
        kind = "with" if share <= 0.5 else "without"
        scarce = math.ceil(days * min(share, 1 - share))
        return verdict(f"needs_days_{kind}", {"count": days, "of_that_kind": scarce}, days)
    return verdict("needs_days", {"count": days}, days)


def days_needed(examination: Examination, candidate: int, in_a: int, in_b: int) -> int:
    """More days like those so far, until the effect to expect would be confirmed or ruled out."""
    life, candidates = examination.lives[candidate], examination.candidates
    scale = float(candidates.cleaned[candidates.row(candidate)].scales[-1])
    days, size = in_a + in_b, 0.0
    share = (in_a + 2 * _USUAL_SHARE) / (days + 2)
    variance_a_day = 1 / (share * (1 - share))
    if math.isfinite(life["error"]):
        prior = examination.priors.of(candidate)._replace(exceptional=OWN_CASE)
        size = abs(expected(posterior(life["effect"] / scale, life["error"] / scale, prior)))
        variance_a_day = (life["error"] / scale) ** 2 * days
    return _about(variance_a_day / settling_error(size) ** 2 - days)


def days_from_nothing() -> int:
    return _about(1 / (_USUAL_SHARE * (1 - _USUAL_SHARE)) / settling_error(0.0) ** 2)


def settling_error(size: float) -> float:
    """The standard error at which an effect of this size is settled about half of the time."""
    # An estimate of nothing still lies two thirds of a standard error from zero.
    return max(size / _CONFIRMING_Z, (NOTICEABLE - size) / (NINETY_PERCENT + 2 / 3))


def _about(days: float) -> int:
    step = 5 if days < 50 else 10
    return step * math.ceil(max(days, 5) / step)


def _bound(examination: Examination, candidate: int) -> float | None:
    """The far end of the person's own interval, if that is small enough to rule the effect out."""
    candidates, life = examination.candidates, examination.lives[candidate]
    scale = candidates.cleaned[candidates.row(candidate)].scales[-1]
    bound = float(abs(life["effect"]) + NINETY_PERCENT * life["error"])
    return bound if bound <= max(NOTICEABLE * scale, candidates.measure(candidate).least) else None
