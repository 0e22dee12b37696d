"""Train the shared model that ships in the package: python -m benchmarks.preference.ship

Its people are unlike one another on purpose, so that no one kind of taste is taken for granted.
"""

from dataclasses import replace

import numpy as np

from tendsto.artifact import SHIPPED
from tendsto.preference import Answer, Item, Policy, Preference, evaluate, hold_out
from tendsto.preference.training import TrainConfig, train, untrained
from tendsto.significance import Significance
from tendsto.simulation.taste import Taste, answers_of
from tests.support.feed_readers import EVERYTHING, MORNINGS, TRAINING_LIVES, Newsstand, life, log_of
from tests.support.readers import (
    SHIPPING_SEEDS,
    GradedTaste,
    Reader,
    eventful_history,
    mined_items,
    one_topic,
)

READERS_A_LIFE = 12
SUBJECTS = {
    ("topic",): 0.5,
    ("measure",): 0.18,
    ("summary", "kind"): 0.14,
    ("valence",): 0.08,
    ("context", "day"): 0.06,
    ("event", "driver", "effect", "status"): 0.04,
}
"""The groups of slots from which an interest or an aversion is drawn, and how often."""


def _subjects(items: list[Item], count: int, rng: np.random.Generator) -> tuple[str, ...]:
    names: list[str] = []
    while len(names) < count:
        groups = list(SUBJECTS)[rng.choice(len(SUBJECTS), p=list(SUBJECTS.values()))]
        names += Taste.draw(items, rng, groups=groups, shares=(0.03, 0.65)).interests
    return tuple(names)


def _taste(items: list[Item], old: Taste | None, rng: np.random.Generator) -> Taste:
    if (lot := rng.random()) < 0.08:
        return GradedTaste.over(items, rng)
    if lot < 0.3:
        return Taste(EVERYTHING, _subjects(items, rng.choice(3, p=[0.25, 0.55, 0.2]), rng))
    if old is not None and 1 < len(old.interests) < len(EVERYTHING) and rng.random() < 0.4:
        return replace(old, interests=(*old.interests[1:], *_subjects(items, 1, rng)))
    interests = _subjects(items, rng.choice([1, 2, 3], p=[0.55, 0.3, 0.15]), rng)
    aversions = _subjects(items, rng.random() < 0.2, rng)
    return Taste(interests, tuple(it for it in aversions if it not in interests))


def _tastes(items: list[Item], rng: np.random.Generator) -> list[Taste]:
    """One for each morning. A taste lasts from two weeks to three months."""
    flips, tastes = rng.uniform(0.03, 0.17), []
    while len(tastes) < MORNINGS:
        taste = _taste(items, tastes[-1] if tastes else None, rng)
        tastes += [replace(taste, flips=flips)] * rng.integers(14, 90)
    return tastes[:MORNINGS]


def feed_log(model: Preference) -> list[Answer]:
    """People who read a server's feed of three or five cards, and answer all of it or some."""
    log = []
    for seed in TRAINING_LIVES:
        stand = Newsstand(life(seed), model)
        for reader in range(READERS_A_LIFE):
            rng = np.random.default_rng([seed, reader, 3])
            habits = {"top": rng.choice([3, 5]), "answering": rng.choice([0.5, 1.0, 1.0])}
            log += log_of(f"{seed}-{reader}", stand.read(_tastes(stand.items, rng), rng, **habits))
    return log


def library_log(model: Preference) -> list[Answer]:
    """People who are shown five of very many or many findings by `Head.feed`."""
    log = []
    for seed in SHIPPING_SEEDS:
        rng = np.random.default_rng([seed, 3])
        items = mined_items(eventful_history(rng)) if seed % 2 else one_topic(seed).items
        visits = Reader(seed, items, _tastes(items, rng)).visits(model, Policy())
        log += answers_of(str(seed), items, visits)
    return log


def ship() -> None:
    """What a model shows decides what is answered, so a second round reads the first's feeds."""
    model = untrained(Significance.load())
    for steps in (40, 100):
        training, held_out = hold_out(feed_log(model) + library_log(model), share=0.1)
        model = train(training, TrainConfig(window=200, steps=steps), "cpu", start=model)
    lineage = model.lineage | {"data": "simulated people"}
    replace(model, metrics=evaluate(model, held_out), lineage=lineage).save(SHIPPED / "preference")


if __name__ == "__main__":
    ship()
