"""How often the monitor cries wolf, and how soon it sees a change of taste.

Simulated people read their own mined insights through the shipped heads, five a day. The monitor's
rules were set on seed 0, and the tables come from seed 1.
"""

import datetime as dt
from functools import cache

import numpy as np
import polars as pl

from benchmarks.harness import publish, run_parts
from tendsto.drift import ANSWERS, check
from tests.support.taste_shifts import CHANGE, DAYS, START, reader

SEED = 1


@cache
def pool(kind, people, seed=SEED, shelf_count=150):
    readers = [reader(person, kind, seed, shelf_count) for person in range(people)]
    return pl.DataFrame([np.concatenate(it) for it in zip(*readers, strict=True)], ANSWERS)


def population(rng, people, kind="steady", share=0.0, seed=SEED, steady=10_000, others=2_000):
    """People drawn from the pools, of whom a `share` are of this kind."""
    odd = rng.permutation(others)[: round(share * people)]
    rest = rng.permutation(np.setdiff1d(np.arange(steady), odd))[: people - len(odd)]
    parts = [(pool("steady", steady, seed), rest), (pool(kind, others, seed), odd)][
        : 1 + bool(share)
    ]
    return pl.concat(it.filter(pl.col("person").is_in(who.tolist())) for it, who in parts)


def fires(answers, number):
    return check(answers, START + dt.timedelta(days=int(number))).retrain


def false_alarms():
    rng, rows = np.random.default_rng(SEED), []
    for title, kind, share, most in (
        ("Steady tastes", "steady", 0.0, 5000),
        ("Steady tastes; the feed turns random", "random feed", 1.0, 2000),
        ("Steady tastes; the feed shows the same five, on activity", "narrow feed", 1.0, 2000),
        ("2% change their taste and answer 500 times a day", "very active", 0.02, 2000),
        ("Each changes taste once a month, on a day of their own", "turnover", 1.0, 2000),
    ):
        first, others = 7 if kind == "steady" else CHANGE, 200 if kind == "very active" else 2000
        sizes = np.geomspace(50, most, 200 if kind == "steady" else 100).round().astype(int)
        fired = sum(
            fires(population(rng, size, kind, share, others=others), rng.integers(first, DAYS))
            for size in sizes
        )
        rows.append([title, f"50 to {most:,}", f"{fired} of {len(sizes)}"])
    publish("drift-false-alarms", ["What happens", "People", "Runs that retrain"], rows)


def detection():
    rng, rows, trials = np.random.default_rng(SEED), [], 100
    for title, kind in (("A new taste each", "own shifts"), ("All to one topic", "one shift")):
        for people, share in ((1000, 0.3), (1000, 0.15), (200, 0.3), (50, 1.0)):
            drawn = (population(rng, people, kind, share) for _ in range(trials))
            runs = [
                next((run for run in range(1, 7) if fires(answers, CHANGE + run - 1)), np.inf)
                for answers in drawn
            ]
            caught = [f"{np.mean(np.array(runs) <= within):.0%}" for within in (2, 3, 6)]
            rows.append([title, f"{share:.0%} of {people:,}", *caught])
    header = ["Shift", "Who", "Caught within 2 daily runs", "3", "6"]
    publish("drift-detection", header, rows)


if __name__ == "__main__":
    run_parts(false_alarms, detection)
