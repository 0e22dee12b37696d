"""The week comparison, read through the direction of a goal.

A range has none, and a clinical measure is never better or worse, so they are left out.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from tendsto.summaries.claim import Claim
from tendsto.summaries.diary import Diary, Series
from tendsto.summaries.protoforms.week_comparison import compare

_SIGNS = {"higher": 1, "lower": -1, "same": 0}
_OUTCOMES = {1: "better", -1: "worse", 0: "same"}


def claims(diary: Diary) -> Iterator[Claim]:
    for series in diary.series:
        goal = None if series.measure.clinical else series.goal
        if goal and goal.towards and (claim := compare(series, diary)) and not _harmful(series):
            outcome = _OUTCOMES[_SIGNS[claim.facts["direction"]] * goal.towards]
            facts = claim.facts | {"goal": str(goal), "outcome": outcome}
            yield replace(claim, type="goal_comparison", facts=facts, interest=1.1 * claim.interest)


def _harmful(series: Series) -> bool:
    """Neither "better" nor "worse" is said where the goal points out of the safe range, past it."""
    week = series.latest or 0
    return not (series.goal_is_harmless(week) and series.goal_is_harmless(week - 1))
