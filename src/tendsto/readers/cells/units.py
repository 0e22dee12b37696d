"""An export's numbers in the catalogue's units."""

import numpy as np

from tendsto.catalog import Measure, built_in_catalog
from tendsto.catalog.units import converted, plain_unit
from tendsto.errors import InputError
from tendsto.readers.days.values import Values

_GLUCOSE_FACTOR, _GRAMS_A_DRINK = 18.0156, 14
_OF_ONE_MEASURE: dict[tuple[str, ...], dict[str, tuple[float, str]]] = {
    ("blood_glucose",): {
        "mmol/L": (_GLUCOSE_FACTOR, "mg/dL"),
        "mg/dL": (1 / _GLUCOSE_FACTOR, "mmol/L"),
    },
    ("breathing_rate",): dict.fromkeys(("bpm", "rpm"), (1, "breaths/min")),
    ("water",): {"g": (1, "ml"), "oz": (1, "fl oz")},
    ("alcohol",): {
        "steps": (1, "drinks"),
        "units": (1, "drinks"),
        "g": (1 / _GRAMS_A_DRINK, "drinks"),
    },
    ("temperature_deviation",): {"°C": (1, "Δ°C"), "°F": (1, "Δ°F")},
    ("sleep_score", "readiness_score"): {"%": (1, "points")},
}
"""What a unit is worth in another for these measures alone. A bare count is spelled `steps`."""
_WORTH = {
    (name, unit.casefold()): worth
    for names, units in _OF_ONE_MEASURE.items()
    for name in names
    for unit, worth in units.items()
}


def standard_unit(measure: Measure) -> str | None:
    """The unit of an export that names none: ours, whatever a user's catalogue makes of it."""
    built_in = built_in_catalog().measures.get(measure.name)
    return built_in.unit if built_in and measure.style != "clock" else None


def is_duration(measure: Measure) -> bool:
    """Whether the measure is a length of time, in whichever unit a catalogue has it."""
    return measure.style == "duration" or plain_unit(measure.unit) in (
        "hours",
        "minutes",
        "seconds",
    )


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
    target = plain_unit("minutes" if measure.style == "clock" else measure.unit)
    if not unit or not target or (plain_unit(unit), target) == ("m", "minutes"):  # As in "7h 30m".
        return values
    worth = (
        _WORTH.get((measure.name, plain_unit(unit).casefold()))
        if plain_unit(unit) != target
        else None
    )
    try:
        return (
            converted(values * worth[0], worth[1], target)
            if worth
            else converted(values, unit, target)
        )
    except InputError:
        raise InputError(f"{unit!r} is not a unit of {measure.name} ({measure.unit})") from None
