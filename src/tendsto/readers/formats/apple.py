"""Apple Health: from the records of all of a person's devices and apps to their days."""

import re
from collections import Counter
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import pairwise

import numpy as np
import polars as pl

from tendsto.catalog import Catalog, Measure
from tendsto.errors import InputError
from tendsto.readers.cells import words
from tendsto.readers.cells.dates import on_the_clock
from tendsto.readers.cells.units import convert
from tendsto.readers.days.collecting import Days
from tendsto.readers.days.nights import Sleep, nights
from tendsto.readers.days.overlap import LONG_SECONDS, counted_once
from tendsto.readers.days.parts import Part, join, part_of
from tendsto.readers.days.values import Values
from tendsto.readers.files.download import File
from tendsto.readers.options import Options, is_time_zone
from tendsto.readers.tables.reader import TableReader

_QUANTITY = "HKQuantityTypeIdentifier"
_MEASURES = {
    "StepCount": "steps",
    "DistanceWalkingRunning": "distance",
    "AppleExerciseTime": "active_minutes",
    "DietaryEnergyConsumed": "calorie_intake",
    "DietaryProtein": "protein",
    "DietaryCarbohydrates": "carbohydrate",
    "DietaryFatTotal": "fat",
    "RestingHeartRate": "resting_heart_rate",
    "HeartRateVariabilitySDNN": "hrv",
    "BodyMass": "weight",
}
_ENERGY = ("ActiveEnergyBurned", "BasalEnergyBurned")
_SLEEP = "HKCategoryTypeIdentifierSleepAnalysis"
_MINDFUL = "HKCategoryTypeIdentifierMindfulSession"
_ZONE_REACH = timedelta(days=2)
_MARKS_OF_HOME = 14
_FIRST_TIME, _LAST_TIME = map(datetime.fromisoformat, ("1971-01-01", "2100-01-01"))
_PERIOD_RECORDS = 100_000
_MARGIN = timedelta(days=2)
"""Records this close to a period may overlap those within it."""


def claims(file: File) -> bool:
    if not file.head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        return False
    return bool(re.search(rb"<(!DOCTYPE\s+)?HealthData\b", file.head))


def read(files: list[File], reader: TableReader) -> list[Part]:
    return [_read(file, reader.catalog, reader.options) for file in files]


def _read(file: File, catalog: Catalog, options: Options) -> Part:
    from tendsto.readers.formats.apple_xml import WORKOUT, ZONE, records

    kinds = {_SLEEP, _MINDFUL, *(_QUANTITY + kind for kind in (*_MEASURES, *_ENERGY))}
    found = records(file, kinds)
    export = _Export(file.name, catalog, options, found.pop(ZONE, None))
    parts = [nights(catalog, options.user_id, export.sleeps(found.pop(_SLEEP, None)))]
    for kind, name in _MEASURES.items():
        if _QUANTITY + kind in found:
            parts += export.measure(catalog.measures[name], found.pop(_QUANTITY + kind))
    if all(_QUANTITY + kind in found for kind in _ENERGY):
        parts.append(export.energy([found.pop(_QUANTITY + kind) for kind in _ENERGY]))
    elif (active := found.get(_QUANTITY + _ENERGY[0])) is not None:
        export.remarks["active energy left out, as resting energy is missing"] = active.height
    if WORKOUT in found:
        parts.append(export.events(found[WORKOUT]))
    if _MINDFUL in found:
        parts.append(export.events(found[_MINDFUL].with_columns(word=pl.lit("meditation"))))
    part = join(catalog, parts)
    return replace(part, name=file.name, kind="Apple Health", remarks=part.remarks + export.remarks)


class _Export:
    """Turns records into days, on the clock of the place where the person was."""

    def __init__(
        self, name: str, catalog: Catalog, options: Options, marks: pl.DataFrame | None
    ) -> None:
        self.name, self.catalog, self.user_id = name, catalog, options.user_id
        self.remarks = Counter[str]()
        self.home = options.time_zone
        self.marks = pl.DataFrame(schema={"time": pl.Datetime("us"), "zone": pl.String})
        if marks is not None:
            marks = marks.drop_nulls(["start", "end", "word"]).with_columns(
                zone=pl.col("word").cast(pl.String)
            )
            marks = marks.filter(
                pl.col("zone").is_in([*filter(is_time_zone, marks["zone"].unique())])
            )
            self.marks = (
                marks.unpivot(["start", "end"], index="zone", value_name="time")
                .select("time", "zone")
                .sort("time", "zone")
            )
            self.home = self.home or _home_zone(marks)

    def measure(self, measure: Measure, records: pl.DataFrame) -> list[Part]:
        records = self._sound(records, "number")
        if measure.topic == "activity":
            return [self._part(measure, self._totals(measure, records))]
        # Two apps that hold the same meals are two sources, of which `join` takes the fuller.
        shares = records.partition_by("source") if measure.topic == "nutrition" else [records]
        dated = ({"date": self._dates(it), "amount": self._amounts(measure, it)} for it in shares)
        return [self._part(measure, pl.DataFrame(columns)) for columns in dated]

    def energy(self, halves: list[pl.DataFrame]) -> Part:
        """Active and resting energy together, on the days that have both."""
        measure = self.catalog.measures["calories_burned"]
        totals = pl.concat(self._totals(measure, self._sound(half, "number")) for half in halves)
        return self._part(measure, totals.filter(pl.col("date").is_duplicated()))

    def sleeps(self, records: pl.DataFrame | None) -> list[Sleep]:
        if records is None:
            return []
        records = self._sound(records, "word")
        asleep = records["word"].cast(pl.String).str.contains("Asleep")
        self.remarks["records of time in bed or awake not counted as sleep"] = int((~asleep).sum())
        records = records.filter(asleep)
        ends = {name: records[name] for name in ("start", "end")}
        shifts = {
            f"{name}_shift": self._local(times, records) - times for name, times in ends.items()
        }
        return [Sleep(**row) for row in pl.DataFrame(ends | shifts).iter_rows(named=True)]

    def events(self, records: pl.DataFrame) -> Part:
        records = self._sound(records, "word")
        days = Days(self.catalog, self.user_id, self._dates(records))
        codes, spelled = words.distinct(records["word"])
        for word, rows in zip(spelled, words.groups(codes), strict=True):
            name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", word.removeprefix("HKWorkoutActivityType"))
            days.mark("workout" if name == "Other" else name, rows)
        return part_of(days)

    def _sound(self, records: pl.DataFrame, value: str) -> pl.DataFrame:
        likely = pl.col("start").is_between(_FIRST_TIME, _LAST_TIME, closed="left")
        likely &= pl.col("end").is_between("start", _LAST_TIME)
        number = pl.col("number")
        has_value = pl.col(value).is_not_null() & (number.is_finite() & (number >= 0)).fill_null(
            True
        )
        sound = records.select((likely & has_value).fill_null(False)).to_series()
        self.remarks["records without a sound date or value left out"] += int((~sound).sum())
        return records if sound.all() else records.filter(sound)

    def _part(self, measure: Measure, amounts: pl.DataFrame) -> Part:
        days = Days(self.catalog, self.user_id, amounts["date"])
        days.add(measure, amounts["amount"])
        return part_of(days)

    def _totals(self, measure: Measure, records: pl.DataFrame) -> pl.DataFrame:
        """Each day's total with overlaps counted once, a period at a time to bound the memory."""
        totals = [pl.DataFrame(schema={"date": pl.Date, "amount": pl.Float64})]
        starts = records["start"].gather_every(_PERIOD_RECORDS // 100).sort()
        for first, after in pairwise([_FIRST_TIME, *starts.gather_every(100, 100), _LAST_TIME]):
            near = records.filter(pl.col("start").is_between(first - _MARGIN, after + _MARGIN))
            amounts = self._amounts(measure, near)
            codes, sources = words.distinct(near["source"])
            start, end = (near[name].dt.epoch("s").to_numpy() for name in ("start", "end"))
            kept = counted_once(start, end, amounts, sources.rank("dense").to_numpy()[codes])
            own = near["start"].is_between(first, after, closed="left").to_numpy()
            trimmed = int((kept < amounts - 1e-9)[own].sum())
            self.remarks["overlapping records counted once, the watch first"] += trimmed
            period = pl.DataFrame({"date": self._dates(near.filter(own)), "amount": kept[own]})
            totals.append(period.group_by("date").sum())
        return pl.concat(totals).group_by("date").sum()

    def _amounts(self, measure: Measure, records: pl.DataFrame) -> Values:
        amounts = records["number"].to_numpy(writable=True)
        codes, units = words.distinct(records["unit"])
        for code, unit in enumerate(units):
            try:
                amounts[codes == code] = convert(amounts[codes == code], unit, measure)
            except InputError as error:
                raise InputError(f"{self.name}: {error}") from None
        return amounts

    def _dates(self, records: pl.DataFrame) -> pl.Series:
        """The day on which each record starts; for a long one, the day of its middle."""
        span = pl.col("end") - pl.col("start")
        is_long = span > timedelta(seconds=LONG_SECONDS)
        times = records.select(
            pl.col("start") + pl.when(is_long).then(span / 2).otherwise(span * 0)
        )
        return self._local(times.to_series(), records).dt.date()

    def _local(self, utc: pl.Series, records: pl.DataFrame) -> pl.Series:
        """By the nearest record that names a zone, else the home zone, else the written offset."""
        if self.home:
            local = on_the_clock(utc, self.home)
        else:
            local = utc + (records["offset"].cast(pl.Int64) * 1_000_000).cast(pl.Duration("us"))
            remark = "times taken at the export's offset; pass --time-zone for daylight saving"
            self.remarks[remark] += len(utc)
        if self.marks.height:
            marks, times = self.marks["time"].to_numpy(), utc.to_numpy()
            nearest = np.searchsorted(marks[:-1] + np.diff(marks) / 2, times)
            near = np.abs(marks[nearest] - times) <= np.timedelta64(_ZONE_REACH)
            codes, zones = words.distinct(self.marks["zone"])
            for code, zone in enumerate(zones):
                if zone != self.home and len(
                    rows := np.flatnonzero(near & (codes[nearest] == code))
                ):
                    local = local.scatter(rows, on_the_clock(utc.gather(rows), zone))
        return local


def _home_zone(marks: pl.DataFrame) -> str | None:
    """The commonest zone, unless a few marks far from the export's offset show only a trip."""
    if not marks.height:
        return None
    zone: str = marks["zone"].mode().sort()[0]
    own = marks.filter(pl.col("zone") == zone)
    offsets = (on_the_clock(own["start"], zone) - own["start"]).dt.total_seconds()
    agrees = ((offsets - own["offset"]).abs() <= 3600).all()
    return zone if agrees or own["start"].dt.date().n_unique() > _MARKS_OF_HOME else None
