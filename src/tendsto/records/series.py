"""Measurements and events.

A row holds 120 days of one measure or event as little-endian doubles, NaN where a day is missing.
A person's year is then 40 rows and not 3,650, which is what makes reading and ingesting quick.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import date
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from tendsto.errors import LimitError
from tendsto.history import EVENT_PREFIX, OWN_PREFIX, History
from tendsto.records.database import insert
from tendsto.records.people import Person
from tendsto.records.schema import series

BLOCK_DAYS = 120
MAX_SERIES = 500
"""The most measures and kinds of event that one person may have."""
MAX_OWN_MEASURES = 50
"""Each is compared with every other measure, so the work grows with the square."""

_EMPTY = np.full(BLOCK_DAYS, np.nan, "<f8").tobytes()
_OWNED = series.c.person.in_(sa.bindparam("people", expanding=True))
_Key = tuple[int, str, int]


class Change(NamedTuple):
    """New values of one measure or event. `days` are ordinals, and a NaN deletes that day."""

    name: str
    days: NDArray[np.int64]
    values: NDArray[np.float64]


def changes_of(history: History) -> list[Change]:
    """All that a history holds. Its gaps delete nothing."""
    names = (*history.measures, *(EVENT_PREFIX + event for event in history.events))
    rows = (*history.values, *np.where(history.occurred, 1.0, np.nan))
    seen = [np.flatnonzero(~np.isnan(row)) for row in rows]
    first = history.start.toordinal()
    return [
        Change(name, days + first, row[days])
        for name, row, days in zip(names, rows, seen, strict=True)
        if len(days)
    ]


def write(
    connection: sa.Connection, changes: Mapping[int, Iterable[Change]], *, limited: bool = True
) -> set[int]:
    """Apply each locked person's changes. Returns the people for whom anything differs now."""
    located = [
        (person, change, *np.divmod(change.days, BLOCK_DAYS))
        for person, own in changes.items()
        for change in own
    ]
    numbers = [np.unique(blocks) for _, _, blocks, _ in located]
    wanted = {block for own in numbers for block in own.tolist()}
    query = sa.select(series).where(_OWNED, series.c.block.in_(wanted))
    rows = connection.execute(query, {"people": list(changes)})
    before: dict[_Key, bytes] = {(row[0], row[1], row[2]): row[3] for row in rows}

    after: dict[_Key, bytes] = {}
    for (person, change, blocks, days), own in zip(located, numbers, strict=True):
        keys = [(person, change.name, block) for block in own.tolist()]
        held = bytearray().join(after.get(key) or before.get(key, _EMPTY) for key in keys)
        grid = np.frombuffer(held, "<f8").reshape(-1, BLOCK_DAYS)
        grid[own.searchsorted(blocks), days] = change.values
        after.update(zip(keys, map(np.ndarray.tobytes, grid), strict=True))
    after = {key: data for key, data in after.items() if data != before.get(key, _EMPTY)}
    _store(connection, after)
    if limited and (grown := {key[0] for key in after.keys() - before.keys()}):
        for names in names_of(connection, grown).values():
            check_count(names)
    return {key[0] for key in after}


def _store(connection: sa.Connection, blocks: Mapping[_Key, bytes]) -> None:
    rows = [
        {"person": p, "name": n, "block": b, "days": days} for (p, n, b), days in blocks.items()
    ]
    if filled := [row for row in rows if row["days"] != _EMPTY]:
        add = insert(connection, series)
        replace = add.on_conflict_do_update(series.primary_key, set_={"days": add.excluded.days})
        connection.execute(replace, filled)
    if emptied := [row for row in rows if row["days"] == _EMPTY]:
        same_key = (column == sa.bindparam(column.name) for column in series.primary_key)
        connection.execute(series.delete().where(*same_key), emptied)


def names_of(connection: sa.Connection, persons: Collection[int]) -> dict[int, set[str]]:
    """The measures and events that each has."""
    names: dict[int, set[str]] = defaultdict(set)
    query = sa.select(series.c.person, series.c.name).distinct().where(_OWNED)
    for person, name in connection.execute(query, {"people": list(persons)}).all():
        names[person].add(name)
    return names


def check_count(names: Collection[str]) -> None:
    if sum(name.startswith(OWN_PREFIX) for name in names) > MAX_OWN_MEASURES:
        raise LimitError(f"a person may have at most {MAX_OWN_MEASURES} measures of their own")
    if len(names) > MAX_SERIES:
        raise LimitError(f"a person may have at most {MAX_SERIES} measures and kinds of event")


Blocks = list[tuple[str, int, bytes]]
"""One person's rows as they are stored: name, block number and days."""


def read(connection: sa.Connection, people: Collection[Person]) -> dict[int, Blocks]:
    found: dict[int, Blocks] = defaultdict(list)
    rows = connection.execute(sa.select(series).where(_OWNED), {"people": [p.id for p in people]})
    for person, name, block, days in rows.all():
        found[person].append((name, block, days))
    return found


def values_on(blocks: Blocks, name: str, days: NDArray[np.int64]) -> NDArray[np.float64]:
    """What a measure or event holds on each of `days`, or NaN."""
    own = {block: data for it, block, data in blocks if it == name}
    places = (divmod(day, BLOCK_DAYS) for day in days.tolist())
    return np.array([np.frombuffer(own.get(block, _EMPTY), "<f8")[day] for block, day in places])


def history_of(user_id: str, blocks: Blocks) -> History | None:
    """From the first day with anything to the last. None if there is no such day."""
    if not blocks:
        return None
    names = sorted({name for name, _, _ in blocks}, key=lambda n: (n.startswith(EVENT_PREFIX), n))
    row_of = {name: row for row, name in enumerate(names)}
    numbers = [block for _, block, _ in blocks]
    first = min(numbers)
    grid = np.full((len(names), max(numbers) - first + 1, BLOCK_DAYS), np.nan)
    for name, block, days in blocks:
        grid[row_of[name], block - first] = np.frombuffer(days, "<f8")
    table = grid.reshape(len(names), -1)
    seen = np.flatnonzero(~np.isnan(table).all(axis=0))
    table = table[:, seen[0] : seen[-1] + 1]
    measures = tuple(name for name in names if not name.startswith(EVENT_PREFIX))
    return History(
        user_id,
        date.fromordinal(first * BLOCK_DAYS + int(seen[0])),
        measures,
        table[: len(measures)].copy(),
        tuple(name.removeprefix(EVENT_PREFIX) for name in names[len(measures) :]),
        table[len(measures) :] == 1,
    )
