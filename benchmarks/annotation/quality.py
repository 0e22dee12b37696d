"""The default annotator: its correctness, what questions buy, and harder conditions."""

from functools import cache

import numpy as np

from benchmarks.harness import publish
from tendsto.annotation import BagSummary
from tests.support.motionsense import (
    EVERYONE,
    HELD_OUT,
    RATE_HZ,
    SENSORS,
    TUNING,
    WINDOW_SECONDS,
    run_default,
    scores,
    streams,
)


def quality():
    headline()
    curve()
    conditions()


def headline():
    runs = {person: list(map(run_default, streams([person]))) for person in EVERYONE}
    rows = []
    for name, people in (("12 held out", HELD_OUT), ("12 tuned on", TUNING), ("all 24", EVERYONE)):
        chosen = [steps for person in people for steps in runs[person]]
        worst = min(scores(runs[person])[0] for person in people)
        rows.append([name, sum(map(len, chosen)), *scores(chosen), *_sure(chosen), worst])
    header = ["People", "Guesses", "Correct", "Asked", "Sure", "Correct when sure", "Worst person"]
    publish("annotation-quality", header, rows)


def curve():
    chosen = list(streams(HELD_OUT))
    rows = []
    for level in (0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 1):
        runs = [run_default(s, min_confidence=level, questions_per_day=None) for s in chosen]
        at_random = [
            run_default(stream, questions=sum(step.asked for step in steps))
            for stream, steps in zip(chosen, runs, strict=True)
        ]
        correct, asked = scores(runs)
        rows.append([level, asked, correct, scores(at_random)[0]])
    header = ["`min_confidence`", "Asked", "Correct", "Correct, asking as often at random"]
    publish("annotation-curve", header, rows)


def conditions(people=HELD_OUT):
    chosen = list(streams(people))
    runs = {
        "Starts from the first bag of each trial": map(
            run_default, streams(people, first_bag=True)
        ),
        "Starts with one label unknown": (run_default(_without_a_label(s)) for s in chosen),
        "Starts with no label": (run_default(s._replace(start=[])) for s in chosen),
        "At most a quarter of each person's bags asked": (
            run_default(s, questions_per_day=len(s.bags) // 4) for s in chosen
        ),
        "At most 3 questions": (run_default(s, questions_per_day=3) for s in chosen),
    }
    for name, shown in (
        ("Each bag lacks two random sensors of four", _two_sensors),
        ("Only a raw accelerometer", _accelerometer),
        ("Each sensor of each bag at 50, 25 or 16.7 Hz", _mixed_rates),
        ("Phone turned up to 30° for each trial; no attitude", _turned),
    ):
        runs[name] = [run_default(stream, shown) for stream in chosen]
    rows = []
    for name, lazy in runs.items():
        done = list(lazy)
        rows.append([name, *scores(done), *_sure(done)])
    header = ["Condition", "Correct", "Asked", "Sure", "Correct when sure"]
    publish("annotation-conditions", header, rows)


def _sure(runs):
    right = [step.right for steps in runs for step in steps if step.guess.sure]
    return f"{len(right) / sum(map(len, runs)):.0%}", f"{np.mean(right):.3f}"


def _without_a_label(stream):
    unknown = stream.start[(stream.person // 2 + stream.repeat) % len(stream.start)]
    return stream._replace(start=[item for item in stream.start if item is not unknown])


def _generator(item):
    return np.random.default_rng(list(item.bag["gravity"][0].tobytes()))


@cache
def _two_sensors(item):
    kept = _generator(item).choice(SENSORS, 2, replace=False).tolist()
    return BagSummary({sensor: item.summary.sensors[sensor] for sensor in kept})


@cache
def _accelerometer(item):
    raw = item.bag["gravity"] + item.bag["userAcceleration"]
    return BagSummary.of({"accelerometer": raw}, RATE_HZ, WINDOW_SECONDS)


@cache
def _mixed_rates(item):
    strides = dict(zip(SENSORS, _generator(item).integers(1, 4, len(SENSORS)), strict=True))
    bag = {sensor: item.bag[sensor][::stride] for sensor, stride in strides.items()}
    rates = {sensor: RATE_HZ / stride for sensor, stride in strides.items()}
    return BagSummary.of(bag, rates, WINDOW_SECONDS)


@cache
def _turned(item):
    from scipy.spatial.transform import Rotation

    generator = np.random.default_rng(item.trial)
    axis = generator.normal(size=3)
    degrees = axis / np.linalg.norm(axis) * generator.uniform(0, 30)
    turn = Rotation.from_rotvec(degrees, degrees=True).as_matrix()
    bag = {sensor: item.bag[sensor] @ turn for sensor in SENSORS[1:]}
    return BagSummary.of(bag, RATE_HZ, WINDOW_SECONDS)
