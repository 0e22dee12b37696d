"""Units as exports and people spell them, converted by Pint to the catalogue's."""

from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from tendsto.catalog import Measure, built_in_catalog
from tendsto.errors import InputError
from tendsto.readers.days.values import Values

if TYPE_CHECKING:
    from pint import UnitRegistry

# Pint minds letter case, and would read a dietary "cal" as a thousandth of what is meant.
_SPELLINGS = {
    "kcal": "cal cals calorie calories kcals kilocalories [cal]",
    "kJ": "kj",
    "minutes": "min mins minute",
    "hours": "h hr hrs hour",
    "seconds": "s sec secs second",
    "bpm": "count/min beats/min beats/minute /min",
    "steps": "count step",
    "g": "gram grams",
    "kg": "kgs kilos kilogram kilograms",
    "lb": "lbs pound pounds [lb_av]",
    "stone": "st",
    "m": "meter meters metre metres",
    "mi": "mile miles [mi_i]",
    "km": "kilometers kilometres",
    "ms": "milliseconds rmssd sdnn",
    "°C": "c °c degc celsius",
    "°F": "f °f degf fahrenheit",
    "dB": "db dba",
    "lux": "lx",
}
_UNITS = {
    spelling.casefold(): unit
    for unit, others in _SPELLINGS.items()
    for spelling in (unit, *others.split())
}


def is_unit(word: str) -> bool:
    """Whether `word` is among the units that people put at the end of a column's name."""
    return word.casefold() in _UNITS


def standard_unit(measure: Measure) -> str | None:
    """The unit of an export that names none: ours, whatever a user's catalogue makes of it."""
    built_in = built_in_catalog().measures.get(measure.name)
    return built_in.unit if built_in and measure.style != "clock" else None


def can_convert(unit: str | None, measure: Measure) -> bool:
    try:
        convert(np.zeros(0), unit, measure)
    except InputError:
        return False
    return True


def convert(values: Values, unit: str | None, measure: Measure) -> Values:
    """`values`, which are in `unit`, in the unit of `measure`.

    >>> from tendsto.catalog import load_catalog
    >>> convert(np.array([100.0]), "lbs", load_catalog().measures["weight"]).round(2).tolist()
    [45.36]
    """
    target = _standard("minutes" if measure.style == "clock" else measure.unit)
    if not unit or not target or _standard(unit) == target:
        return values
    source = _standard(unit)
    if source == "m" and target == "minutes":  # As in "7h 30m".
        return values
    try:
        registry = _registry()
        known = registry.Unit(registry.get_name(source)), registry.Unit(registry.get_name(target))
        converted: Values = registry.convert(values, *known)
    except (AttributeError, TypeError, ValueError):  # The bases of Pint's errors.
        raise InputError(f"{unit!r} is not a unit of {measure.name} ({measure.unit})") from None
    return converted


def _standard(unit: str) -> str:
    return _UNITS.get(unit.strip().casefold(), unit.strip())


@cache
def _registry() -> "UnitRegistry[Any]":
    from pint import UnitRegistry

    return UnitRegistry()
