"""Rows with a plain lesson in them, for each model that learns from stored data."""

import datetime as dt

import numpy as np

from tendsto import preference, review
from tendsto.catalog import SLOTS
from tendsto.population import Effects, Member
from tendsto.tagging import Example

DAY = dt.date(2026, 7, 1)


def likes(people=48):
    """Everyone likes sleep, and nothing else."""
    items = {it: preference.Item((SLOTS[f"topic:{it}"],)) for it in ("sleep", "mood", "activity")}
    return [
        preference.Answer(f"ana-{person}", DAY - dt.timedelta(ago), item, topic == "sleep")
        for person in range(people)
        for ago in (1, 0)
        for topic, item in items.items()
    ]


def verdicts(people=200):
    """A high pulse is always confirmed, and a long sleep never."""

    def verdict(person):
        evidence = {"breadth": 1.0, ("resting_heart_rate:up", "sleep_duration:up")[person % 2]: 2.0}
        blank = {"step": 0, "score": 0.0, "chance": 0.0, "standouts": (), "cues": {}}
        case = review.Case(reviewer="coach", entity=f"ana-{person}", evidence=evidence, **blank)
        return review.Judgement(case, relevant=True, verdict=person % 2 == 0)

    return [*map(verdict, range(people))]


def texts():
    words = {"sleep": "bed nap night", "activity": "walk run stairs"}
    return [
        Example(f"Tip {n}: think of the {word}", (label,), f"{label}-{word}-{n}")
        for label, own in words.items()
        for word in own.split()
        for n in range(10)
    ]


def members(people=150):
    """Coffee takes half a deviation off everyone's sleep, and tea nothing."""
    rng, ids = np.random.default_rng(0), ("sleep_duration:coffee", "sleep_duration:tea")
    errors = np.repeat([[0.2], [0.2 * 2**0.5], [0.2 * 2**0.5]], 2, axis=1)

    def member(person):
        halves = rng.normal([-0.5, 0.0], errors[1:])
        effects = np.vstack([halves.mean(axis=0), halves])
        return Member(f"ana-{person}", Effects(ids, ("event", "event"), effects, errors))

    return [*map(member, range(people))]


ROWS = {"preference": likes, "population": members, "reviews": verdicts, "tagger": texts}
