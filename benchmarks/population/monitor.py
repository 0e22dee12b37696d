"""How often the watch on early signs cries wolf, and whether it sees signs that fail.

Each check draws its people, with replacement, from a pool that the champion has not seen.
"""

import datetime as dt
from collections.abc import Iterable, Iterator

import numpy as np

from benchmarks.harness import publish
from benchmarks.population.people import DAYS, MEASURES, awkward_people, realistic_people
from tendsto.catalog import load_catalog
from tendsto.drift.signs import LATER_DAYS, FollowUp, follow_up, judge
from tendsto.history import History
from tendsto.mining import effects_of
from tendsto.population import Population, Tally, shipped_population
from tendsto.simulation import Person
from tendsto.simulation.population import EVENTS
from tests.support.real_people import lifesnaps

TRAINED_ON, POOL, SIZES, CHECKS, FOLDS = 400, 2_000, (100, 400, 2_000), 500, 5
CATALOG = load_catalog()


def _learned(histories: Iterable[History]) -> Population:
    return Population.of(Tally.of(effects_of(it, CATALOG) for it in histories))


def _no_pattern(count: int, seed: int) -> Iterator[History]:
    person = Person(days=DAYS, measures=MEASURES, events=EVENTS)
    return (person.simulate(np.random.default_rng([seed, number])) for number in range(count))


def _ended(histories: Iterable[History]) -> Iterator[History]:
    """Each measure's last four weeks are shuffled, which ends every pattern."""
    rng = np.random.default_rng(0)
    for history in histories:
        history.values[:, -LATER_DAYS:] = rng.permuted(history.values[:, -LATER_DAYS:], axis=1)
        yield history


def _followed(histories: Iterable[History], champion: Population) -> list[FollowUp]:
    return [follow_up(it, it.end, CATALOG, champion) for it in histories]


def _real() -> list[FollowUp]:
    """Each person on every 14th day, under a champion that was fitted on the other folds."""
    people, pool = lifesnaps(), []
    for fold in range(FOLDS):
        champion = _learned(it for number, it in enumerate(people) if number % FOLDS != fold)
        for it in people[fold::FOLDS]:
            days = map(it.date_of, range(it.days - 1, LATER_DAYS + 13, -14))
            pool += [follow_up(it, day, CATALOG, champion) for day in days]
    return pool


def _row(title: str, pool: list[FollowUp]) -> list[str]:
    rng, (signs, held, promised) = np.random.default_rng(0), np.sum(pool, axis=0)

    def fires(people: int) -> bool:
        return judge((pool[k] for k in rng.integers(len(pool), size=people)), dt.date.max).retrain

    rates = [f"{np.mean([fires(size) for _ in range(CHECKS)]):.1%}" for size in SIZES]
    return [title, f"{signs:,.0f}", f"{promised / signs:.0%}", f"{held / signs:.0%}", *rates]


def monitor() -> None:
    realistic, awkward = (_learned(it(TRAINED_ON, 0)) for it in (realistic_people, awkward_people))
    steady = _followed(realistic_people(POOL, 1), realistic)
    ended = _followed(_ended(realistic_people(POOL // 2, 2)), realistic)
    pools = {
        "Steady, realistic": steady,
        "Steady, awkward": _followed(awkward_people(POOL, 1), awkward),
        "LifeSnaps": _real(),
        "A third lose their patterns": steady + ended,
        "All lose their patterns": ended,
        "No pattern, under version 1": _followed(_no_pattern(POOL, 1), shipped_population()),
    }
    sizes = f"Checks that retrain: {SIZES[0]} people", *(f"{it:,}" for it in SIZES[1:])
    header = ["People", "Signs", "Promised", "Held", *sizes]
    publish("population-monitor", header, [_row(*it) for it in pools.items()])
