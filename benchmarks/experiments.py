"""Experiments with a known answer: false verdicts, power, intervals, and the promise kept.

The method was chosen on simulator seed 0 and on every other real person. The tables come from seed
1 and from all real people.
"""

from collections import defaultdict
from dataclasses import replace
from datetime import timedelta
from functools import cache

import numpy as np
from msgspec import structs
from scipy import stats

from benchmarks.harness import publish, run_parts
from tendsto.catalog import load_catalog
from tendsto.errors import InputError
from tendsto.experiments import Hypothesis, follow, make_plan
from tendsto.findings.days import usable_days
from tendsto.simulation import Drift, Person, Wander, WeekdayEffect
from tests.support.experiments import concluded, lived, planted
from tests.support.real_people import fitbit, lifesnaps

SEED, TRIALS, FEWER = 1, 1000, 400
CATALOG = load_catalog()
MEASURES = ("sleep_duration", "steps", "resting_heart_rate", "hrv")
FOUND = ("higher", "lower")


def simulated(rng, days):
    """Eight weeks and then the experiment, with a weekend, a trend, a wandering level and gaps."""
    name = str(rng.choice(MEASURES))
    trends = Drift(name, rng.uniform(-2, 2), 57 + days), Wander(name, 0.05)
    person = Person(days=58 + days, measures=(name,), effects=(WeekdayEffect(name, 0.5), *trends))
    history = person.simulate(rng)
    return history, name, 56, deviation_without_trend(history)


def deviation_without_trend(history):
    values = history.values[0]
    days = np.flatnonzero(~np.isnan(values))
    return float(np.std(values[days] - np.polyval(np.polyfit(days, values[days], 1), days)))


@cache
def real_windows(days, recorded=0.8):
    """By series: each start with three weeks of values before it, and this share recorded after."""
    found = []
    for history in [usable_days(it, CATALOG) for it in (*lifesnaps(), *fitbit())]:
        for name in set(MEASURES) & set(history.measures):
            known = ~np.isnan(history.series(name))
            starts = [
                today
                for today in range(21, history.days - days - 1)
                if known[max(today - 83, 0) : today].sum() >= 22
                and known[today + 1 : today + 1 + days].mean() >= recorded
            ]
            if starts:
                alone = replace(history, measures=(name,), values=history.series(name)[None])
                found.append((replace(alone, events=(), occurred=history.occurred[:0]), starts))
    return sorted(found, key=lambda it: (it[0].user_id, it[0].measures))


def real(rng, days, recorded=0.8):
    windows = real_windows(days, recorded)
    history, starts = windows[rng.integers(len(windows))]
    return history, history.measures[0], int(rng.choice(starts)), float(np.nanstd(history.values))


def gappy(rng, days):
    return real(rng, days, recorded=0.5)


def trials(source, days=42, habit="meditation", rates=None, count=TRIALS):
    """Each person's plan, their days with nothing planted, and their standard deviation.

    `rates` are the chances of the habit on each weekday, where they have it already.
    """
    rng = np.random.default_rng(SEED)
    for number in range(count):
        history, name, today, deviation = source(rng, days)
        history = replace(history, user_id=f"{number}")
        if rates:
            weekdays = (np.arange(history.days) + history.start.weekday()) % 7
            logged = rng.random(history.days) < np.array(rates)[weekdays]
            history = planted(history, habit, logged, CATALOG.measures[name], 0.0)
        hypothesis = Hypothesis.parse(habit, name, CATALOG)
        try:
            plan = make_plan(hypothesis, history, CATALOG, history.date_of(today), days)
        except InputError as error:
            if error.reason != "withdrawal":  # By chance, a few drink on nearly every day.
                raise
        else:
            yield plan, history, deviation, rng


def before_and_after(plan, history):
    """Welch's test of the experiment's days against as many before, at 5%."""
    first, values = (plan.start - history.start).days, history.values[0]
    before, after = (it[~np.isnan(it)] for it in np.split(values[: first + len(plan.do)], [first]))
    return stats.ttest_ind(before[-len(after) :], after, equal_var=False).pvalue < 0.05


def scores(people, lapses=0.0, carried=0.0):
    seen = defaultdict(list)
    for plan, history, deviation, rng in people:
        sign = rng.choice([-1, 1])
        right = "higher" if sign > 0 else "lower"

        def result(effect, plan=plan, history=history, rng=rng):
            return concluded(plan, lived(history, plan, effect, rng, lapses, carried))

        seen["false"].append(result(0.0).verdict in FOUND)
        seen["before and after"].append(before_and_after(plan, history))
        one = result(sign * deviation)
        seen["found"].append(one.verdict == right)
        seen["no interval"].append(one.estimate is None)
        if one.estimate:
            seen["held"].append(one.estimate.low <= sign * deviation <= one.estimate.high)
        if promised := plan.detectable_with_lapses if lapses else plan.detectable:
            seen["promise"].append(result(sign * promised).verdict == right)
    return {name: f"{np.mean(it):.1%}" for name, it in seen.items()}


COLUMNS = {
    "false": "False verdicts",
    "before and after": "The same, before and after",
    "found": "One deviation found",
    "held": "Intervals that hold it",
    "no interval": "No interval",
    "promise": "Power reached, of 80% promised",
}


def table(name, cases):
    rows = [[title, *(it.get(column, "") for column in COLUMNS)] for title, it in cases]
    publish(name, ["", *COLUMNS.values()], rows)


def targets():
    series = [history for history, _ in real_windows(42, 0.8)]
    print(len(series), "real series, of", len({it.user_id for it in series}), "people")
    table(
        "experiments-targets",
        [
            (f"{title}, {1 - lapses:.0%} adherence", scores(trials(source), lapses))
            for title, source in (("Real", real), ("Simulated", simulated))
            for lapses in (0.0, 0.2)
        ],
    )


def variants():
    count, weekends = FEWER, [0.1] * 4 + [0.9, 0.9, 0.1]
    cases = [
        ("Real, 28 days", trials(real, 28, count=count), {}),
        ("Real, up to half of the days missing", trials(gappy, count=count), {}),
        ("Simulated, 14 days", trials(simulated, 14, count=count), {}),
        ("Simulated, 84 days", trials(simulated, 84, count=count), {}),
        ("Skip a daily coffee, in blocks", trials(simulated, 42, "coffee", [0.95] * 7, count), {}),
        (
            "The same, with half of the effect a day late",
            trials(simulated, 42, "coffee", [0.95] * 7, count),
            {"carried": 0.5},
        ),
        (
            "Skip alcohol of half of the days",
            trials(simulated, 42, "alcohol", [0.5] * 7, count),
            {},
        ),
        (
            "Skip alcohol of weekends, 84 days",
            trials(simulated, 84, "alcohol", weekends, count),
            {},
        ),
    ]
    table("experiments-variants", [(title, scores(it, **how)) for title, it, how in cases])


def peeking():
    """Someone who could see the p-value each morning, and stops as soon as it gives a verdict."""
    false = []
    for plan, history, _, rng in trials(simulated, count=FEWER):
        history = lived(history, plan, 0.0, rng)
        days = [plan.start + timedelta(it) for it in range(14, 42, 3)]
        early = (follow(structs.replace(plan, stopped=it), history, CATALOG, it) for it in days)
        at_the_end = concluded(plan, history).verdict in FOUND
        false.append((at_the_end, at_the_end or any(it.result.verdict in FOUND for it in early)))
    header = ["False verdicts, run to the end", "Stopped at the most flattering of ten looks"]
    publish("experiments-peeking", header, [[f"{it:.1%}" for it in np.mean(false, axis=0)]])


if __name__ == "__main__":
    run_parts(targets, variants, peeking)
