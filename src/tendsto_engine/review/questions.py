"""Which days a case asks about. No day is asked about again once it has an answer."""

from collections.abc import Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray

from tendsto.records.cases import Raised
from tendsto.review import Case, Standout


def answered_days(earlier: Sequence[Raised], reviewer: str) -> set[int]:
    """The days that anyone has settled, or that this reviewer has passed on."""
    return {
        day
        for it in earlier
        if it.settled or (it.reviewer == reviewer and it.relevant is not None)
        for day in it.days
    }


def open_question(
    case: Case, earlier: Sequence[Raised], window: NDArray[np.float64], channels: Sequence[str]
) -> tuple[Case, range] | None:
    """The case less what the person's `earlier` cases have answered, and the days in question.

    Those are the unbroken run on which the leading measure stood out. A spot check, or the
    follow-up of a claim, asks about its own day. None if there is nothing left to ask.
    """
    answered = answered_days(earlier, case.reviewer)
    standouts, runs = [], []
    for it in case.standouts:
        if unanswered := _run(it.step, set(it.steps) | {it.step}) - answered:
            step = it.step if it.step in unanswered else max(unanswered)
            value = window[step - case.step - 1, channels.index(it.channel)]
            standouts.append(it if step == it.step else _restated(it, step, float(value)))
            runs.append(_run(step, unanswered))
    if not runs and (case.step in answered or (case.standouts and not _follows_up(case, earlier))):
        return None
    days = runs[0] if runs else {case.step}
    asked = msgspec.structs.replace(case, standouts=tuple(standouts))
    return asked, range(min(days), max(days) + 1)


def _run(day: int, days: set[int]) -> set[int]:
    first = last = day
    while first - 1 in days:
        first -= 1
    while last + 1 in days:
        last += 1
    return set(range(first, last + 1))


def _restated(it: Standout, step: int, value: float) -> Standout:
    deviation = (value - it.usual) / it.spread
    return msgspec.structs.replace(it, step=step, value=value, deviation=deviation)


def _follows_up(case: Case, earlier: Sequence[Raised]) -> bool:
    own = [it for it in earlier if it.reviewer == case.reviewer and it.relevant is not None]
    last = max((it for it in own if it.day < case.step), key=lambda it: it.day, default=None)
    return last is not None and bool(last.relevant) and last.verdict != "false_alarm"
