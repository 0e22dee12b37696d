"""The randomisation test, and the interval that comes of inverting it.

If the habit does nothing, each day's outcome would have been the same under any schedule. So the
p-value is the share of schedules that line up with the outcomes as well as the person's own did
(Fisher 1935). That holds whatever the trend, the season or the noise.

To test an effect of some size, it is first taken off the days on which the change was really made.
The schedule, and not what was done, still says which days are compared. The sizes that pass make an
interval that allows for lapses (Imbens and Rosenbaum 2005).
"""

from typing import NamedTuple

import numpy as np

from tendsto.experiments.days import Days, tamed
from tendsto.experiments.schedules import references
from tendsto.findings import Estimate
from tendsto.statistics.compiled import Bools

LEVEL = 0.04
"""The two-sided chance of a false verdict. With `EARLY_LEVEL` it stays under one in twenty."""
EARLY_LEVEL = 0.002
"""The same after an early stop, since people stop when things look good (Haybittle 1971)."""

_TAIL = 0.05
_PASSES = 3
_TIE = 1e-9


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

    errors, exposure = days.errors()[during], days.whitened_exposure()[during]
    scores, tie = contrasts @ tamed(errors), 1e-9 * days.measure.least
    tails = np.mean(scores >= scores[0] - tie), np.mean(scores <= scores[0] + tie)
    p_value = float(min(2 * min(tails), 1.0))
    if (response := contrasts[0] @ exposure) <= _TIE:
        return Inference(p_value, None)

    # A day must not be taken for a wild one just because the habit moved it.
    guess = 0.0
    for _ in range(_PASSES):
        guess += float(contrasts[0] @ errors / response)
        errors = days.errors(guess)[during]
    # Near the guess each score is a line in the effect, and so passes the person's own only once.
    scores, slopes = contrasts @ tamed(errors), contrasts @ (exposure * (tamed(errors) == errors))
    passing = slopes < slopes[0] - _TIE
    crossings = np.sort((scores[0] - scores[passing]) / (slopes[0] - slopes[passing])) + guess
    # A schedule that fits what was done as well as the person's own counts against both ends.
    spare = int(_TAIL * len(scores)) - int(np.count_nonzero(~passing))
    if spare < 0:
        return Inference(p_value, None)
    sizes = np.median(crossings), crossings[spare], crossings[-1 - spare]
    return Inference(p_value, Estimate(*(round(float(it), 4) + 0.0 for it in sizes)))
