"""How often a model gives the exact test's verdict."""

import numpy as np

from tendsto.significance.model import Significance
from tendsto.significance.pairs import ALPHA, FAMILIES, Pairs, generate_pairs
from tendsto.statistics.compiled import Floats


def agreement(p_values: Floats, pairs: Pairs, alpha: float = ALPHA) -> float:
    """The share of pairs that `p_values` puts on the same side of `alpha` as the exact test."""
    return float(np.mean((p_values < alpha) == (pairs.p_value < alpha)))


def evaluate(model: Significance, pairs: int = 12_000, *, seed: int = 0) -> dict[str, float]:
    """Agreement at 0.05 on pairs of the test split, overall and by family. Higher is better.

    The same `pairs` and `seed` give two models the same test.

    >>> evaluate(Significance.load(), 600)["agreement"] > 0.95
    True
    """
    scores = {}
    for family in FAMILIES:
        test = generate_pairs(pairs // len(FAMILIES), [family], split="test", seed=seed)
        scores[f"agreement_{family}"] = agreement(model.p_values(*test.histograms), test)
    return {"agreement": float(np.mean(list(scores.values()))), **scores}
