"""How often the monitor cries wolf, and how soon it sees a change of taste.

Simulated people read a server's feed through the shipped heads. The monitor's rules were set on
the tuning lives, and the tables come from the test lives.
"""

import datetime as dt
from functools import cache

import numpy as np
import polars as pl

from benchmarks.harness import publish, run_parts
from tendsto.drift import check
from tests.support.feed_readers import FIRST_DAY, TEST_LIVES
from tests.support.taste_shifts import CHANGE, DAYS, answers_of

POOLS = {"steady": 3000, "very active": 40}
OTHER_POOLS = 1000


@cache
def pool(case):
    return answers_of(range(POOLS.get(case, OTHER_POOLS)), case, TEST_LIVES)


def population(rng, people, case, share):
    """People drawn from the pools, of whom a `share` are of this case and the rest steady."""
    odd = rng.permutation(POOLS.get(case, OTHER_POOLS))[: round(share * people)]
    rest = rng.permutation(np.setdiff1d(np.arange(POOLS["steady"]), odd))[: people - len(odd)]
    parts = (pool("steady"), rest), (pool(case), odd)
    return pl.concat(it.filter(pl.col("person").is_in(who.tolist())) for it, who in parts)


def fires(answers, number):
    return check(answers, FIRST_DAY + dt.timedelta(days=int(number))).retrain


def false_alarms():
    rng, rows = np.random.default_rng(1), []
    for title, case, share, first in (
        ("Steady tastes", "steady", 1.0, 7),
        ("Steady tastes; the feed turns random", "random feed", 1.0, CHANGE),
        ("Steady tastes; the feed shows only activity, and repeats", "narrow feed", 1.0, CHANGE),
        ("Steady tastes; the careful half stop answering", "careless stay", 1.0, CHANGE),
        ("2% change their taste and answer 500 times a day", "very active", 0.02, CHANGE),
        ("Each changes taste once a month, on a day of their own", "turnover", 1.0, 7),
    ):
        most, runs = (POOLS[case], 200) if case == "steady" else (OTHER_POOLS, 100)
        fired = sum(
            fires(population(rng, size, case, share), rng.integers(first, DAYS))
            for size in np.geomspace(50, most, runs).round().astype(int)
        )
        rows.append([title, f"50 to {most:,}", f"{fired} of {runs}"])
    publish("drift-false-alarms", ["What happens", "People", "Runs that retrain"], rows)


def detection():
    rng, rows, trials = np.random.default_rng(1), [], 100
    for title, case in (("A new taste each", "own shifts"), ("All to one topic", "one shift")):
        for people, share in ((1000, 0.3), (1000, 0.15), (200, 0.3), (100, 1.0)):
            drawn = (population(rng, people, case, share) for _ in range(trials))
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
