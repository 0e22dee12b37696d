"""Empirical Bayes: fit the population model to people's own estimates.

For each comparison, a grid of priors is scored by its likelihood, summed over people. Those sums
are sufficient, so shards of people are tallied apart and added. Comparisons of one group then share
a distribution over the grid, fitted by EM (Kiefer and Wolfowitz 1956), which is what lets a few
dozen people say that most comparisons are nothing and a few are not.
"""

import operator
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

import numpy as np

from tendsto.statistics.compiled import Floats
from tendsto.statistics.shrinkage import EXCEPTIONAL_SPREAD

MIN_PEOPLE = 10
"""Nothing is kept of a comparison that fewer people have had."""

_SIZES = np.array([0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.85, 1.0, 1.2, 1.5, 2.0])
_MEANS = np.concatenate([-_SIZES[::-1], [0.0], _SIZES])
_SPREADS = np.array([0.03, 0.08, 0.14, 0.2, 0.28, 0.38, 0.5, 0.65, 0.85, 1.1])
_EXCEPTIONAL = np.array([0.002, 0.03, 0.15])
_GRID = np.stack(np.meshgrid(_MEANS, _SPREADS, _EXCEPTIONAL, indexing="ij")).reshape(3, -1)

# People are counted in cells of their estimate and its standard error.
_EFFECT_STEP, _FARTHEST = 0.05, 3.0
_EFFECTS = np.arange(-_FARTHEST, _FARTHEST + _EFFECT_STEP / 2, _EFFECT_STEP)
_ERRORS = np.geomspace(0.05, 0.8, 15)

_HYPERPRIOR_COMPARISONS = 10.0
_STEADY_PEOPLE = 20  # The weight of the belief that effects do not swing.
_EM_STEPS = 100


class Effects(NamedTuple):
    """One person's estimate of each comparison, and its standard error, in their deviations.

    The arrays have three rows: for all their days, the first half and the second. An error is
    infinite where there are too few days.
    """

    ids: tuple[str, ...]
    groups: tuple[str, ...]
    effects: Floats
    errors: Floats


class Learned(NamedTuple):
    """The fields of a `Prior`, and how many people it rests on."""

    mean: float
    spread: float
    exceptional: float
    inflation: float
    people: int


class Sums(NamedTuple):
    """What some people say of one comparison. All but its `group` add up over people.

    `logs` has a log likelihood for each prior of the grid. `variances` sums the squared standard
    errors, and `swings` the squared z-scores of one half of the days against the other, for
    the `halved` people who have enough.
    """

    group: str
    people: int
    logs: Floats
    variances: float
    swings: float
    halved: int


@dataclass(frozen=True, eq=False)
class Tally:
    """The sufficient statistics of some people, by comparison. Tallies of shards can be added."""

    people: int
    comparisons: dict[str, Sums]

    @classmethod
    def of(cls, people: Iterable[Effects]) -> Self:
        """Memory depends on the number of comparisons, and not on the number of people."""
        size, count = len(_EFFECTS) * len(_ERRORS), 0
        counts: dict[tuple[str, str], Floats] = defaultdict(lambda: np.zeros(size + 3))
        for person in people:
            count += 1
            telling = np.flatnonzero(person.errors[0] <= _ERRORS[-1])
            (effects, early, late), (errors, *halves) = (it[:, telling] for it in person[2:])
            swings = ((early - late) / np.hypot(*halves)).clip(-4, 4)
            rows = np.rint((effects.clip(-_FARTHEST, _FARTHEST) + _FARTHEST) / _EFFECT_STEP)
            cells = rows * len(_ERRORS) + np.sqrt(_ERRORS[1:] * _ERRORS[:-1]).searchsorted(errors)
            extras = np.c_[errors**2, swings**2, np.isfinite(np.hypot(*halves))]
            for k, cell, extra in zip(telling, cells.astype(int), extras, strict=True):
                own = counts[person.ids[k], person.groups[k]]
                own[cell] += 1
                own[size:] += extra
        # Friday is a day off for some people. An id keeps the group that most of them have.
        commonest_last = sorted(counts.items(), key=lambda it: (it[0][0], it[1][:size].sum()))
        comparisons = {
            id_: Sums(group, int(own[:size].sum()), own[:size] @ _cell_logs(), *own[size:].tolist())
            for (id_, group), own in commonest_last
            if own[:size].sum() >= MIN_PEOPLE
        }
        return cls(count, comparisons)

    def __add__(self, other: Self) -> Self:
        both = dict(self.comparisons)
        for id_, it in other.comparisons.items():
            own = both.get(id_)
            both[id_] = Sums(it.group, *map(operator.add, own[1:], it[1:])) if own else it
        return type(self)(self.people + other.people, both)


def fit(tally: Tally) -> dict[str, Learned]:
    """A prior for each comparison, by the id of its finding."""
    learned, (means, spreads, exceptional) = {}, _GRID
    for group in sorted({it.group for it in tally.comparisons.values()}):
        own = {id_: it for id_, it in tally.comparisons.items() if it.group == group}
        logs = np.array([it.logs for it in own.values()])
        beliefs = _beliefs(np.exp(logs - logs.max(axis=1, keepdims=True)))
        swings, halved = np.sum([(it.swings, it.halved) for it in own.values()], axis=0)
        passing = max(swings - halved, 0) / (halved + _STEADY_PEOPLE)
        for (id_, it), belief in zip(own.items(), beliefs, strict=True):
            mean = belief @ means
            variance = belief @ (spreads**2 + (means - mean) ** 2)
            # Part of how people seem to differ is only how their last few weeks did.
            lasting = max(variance - passing * it.variances / it.people, variance / 4)
            figures = mean, lasting**0.5, belief @ exceptional, (1 + passing) ** 0.5
            learned[id_] = Learned._make([*np.round(figures, 4).tolist(), it.people])
    return learned


def _beliefs(likelihoods: Floats) -> Floats:
    """Each comparison's posterior over the grid, under the hyperprior that fits them all best."""
    means, spreads, _ = _GRID
    cautious = np.exp(-np.abs(means) / 0.25 - spreads / 0.3)
    hyperprior = cautious = cautious / cautious.sum()
    for _ in range(_EM_STEPS):
        beliefs: Floats = likelihoods * hyperprior
        beliefs /= beliefs.sum(axis=1, keepdims=True)
        counts = beliefs.sum(axis=0).reshape(len(_MEANS), -1)
        # Which side is called a is arbitrary, so a mean counts for its opposite too.
        hyperprior = (counts + counts[::-1]).ravel() / 2 + _HYPERPRIOR_COMPARISONS * cautious
    return beliefs


@cache
def _cell_logs() -> Floats:
    """`[cell, prior]`: the log likelihood of an estimate in that cell."""
    effects, errors = (it.reshape(-1, 1) for it in np.meshgrid(_EFFECTS, _ERRORS, indexing="ij"))
    means, spreads, exceptional = _GRID

    def density(mean: Floats | float, spread: Floats | float) -> Floats:
        variance = errors**2 + spread**2
        return np.asarray(np.exp(-((effects - mean) ** 2) / variance / 2) / np.sqrt(variance))

    mixed = (1 - exceptional) * density(means, spreads) + exceptional * density(
        0.0, EXCEPTIONAL_SPREAD
    )
    return np.asarray(np.log(mixed))
