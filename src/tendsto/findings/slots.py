"""What a finding is about, as the names of slots. A person's taste is learned on these."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from tendsto.catalog import SLOTS, Catalog, Event, Measure

if TYPE_CHECKING:
    from tendsto.findings.finding import Facts

_DIRECTION_OF_LEVEL = {"very_low": "lower", "low": "lower", "high": "higher", "very_high": "higher"}
_CONTEXTS = {
    "weekend": ("weekend",),
    "day_of_week": ("day_of_week",),
    "holiday": ("holiday", "workday"),
    "measure": ("high", "low"),
    "event": ("with_event",),
    "event_against_event": ("event_against_event",),
    "recent": ("recent",),
}
_SMALL, _MEDIUM = 0.33, 0.474  # Romano et al.'s (2006) limits on Cliff's delta.


def slots_of(
    catalog: Catalog,
    kind: str,
    type: str,
    measures: tuple[str, ...],
    facts: "Facts",
    fields: Mapping[str, Any],
) -> tuple[str, ...]:
    *drivers, measure = map(catalog.measure, measures)
    names = [f"kind:{kind}", f"topic:{measure.topic}", _slot("measure", measure)]
    names += [_slot("driver", driver) for driver in drivers]
    names += _when(facts, catalog)
    if kind == "description":
        names.append(f"summary:{type}")
    level = facts.get("outcome_level") or facts.get("level", "")
    direction = facts.get("direction") or _DIRECTION_OF_LEVEL.get(level)
    # Assistance names the direction to go in, which says nothing good or bad about the week.
    if direction in ("higher", "lower") and type != "goal_assistance":
        names.append(f"direction:{direction}")
        if measure.healthy != "neither":
            names.append("valence:" + ("healthier", "less_healthy")[measure.healthy != direction])
    if evidence := fields.get("evidence"):
        size = abs(evidence.effect_size)
        names.append("effect:" + ("small", "medium", "large")[(size >= _SMALL) + (size >= _MEDIUM)])
    if fields.get("status") in ("emerging", "faded"):
        names.append(f"status:{fields['status']}")
    return tuple(dict.fromkeys(names))


def _when(facts: "Facts", catalog: Catalog) -> Iterator[str]:
    yield from (f"context:{name}" for name in _CONTEXTS.get(facts.get("comparison", ""), ()))
    yield from (f"day:{day}" for day in facts.get("weekdays", ()))
    if "weekday" in facts:
        yield from ("context:day_of_week", f"day:{facts['weekday']}")
    if "day_off" in facts:
        yield "context:weekend" if facts["day_off"] else "context:weekday"
    if "lag" in facts:
        yield "context:next_day" if facts["lag"] else "context:same_day"
    for name in ("event", "other_event"):
        if name in facts:
            yield _slot("event", catalog.event(facts[name]))


def _slot(group: str, entry: Measure | Event) -> str:
    """A measure with no slot takes that of the one it repeats."""
    if entry.slot:
        return f"{group}:own_{entry.slot}"
    if isinstance(entry, Event) or f"{group}:{entry.name}" in SLOTS:
        return f"{group}:{entry.name}"
    return f"{group}:{'other' if entry.own else entry.lead}"
