"""What a change to a person's samples does to their days.

The days around it are made twice, with the samples as they were and as they will be, by the code
that reads Apple's export. Only what differs is written, so days from other roads stay.
"""

import datetime as dt
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
import sqlalchemy as sa
from numpy.typing import NDArray

from tendsto.catalog import Catalog
from tendsto.readers.cells.times import on_the_clock
from tendsto.readers.cells.units import can_convert
from tendsto.readers.days.clock import ZONE_REACH, Clock
from tendsto.readers.days.samples import (
    ENERGY,
    EVENT,
    OVERNIGHT,
    SLEEP,
    STAGES,
    WORKOUT,
    ranked,
    split,
)
from tendsto.readers.days.timeline import DATED_AT, IS_SLEEP_TOTAL, LATE_EVENING, days_of
from tendsto.records import samples, series
from tendsto.records.samples import DAY, Sampling, Stored
from tendsto.records.series import Blocks, Change
from tendsto_engine.people.sample_fields import measure_of

_SCHEMA = pl.Schema(
    dict.fromkeys(Stored._fields, pl.String())
    | dict.fromkeys(("version", "start_at", "end_at"), pl.Int64())
    | dict.fromkeys(("start_offset", "end_offset"), pl.Int32())
    | {"number": pl.Float64()}
)
_CONTEXT = 3 * DAY
"""A sample's day, and whatever overlaps that day or its night, starts within this of the sample."""
_REACH = ZONE_REACH.days * DAY
_EVENING = dt.timedelta(hours=6)
"""Sleep that ends this close before midnight may be part of the next day's night."""


class Difference(NamedTuple):
    """What the samples made of a measure or event on some days, and what they will make."""

    name: str
    is_sum: bool
    days: NDArray[np.int64]
    was: NDArray[np.float64]
    will_be: NDArray[np.float64]

    def change(self, blocks: Blocks) -> Change:
        """A stored value that the samples did not make is never deleted, nor a sum lowered."""
        stored = series.values_on(blocks, self.name, self.days)
        stays = np.isnan(self.will_be)
        if self.is_sum:
            stays |= self.will_be < stored
        stays &= ~np.isclose(stored, self.was, rtol=1e-9)
        return Change(self.name, self.days[~stays], self.will_be[~stays])


def on_settled_days(
    connection: sa.Connection, person: int, state: Sampling, given: Collection[Stored]
) -> set[Stored]:
    """Those of the samples whose day is settled, on the clock that the others leave."""
    dated = [it for it in given if it.kind]
    if all(samples.day_of(it.start_at or 0) - 1 > (state.last_day or 0) for it in dated):
        return set()  # No clock is a whole day behind UTC.
    marks = _around(connection, person, dated, _CONTEXT + _REACH, kinds=())
    late: set[Stored] = set()
    while timely := [it for it in dated if it not in late]:
        days = _days_of_each(_frame(timely), marks)
        found = {it for it, day in zip(timely, days, strict=True) if state.is_settled(day)}
        late |= found
        if not any(it.zone for it in found):
            break
    return late


def differences(
    connection: sa.Connection,
    catalog: Catalog,
    person: int,
    state: Sampling,
    old: Collection[Stored],
    new: Collection[Stored],
) -> list[Difference]:
    """How the days differ when the `new` samples take the place of the `old` ones."""
    if not (touched := [it for it in (*old, *new) if it.kind]):
        return []
    moves_clock = any(it.zone for it in touched)
    kinds = {it.kind or "" for it in touched}
    kinds |= {kind for group in _together(catalog) if group & kinds for kind in group}
    context = _CONTEXT + _REACH * moves_clock
    before = _around(connection, person, touched, context + _REACH, None if moves_clock else kinds)
    after = pl.concat([before.filter(~pl.col("id").is_in([it.id for it in new])), _frame([*new])])
    was, will_be = (_cells(it, catalog, None if moves_clock else kinds) for it in (before, after))
    differing: dict[str, list[tuple[int, float, float]]] = defaultdict(list)
    for name, day in was.keys() | will_be.keys():
        value, earlier = will_be.get((name, day), np.nan), was.get((name, day), np.nan)
        if state.can_make(day) and not abs(value - earlier) < 1e-9:
            differing[name].append((day, earlier, value))
    sums = {
        it for it in differing if it in catalog.measures and catalog.measures[it].aggregate == "sum"
    }
    return [
        Difference(name, name in sums, *map(np.array, zip(*rows, strict=True)))
        for name, rows in differing.items()
    ]


def _together(catalog: Catalog) -> tuple[set[str], ...]:
    """Kinds that make the same measure or the same events."""
    amounts = (name for name, it in catalog.measures.items() if it.amount_of)
    return {*ENERGY, "calories_burned"}, {SLEEP, *STAGES, EVENT, WORKOUT, *amounts}


def _around(
    connection: sa.Connection,
    person: int,
    given: Collection[Stored],
    margin: int,
    kinds: Collection[str] | None,
) -> pl.DataFrame:
    """The stored samples near the `given` ones that are of one of `kinds` or name a zone."""
    batches = (
        rows
        for first, last in _spans(sorted(it.start_at or 0 for it in given), margin)
        for rows in samples.between(connection, person, first, last, kinds)
    )
    return pl.concat(map(_frame, chain([[]], batches)))


def _spans(times: Sequence[int], margin: int) -> Iterator[tuple[int, int]]:
    first = last = times[0]
    for time in times:
        if time - last > 2 * margin:
            yield first - margin, last + margin
            first = time
        last = time
    yield first - margin, last + margin


def _frame(rows: Sequence[Sequence[object]]) -> pl.DataFrame:
    return pl.DataFrame([*map(tuple, rows)], _SCHEMA, orient="row").drop_nulls("kind")


def _cells(
    stored: pl.DataFrame, catalog: Catalog, kinds: Collection[str] | None
) -> dict[tuple[str, int], float]:
    """The value of each measure and event on each day."""
    if stored.is_empty():
        return {}
    frame, clock = _with_clock(stored)
    frame = frame.with_columns(source=ranked(pl.col("source").fill_null(""), pl.col("device")))
    by_kind = {
        kind: _in_known_units(kind, rows, catalog)
        for kind, rows in split(frame).items()
        if kinds is None or kind in kinds
    }
    table = days_of(by_kind, catalog, "", clock).table
    days = [day.toordinal() for day in table["date"]]
    return {
        (column.name, day): float(value)
        for column in table.drop("user_id", "date")
        for day, value in zip(days, column, strict=True)
        if value is not None and value is not False
    }


def _days_of_each(given: pl.DataFrame, marks: pl.DataFrame) -> list[int]:
    """The last local day that each of the `given` samples can make."""
    frame, clock = _with_clock(pl.concat([given, marks]).with_row_index())
    is_stretch = (pl.col("kind") == SLEEP) & ~IS_SLEEP_TOTAL
    at = frame.sort("index").head(given.height)
    at = at.select(
        time=pl.when(is_stretch).then("end").otherwise(DATED_AT),
        offset=pl.when(is_stretch).then("end_offset").otherwise("start_offset"),
        ahead=pl.when(is_stretch)
        .then(_EVENING)
        .when(pl.col("kind").is_in(OVERNIGHT))
        .then(LATE_EVENING)
        .otherwise(dt.timedelta()),
    )
    local = clock.local(at["time"], at["offset"], at["offset"]) + at["ahead"]
    return [day.toordinal() for day in local.dt.date()]


def _with_clock(stored: pl.DataFrame) -> tuple[pl.DataFrame, Clock]:
    frame = pl.concat(_on_own_clock(rows, home) for (home,), rows in stored.group_by("home"))
    marks = frame.drop_nulls("zone").with_columns(word="zone")
    return frame, Clock(None, marks if marks.height else None)


def _on_own_clock(rows: pl.DataFrame, home: str) -> pl.DataFrame:
    """An offset is believed if it shows a trip. UTC and the home's own offsets say only when.

    That is because many programs write all times in UTC, or at the offset of the day of writing.
    """
    year = dt.datetime.now(dt.UTC).year
    usual = (dt.datetime(year, month, 1, tzinfo=ZoneInfo(home)).utcoffset() for month in (1, 7))
    silent = [0, *(int(it.total_seconds()) for it in usual if it)]
    columns: dict[str, pl.Series] = {}
    for edge in ("start", "end"):
        utc, written = rows[f"{edge}_at"].cast(pl.Datetime("us")), rows[f"{edge}_offset"]
        at_home = (on_the_clock(utc, home) - utc).dt.total_seconds().cast(pl.Int32)
        columns |= {edge: utc, written.name: at_home.zip_with(written.is_in(silent), written)}
    return rows.with_columns(**columns)


def _in_known_units(kind: str, rows: pl.DataFrame, catalog: Catalog) -> pl.DataFrame:
    """A unit that has been relabelled since the sample came is the measure's own."""
    measure = measure_of(kind, catalog)
    gone = [it for it in rows["unit"].unique() if measure and not can_convert(it, measure)]
    return rows.with_columns(pl.col("unit").replace(gone, None)) if gone else rows
