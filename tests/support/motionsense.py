"""MotionSense as streams of bags, and an annotator's run through one."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from tendsto.annotation import Annotator, BagSummary, Guess
from tests.support.paths import SHARED

RATE_HZ = 50
WINDOW_SECONDS = 2
BAG_SAMPLES = 10 * RATE_HZ
SENSORS = ("attitude", "gravity", "rotationRate", "userAcceleration")
EVERYONE = range(1, 25)
TUNING = EVERYONE[0::2]
"""The only people who were looked at while the default's features and settings were chosen."""
HELD_OUT = EVERYONE[1::2]
REPEATS = 10


@dataclass(frozen=True, eq=False)
class LabelledBag:
    label: str
    trial: int
    bag: dict[str, np.ndarray]

    @cached_property
    def summary(self):
        return BagSummary.of(self.bag, RATE_HZ, WINDOW_SECONDS)


class Stream(NamedTuple):
    """One bag a label to start from, and then the bags to guess."""

    person: int
    repeat: int
    start: list[LabelledBag]
    bags: list[LabelledBag]


class Step(NamedTuple):
    truth: str
    guess: Guess
    asked: bool

    @property
    def right(self):
        return self.guess.label == self.truth


@cache
def bags_of(person):
    """Each of the person's trials, cut into bags that share no sample."""
    table = pl.scan_parquet(SHARED / "data/motionsense/motionsense.parquet")
    rows = table.filter(user=person).sort("trial", "t_ms").collect()
    bags = []
    for (trial, label), part in rows.group_by("trial", "label", maintain_order=True):
        sensors = {name: part.select(f"^{name}:.*$").to_numpy() for name in SENSORS}
        for end in range(BAG_SAMPLES, len(part) + 1, BAG_SAMPLES):
            bag = {name: samples[end - BAG_SAMPLES : end] for name, samples in sensors.items()}
            bags.append(LabelledBag(label, trial, bag))
    return bags


def streams(people, repeats=REPEATS, *, first_bag=False):
    """Start from a random bag of each label's first trial; then shuffle the other trials' bags."""
    for person in people:
        first_trials = {}
        for bag in bags_of(person):
            first_trials.setdefault(bag.label, bag.trial)
        trials = [[b for b in bags_of(person) if b.trial == t] for t in first_trials.values()]
        others = [bag for bag in bags_of(person) if bag.trial != first_trials[bag.label]]
        for repeat in range(repeats):
            generator = np.random.default_rng([person, repeat])
            order = generator.permutation(len(others))
            start = [bags[0 if first_bag else generator.integers(len(bags))] for bags in trials]
            yield Stream(person, repeat, start, [others[place] for place in order])


def run(annotator, stream, shown, questions=None):
    """Guess each bag, and only then learn its label, if the annotator asked for it.

    `shown` turns a labelled bag into what the annotator is given. With `questions`, that many bags
    are asked about at random instead.
    """
    for item in stream.start:
        annotator.learn(shown(item), item.label)
    lots = np.random.default_rng([stream.person, stream.repeat, 1]).permutation(len(stream.bags))
    steps = []
    for item, lot in zip(stream.bags, lots, strict=True):
        given = shown(item)
        guess = annotator.predict(given)
        asked = guess.ask if questions is None else bool(lot < questions)
        if asked:
            annotator.learn(given, item.label)
        steps.append(Step(item.label, guess, asked))
    return steps


def run_default(stream, shown=lambda item: item.summary, questions=None, **settings):
    """The default annotator's run. A stream is one day, so the cap on questions applies to it."""
    annotator = Annotator(RATE_HZ, WINDOW_SECONDS, stream.repeat, **settings)
    return run(annotator, stream, shown, questions)


def scores(runs):
    """Correctness and the share asked, over all bags of all runs, as table cells."""
    steps = [step for steps in runs for step in steps]
    return f"{np.mean([s.right for s in steps]):.3f}", f"{np.mean([s.asked for s in steps]):.0%}"
