"""Simulated episodes of illness and the like, for a review queue to find."""

from dataclasses import replace

import numpy as np

from tendsto.catalog import load_catalog
from tendsto.catalog.clock import DAY_MINUTES
from tendsto.history import History
from tendsto.simulation.person import TYPICAL

# How many day-to-day deviations each kind of episode moves its measures.
EPISODES = {
    "illness": {"resting_heart_rate": 3.5, "hrv": -2.5, "steps": -2.0, "mood": -1.5},
    "insomnia": {"sleep_duration": -3.5, "sleep_latency": 3.5, "bedtime": 2.0},
    "undereating": {"calorie_intake": -3.5, "weight": -2.5},
}


def with_episodes(
    history: History, seed: int | np.random.Generator, chance: float = 0.01
) -> tuple[History, list[str | None]]:
    """The history with episodes of two to seven days, and the kind of episode on each day."""
    rng = np.random.default_rng(seed)
    values = history.values.copy()
    kinds: list[str | None] = [None] * history.days
    possible = [kind for kind, moves in EPISODES.items() if moves.keys() & set(history.measures)]
    for start in np.flatnonzero(rng.random(history.days) < chance).tolist():
        if kinds[start] or not possible:
            continue
        kind, severity = possible[rng.integers(len(possible))], rng.uniform(0.7, 1.4)
        end = min(start + int(rng.integers(2, 8)), history.days)
        kinds[start:end] = [kind] * (end - start)
        for row, name in enumerate(history.measures):
            if size := EPISODES[kind].get(name):
                measure = load_catalog().measures[name]
                moved = values[row, start:end] + severity * size * TYPICAL[name][1]
                low, high = measure.plausible
                values[row, start:end] = (
                    moved.round() % DAY_MINUTES
                    if measure.style == "clock"
                    else moved.round(1).clip(max(low, measure.zero_is_missing), high)
                )
    return replace(history, values=values), kinds
