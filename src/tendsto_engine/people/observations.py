"""Take in measurements and events."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import msgspec
import numpy as np
import sqlalchemy as sa

from tendsto.catalog import Catalog
from tendsto.errors import ErasedError, InputError
from tendsto.history import EVENT_PREFIX, History
from tendsto.readers import clean_value
from tendsto.records import bags, people, series
from tendsto.records.series import Change
from tendsto_engine.engine import Engine
from tendsto_engine.fields import Name, Request, UserId, blaming, check_day

_MAX_EVENT_NAME = 64
_PEOPLE_AT_ONCE = 200


class Observation(Request):
    """A day's value in the catalogue's unit, or `HH:MM`. An event's is 1. `null` deletes."""

    user_id: UserId
    date: dt.date
    measure: Name
    value: float | str | None


class Ingested(NamedTuple):
    people: int
    values: int
    changed: int
    erased: int


def observe(engine: Engine, observations: Sequence[Observation]) -> int:
    """Store all of them or none. Of two for the same day and measure, the later one counts."""
    days: dict[str, dict[str, dict[int, float]]] = defaultdict(lambda: defaultdict(dict))
    for position, it in enumerate(observations):
        with blaming(f"observations[{position}]"):
            check_day(it.date)
            name, value = _clean(it, engine.catalog)
        days[it.user_id][name][it.date.toordinal()] = value
    changes = {
        user_id: [
            Change(name, np.array([*own]), np.array([*own.values()])) for name, own in by.items()
        ]
        for user_id, by in days.items()
    }
    with engine.records.writing() as connection:
        if erased := apply(connection, changes)[1]:
            position = next(k for k, it in enumerate(observations) if it.user_id in erased)
            raise ErasedError(f"observations[{position}].user_id: this person was erased")
    return len(observations)


def ingest(engine: Engine, histories: Iterable[History]) -> Ingested:
    """Add histories in one transaction. People who were erased are left out, and counted."""
    remaining, totals = iter(histories), np.zeros(4, int)
    with engine.records.writing() as connection:
        people.lock_in_any_order(connection)
        while batch := list(islice(remaining, _PEOPLE_AT_ONCE)):
            changes: dict[str, list[Change]] = defaultdict(list)
            for history in batch:
                changes[_checked(history)] += series.changes_of(history)
            changed, erased = apply(connection, changes)
            kept = [own for user_id, own in changes.items() if user_id not in erased]
            values = sum(len(change.days) for own in kept for change in own)
            totals += len(kept), values, changed, len(erased)
    return Ingested(*totals.tolist())


def apply(connection: sa.Connection, changes: Mapping[str, list[Change]]) -> tuple[int, set[str]]:
    """Returns how many people's days differ now, and the ids of those who were erased."""
    admitted = people.admit(connection, changes)
    by_number = {it.id: changes[it.user_id] for it in admitted.values()}
    bags.disown(connection, by_number)
    changed = series.write(connection, by_number)
    people.revise(connection, [it for it in admitted.values() if it.id in changed])
    return len(changed), changes.keys() - admitted.keys()


def event_series(name: str, catalog: Catalog) -> str:
    """The name under which an event is stored."""
    event = catalog.event(name).name
    if not 0 < len(event) <= _MAX_EVENT_NAME or not event.isprintable():
        raise InputError(f"an event's name has 1 to {_MAX_EVENT_NAME} printable characters")
    return EVENT_PREFIX + event


def _clean(observation: Observation, catalog: Catalog) -> tuple[str, float]:
    name, value = observation.measure, observation.value
    if name.startswith(EVENT_PREFIX):
        if value not in (0, 1, None):
            raise InputError("value: an event's is 1, or 0 or null to delete it")
        with blaming("measure"):
            return event_series(name.removeprefix(EVENT_PREFIX), catalog), 1.0 if value else np.nan
    if (measure := catalog.find_measure(name)) is None:
        raise InputError(f"measure: {name!r} is not in the catalogue, nor `event:NAME`")
    with blaming("value"):
        cleaned = None if value is None else clean_value(measure, value)
    return measure.name, np.nan if cleaned is None else cleaned


def _checked(history: History) -> str:
    with blaming(f"person {history.user_id[:60]!r}"):
        check_day(history.start)
        check_day(history.end)
        try:
            user_id: str = msgspec.convert(history.user_id, UserId)
        except msgspec.ValidationError:
            raise InputError("an id is one line of 1 to 256 characters") from None
    return user_id
