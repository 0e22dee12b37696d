"""Simulated readers of feeds. A seed names a reader, with their items and tastes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from tendsto.catalog import SLOT_NAMES, STATE_SIZE
from tendsto.history import History
from tendsto.mining import mine
from tendsto.preference import HeadModel, Item, Policy
from tendsto.simulation import MEASURES, Link, Person, Shift, WeekdayEffect, simulate_people
from tendsto.simulation.taste import Taste, Visit, simulate_visits

DAYS, PERIOD, REST_DAYS = 120, 30, 4
TUNING_SEEDS, RETRAINING_SEEDS = range(12), range(200, 392)
SHIPPING_SEEDS, TEST_SEEDS = range(10_000, 10_160), range(1000, 1080)
INTEREST_SHARES = (0.1, 0.4)

_EVENTS = ("bike", "run", "swim", "yoga", "nap", "coffee", "alcohol", "late_meal")


class Reader(NamedTuple):
    seed: int
    items: list[Item]
    tastes: list[Taste]
    """One for each day."""

    def visits(self, model: HeadModel, policy: Policy) -> list[Visit]:
        rng = np.random.default_rng([self.seed, 1])
        return list(simulate_visits(model, self.items, self.tastes, rng, policy=policy))


@dataclass(frozen=True)
class GradedTaste(Taste):
    """Every slot counts a little, for or against. The default head's model has no such form."""

    weights: tuple[float, ...] = ()
    threshold: float = 0.0

    @classmethod
    def over(cls, items: list[Item], rng: np.random.Generator) -> "GradedTaste":
        """Wants the best half of the items."""
        weights = rng.standard_normal(STATE_SIZE)
        threshold = np.median([weights[list(item.slots)].sum() for item in items])
        return cls((), weights=tuple(weights.tolist()), threshold=float(threshold))

    def wants(self, slots) -> bool:
        return sum(self.weights[slot] for slot in slots) > self.threshold


def eventful_history(rng: np.random.Generator) -> History:
    """A year of all twenty measures with so many true patterns that a feed has to choose."""

    def size(low: float, high: float) -> float:
        return rng.choice([-1, 1]) * rng.uniform(low, high)

    effects = []
    for measure in MEASURES:
        others = [other for other in MEASURES if other != measure]
        effects += [
            WeekdayEffect(measure, size(0.6, 1.2)),
            WeekdayEffect(measure, size(0.8, 1.4), (int(rng.integers(5)),)),
            Shift(measure, size(0.5, 1.8), 28),
            Link(measure, size(0.3, 0.5), str(rng.choice(others)), int(rng.integers(2))),
            Link(measure, size(0.7, 1.2), str(rng.choice(_EVENTS)), int(rng.integers(2))),
        ]
    events = dict.fromkeys(_EVENTS, 0.25)
    person = Person(
        days=365, measures=MEASURES, events=events, effects=tuple(effects), autocorrelation=(0, 0.4)
    )
    return person.simulate(rng)


def mined_items(history: History, gate: str = "default") -> list[Item]:
    return [Item.of(insight) for insight in mine(history, gate=gate).insights]


@cache
def _items_by_topic() -> list[list[Item]]:
    topics: dict[int, list[Item]] = {}
    for history in simulate_people(60, measures=MEASURES, seed=77):
        for item in mined_items(history, "ks"):
            topic = next(slot for slot in item.slots if SLOT_NAMES[slot].startswith("topic:"))
            topics.setdefault(topic, []).append(item)
    return [items for _, items in sorted(topics.items())]


def _monthly(draw: Callable[[tuple[str, ...]], Taste]) -> list[Taste]:
    """`draw` is told the interests of the month before."""
    months = [draw(())]
    while len(months) * PERIOD < DAYS:
        months.append(draw(months[-1].interests))
    return [taste for taste in months for _ in range(PERIOD)]


@cache
def one_topic(seed: int) -> Reader:
    """300 insights in seven topics. One topic is liked, and another one after 30 days."""
    rng, topics = np.random.default_rng(seed), _items_by_topic()
    pools = [topics[k % len(topics)] for k in rng.permutation(300)]
    items = [pool[rng.integers(len(pool))] for pool in pools]
    return Reader(
        seed, items, _monthly(lambda old: Taste.draw(items, rng, groups=["topic"], unlike=old))
    )


@cache
def several_interests(seed: int) -> Reader:
    """A person's own mined insights. Two or three interests, all new after 30 days."""
    rng = np.random.default_rng(seed)
    items, count = mined_items(eventful_history(rng)), int(rng.integers(2, 4))
    tastes = _monthly(lambda old: Taste.draw(items, rng, count, shares=INTEREST_SHARES, unlike=old))
    return Reader(seed, items, tastes)


@cache
def graded(seed: int) -> Reader:
    """The same insights, and a taste that is a weighted sum of all slots, new after 30 days."""
    rng, items = np.random.default_rng([seed, 2]), several_interests(seed).items
    return Reader(seed, items, _monthly(lambda _: GradedTaste.over(items, rng)))


SIMULATIONS = {"One topic": one_topic, "Several interests": several_interests, "Graded": graded}
