"""Take in measurements and events."""

import datetime as dt
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from tendsto.catalog import Catalog
from tendsto.errors import ErasedError, InputError
from tendsto.history import EVENT_PREFIX
from tendsto.readers import clean_value
from tendsto.records import changes, units
from tendsto.records.series import Change
from tendsto_engine.engine import Engine
from tendsto_engine.fields import Name, Request, UserId, agreed, blaming, check_day

_MAX_EVENT_NAME = 64


class Observation(Request):
    """A day's value in the catalogue's unit, or `HH:MM`. An event's is 1. `null` deletes."""

    user_id: UserId
    date: dt.date
    measure: Name
    value: float | str | None


def observe(engine: Engine, observations: Sequence[Observation]) -> int:
    """Store all of them or none. Returns how many there were, each repeat counted once."""
    cleaned = []
    for position, it in enumerate(observations):
        with blaming(f"observations[{position}]"):
            check_day(it.date)
            name, value = _clean(it, engine.catalog)
        cleaned.append(((it.user_id, name, it.date.toordinal()), value))
    values = agreed("observations", "user_id, date and measure", cleaned)
    days: dict[str, dict[str, dict[int, float | None]]] = defaultdict(lambda: defaultdict(dict))
    for (user_id, name, day), value in values.items():
        days[user_id][name][day] = value
    changed = {
        user_id: [
            Change(name, np.array([*own]), np.array([*own.values()], float))
            for name, own in by.items()
        ]
        for user_id, by in days.items()
    }
    names = {name for _, name, _ in values} & engine.catalog.measures.keys()
    with engine.records.writing() as connection:
        units.claim(connection, [engine.catalog.measures[name] for name in names])
        if erased := changes.apply(connection, changed).erased:
            position = next(k for k, it in enumerate(observations) if it.user_id in erased)
            raise ErasedError(f"observations[{position}].user_id: this person was erased")
    return len(values)


def event_series(name: str, catalog: Catalog) -> str:
    """The name under which an event is stored."""
    event = catalog.event(name).name
    if not 0 < len(event) <= _MAX_EVENT_NAME or not event.isprintable():
        raise InputError(f"an event's name has 1 to {_MAX_EVENT_NAME} printable characters")
    return EVENT_PREFIX + event


def _clean(observation: Observation, catalog: Catalog) -> tuple[str, float | None]:
    name, value = observation.measure, observation.value
    if name.startswith(EVENT_PREFIX):
        if value not in (0, 1, None):
            raise InputError("value: an event's is 1, or 0 or null to delete it")
        with blaming("measure"):
            return event_series(name.removeprefix(EVENT_PREFIX), catalog), 1.0 if value else None
    if (measure := catalog.find_measure(name)) is None:
        raise InputError(f"measure: {name!r} is not in the catalogue, nor `event:NAME`")
    with blaming("value"):
        return measure.name, None if value is None else clean_value(measure, value)
