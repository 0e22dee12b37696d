"""Sleeps that overlap are versions of one night, whatever else sets their rows apart."""

import re

import polars as pl

from tendsto.catalog import built_in_catalog, fold
from tendsto.catalog.clock import DAY_MINUTES
from tendsto.readers.cells.times import times_of_day
from tendsto.readers.cells.words import text
from tendsto.readers.tables.columns import Columns
from tendsto.readers.tables.layout import each

_EDGES = {
    "bedtime": (
        r"(sleep|bedtime)?(start|from|begin|onset)(ed)?(at|time|date|datetime)?"
        r"|(fell|fall)asleep(at)?|asleepat|(went)?tobed|inbedat|lightsout"
    ),
    "wake_time": r"(sleep)?(end|to|stop|until)(ed)?(at|time|date|datetime)?|w[ao]ke(up)?(at|time)?",
}
_ROUNDING_MINUTES = 5
_LONGEST_NAP_MINUTES, _DAYTIME = 180, (8 * 60, 20 * 60)


def edge_of_sleep(columns: Columns, edge: str) -> pl.Series:
    """The minute of the day of each row's `bedtime` or `wake_time`, null where it has none."""
    rows, layout = columns.rows, columns.layout
    if edge in layout.measures and (
        name := columns.header.find(*each(layout.places(edge)[0].column))
    ):
        measure, unit = built_in_catalog().measures[edge], layout.places(edge)[0].unit
        return pl.Series(columns.values(rows, rows.frame[name], measure, unit)).fill_nan(None)
    flat = rows.frame.select(~pl.selectors.nested())
    named = (it for it in flat if re.fullmatch(_EDGES[edge], fold(it.name)))
    times = (times_of_day(text(it), it.name)[0] for it in named)
    return next((it for it in times if it.count()), pl.Series(dtype=pl.Float64).clear(flat.height))


def inner_rows(sleeps: pl.DataFrame, edge: str) -> pl.Series:
    """The rows whose `bedtime` or `wake_time` is a nap's, or lies within a broken night."""
    at, minutes = pl.col("at"), pl.col("minutes")
    by_day = pl.coalesce("bedtime", "wake_time").is_between(*_DAYTIME) & (at != 0)
    is_nap = by_day & (minutes < _LONGEST_NAP_MINUTES)
    of_the_night = pl.when(~is_nap).then(at)
    outer = of_the_night.min() if edge == "bedtime" else of_the_night.max()
    return sleeps.filter(at != outer.over("day"))["row"].cast(pl.Int64)


def with_nights(sleeps: pl.DataFrame) -> pl.DataFrame:
    """Number each day's sleeps by `night`, and mark those that only `graze` the one before.

    A sleep is placed by its `bedtime` or its `wake_time`, and lasts its `minutes`. One with only
    a `time`, which may be either end, is of the same night as another if it is so by both.
    """
    minutes, half = pl.col("minutes"), DAY_MINUTES / 2
    start = pl.coalesce("bedtime", pl.col("wake_time") - minutes)
    placed = sleeps.with_columns(
        at=start.fill_null(pl.col("time")),
        length=pl.when(start.is_null()).then(minutes.min().over("day")).otherwise(minutes),
    )
    at, length = pl.col("at"), pl.col("length")
    anchor = at.sort_by(minutes).drop_nulls().last().over("day")
    placed = placed.with_columns(at=(at - anchor + half) % DAY_MINUTES - half).sort("day", "at")
    shared = ((at + length).cum_max().shift() - at).clip(upper_bound=length)
    overlaps = (shared > _ROUNDING_MINUTES).fill_null(False)
    is_version = overlaps & (shared >= pl.min_horizontal(length, length.shift()) / 2)
    return placed.with_columns(
        night=(~is_version).cum_sum().over("day"), graze=(overlaps & ~is_version).over("day")
    )
