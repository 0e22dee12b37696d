"""Simulated people, for demos, training data and benchmarks with a known truth."""

from tendsto.simulation.person import (
    MEASURES,
    Cycle,
    Drift,
    Link,
    Person,
    Shift,
    Wander,
    WeekdayEffect,
)
from tendsto.simulation.population import simulate_people

__all__ = [
    "MEASURES",
    "Cycle",
    "Drift",
    "Link",
    "Person",
    "Shift",
    "Wander",
    "WeekdayEffect",
    "simulate_people",
]
