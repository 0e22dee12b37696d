"""Score the population model on what people's later days showed.

The forecast of a later estimate is the posterior, widened by that estimate's error. Its log score
is proper (Gneiting and Raftery 2007): a prior gains nothing by seeming surer than it is, or less.
"""

import math
from typing import NamedTuple

from tendsto.statistics.compiled import Floats, kernel
from tendsto.statistics.shrinkage import Posterior, Prior, chance_beyond, posterior

# Every forecast leaves this share to a Cauchy distribution, so no wild month decides a contest.
_WILD_SHARE, _WILD_WIDTH = 0.01, 3.0


class SignRule(NamedTuple):
    """What makes an early sign at a single look. The fields are those of mining's `Rules`."""

    sure: float = 0.95
    negligible: float = 0.1
    own_z: float = 1.28


class Score(NamedTuple):
    """Sums over one person's comparisons.

    Of the early `signs`, so many `held` their direction, and the model `promised` so many would.
    """

    comparisons: int
    log_loss: float
    signs: int
    held: int
    promised: float


@kernel
def forecast(effect: float, error: float, later_error: float, prior: Prior) -> Posterior:
    """The distribution of an estimate from later days, whose standard error is `later_error`.

    >>> later = forecast(1.0, 0.5, 0.35, Prior(mean=0.0, spread=0.5, exceptional=0.0))
    >>> round(chance_beyond(later, 0.0, 1.0), 2)
    0.84
    """
    it, noise = posterior(effect, error, prior), later_error * prior.inflation
    spread, wide_spread = math.hypot(it.spread, noise), math.hypot(it.wide_spread, noise)
    return Posterior(it.share, it.mean, spread, it.wide_mean, wide_spread)


@kernel
def score_halves(effects: Floats, errors: Floats, priors: Floats, rule: SignRule) -> Score:
    """Foretell the second half of one person's `Effects` from the first.

    The loss is of the later estimate in its standard errors, so knowing the truth scores 1.42.
    """
    comparisons = signs = held = 0
    loss = promised = 0.0
    for k in range(len(priors)):
        early, error, late, late_error = effects[1, k], errors[1, k], effects[2, k], errors[2, k]
        if not (math.isfinite(early + error + late + late_error) and min(error, late_error) > 0):
            continue
        prior = Prior(priors[k, 0], priors[k, 1], priors[k, 2], priors[k, 3])
        later = forecast(early, error, late_error, prior)
        wild = 1 / (math.pi * _WILD_WIDTH * (1 + (late / late_error / _WILD_WIDTH) ** 2))
        comparisons += 1
        loss -= math.log(
            (1 - _WILD_SHARE) * _density(later, late) * late_error + _WILD_SHARE * wild
        )
        sure = chance_beyond(posterior(early, error, prior), rule.negligible, early) >= rule.sure
        if sure and abs(early) >= rule.own_z * error:
            signs, held = signs + 1, held + (early * late > 0)
            promised += chance_beyond(later, 0.0, early)
    return Score(comparisons, loss, signs, held, promised)


@kernel
def _density(it: Posterior, at: float) -> float:
    usual = math.exp(-(((at - it.mean) / it.spread) ** 2) / 2) / it.spread
    wide = math.exp(-(((at - it.wide_mean) / it.wide_spread) ** 2) / 2) / it.wide_spread
    return (it.share * usual + (1 - it.share) * wide) / math.sqrt(2 * math.pi)
