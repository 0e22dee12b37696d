"""The population model: a prior for each comparison. It names nobody."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import NamedTuple, Self

import numpy as np

from tendsto.artifact import Description, Weights
from tendsto.catalog import Catalog
from tendsto.errors import InputError
from tendsto.model import Model, Split, Terms, need
from tendsto.population.fitting import MIN_PEOPLE, Effects, Learned, Tally, fit
from tendsto.population.scoring import Score, SignRule, score_halves
from tendsto.statistics.compiled import Floats
from tendsto.statistics.holdout import split_by_owner
from tendsto.statistics.shrinkage import Prior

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
USUAL_CANDIDATES = 250
"""Past this many, a person is expected to be exceptional in no more of them. Otherwise whoever
tracks the most would get the most early signs by chance.
"""

WELL_LEARNED = 100
"""From this many people on, what a comparison has shown outranks the catalogue's shares."""
_WORTH_TESTING = 0.3
_LEAST_MERIT = 0.01

HELD_OUT = 0.2
"""The share of people whom no trained version sees."""
_LEAST_TO_TRAIN = 3 * MIN_PEOPLE
_MARGIN = 0.0005


class Member(NamedTuple):
    """One person's estimates. Their id only decides whether they are held out."""

    user_id: str
    effects: Effects

    @property
    def telling(self) -> bool:
        """Whether they have the days for any estimate."""
        return bool(np.isfinite(self.effects.errors[0]).any())


Row = Member | Tally


class Priors(NamedTuple):
    """A row of `Prior` fields for each candidate, and its claim on the error budget, or 0."""

    table: Floats
    merit: Floats

    def of(self, candidate: int) -> Prior:
        return Prior(*self.table[candidate].tolist())


@dataclass(frozen=True, eq=False)
class Population(Model[Row]):
    """`learned` is keyed by the id of a comparison's finding. With nothing, all is cautious.

    >>> saturdays = Population.load().learned["steps:saturday:other_days"]
    >>> saturdays.mean > 0, saturdays.people >= MIN_PEOPLE
    (True, True)
    """

    NAME = "population"
    learned: Mapping[str, Learned] = field(default_factory=dict)

    def priors(self, ids: tuple[str, ...], groups: tuple[str, ...]) -> Priors:
        return _priors(self, ids, groups)

    @classmethod
    def of(cls, tally: Tally) -> Self:
        return cls(fit(tally), lineage={"people": str(tally.people)})

    @classmethod
    def split(cls, rows: Sequence[Row], terms: Terms) -> Split[Row]:
        """A tally cannot be divided again, so it must be of people who are not held out."""
        tallies = [it for it in rows if isinstance(it, Tally)]
        members = (it for it in rows if isinstance(it, Member) and it.telling)
        training, held_out = split_by_owner(members, _owner, HELD_OUT)
        held_out = [it for it in held_out if np.isfinite(it.effects.errors).all(axis=0).any()]
        need("held-out people with enough days", len(held_out), MIN_PEOPLE)
        people = len(training) + sum(it.people for it in tallies)
        need("other people with enough days", people, _LEAST_TO_TRAIN)
        lineage = {"held_out": f"the later half of the days of {len(held_out)} other people"}
        return Split([*tallies, *training], held_out, _MARGIN, lineage, _owner)

    @classmethod
    def train(cls, rows: Sequence[Row], terms: Terms) -> Self:
        """Where these people are too few, version 1's prior stays. That rests on public data."""
        members = Tally.of(it.effects for it in rows if isinstance(it, Member))
        own = cls.of(sum((it for it in rows if isinstance(it, Tally)), members))
        first = shipped_population()
        kept = len(first.learned.keys() - own.learned.keys())
        credit = {"kept_from_version_1": f"{kept} comparisons, from {first.lineage['data']}"}
        return cls({**first.learned, **own.learned}, lineage={**own.lineage, **credit})

    def evaluate(self, rows: Sequence[Row], /) -> dict[str, float]:
        """How well the first half of each member's days foretells the second.

        `later_log_loss` counts each person once. Of the first half's `early_signs`, the share
        `held` kept their direction, against the share that the model `promised`.
        """
        people = (it.effects for it in rows if isinstance(it, Member))
        scores = [
            score_halves(it.effects, it.errors, self.priors(it.ids, it.groups).table, SignRule())
            for it in people
        ]
        losses = [it.log_loss / it.comparisons for it in scores if it.comparisons]
        need("people with enough days", len(losses), 1)
        total = Score(*map(sum, zip(*scores, strict=True)))
        figures = {
            "later_log_loss": float(np.mean(losses)),
            "people": len(losses),
            "early_signs": total.signs,
        }
        if total.signs:
            figures |= {"held": total.held / total.signs, "promised": total.promised / total.signs}
        return figures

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


def _owner(row: Row) -> str:
    return row.user_id if isinstance(row, Member) else ""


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
    table[:, Prior._fields.index("exceptional")] /= max(len(ids) / USUAL_CANDIDATES, 1)
    return Priors(table, merit)


@cache
def shipped_population() -> Population:
    return Population.load()
