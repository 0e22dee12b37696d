"""Fitbit's data in Google Takeout: a JSON file for each kind of value and month.

Most of these files have the same shape, so their names say which value they hold.
"""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from datetime import datetime, timedelta

import msgspec
import numpy as np
import polars as pl
from msgspec import Struct

from tendsto.catalog import Catalog
from tendsto.errors import InputError
from tendsto.progress import progress
from tendsto.readers.cells.dates import on_the_clock
from tendsto.readers.cells.units import convert
from tendsto.readers.days.collecting import Days
from tendsto.readers.days.nights import Sleep, nights
from tendsto.readers.days.parts import Part, join, part_of
from tendsto.readers.files.download import File
from tendsto.readers.files.sheets import is_json, tables_in
from tendsto.readers.options import Options, is_time_zone
from tendsto.readers.tables.reader import TableReader

_SERIES = {
    "steps": ("steps", None),
    "distance": ("distance", "cm"),
    "calories": ("calories_burned", None),
    "very_active_minutes": ("active_minutes", None),
    "moderately_active_minutes": ("active_minutes", None),
    "sedentary_minutes": ("sedentary_minutes", None),
    "resting_heart_rate": ("resting_heart_rate", None),
    "weight": ("weight", None),
    "exercise": ("", None),
}
_SIGNS = {"sleep": b'"dateOfSleep"', "exercise": b'"activityName"', "weight": b'"logId"'}
_LEAST_STEPS = 100
_POUND_KG = 0.45359237


class _Rate(Struct):
    value: float


class _Entry(Struct, rename="camel", gc=False):
    """An entry of any series: `date_time` and `value`, a weighing, or a workout."""

    date_time: str | None = None
    value: float | _Rate | None = None
    date: str | None = None
    time: str = "00:00:00"
    weight: float | None = None
    bmi: float | None = None
    start_time: str | None = None
    activity_name: str | None = None

    @property
    def amount(self) -> float | None:
        if self.weight:
            # No unit is named. In kg, weight over BMI is height squared, which is under 4.4.
            return self.weight * (1 if self.bmi and self.weight < 4.4 * self.bmi else _POUND_KG)
        return self.value.value if isinstance(self.value, _Rate) else self.value


class _SleepLog(Struct, rename="camel", frozen=True):
    start_time: datetime
    end_time: datetime
    minutes_asleep: float
    main_sleep: bool = True


def claims(file: File) -> bool:
    return _kind(file) is not None


def read(files: list[File], reader: TableReader) -> list[Part]:
    catalog, options = reader.catalog, reader.options
    zone = options.time_zone
    logs: set[_SleepLog] = set()  # A log near the end of a month is in two files.
    frames: dict[str, list[pl.DataFrame]] = defaultdict(list)
    for file in progress(files, "Reading Fitbit", len(files)):
        try:
            if (kind := _kind(file)) == "profile":
                zone = zone or _zone_of(file, options)
            elif kind == "sleep":
                logs.update(msgspec.json.decode(_bytes(file), type=list[_SleepLog], strict=False))
            elif kind:
                frames[kind].append(_entries(file))
        except (msgspec.DecodeError, RecursionError) as error:
            raise InputError(f"{file.name}: not as Fitbit writes it: {error}") from None
    series = {
        kind: pl.concat(parts).unique(["time", "name"], keep="last", maintain_order=True)
        for kind, parts in frames.items()
    }
    sleeps = [
        Sleep(
            start=log.start_time.replace(tzinfo=None),
            end=log.end_time.replace(tzinfo=None),
            minutes=log.minutes_asleep,
            nap=not log.main_sleep,
        )
        for log in logs
    ]
    parts = [nights(catalog, options.user_id, sleeps)]
    if series:
        remarks = _to_local_time(series, zone)
        parts.append(_days(series, catalog, options.user_id))
        parts[-1].remarks.update(remarks)
    return [replace(join(catalog, parts), name=files[0].name, kind="Fitbit")]


def _kind(file: File) -> str | None:
    name = file.base_name.lower()
    if name == "profile.csv":
        return "profile" if b"timezone" in file.head.lower() else None
    match = re.fullmatch(r"([a-z_]+)-\d.*\.json", name)
    if match and match[1] in (*_SERIES, "sleep") and is_json(file):
        is_empty = file.head.strip() == b"[]"
        return match[1] if is_empty or _SIGNS.get(match[1], b'"dateTime"') in file.head else None
    is_sleep = name.endswith(".json") and _SIGNS["sleep"] in file.head and b"[" in file.head[:8]
    return "sleep" if is_sleep else None


def _bytes(file: File) -> bytes:
    return file.read().removeprefix(b"\xef\xbb\xbf")


def _zone_of(profile: File, options: Options) -> str | None:
    frame = tables_in(profile, options.encoding, lambda _: {})[0].frame
    zones = [name for c in frame if c.name.lower() == "timezone" for name in c.drop_nulls()]
    return next(filter(is_time_zone, zones), None)


def _entries(file: File) -> pl.DataFrame:
    entries = msgspec.json.decode(_bytes(file), type=list[_Entry], strict=False)
    stamps = [e.date_time or e.start_time or f"{e.date} {e.time}" for e in entries]
    values = [entry.amount for entry in entries]
    times = pl.Series(stamps, dtype=pl.String).str.to_datetime("%m/%d/%y %T", strict=False)
    if times.has_nulls():
        index = times.is_null().arg_true()[0]
        cause = f"{stamps[index][:60]!r} is not a time such as 01/31/26 23:40:00"
        raise InputError(f"{file.name}, entry {index + 1}: {cause}")
    names = pl.Series([entry.activity_name for entry in entries], dtype=pl.String)
    return pl.DataFrame(
        {"time": times, "value": pl.Series(values, dtype=pl.Float64), "name": names}
    )


def _to_local_time(series: dict[str, pl.DataFrame], zone: str | None) -> Counter[str]:
    in_utc = series.keys() & {"steps", "distance", "exercise"}
    # Energy has an entry for every minute of every day, so local times start at midnight.
    if "calories" in series and not series["calories"]["time"].sort().head(1).dt.hour().eq(0).all():
        in_utc.add("calories")
    hours = _likely_offset(series["steps"]) if "steps" in series else 0
    for kind in in_utc:
        utc = series[kind]["time"]
        local = on_the_clock(utc, zone) if zone else utc + timedelta(hours=hours)
        series[kind] = series[kind].with_columns(time=local)
    remark = f"without Profile.csv, times taken for UTC{hours:+}; pass --time-zone to be exact"
    return Counter({remark: 0 if zone else sum(series[kind].height for kind in in_utc)})


def _likely_offset(steps: pl.DataFrame) -> int:
    """The offset from UTC under which the fewest steps fall between midnight and seven."""
    hourly = np.bincount(steps["time"].dt.hour(), steps["value"].fill_null(0), minlength=24)
    offsets = np.arange(-10, 14)
    at_night = np.array([np.roll(hourly, offset)[:7].sum() for offset in offsets])
    best = offsets[at_night == at_night.min()]
    return int(best[np.abs(best).argmin()])


def _days(series: dict[str, pl.DataFrame], catalog: Catalog, user_id: str) -> Part:
    frame = pl.concat(
        entries.select("value", "name", date=pl.col("time").dt.date(), kind=pl.lit(kind))
        for kind, entries in series.items()
    )
    days = Days(catalog, user_id, frame["date"])
    for name, unit in dict.fromkeys(_SERIES[kind] for kind in series if kind != "exercise"):
        kinds = [kind for kind in series if _SERIES[kind][0] == name]
        rows, measure = np.flatnonzero(frame["kind"].is_in(kinds)), catalog.measures[name]
        days.add(measure, convert(frame["value"].to_numpy()[rows], unit, measure), rows)
    if "steps" in series:
        daily = frame["kind"].is_in(["steps", "distance", "calories"])
        daily |= frame["kind"].str.ends_with("_minutes")
        days.drop_unworn(np.flatnonzero(daily), _LEAST_STEPS)
    for workout in frame["name"].drop_nulls().unique():
        days.mark(workout, np.flatnonzero(frame["name"].eq_missing(workout)))
    return part_of(days)
