"""How small an effect an experiment would show, from the person's own noise and gaps."""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np

from tendsto.experiments.days import BASELINE, Days, tamed
from tendsto.experiments.inference import LEVEL
from tendsto.experiments.schedules import references, units
from tendsto.statistics.cleaning import WARM_UP
from tendsto.statistics.compiled import Floats

POWER = 0.8
"""The chance of a verdict, if the effect is as large as was said to be detectable."""
LAPSES = 0.2
"""The share of days on which someone who lapses does the opposite of the plan."""

_CAUTION = 1.06  # The filter fits the weeks that chose it better than it will the next.
_FEWEST = 10  # With fewer draws, one missing day can put any verdict out of reach.
_SCHEDULES = 32
_RECENT = 42
_UNSETTLED = 3  # The filter's first forecasts know too little to say anything of the noise.


class Detectable(NamedTuple):
    """For someone who keeps to the plan, and for one who lapses. None where no size would do."""

    keeping: float | None = None
    lapsing: float | None = None


@dataclass(frozen=True, eq=False)
class Outlook:
    """The days to come, `expected` to have the gaps and the forecast `errors` of those before."""

    expected: Days
    errors: Floats

    @classmethod
    def of(cls, days: Days) -> Self | None:
        """`days` are those of the longest experiment in question. None with too few before it."""
        known = days.known[:BASELINE]
        if known.sum() < WARM_UP or not (days.hypothesis.change == "add" or days.logged.any()):
            return None
        lately = known[max(BASELINE - _RECENT, int(known.argmax())) : -1]  # Today is not over.
        coming = np.where(np.resize(lately, days.length), np.nanmedian(days.outcomes), np.nan)
        expected = replace(days, outcomes=np.r_[days.outcomes[:BASELINE], coming])
        return cls(expected, _unexplained(expected, slice(_UNSETTLED, int(known.sum()))))

    def detectable(self, length: int) -> Detectable:
        days, in_blocks = self.expected, self.expected.hypothesis.carries_over
        recorded = int(days.known[BASELINE:][:length].sum())
        if min(recorded, units(length, in_blocks)) < _FEWEST:
            return Detectable()
        freedom = units(length, in_blocks) * (1.0 if in_blocks else recorded / length)
        needed = _CAUTION * (_student(1 - LEVEL / 2, freedom) + _student(POWER, freedom))
        contrasts = days.contrasts(references(length, in_blocks, _SCHEDULES))
        information = float((contrasts**2).sum(axis=1).mean())
        # A filter that takes out what carries over makes more of a lapse, which does not.
        gain = float(((contrasts @ days.own_filter(length)) ** 2).sum(axis=1).mean()) / information

        def size(lapses: float) -> float | None:
            if days.hypothesis.change == "add":
                kept, scatter = 1 - 2 * lapses, lapses * (1 - lapses)
            else:  # On the other days the habit comes and goes as usual, and its effect with it.
                rates, kept = np.array([days.reach, lapses * days.reach]), 1 - lapses
                scatter = np.average((rates * (1 - rates)).mean(axis=0), weights=days.reach**2)
            room = kept**2 * information - needed**2 * gain * scatter
            if room <= 0:
                return None
            # Among scattered days a wild one no longer stands out, and so counts in full.
            scores = self.errors if scatter else tamed(self.errors)
            noise = math.sqrt(scores @ scores / (len(scores) - 2)) / np.mean(scores == self.errors)
            return round(max(needed * float(noise) / math.sqrt(room), days.measure.least), 4)

        return Detectable(size(0.0), size(LAPSES))


def _unexplained(days: Days, earlier: slice) -> Floats:
    """The forecast errors, less what the habit explains of them."""
    errors, exposure = days.errors()[earlier], days.whitened_exposure()[earlier]
    spread = exposure @ exposure
    return days.errors(float(exposure @ errors / spread))[earlier] if spread > 1 else errors


def _student(share: float, freedom: float) -> float:
    """A quantile of Student's t, by Fisher's expansion.

    >>> round(_student(0.975, 10), 2)
    2.23
    """
    z = NormalDist().inv_cdf(share)
    return z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
