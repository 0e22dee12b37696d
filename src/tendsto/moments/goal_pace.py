"""How this week's goal is going, and what is left."""

import math
from collections.abc import Iterator

import numpy as np

from tendsto.findings import Finding
from tendsto.moments.morning import Morning
from tendsto.statistics import plain

FROM_DAY, AGAIN_FROM_DAY = 3, 5
"""It is news once after so many days of the week, and once more after so many."""
WITHIN_REACH = 1.4
"""What is left is named only if it is at most this many times the goal. Nobody is nagged."""


def findings(morning: Morning) -> Iterator[Finding]:
    over, first = morning.into_week, morning.day - morning.into_week
    for track in morning.fresh if over >= FROM_DAY else ():
        goal, measure, week = track.goal, track.measure, track.between(first, morning.day)
        if goal is None or len(week) < FROM_DAY or not track.may_cheer or track.waiting:
            continue
        if goal.rewards_harm(measure, week.tolist()):
            continue
        usual = plain.mean(track.values)
        days = track.days[-len(week) :]
        missed = np.array([bool(goal.side(value, usual)) for value in week.tolist()])
        met = len(week) - int(missed.sum())
        facts = {
            "week": str(morning.date_of(first)),
            "goal": str(goal),
            "count": met,
            "total": len(week),
        }
        form = "met" if 2 * met >= len(week) else None
        if measure.accumulates and goal.towards > 0 and not measure.delicate and len(week) == over:
            scale = morning.catalog.language.scale(measure)
            tenth = 10.0 ** math.floor(math.log10(max(scale.shown(goal.low), 1)) - 1)
            step = max(scale.step, tenth) / scale.factor
            needed = math.ceil((7 * goal.low - week.sum()) / (7 - over) / step) * step
            if needed <= WITHIN_REACH * goal.low:
                form = (
                    "done" if needed <= 0 else "ahead" if plain.mean(week) >= goal.low else "behind"
                )
                facts |= {
                    "mean": track.figure(plain.mean(week)),
                    "needed": max(needed, 0),
                    "left": 7 - over,
                }
        if form:
            yield morning.finding(
                "goal_pace",
                track,
                facts,
                days,
                split=morning.split(days[~missed], days[missed]) if form == "met" else (),
                form=form,
                lines=goal.lines(usual),
                occasion=f"{facts['week']} {over >= AGAIN_FROM_DAY}",
                rest_days=3 if form == "behind" else 1,
                interest=0.65,
            )
