"""The ways to split a person's days in two, and which measures each is tried on."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import get_args

import numpy as np

from tendsto.catalog import WEEKDAYS, Catalog, Event, Measure
from tendsto.catalog.wording import Share
from tendsto.mining.insight import Kind
from tendsto.mining.regression import Allow
from tendsto.statistics.compiled import Floats, Ints

SHARES: tuple[Share, ...] = get_args(Share)

# For each sort of comparison: the kind of insight, what its test allows for, and the days that
# each side needs.
_RULES: dict[Share, tuple[Kind, Allow, int]] = {
    "weekend": ("calendar", Allow.TREND, 4),
    "day_of_week": ("calendar", Allow.TREND, 4),
    "day_group": ("calendar", Allow.TREND, 4),
    "holiday": ("calendar", Allow.BOTH, 4),
    "month": ("period", Allow.WEEK, 10),
    "recent": ("period", Allow.WEEK, 10),
    "measure": ("measure", Allow.BOTH, 8),
    "event": ("event", Allow.BOTH, 5),
}

# Within a share, a candidate's weight is the product of those of these that apply.
_REPEATS_ANOTHER = 0.5
_A_DAY_LATER = 0.3
_TWO_EVENTS = 0.3
_EXPECTED = 6.0
_AROUND_THE_WEEKEND = 3.0

# Of two measures on one day, the one that comes first here is worded as the condition.
_CONDITIONS_FIRST = ("environment", "activity", "nutrition", "other", "sleep", "heart", "body")


@dataclass(frozen=True, slots=True)
class Comparison:
    """Side a against side b.

    A weekly comparison has a `name` and side a's `weekdays`. A period is `span` months back, or
    the last `span` weeks. A `driver` splits the days that lie `lag` dates after its own; `other`
    is the event that it is set against, where that is not simply its absence.
    """

    share: Share
    name: str = ""
    weekdays: tuple[int, ...] = ()
    span: int = 0
    driver: Measure | Event | None = None
    other: Event | None = None
    lag: int = 0
    prior: float = 1.0

    @property
    def kind(self) -> Kind:
        return _RULES[self.share][0]


@dataclass(frozen=True, slots=True, eq=False)
class Plan:
    """Every candidate for people who have these measures and events.

    A candidate is a row `(measure, comparison, Allow)` of `tests`, and has an entry in the arrays
    that follow. Comparisons are in the order in which `Candidates` lays out their days.
    `siblings` gives, for each measure, the others that are the same thing.
    """

    measures: tuple[Measure, ...]
    comparisons: tuple[Comparison, ...]
    weekly: Floats
    slopes: list[int]
    siblings: list[list[int]]
    tests: Ints
    share: Ints
    prior: Floats
    min_days: Ints
    min_effect: Floats
    subjects: list[set[str]]


@lru_cache(maxsize=256)
def plan_for(
    catalog: Catalog, measures: tuple[str, ...], events: tuple[str, ...], weekend: tuple[str, ...]
) -> Plan:
    known = tuple(catalog.measures[name] for name in measures)
    weekly = list(_weekly(catalog, weekend))
    comparisons = (*weekly, *_dated(catalog), *_driven(known, [catalog.event(e) for e in events]))
    candidates = sorted(
        (m, _RULES[comparison.share][1], c, prior)
        for m, measure in enumerate(known)
        for c, comparison in enumerate(comparisons)
        if (prior := _prior(measure, comparison, measures))
    )
    tests = np.array([(m, c, allow) for m, allow, c, _ in candidates], np.int64).reshape(-1, 3)
    return Plan(
        measures=known,
        comparisons=comparisons,
        weekly=np.array([[1.0 if d in c.weekdays else -1.0 for d in range(7)] for c in weekly]),
        slopes=[c for c, it in enumerate(comparisons) if it.share == "recent" and it.name],
        siblings=[
            [
                k
                for k, other in enumerate(known)
                if other is not it and lead_of(other) == lead_of(it)
            ]
            for it in known
        ],
        subjects=[_subjects(known[m], comparisons[c]) for m, _, c, _ in candidates],
        tests=tests,
        share=np.array([SHARES.index(c.share) for c in comparisons])[tests[:, 1]],
        prior=np.array([prior for *_, prior in candidates]),
        min_days=np.array([_RULES[c.share][2] for c in comparisons])[tests[:, 1]],
        min_effect=np.array([max(it.min_effect, 10.0**-it.decimals) for it in known])[tests[:, 0]],
    )


def _subjects(measure: Measure, comparison: Comparison) -> set[str]:
    """What a candidate is about. Two that share two subjects tell the same story."""
    entries = (measure, comparison.driver, comparison.other)
    subjects = {lead_of(entry) for entry in entries if entry is not None}
    return subjects | {"a period"} if comparison.kind == "period" else subjects


def _weekly(catalog: Catalog, weekend: tuple[str, ...]) -> Iterator[Comparison]:
    off = tuple(map(WEEKDAYS.index, weekend))
    yield Comparison("weekend", "weekend", off)
    for number, day in enumerate(WEEKDAYS):
        prior = _AROUND_THE_WEEKEND if number in off or (number + 1) % 7 in off else 1.0
        yield Comparison("day_of_week", day, (number,), prior=prior)
    for name, group in catalog.contexts.day_groups.items():
        yield Comparison("day_group", name, tuple(map(WEEKDAYS.index, group.days)))


def _dated(catalog: Catalog) -> Iterator[Comparison]:
    yield Comparison("holiday")
    # The longest span stands twice: it is tested as a step, and as the end of a steady slope.
    spans = catalog.contexts.recent_weeks
    yield from (Comparison("recent", span=weeks) for weeks in spans)
    yield from (Comparison("recent", "slope", span=weeks) for weeks in sorted(spans)[-1:])
    for back in range(catalog.contexts.months):
        yield Comparison("month", span=back, prior=1 / (1 + back))


def _driven(measures: tuple[Measure, ...], events: list[Event]) -> Iterator[Comparison]:
    for lag in (0, 1):
        yield from (Comparison("measure", driver=measure, lag=lag) for measure in measures)
        yield from (Comparison("event", driver=event, lag=lag) for event in events)
        for event, other in combinations(events, 2):
            yield Comparison("event", driver=event, other=other, lag=lag, prior=_TWO_EVENTS)


def _prior(measure: Measure, comparison: Comparison, present: tuple[str, ...]) -> float:
    """A candidate's weight within its share, or 0 if it is not a candidate."""
    weight = comparison.prior * (_REPEATS_ANOTHER if measure.same_as in present else 1.0)
    driver = comparison.driver
    if driver is None:
        return weight
    delay = _delay(measure, driver, comparison.lag)
    if comparison.other is not None:
        # Running against cycling says something about energy. Running against coffee does not.
        fair = _is_tautology(measure, driver, 0) == _is_tautology(measure, comparison.other, 0)
        return weight if delay == 0 and fair else 0.0
    if delay is None or _is_tautology(measure, driver, delay):
        return 0.0
    if isinstance(driver, Measure) and driver.same_as in present:
        weight *= _REPEATS_ANOTHER
    if {driver.name, lead_of(driver)} & measure.follows:
        weight *= _EXPECTED
    return weight * _A_DAY_LATER**delay


def _delay(measure: Measure, driver: Measure | Event, lag: int) -> int | None:
    """0 if the measure comes straight after the driver, 1 if a day later, None if neither.

    A night comes before the day whose date it has, and after the day of the date before.
    """
    if (isinstance(driver, Measure) and driver.night) != measure.night:
        return 0 if lag == measure.night else None
    if lag == 0 and isinstance(driver, Measure) and _rank(driver, measure) > _rank(measure, driver):
        return None  # The same pair is tested the other way round.
    return lag


def _rank(measure: Measure, partner: Measure) -> tuple[bool, int, str]:
    topics = (*_CONDITIONS_FIRST, "mood")
    return partner.name in measure.follows, topics.index(measure.topic), measure.name


def _is_tautology(measure: Measure, driver: Measure | Event, delay: int) -> bool:
    related = bool(measure.families & driver.families)
    if isinstance(driver, Event):
        return related and delay == 0  # A run is steps, but the steps of the day after are news.
    return related or lead_of(driver) == lead_of(measure)


def lead_of(entry: Measure | Event) -> str:
    """The name that stands for everything that is the same thing as `entry`."""
    return entry.same_as or entry.name if isinstance(entry, Measure) else f"event:{entry.name}"
