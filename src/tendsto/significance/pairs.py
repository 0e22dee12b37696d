"""Self-supervised data: pairs of histograms, labelled by the exact test on their samples."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from tendsto.errors import InputError
from tendsto.progress import progress
from tendsto.statistics.compiled import Floats, Ints, Sides, kernel
from tendsto.statistics.two_sample import BINS, sweep_ks

ALPHA = 0.05
SIZES = (8, 1000)
SHIFT_ERRORS = 3.0
"""The deviation of the shift between two samples, in standard errors."""

_SPLITS = ("training", "validation", "test")

# Each draws values of mean 0 and deviation 1. Gamma and Wald take a shape from 1 to 10.
_DRAWS: dict[str, Callable[[np.random.Generator, float, int], Floats]] = {
    "gamma": lambda rng, shape, size: (rng.gamma(shape, 1, size) - shape) / math.sqrt(shape),
    "gumbel": lambda rng, _, size: (rng.gumbel(0, 1, size) - np.euler_gamma) * 6**0.5 / math.pi,
    "laplace": lambda rng, _, size: rng.laplace(0, 0.5**0.5, size),
    "normal": lambda rng, _, size: rng.standard_normal(size),
    "uniform": lambda rng, _, size: rng.uniform(-(3**0.5), 3**0.5, size),
    "wald": lambda rng, shape, size: (rng.wald(1, shape, size) - 1) * math.sqrt(shape),
}
FAMILIES = tuple(_DRAWS)

_Labelled = tuple[NDArray[np.uint16], float, float]


@dataclass(frozen=True, eq=False)
class Pairs:
    """Pairs of histograms, as `counts[pair, side, bin]`, with the exact test before binning."""

    counts: NDArray[np.uint16]
    distance: Floats
    p_value: Floats

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def histograms(self) -> tuple[NDArray[np.uint16], NDArray[np.uint16]]:
        return self.counts[:, 0], self.counts[:, 1]

    def agreement(self, p_values: Floats, alpha: float = ALPHA) -> float:
        """The share of pairs that `p_values` puts on the same side of `alpha` as the exact test."""
        return float(np.mean((p_values < alpha) == (self.p_value < alpha)))

    @classmethod
    def of_samples(cls, samples: Iterable[tuple[Floats, Floats]]) -> Self:
        """Bin each two samples of finite values over their joint range, and test them.

        >>> pairs = Pairs.of_samples([(np.array([1.0, 2, 3]), np.array([4.0, 5, 6]))])
        >>> pairs.counts.shape, pairs.p_value.round(6)
        ((1, 2, 100), array([0.1]))
        """
        return cls._of_rows(_label(a, b) for a, b in samples)

    @classmethod
    def _of_rows(cls, rows: Iterable[_Labelled]) -> Self:
        return cls(*map(np.array, zip(*rows, strict=True)))


def generate_pairs(
    count: int,
    families: Sequence[str] = FAMILIES,
    *,
    split: Literal["training", "validation", "test"] = "training",
    rounded: float = 0.0,
    seed: int = 0,
) -> Pairs:
    """`count` pairs in equal parts by family, half of each significant at 0.05.

    Splits draw from separate streams, so no seed makes training data into test data. `rounded` is
    the share of pairs whose values are rounded to a step, as ratings and heart rates are.

    >>> float(np.mean(generate_pairs(60).p_value < 0.05))
    0.5
    """
    if not families or not set(families) <= set(FAMILIES):
        raise InputError(f"families: choose from {', '.join(FAMILIES)}")
    if (half := count // (2 * len(families))) < 1:
        raise InputError(f"pairs: at least {2 * len(families)} are needed")
    streams = (
        _balanced(family, half, rounded, [seed, _SPLITS.index(split), FAMILIES.index(family)])
        for family in families
    )
    return Pairs._of_rows(progress(chain.from_iterable(streams), f"{split} pairs", count))


def held_out_pairs(count: int = 12_000, seed: int = 0) -> list[Pairs]:
    """Pairs of the test split, for each of `FAMILIES`."""
    each = count // len(FAMILIES)
    return [generate_pairs(each, [family], split="test", seed=seed) for family in FAMILIES]


def _balanced(family: str, half: int, rounded: float, seed: list[int]) -> Iterator[_Labelled]:
    rng = np.random.default_rng(seed)
    missing = {True: half, False: half}
    while any(missing.values()):
        row = _label(*_draw(family, rounded, rng))
        if missing[significant := row[2] < ALPHA]:
            missing[significant] -= 1
            yield row


def _draw(family: str, rounded: float, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Two samples that differ by a few standard errors, so that the verdict is seldom obvious."""
    size_a, size_b, shape, step, coin = rng.random(5).tolist()
    location, spread, shift, stretch = rng.standard_normal(4).tolist()
    n, m = (round(SIZES[0] * (SIZES[1] / SIZES[0]) ** size) for size in (size_a, size_b))
    error = math.sqrt(1 / n + 1 / m)
    values = _DRAWS[family](rng, 10**shape, n + m)
    values[n:] = values[n:] * math.exp(stretch * error) + shift * SHIFT_ERRORS * error
    values += 10 * location
    if coin < rounded:
        values = np.rint(values * 30**step)
    values *= math.exp(spread)
    return values[:n], values[n:]


def _label(a: Floats, b: Floats) -> _Labelled:
    values = np.concatenate((a, b))
    return _bin_and_test(values, values.argsort(), len(a))


@kernel
def _bin_and_test(values: Floats, order: Ints, n: int) -> _Labelled:
    ascending = values[order]
    sides: Sides = np.ones(len(values), np.int8)
    sides[n:] = -1
    low, span = ascending[0], ascending[-1] - ascending[0]
    counts = np.zeros((2, BINS), np.uint16)
    for i, value in enumerate(values):
        place = int((value - low) / span * BINS) if span else 0
        counts[int(i >= n), min(place, BINS - 1)] += 1
    distance, p_value = sweep_ks(ascending, order, sides, n, len(values) - n)
    return counts, distance, p_value
