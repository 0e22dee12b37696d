"""The ways to split a person's days in two, and which measures each is tried on."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations, pairwise
from typing import get_args

import numpy as np

from tendsto.catalog import WEEKDAYS, Catalog, Event, Measure
from tendsto.catalog.contexts import Share
from tendsto.findings.finding import Kind
from tendsto.history import OWN_PREFIX
from tendsto.mining import fits
from tendsto.statistics.compiled import Bools, Floats, Ints

SHARES: tuple[Share, ...] = get_args(Share)

# For each sort of comparison: the kind of finding, the sort of regressor, and the days that each
# side needs.
_RULES: dict[Share, tuple[Kind, int, int]] = {
    "weekend": ("calendar", fits.WEEKLY, 4),
    "day_of_week": ("calendar", fits.WEEKLY, 3),
    "day_group": ("calendar", fits.WEEKLY, 4),
    "holiday": ("calendar", fits.HOLIDAY, 4),
    "measure": ("measure", fits.MEASURE, 8),
    "event": ("event", fits.EVENT, 4),
}

# Within a share, a candidate's weight is the product of those of these that apply.
_REPEATS_ANOTHER = 0.5
_A_DAY_LATER = 0.3
_TWO_EVENTS = 0.3
_EXPECTED = 6.0
_AROUND_THE_WEEKEND = 3.0

_OWN_NAME = re.compile(r"(?:(?<=^own)|(?<=:high_own)|(?<=:low_own)):[^:]+?(?=(_day_before)?(:|$))")

# Of two measures on one day, the one that comes first here is worded as the condition.
_CONDITIONS_FIRST = ("environment", "activity", "nutrition", "other", "sleep", "heart", "body")


@dataclass(frozen=True, slots=True)
class Comparison:
    """Side a against side b.

    A weekly comparison has a `name` and side a's `weekdays`. A `driver` splits the days that lie
    `lag` dates after its own; `other` is the event that it is set against, where that is not simply
    its absence.
    """

    share: Share
    name: str = ""
    weekdays: tuple[int, ...] = ()
    driver: Measure | Event | None = None
    other: Event | None = None
    lag: int = 0
    prior: float = 1.0

    @property
    def kind(self) -> Kind:
        return _RULES[self.share][0]

    @property
    def contexts(self) -> tuple[str, str]:
        """The stable names of the two sides."""
        if self.driver is None:
            others = {"weekend": "weekday", "holiday": "workday"}
            return self.name, others.get(self.share, "other_days")
        name, ending = self.driver.name, "_day_before" * self.lag
        if isinstance(self.driver, Measure):
            return f"high_{name}{ending}", f"low_{name}{ending}"
        return name + ending, (self.other.name if self.other else f"no_{name}") + ending


@dataclass(frozen=True, eq=False)
class Plan:
    """Every candidate for people who have these measures and events.

    A candidate is a row `(measure, comparison)` of `tests`, and has an entry in `ids` and the
    arrays that follow. Those of measure m are `spans[m]`, the `weekly` ones first. `groups` are
    those within which the population model pools comparisons. It knows them by their `pooled_ids`,
    in which all own measures are one: a name is private, and need not mean one thing to two people.
    """

    measures: tuple[Measure, ...]
    events: tuple[Event, ...]
    comparisons: tuple[Comparison, ...]
    spans: list[slice]
    tests: Ints
    ids: tuple[str, ...]
    pooled_ids: tuple[str, ...]
    groups: tuple[str, ...]
    share: Ints
    sort: Ints
    weekly: int
    yes_or_no: Bools
    prior: Floats
    min_days: Ints

    @cached_property
    def rows(self) -> dict[str, int]:
        """The place of each measure by its name, and of each event by `event:NAME`."""
        rows = {it.name: row for row, it in enumerate(self.measures)}
        return rows | {it.lead: row for row, it in enumerate(self.events)}

    @cached_property
    def expected(self) -> Bools:
        """The candidates that set a measure against a habit that it is known to follow."""
        return np.array([it == "expected_event" for it in self.groups], np.bool_)


@lru_cache(maxsize=256)
def plan_for(
    catalog: Catalog,
    measures: tuple[str, ...],
    events: tuple[str, ...],
    weekend: tuple[str, ...],
    asked: Measure | Event | None = None,
) -> Plan:
    known, habits = tuple(map(catalog.measure, measures)), tuple(map(catalog.event, events))
    possible = (
        *_weekly(catalog, weekend),
        Comparison("holiday", "holiday"),
        *_driven(known, habits),
    )
    candidates = [
        (m, comparison, prior)
        for m, measure in enumerate(known)
        for comparison in possible
        if (prior := _prior(measure, comparison, measures, catalog))
        and (comparison.driver == asked or not _tested_in_reverse(measure, comparison))
    ]
    numbers = {it: c for c, it in enumerate(dict.fromkeys(it for _, it, _ in candidates))}
    tests = np.array([(m, numbers[it]) for m, it, _ in candidates], np.int64).reshape(-1, 2)
    edges = np.searchsorted(tests[:, 0], np.arange(len(known) + 1)).tolist()
    ids = tuple(":".join((measures[m], *it.contexts)) for m, it, _ in candidates)
    return Plan(
        measures=known,
        events=habits,
        comparisons=tuple(numbers),
        spans=[slice(*span) for span in pairwise(edges)],
        tests=tests,
        ids=ids,
        pooled_ids=tuple(_OWN_NAME.sub("", it) for it in ids),
        groups=tuple(_group(known[m], it, weekend) for m, it, _ in candidates),
        share=np.array([SHARES.index(it.share) for _, it, _ in candidates], np.int64),
        sort=np.array([_sort(it) for _, it, _ in candidates], np.int64),
        weekly=sum(bool(it.weekdays) for it in possible),
        yes_or_no=np.array(
            [_sort(it) in (fits.WEEKLY, fits.EVENT) for _, it, _ in candidates], bool
        ),
        prior=np.array([prior for *_, prior in candidates]),
        min_days=np.array([_RULES[it.share][2] for _, it, _ in candidates], np.int64),
    )


def _group(measure: Measure, it: Comparison, weekend: tuple[str, ...]) -> str:
    if it.share == "day_of_week" and it.name in weekend:
        return "day_off"
    direct = it.driver and not it.other and delay_of(measure, it.driver, it.lag) == 0
    return f"expected_{it.share}" if direct and _is_expected(measure, it) else it.share


def _sort(comparison: Comparison) -> int:
    # A contrast of two habits is not a third habit, to be allowed for in their own tests.
    return fits.HOLIDAY if comparison.other else _RULES[comparison.share][1]


def _weekly(catalog: Catalog, weekend: tuple[str, ...]) -> Iterator[Comparison]:
    off = tuple(map(WEEKDAYS.index, weekend))
    yield Comparison("weekend", "weekend", off)
    for number, day in enumerate(WEEKDAYS):
        prior = _AROUND_THE_WEEKEND if number in off or (number + 1) % 7 in off else 1.0
        yield Comparison("day_of_week", day, (number,), prior=prior)
    for name, group in catalog.contexts.day_groups.items():
        yield Comparison("day_group", name, tuple(map(WEEKDAYS.index, group.days)))


def _driven(measures: tuple[Measure, ...], events: tuple[Event, ...]) -> Iterator[Comparison]:
    for lag in (0, 1):
        yield from (Comparison("measure", driver=measure, lag=lag) for measure in measures)
        yield from (Comparison("event", driver=event, lag=lag) for event in events)
        for event, other in combinations(events, 2):
            yield Comparison("event", driver=event, other=other, lag=lag, prior=_TWO_EVENTS)


def _prior(
    measure: Measure, comparison: Comparison, present: tuple[str, ...], catalog: Catalog
) -> float:
    """A candidate's weight within its share, or 0 if it is not a candidate."""
    weight = comparison.prior * (_REPEATS_ANOTHER if measure.same_as in present else 1.0)
    driver = comparison.driver
    if driver is None:
        return weight
    delay = delay_of(measure, driver, comparison.lag)
    if delay is None or catalog.is_remedy(driver):
        return 0.0
    if comparison.other is not None:
        # Running against cycling says something about energy, which neither says against rest.
        both = all(measure.families & event.families for event in (driver, comparison.other))
        return weight if measure.ranks_events and both and delay == 0 else 0.0
    if is_tautology(measure, driver, delay, catalog):
        return 0.0
    if isinstance(driver, Measure) and driver.same_as in present:
        weight *= _REPEATS_ANOTHER
    return weight * (_EXPECTED if _is_expected(measure, comparison) else 1) * _A_DAY_LATER**delay


def _is_expected(measure: Measure, comparison: Comparison) -> bool:
    """An amount is expected to do what its event does."""
    driver = comparison.driver
    if isinstance(driver, Measure):
        return not measure.follows.isdisjoint((driver.name, driver.lead, driver.amount_of))
    return driver is not None and driver.name in measure.follows


def delay_of(measure: Measure, driver: Measure | Event, lag: int) -> int | None:
    """0 if the measure comes straight after the driver, 1 if a day later, None if neither.

    A night comes before the day whose date it has, and after the day of the date before.
    """
    if (isinstance(driver, Measure) and driver.night) != measure.night:
        return 0 if lag == measure.night else None
    return lag


def _tested_in_reverse(measure: Measure, it: Comparison) -> bool:
    driver = it.driver
    same_time = isinstance(driver, Measure) and driver.night == measure.night and not it.lag
    return (
        isinstance(driver, Measure)
        and same_time
        and _rank(driver, measure) > _rank(measure, driver)
    )


def _rank(measure: Measure, partner: Measure) -> tuple[bool, int, str]:
    topics = (*_CONDITIONS_FIRST, "mood")
    return partner.name in measure.follows, topics.index(measure.topic), measure.name


def is_tautology(measure: Measure, driver: Measure | Event, delay: int, catalog: Catalog) -> bool:
    """Whether the two go together by their nature: steps and distance, or caffeine and coffee."""
    if isinstance(driver, Measure):
        return measure.is_kin(driver)
    name = measure.name.removeprefix(OWN_PREFIX)
    words = {catalog.event(word).name for word in (name, *name.split("_"))}
    related = bool(measure.families & driver.families) or driver.name in words
    related |= measure.is_restated_by(driver.name)
    return related and delay == 0  # A run is steps, but the steps of the day after are news.
