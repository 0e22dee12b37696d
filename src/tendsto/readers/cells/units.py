"""An export's numbers in the catalogue's units."""

from functools import lru_cache

import numpy as np

from tendsto.catalog import Measure, built_in_catalog
from tendsto.catalog.units import converted, plain_unit
from tendsto.errors import InputError
from tendsto.readers.days.values import Values


def standard_unit(measure: Measure) -> str | None:
    """The unit of an export that names none: ours, whatever a user's catalogue makes of it."""
    built_in = built_in_catalog().measures.get(measure.name)
    return (
        built_in.unit if built_in and measure.style != "clock" and not measure.redefined else None
    )


def is_duration(measure: Measure) -> bool:
    """Whether the measure is a length of time, in whichever unit a catalogue has it."""
    return measure.style == "duration" or plain_unit(measure.unit) in (
        "hours",
        "minutes",
        "seconds",
    )


@lru_cache(maxsize=1024)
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
    try:
        return converted(values, unit, target, measure.name)
    except InputError:
        raise InputError(f"{unit!r} is not a unit of {measure.name} ({measure.unit})") from None
