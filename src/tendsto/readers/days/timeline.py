"""From the samples of all of a person's devices and apps to their days.

Every export that holds samples comes through here, and so do those that are sent over HTTP.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import polars as pl

from tendsto.catalog import Catalog, Measure, built_in_catalog
from tendsto.readers.cells import words
from tendsto.readers.cells.units import convert
from tendsto.readers.days.clock import Clock
from tendsto.readers.days.collecting import Days
from tendsto.readers.days.nights import Sleep, nights
from tendsto.readers.days.overlap import LONG_SECONDS, counted_once
from tendsto.readers.days.parts import Part, join, no_days, part_of
from tendsto.readers.days.samples import (
    AWAKE,
    COLUMNS,
    ENERGY,
    EVENT,
    NAP,
    OVERNIGHT,
    SLEEP,
    WORKOUT,
)
from tendsto.readers.days.values import Values
from tendsto.readers.days.workouts import workout_event

LONGEST_SAMPLE = timedelta(hours=36)
BATCH_SAMPLES = 100_000
FIRST_TIME, LAST_TIME = map(datetime.fromisoformat, ("1971-01-01", "2100-01-01"))
_LONGEST_SLEEP = timedelta(hours=22)
"""A span of sleep that is longer is a day, in which its total lies somewhere."""
_MARGIN = timedelta(days=2)
"""Samples this close to a period may overlap those within it."""
_SPAN = pl.col("end") - pl.col("start")
_IS_LONG = _SPAN.gt(timedelta(seconds=LONG_SECONDS))
DATED_AT = pl.col("start") + pl.when(_IS_LONG).then(_SPAN / 2).otherwise(_SPAN * 0)
"""A sample is of the day on which it starts; a long one, of the day of its middle."""
LATE_EVENING = timedelta(hours=4)
"""From this long before midnight, a sample of the night is of the next day."""
IS_SLEEP_TOTAL = _SPAN.gt(_LONGEST_SLEEP) | (_SPAN.dt.total_seconds() == 0)

Samples = pl.DataFrame | Iterable[pl.DataFrame]
"""Those of one kind, with some of `COLUMNS`: in any order, or as batches in order of `start`."""


def days_of(
    samples: dict[str, pl.DataFrame] | dict[str, Samples],
    catalog: Catalog,
    user_id: str,
    clock: Clock,
) -> Part:
    """The days that a person's samples make, which are given by kind and used up."""
    timeline = _Timeline(catalog, user_id, clock)
    halves = {kind: samples.pop(kind) for kind in ENERGY if kind in samples}
    parts = [no_days()]
    for kind in sorted(samples):
        if kind in (EVENT, WORKOUT):
            parts.append(timeline.events(samples.pop(kind), are_sports=kind == WORKOUT))
        elif kind == SLEEP:
            parts += timeline.sleep(samples.pop(kind))
        elif kind in catalog.measures:
            parts += timeline.measure(catalog.measures[kind], samples.pop(kind))
    part = join(catalog, [*parts, timeline.energy(halves)] if halves else parts)
    return replace(part, remarks=part.remarks + timeline.remarks + clock.remarks)


class _Timeline:
    def __init__(self, catalog: Catalog, user_id: str, clock: Clock) -> None:
        self.catalog, self.user_id, self.clock = catalog, user_id, clock
        self.remarks = Counter[str]()

    def measure(self, measure: Measure, samples: Samples) -> list[Part]:
        if measure.topic == "activity" and measure.aggregate == "sum":
            return [self._part(measure, self._totals(measure, samples))]
        # Two apps that hold the same meals are two sources, of which `join` takes the fuller.
        shares, ahead = defaultdict(list), LATE_EVENING * (measure.name in OVERNIGHT)
        for batch in self._batches(samples, "number"):
            for it in batch.partition_by("source") if measure.aggregate == "sum" else [batch]:
                dated = {"date": self._dates(it, ahead), "amount": _amounts(measure, it)}
                shares[measure.aggregate == "sum" and it["source"][0]].append(pl.DataFrame(dated))
        return [self._part(measure, pl.concat(own)) for own in shares.values()]

    def energy(self, halves: Mapping[str, Samples]) -> Part:
        """Active and resting energy together, on the days that have both."""
        measure = self.catalog.measures["calories_burned"]
        totals = pl.concat(self._totals(measure, half) for half in halves.values())
        both = totals.filter(pl.col("date").is_duplicated())
        self.remarks["energy left out on days without both its active and its resting part"] = (
            totals.height - both.height
        )
        return self._part(measure, both)

    def sleep(self, samples: Samples) -> list[Part]:
        frame = self._whole(samples, "end")
        awake = frame["word"].cast(pl.String).eq_missing(AWAKE)
        self.remarks["records of time in bed or awake not counted as sleep"] = int(awake.sum())
        frame = frame.filter(~awake)
        totals = frame.filter(IS_SLEEP_TOTAL).drop_nulls("number")
        frame = frame.filter(~IS_SLEEP_TOTAL)
        minutes = _amounts(built_in_catalog().measures[SLEEP], frame)
        stretches = frame.select(
            "start",
            "end",
            minutes=pl.Series(minutes, nan_to_null=True),
            start_shift=self._local(frame["start"], frame) - frame["start"],
            end_shift=self._local(frame["end"], frame, "end_offset") - frame["end"],
            nap=pl.col("word").cast(pl.String).eq_missing(NAP),
            stage="word",
            source="source",
        )
        sleeps = (Sleep(**row) for row in stretches.iter_rows(named=True))
        measure = self.catalog.measures[SLEEP]
        daily = pl.DataFrame({"date": self._dates(totals), "amount": _amounts(measure, totals)})
        largest = self._part(measure, daily.group_by("date").max())
        return [nights(self.catalog, self.user_id, sleeps), largest]

    def events(self, samples: Samples, *, are_sports: bool) -> Part:
        frame = self._whole(samples, "word")
        days = Days(self.catalog, self.user_id, self._dates(frame))
        codes, names = words.distinct(frame["word"])
        for name, rows in zip(names, words.groups(codes), strict=True):
            days.mark(workout_event(name, self.catalog) if are_sports else name, rows)
        return part_of(days)

    def _part(self, measure: Measure, amounts: pl.DataFrame) -> Part:
        days = Days(self.catalog, self.user_id, amounts["date"])
        days.add(measure, amounts["amount"])
        return part_of(days)

    def _totals(self, measure: Measure, samples: Samples) -> pl.DataFrame:
        """Each day's total with overlaps counted once, a period at a time to bound the memory."""
        totals = [pl.DataFrame(schema={"date": pl.Date, "amount": pl.Float64})]
        for near, own in _periods(self._batches(samples, "number")):
            amounts = _amounts(measure, near)
            codes, sources = words.distinct(near["source"])
            start, end = (near[name].dt.epoch("s").to_numpy() for name in ("start", "end"))
            kept = counted_once(start, end, amounts, sources.rank("dense").to_numpy()[codes])
            trimmed = int((kept < amounts - 1e-9)[own.to_numpy()].sum())
            self.remarks["overlapping records counted once, the watch first"] += trimmed
            period = {"date": self._dates(near.filter(own)), "amount": kept[own.to_numpy()]}
            totals.append(pl.DataFrame(period).group_by("date").sum())
        return pl.concat(totals).group_by("date").sum()

    def _whole(self, samples: Samples, value: str) -> pl.DataFrame:
        batches = list(self._batches(samples, value))
        return pl.concat(batches) if batches else pl.DataFrame(schema=COLUMNS)

    def _batches(self, samples: Samples, value: str) -> Iterator[pl.DataFrame]:
        """The sound samples, which have a `value`, with all columns and in order of their start."""
        number = pl.col("number")
        likely = pl.col("start").is_between(FIRST_TIME, LAST_TIME, closed="left")
        likely &= _SPAN.is_between(timedelta(0), LONGEST_SAMPLE) & pl.col(value).is_not_null()
        sound = (likely & (number.abs() < 1e15).fill_null(True)).fill_null(False)
        for batch in _in_order(samples) if isinstance(samples, pl.DataFrame) else samples:
            missing = {n: pl.lit(None, it) for n, it in COLUMNS.items() if n not in batch.columns}
            kept = batch.with_columns(**missing).filter(sound)
            remark = "records without a sound date or value, or of several days, left out"
            self.remarks[remark] += batch.height - kept.height
            if kept.height:
                yield kept

    def _dates(self, frame: pl.DataFrame, ahead: timedelta = timedelta()) -> pl.Series:
        return (self._local(frame.select(DATED_AT).to_series(), frame) + ahead).dt.date()

    def _local(
        self, utc: pl.Series, frame: pl.DataFrame, offset: str = "start_offset"
    ) -> pl.Series:
        return self.clock.local(utc, frame[offset], frame["written_offset"])


def _in_order(frame: pl.DataFrame) -> Iterator[pl.DataFrame]:
    order = frame["start"].arg_sort()
    for first in range(0, frame.height, BATCH_SAMPLES):
        yield frame[order[first : first + BATCH_SAMPLES]]


def _periods(batches: Iterable[pl.DataFrame]) -> Iterator[tuple[pl.DataFrame, pl.Series]]:
    """The samples in and around one period after another, and which of them are in it."""
    near, first = None, FIRST_TIME
    for batch in batches:
        batch = batch.filter(pl.col("number") >= 0)
        if near is not None and near.height and (after := near["start"][-1] - _MARGIN) > first:
            yield near, near["start"].is_between(first, after, closed="left")
            near, first = near.filter(pl.col("start") >= after - _MARGIN), after
        near = batch if near is None else pl.concat([near, batch])
    if near is not None and near.height:
        yield near, near["start"] >= first


def _amounts(measure: Measure, frame: pl.DataFrame) -> Values:
    amounts = np.array(frame["number"])
    codes, units = words.distinct(frame["unit"])
    for code, unit in enumerate(units):
        amounts[codes == code] = convert(amounts[codes == code], unit, measure)
    return amounts
