"""Train the shared model that ships in the package: python -m benchmarks.preference.ship

Its people are unlike one another on purpose, so that no one kind of taste is taken for granted.
"""

from dataclasses import replace

import numpy as np

from tendsto.artifact import SHIPPED
from tendsto.preference import Answer, Item, Policy, Preference, evaluate, hold_out
from tendsto.preference.training import train, untrained
from tendsto.significance import Significance
from tendsto.simulation import simulate_people
from tendsto.simulation.taste import Taste, answers_of
from tendsto.summaries import summarize
from tests.support.readers import (
    SHIPPING_SEEDS,
    GradedTaste,
    Reader,
    eventful_history,
    mined_items,
    one_topic,
)

DAYS = 50
SUBJECTS = {
    ("topic",): 0.45,
    ("measure",): 0.2,
    ("context", "day"): 0.15,
    ("kind", "summary"): 0.08,
    ("event", "driver"): 0.08,
    ("valence", "effect"): 0.04,
}
"""The groups of slots from which an interest is drawn, and how often."""


def _items(seed: int, rng: np.random.Generator) -> list[Item]:
    """Very many insights, many, or the usual few with descriptions."""
    if seed % 3 == 0:
        return one_topic(seed).items
    if seed % 3 == 1:
        return mined_items(eventful_history(rng))
    (history,) = simulate_people(1, seed=seed)
    descriptions = summarize(history, top=30).summaries
    return mined_items(history) + [Item(summary.slots) for summary in descriptions]


def _subject(items: list[Item], rng: np.random.Generator) -> tuple[str, ...]:
    groups = list(SUBJECTS)[rng.choice(len(SUBJECTS), p=list(SUBJECTS.values()))]
    return Taste.draw(items, rng, groups=groups, shares=(0.02, 0.5)).interests


def _taste(items: list[Item], old: Taste | None, rng: np.random.Generator) -> Taste:
    if rng.random() < 0.1:
        return GradedTaste.over(items, rng)
    if old is not None and len(old.interests) > 1 and rng.random() < 0.4:
        return replace(old, interests=(*old.interests[1:], *_subject(items, rng)))
    count = rng.choice([1, 2, 3], p=[0.5, 0.3, 0.2])
    interests = tuple(name for _ in range(count) for name in _subject(items, rng))
    return Taste(interests, _subject(items, rng) if rng.random() < 0.2 else ())


def feedback_log(model: Preference) -> list[Answer]:
    log = []
    for seed in SHIPPING_SEEDS:
        rng = np.random.default_rng([seed, 3])
        items, flips, tastes = _items(seed, rng), rng.uniform(0.03, 0.17), []
        while len(tastes) < DAYS:
            taste = _taste(items, tastes[-1] if tastes else None, rng)
            tastes += [replace(taste, flips=flips)] * rng.integers(10, 50)
        visits = Reader(seed, items, tastes[:DAYS]).visits(model, Policy())
        log += answers_of(str(seed), items, visits)
    return log


def ship() -> None:
    start = untrained(Significance.load())
    training, held_out = hold_out(feedback_log(start), share=0.1)
    model = train(training, device="cpu", start=start)
    lineage = model.lineage | {"data": "simulated people"}
    replace(model, metrics=evaluate(model, held_out), lineage=lineage).save(SHIPPED / "preference")


if __name__ == "__main__":
    ship()
