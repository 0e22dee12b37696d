"""The population model: a prior for each comparison. It names nobody."""

import math
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from typing import NamedTuple, Self

import numpy as np

from tendsto.artifact import Description, Weights
from tendsto.catalog import Catalog
from tendsto.errors import InputError
from tendsto.model import Model, Split, Terms, need
from tendsto.population.fitting import MIN_PEOPLE, Effects, Learned, Tally, fit
from tendsto.statistics.compiled import Floats, kernel
from tendsto.statistics.shrinkage import Prior, expected, posterior

CAUTIOUS_SPREADS = {
    "weekend": 0.3,
    "day_off": 0.15,
    "day_of_week": 0.08,
    "day_group": 0.2,
    "holiday": 0.2,
    "measure": 0.06,
    "event": 0.1,
    "expected_measure": 0.25,
    "expected_event": 0.45,
}
"""By group, the spread around no effect of a comparison that too few people have had.

A driver is expected where the catalogue says that the measure follows it.
"""
CAUTIOUS_EXCEPTIONAL = 0.02

WELL_LEARNED = 100
"""From this many people on, what a comparison has shown outranks the catalogue's shares."""
_WORTH_TESTING = 0.3
_LEAST_MERIT = 0.01
_WORST_MISS = 25.0


class Priors(NamedTuple):
    """A row of `Prior` fields for each candidate, and its claim on the error budget, or 0."""

    table: Floats
    merit: Floats

    def of(self, candidate: int) -> Prior:
        return Prior(*self.table[candidate].tolist())


@dataclass(frozen=True, eq=False)
class Population(Model[Effects]):
    """`learned` is keyed by the id of a comparison's finding. With nothing, all is cautious.

    >>> saturdays = Population.load().learned["steps:saturday:other_days"]
    >>> saturdays.mean > 0, saturdays.people >= MIN_PEOPLE
    (True, True)
    """

    NAME = "population"
    learned: Mapping[str, Learned] = field(default_factory=dict)

    def priors(self, ids: tuple[str, ...], groups: tuple[str, ...]) -> Priors:
        return _priors(self, ids, groups)

    @cached_property
    def fingerprint(self) -> int:
        return zlib.crc32(repr(sorted(self.learned.items())).encode())

    @classmethod
    def of(cls, tally: Tally) -> Self:
        return cls(fit(tally), lineage={"people": str(tally.people)})

    @classmethod
    def split(cls, rows: Sequence[Effects], terms: Terms) -> Split[Effects]:
        need("people with enough days", len(rows), 4 * MIN_PEOPLE)
        training = [it for number, it in enumerate(rows) if number % 4]
        return Split(training, rows[::4], 1e-4, {"held_out": "a quarter of those people"}, id)

    @classmethod
    def train(cls, rows: Sequence[Effects], terms: Terms) -> Self:
        return cls.of(Tally.of(rows))

    def evaluate(self, rows: Sequence[Effects], /) -> dict[str, float]:
        """How well the first half of people's days foretells the second, by the squared error.

        `later_error` is in standard errors of the second half, so 1 is the best that chance allows.
        """
        misses = [
            _misses(it.effects, it.errors, self.priors(it.ids, it.groups).table) for it in rows
        ]
        return {"later_error": float(np.concatenate(misses).mean()), "people": len(rows)}

    def _contents(self) -> tuple[object, Weights]:
        table = np.array([*self.learned.values()], float).reshape(-1, len(Learned._fields))
        return {"comparisons": [*self.learned]}, {"priors": table}

    @classmethod
    def _restored(cls, about: Description, weights: Weights, catalog: Catalog | None) -> Self:
        rows = zip(about.config["comparisons"], weights["priors"].tolist(), strict=True)
        learned = {id_: Learned(*row)._replace(people=int(row[-1])) for id_, row in rows}
        if not all(
            it.spread > 0 and 0 <= it.exceptional < 1 <= it.inflation for it in learned.values()
        ):
            raise InputError("the population model has a spread, share or inflation out of range")
        return cls(learned)


@kernel
def _misses(effects: Floats, errors: Floats, priors: Floats) -> Floats:
    misses, count = np.empty(len(priors)), 0
    for k in range(len(priors)):
        if math.isfinite(errors[1, k] + errors[2, k]):
            prior = Prior(priors[k, 0], priors[k, 1], priors[k, 2], priors[k, 3])
            foretold = expected(posterior(effects[1, k], errors[1, k], prior))
            misses[count] = min(((effects[2, k] - foretold) / errors[2, k]) ** 2, _WORST_MISS)
            count += 1
    return misses[:count]


@lru_cache(maxsize=256)
def _priors(population: Population, ids: tuple[str, ...], groups: tuple[str, ...]) -> Priors:
    table, merit = np.empty((len(ids), len(Prior._fields))), np.zeros(len(ids))
    for k, (id_, group) in enumerate(zip(ids, groups, strict=True)):
        own = population.learned.get(id_)
        table[k] = own[:-1] if own else Prior(0.0, CAUTIOUS_SPREADS[group], CAUTIOUS_EXCEPTIONAL)
        if own and own.people >= WELL_LEARNED:
            gaps = (_WORTH_TESTING - own.mean, _WORTH_TESTING + own.mean)
            beyond = sum(math.erfc(gap / own.spread / math.sqrt(2)) / 2 for gap in gaps)
            merit[k] = beyond + own.exceptional + _LEAST_MERIT
    return Priors(table, merit)


@cache
def shipped_population() -> Population:
    return Population.load()
