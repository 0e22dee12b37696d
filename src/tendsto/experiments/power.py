"""How small an effect an experiment would show, from the person's own noise and gaps."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np

from tendsto.experiments.days import BASELINE, Days, tamed
from tendsto.experiments.inference import LEVEL
from tendsto.experiments.schedules import references, units
from tendsto.statistics import plain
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
        usual = plain.median(days.outcomes[days.known])
        coming = np.where(np.resize(lately, days.length), usual, np.nan)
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
        information = float(np.vdot(contrasts, contrasts)) / _SCHEDULES
        # A filter that takes out what carries over makes more of a lapse, which does not.
        filtered = contrasts @ days.own_filter(length)
        gain = float(np.vdot(filtered, filtered)) / _SCHEDULES / information

        def size(lapses: float) -> float | None:
            kept, scatter = self._lapsing[lapses]
            room = kept**2 * information - needed**2 * gain * scatter
            if room <= 0:
                return None
            noise = self._noises[bool(scatter)]
            return round(max(needed * noise / math.sqrt(room), days.measure.least), 4)

        return Detectable(size(0.0), size(LAPSES))

    @cached_property
    def _lapsing(self) -> dict[float, tuple[float, float]]:
        """By the share of lapses: how much of an effect is kept, and how much it scatters."""
        if self.expected.hypothesis.change == "add":
            return {it: (1 - 2 * it, it * (1 - it)) for it in (0.0, LAPSES)}
        reach = self.expected.reach

        def scatter(rates: Floats) -> float:
            return float(rates * (1 - rates) @ reach**2 / (reach @ reach))

        # On the other days the habit comes and goes as usual, and its effect with it.
        return {it: (1 - it, (scatter(reach) + scatter(it * reach)) / 2) for it in (0.0, LAPSES)}

    @cached_property
    def _noises(self) -> list[float]:
        """With wild days tamed, and in full: among scattered days they no longer stand out."""
        return [
            math.sqrt(it @ it / (len(it) - 2)) * len(it) / int(np.count_nonzero(it == self.errors))
            for it in (tamed(self.errors), self.errors)
        ]


def _unexplained(days: Days, earlier: slice) -> Floats:
    """The forecast errors, less what the habit explains of them."""
    errors, exposure = days.errors()[earlier], days.whitened_exposure()[earlier]
    spread = exposure @ exposure
    return days.errors(float(exposure @ errors / spread))[earlier] if spread > 1 else errors


@lru_cache(maxsize=1024)
def _student(share: float, freedom: float) -> float:
    """A quantile of Student's t, by Fisher's expansion.

    >>> round(_student(0.975, 10), 2)
    2.23
    """
    z = NormalDist().inv_cdf(share)
    return z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
