"""The answers of simulated people, whose tastes or feeds change on a known day."""

from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl

from tendsto.drift import ANSWERS
from tendsto.drift.signals import kind_of, topic_of
from tendsto.preference import Preference
from tendsto.simulation.taste import Taste
from tests.support.feed_readers import FIRST_DAY, Newsstand, life

DAYS, CHANGE, TOP = 42, 36, 5
"""Whatever changes does so on day number `CHANGE`."""
INTERESTS = {"groups": ("topic", "measure", "summary", "valence"), "shares": (0.05, 0.6)}


@cache
def _stand(seed):
    return Newsstand(life(seed)[:DAYS], Preference.load())


@cache
def _named(slots):
    return kind_of(slots), topic_of(slots)


def _tastes(items, case, rng):
    tastes = [Taste.draw(items, rng, rng.integers(1, 3), **INTERESTS)]
    for number in range(1, DAYS):
        taste, own_turn = tastes[-1], case == "turnover" and rng.random() < 1 / 30
        if own_turn or (number == CHANGE and case == "own shifts"):
            old = taste.interests
            taste = Taste.draw(items, rng, len(old), unlike=old, **INTERESTS)
        if number == CHANGE and case in ("one shift", "very active"):
            taste = replace(taste, interests=("topic:sleep",))
        tastes.append(taste)
    return tastes


def _reader(person, case, lives):
    stand, rng = _stand(lives[person % len(lives)]), np.random.default_rng([lives[0], person])

    def instead(number):
        items = stand.stocks[number].items
        if number < CHANGE or not items:
            return None
        if case == "random feed":
            return rng.permutation(len(items))[:TOP]
        if case == "narrow feed":
            return [k for k, it in enumerate(items) if _named(it.slots)[1] == "activity"][:TOP]
        return rng.integers(len(items), size=500) if case == "very active" else None

    tastes = _tastes(stand.items, case, rng)
    if case == "careless stay":
        flips, days = (0.25, DAYS) if rng.random() < 0.5 else (0.03, CHANGE)
        tastes = [replace(tastes[0], flips=flips)] * days
    for it in stand.read(tastes, rng, top=TOP, instead=instead):
        yield person, *_named(it.item.slots), FIRST_DAY.toordinal() + it.number, it.liked, it.chance


def answers_of(people, case, lives):
    """The table that the monitor reads. Each of `people`, a number, has one of the `lives`."""
    rows = [row for person in people for row in _reader(person, case, lives)]
    return pl.DataFrame(rows, ANSWERS, orient="row")
