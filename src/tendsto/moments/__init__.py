"""Moments: things that are true by construction, mostly about the last day or two.

A type of moment is a module with a function from a `Morning` to findings, its templates under
`[cards]` in the language file, and a line in `MOMENTS`.
"""

from collections.abc import Callable, Iterable

from tendsto.findings import Finding
from tendsto.moments import (
    baseline,
    goal_pace,
    milestone,
    record,
    recovery,
    regularity,
    reminder,
    review,
    standout,
    streak,
)
from tendsto.moments.morning import FRESH_DAYS, Morning, Track

MOMENTS: list[Callable[[Morning], Iterable[Finding]]] = [
    standout.findings,
    record.findings,
    streak.findings,
    milestone.findings,
    recovery.findings,
    regularity.findings,
    goal_pace.findings,
    reminder.findings,
    review.findings,
    baseline.findings,
]

__all__ = ["FRESH_DAYS", "MOMENTS", "Morning", "Track"]
