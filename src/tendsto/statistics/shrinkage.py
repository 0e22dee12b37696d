"""What to expect of a person's effect, given their own estimate and what is known of others'.

Effects are in the person's standard deviations. The prior is a normal distribution, mixed with a
wide one for the few people who are like nobody else, so that strong evidence is never overruled.
"""

import math
from typing import NamedTuple

from tendsto.statistics.compiled import kernel

EXCEPTIONAL_SPREAD = 1.0
NINETY_PERCENT = 1.645
"""The standard errors on either side that a 90% interval reaches."""


class Prior(NamedTuple):
    """The `mean` and `spread` of most people's effects, and the share who are `exceptional`.

    A habit is stronger in some months than in others, so an estimate foretells less than its
    standard error promises. `inflation` is the factor on that error.
    """

    mean: float
    spread: float
    exceptional: float
    inflation: float = 1.0


class Posterior(NamedTuple):
    """A mixture of two normal distributions. `share` is the weight of the first."""

    share: float
    mean: float
    spread: float
    wide_mean: float
    wide_spread: float


@kernel
def posterior(effect: float, error: float, prior: Prior) -> Posterior:
    """
    >>> after = posterior(1.0, 0.5, Prior(mean=0.0, spread=0.5, exceptional=0.0))
    >>> expected(after), round(chance_above(after, 0.5), 3)
    (0.5, 0.5)
    """
    error *= prior.inflation
    fit, mean, spread = _update(effect, error, prior.mean, prior.spread)
    wide_fit, wide_mean, wide_spread = _update(effect, error, 0.0, EXCEPTIONAL_SPREAD)
    odds = prior.exceptional / (1 - prior.exceptional) * math.exp(min(wide_fit - fit, 200.0))
    return Posterior(1 / (1 + odds), mean, spread, wide_mean, wide_spread)


@kernel
def _update(effect: float, error: float, mean: float, spread: float) -> tuple[float, float, float]:
    """The log likelihood of the estimate, and the posterior's mean and deviation."""
    total = error**2 + spread**2
    trust = spread**2 / total
    fit = -(math.log(total) + (effect - mean) ** 2 / total) / 2
    return fit, mean + trust * (effect - mean), max(math.sqrt(trust) * error, 1e-9)


@kernel
def expected(it: Posterior) -> float:
    return it.share * it.mean + (1 - it.share) * it.wide_mean


@kernel
def chance_above(it: Posterior, level: float) -> float:
    usual = math.erfc((level - it.mean) / it.spread / math.sqrt(2))
    wide = math.erfc((level - it.wide_mean) / it.wide_spread / math.sqrt(2))
    return (it.share * usual + (1 - it.share) * wide) / 2


@kernel
def chance_beyond(it: Posterior, size: float, sign: float) -> float:
    """The chance that the effect is past `size` on the side of `sign`."""
    return chance_above(it, size) if sign > 0 else 1 - chance_above(it, -size)


@kernel
def quantile(it: Posterior, share: float) -> float:
    low = min(it.mean - 5 * it.spread, it.wide_mean - 5 * it.wide_spread)
    high = max(it.mean + 5 * it.spread, it.wide_mean + 5 * it.wide_spread)
    for _ in range(24):
        middle = (low + high) / 2
        low, high = (middle, high) if chance_above(it, middle) > 1 - share else (low, middle)
    return (low + high) / 2


@kernel
def expected_within(
    effect: float,
    error: float,
    share: float,
    mean: float,
    spread: float,
    exceptional: float,
    inflation: float,
) -> tuple[float, float, float]:
    """The effect to expect under this prior, and the ends of an interval that holds a `share`."""
    after = posterior(effect, error, Prior(mean, spread, exceptional, inflation))
    return expected(after), quantile(after, (1 - share) / 2), quantile(after, (1 + share) / 2)
