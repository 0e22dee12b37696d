"""What a change to a person's samples does to their days.

The days around it are made twice, with the samples as they were and as they will be, by the code
that reads Apple's export. Only what differs is written, so days from other roads stay.
"""

import datetime as dt
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
import sqlalchemy as sa

from tendsto.catalog import Catalog
from tendsto.readers.cells.times import on_the_clock
from tendsto.readers.cells.units import can_convert
from tendsto.readers.days.clock import ZONE_REACH, Clock
from tendsto.readers.days.samples import ENERGY, EVENT, SLEEP, WORKOUT, ranked, split
from tendsto.readers.days.timeline import days_of
from tendsto.records import samples
from tendsto.records.samples import DAY, Sampling, Stored
from tendsto.records.series import Change
from tendsto_engine.people.sample_fields import measure_of

_SCHEMA = pl.Schema(
    dict.fromkeys(Stored._fields, pl.String())
    | dict.fromkeys(("version", "start_at", "end_at"), pl.Int64())
    | dict.fromkeys(("start_offset", "end_offset"), pl.Int32())
    | {"number": pl.Float64()}
)
_TOGETHER = ({*ENERGY, "calories_burned"}, {SLEEP, EVENT, WORKOUT})
"""Kinds that make the same measure or the same events."""
_CONTEXT = 3 * DAY
"""A sample's day, and whatever overlaps that day or its night, starts within this of the sample."""
_REACH = ZONE_REACH.days * DAY


def changes_of_days(
    connection: sa.Connection,
    catalog: Catalog,
    person: int,
    state: Sampling,
    old: Collection[Stored],
    new: Collection[Stored],
) -> list[Change]:
    """The changes that follow when the `new` samples take the place of the `old` ones."""
    if not (touched := [it for it in (*old, *new) if it.kind]):
        return []
    moves_clock = any(it.zone for it in touched)
    kinds = {it.kind or "" for it in touched}
    kinds |= {kind for group in _TOGETHER if group & kinds for kind in group}
    context = _CONTEXT + _REACH * moves_clock
    spans = _spans(sorted(it.start_at or 0 for it in touched), context + _REACH)
    batches = (
        rows
        for first, last in spans
        for rows in samples.between(connection, person, first, last, None if moves_clock else kinds)
    )
    before = pl.concat(map(_frame, chain([[]], batches)))
    after = pl.concat([before.filter(~pl.col("id").is_in([it.id for it in new])), _frame([*new])])
    was, will_be = (_cells(it, catalog, None if moves_clock else kinds) for it in (before, after))
    differing: dict[str, dict[int, float]] = defaultdict(dict)
    for name, day in was.keys() | will_be.keys():
        value, earlier = will_be.get((name, day), np.nan), was.get((name, day), np.nan)
        if not state.is_settled(day) and not abs(value - earlier) < 1e-9:
            differing[name][day] = value
    return [
        Change(name, np.array([*by]), np.array([*by.values()])) for name, by in differing.items()
    ]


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
    frame = pl.concat(_on_own_clock(rows, home) for (home,), rows in stored.group_by("home"))
    frame = frame.with_columns(source=ranked(pl.col("source").fill_null(""), pl.col("device")))
    marks = frame.drop_nulls("zone").with_columns(word="zone")
    by_kind = {
        kind: _in_known_units(kind, rows, catalog)
        for kind, rows in split(frame).items()
        if kinds is None or kind in kinds
    }
    table = days_of(by_kind, catalog, "", Clock(None, marks if marks.height else None)).table
    days = [day.toordinal() for day in table["date"]]
    return {
        (column.name, day): float(value)
        for column in table.drop("user_id", "date")
        for day, value in zip(days, column, strict=True)
        if value is not None and value is not False
    }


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
