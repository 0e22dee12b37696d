"""Take in measurements and events."""

import datetime as dt
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from tendsto.catalog import Catalog, OwnMeasure
from tendsto.catalog.catalog import plain_event
from tendsto.catalog.own import Better, Label, Unit
from tendsto.errors import ErasedError, InputError
from tendsto.history import EVENT_PREFIX, OWN_PREFIX
from tendsto.readers import clean_value
from tendsto.records import changes, people, units
from tendsto.records.series import Change
from tendsto_engine.engine import Engine
from tendsto_engine.fields import Name, Request, UserId, agreed, blaming, check_day
from tendsto_engine.people.profiles import describe

_MAX_EVENT_NAME = 64


class Observation(Request):
    """A day's value in the catalogue's unit, or `HH:MM`. An event's is 1. `null` deletes.

    With `own:NAME`, any of `label`, `unit` and `better` is kept in the person's profile.
    """

    user_id: UserId
    date: dt.date
    measure: Name
    value: float | str | None
    label: Label | None = None
    unit: Unit | None = None
    better: Better | None = None


def observe(engine: Engine, observations: Sequence[Observation]) -> int:
    """Store all of them or none. Returns how many there were, each repeat counted once."""
    cleaned, deleted = [], []
    described: dict[str, dict[str, OwnMeasure]] = defaultdict(dict)
    for position, it in enumerate(observations):
        with blaming(f"observations[{position}]"):
            check_day(it.date)
            name, value = _clean(it, engine.catalog)
            if (about := OwnMeasure(it.label, it.unit, it.better)) != OwnMeasure():
                described[it.user_id][name] = _agreeing(name, about, described[it.user_id])
        cleaned.append(((it.user_id, name, it.date.toordinal()), value))
        if value is None and name.startswith(EVENT_PREFIX):  # It may be from before its alias was.
            deleted.append((it.user_id, plain_event(it.measure), it.date.toordinal()))
    values = agreed("observations", "user_id, date and measure", cleaned)
    days: dict[str, dict[str, dict[int, float | None]]] = defaultdict(lambda: defaultdict(dict))
    for (user_id, name, day), value in (dict.fromkeys(deleted) | values).items():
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
        for person in people.find(connection, described, lock=True).values() if described else ():
            describe(connection, person, described[person.user_id], engine.catalog)
    return len(values)


def _agreeing(name: str, about: OwnMeasure, earlier: Mapping[str, OwnMeasure]) -> OwnMeasure:
    if not name.startswith(OWN_PREFIX):
        raise InputError("label, unit and better go only with `own:NAME`")
    before = earlier.get(name, about)
    if about.over(before) != before.over(about):
        raise InputError(f"an earlier observation describes {name} in another way")
    return about.over(before)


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
        raise InputError(
            f"measure: {name!r} is not in the catalogue, nor `own:NAME` or `event:NAME`"
        )
    with blaming("value"):
        return measure.name, None if value is None else clean_value(measure, value)
