"""What everyone's days say of each comparison: how large its effect is, and how people differ."""

from tendsto.population.fitting import MIN_PEOPLE, Effects, Tally
from tendsto.population.model import HELD_OUT, Member, Population, Priors, shipped_population

__all__ = [
    "HELD_OUT",
    "MIN_PEOPLE",
    "Effects",
    "Member",
    "Population",
    "Priors",
    "Tally",
    "shipped_population",
]
