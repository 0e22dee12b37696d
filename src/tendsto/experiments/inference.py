"""The randomisation test, and the interval that comes of inverting it.

If the habit does nothing, each day's outcome would have been the same under any schedule. So the
p-value is the share of schedules that line up with the outcomes as well as the person's own did
(Fisher 1935). That holds whatever the trend, the season or the noise.

To test an effect of some size, it is first taken off the days on which the change was really made.
The schedule, and not what was done, still says which days are compared. The sizes that pass make an
interval that allows for lapses (Imbens and Rosenbaum 2005).
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tendsto.experiments.days import Days, tamed
from tendsto.experiments.schedules import references
from tendsto.findings import Estimate
from tendsto.statistics.compiled import Bools, Floats

LEVEL = 0.04
"""The two-sided chance of a false verdict. With `EARLY_LEVEL` it stays under one in twenty."""
EARLY_LEVEL = 0.002
"""The same after an early stop, since people stop when things look good (Haybittle 1971)."""

_TAIL = 0.05
_WIDEST = 30
"""In deviations. An interval that reaches further says nothing."""
_HALVINGS, _PASSES = 14, 3


class Inference(NamedTuple):
    """`estimate` is the effect of making the change, or None if the days set it no bounds."""

    p_value: float
    estimate: Estimate | None


def infer(days: Days, schedule: Bools) -> Inference:
    """`days` may end before the `schedule` does."""
    others = references(len(schedule), days.hypothesis.carries_over)
    contrasts = days.contrasts(np.vstack([schedule, others]))
    contrasts /= np.linalg.norm(contrasts, axis=1, keepdims=True) + 1e-12

    during = slice(-contrasts.shape[1], None)

    def tails(errors: Floats) -> tuple[float, float]:
        """The p-values against errors that rise with the schedule, and against ones that fall."""
        scores = contrasts @ tamed(errors)
        tie = 1e-9 * days.measure.least
        return float(np.mean(scores >= scores[0] - tie)), float(np.mean(scores <= scores[0] + tie))

    errors, exposure = days.errors()[during], days.whitened_exposure()[during]
    p_value = min(2 * min(tails(errors)), 1.0)
    if tails(exposure)[0] > _TAIL:  # The schedule made no clear difference to what was done.
        return Inference(p_value, None)
    # A day must not be taken for a wild one just because the habit moved it.
    guess = 0.0
    for _ in range(_PASSES):
        guess += float(contrasts[0] @ errors / (contrasts[0] @ exposure))
        errors = days.errors(guess)[during]

    def at(effect: float) -> tuple[float, float]:
        return tails(errors - (effect - guess) * exposure)

    reach = _WIDEST * max(float(errors.std()), days.measure.least)
    if at(guess - reach)[0] > _TAIL or at(guess + reach)[1] > _TAIL:
        return Inference(p_value, None)
    low = _edge(lambda effect: at(effect)[0] <= _TAIL, guess - reach, guess + reach)
    high = _edge(lambda effect: at(effect)[1] > _TAIL, guess - reach, guess + reach)
    value = _edge(lambda effect: at(effect)[0] <= 0.5, low, high)
    return Inference(p_value, Estimate(*(round(it, 4) + 0.0 for it in (value, low, high))))


def _edge(is_below: Callable[[float], bool], low: float, high: float) -> float:
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if is_below(middle) else (low, middle)
    return (low + high) / 2
