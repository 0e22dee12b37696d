"""Someone who lives through an experiment, with an effect of known size planted in their days."""

from dataclasses import replace
from datetime import timedelta

import numpy as np

from tendsto.catalog import load_catalog
from tendsto.experiments import follow


def lived(history, plan, effect, rng, lapses=0.0, carried=0.0):
    """The history after the person has followed the plan, doing the opposite on a share of days.

    A habit to skip must be in `history`, with no effect yet. `effect` is that of the change, and a
    share `carried` of it comes a day late.
    """
    habit, measure = plan.hypothesis.habit, load_catalog().measures[plan.hypothesis.measure]
    first, do = (plan.start - history.start).days, np.array(plan.do)
    logged, lapsed = history.happened(habit).copy(), rng.random(len(do)) < lapses
    during = logged[first : first + len(do)]
    if plan.hypothesis.change == "add":
        during[:] = do ^ lapsed
    else:
        during &= ~do | lapsed
    return planted(
        history,
        habit,
        logged,
        measure,
        effect if plan.hypothesis.change == "add" else -effect,
        carried,
    )


def planted(history, habit, logged, measure, effect, carried=0.0):
    """With `habit` on the days `logged`, each of which moves the measure that follows it."""
    dose = np.convolve(logged, [0.0] * measure.night + [1 - carried, carried])[: history.days]
    values = history.values.copy()
    values[history.measures.index(measure.name)] += effect * dose
    others = [row for row, name in enumerate(history.events) if name != habit]
    events = (*(history.events[row] for row in others), habit)
    occurred = np.vstack([history.occurred[others], logged])
    return replace(history, values=values, events=events, occurred=occurred)


def concluded(plan, history):
    return follow(plan, history, load_catalog(), plan.end + timedelta(2)).result
