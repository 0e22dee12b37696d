"""A built-in measure's limits, in the unit that an operator has given it."""

import math
from typing import Any


def in_own_unit(built_in: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """The keys of a measure that follow its unit, unless the operator has set them too.

    A unit that Pint cannot convert to is another word for the same one, such as "Schritte".

    >>> in_own_unit({"unit": "kg", "min_effect": 0.3, "safe": [45, 200]}, {"unit": "lb"})
    {'decimals': 1, 'min_effect': 0.661387, 'safe': [99.208018, 440.924524]}
    """
    if own.get("unit", built_in["unit"]) == built_in["unit"]:
        return {}
    from pint import UnitRegistry  # Slow to import, and few catalogues change a unit.

    registry: UnitRegistry[Any] = UnitRegistry()

    def convert(value: float) -> float:
        return float(registry.convert(value, built_in["unit"], own["unit"]))

    try:
        scale = convert(1) - convert(0)
    except Exception:  # Pint's parser lets errors of many kinds through.
        return {}
    changed: dict[str, Any] = {
        "decimals": min(max(built_in.get("decimals", 1) - round(math.log10(scale)), -3), 6),
        "min_effect": round(built_in["min_effect"] * scale, 6),
    }
    for key in sorted(built_in.keys() & {"plausible", "safe"}):
        changed[key] = [round(convert(end), 6) for end in built_in[key]]
    if built_in.get("style") == "duration":
        changed["style"] = "number"  # A duration is in minutes.
    return {key: value for key, value in changed.items() if key not in own}
