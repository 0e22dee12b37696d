"""What the clock showed where a person was, at the time of each sample."""

from collections import Counter
from datetime import timedelta

import numpy as np
import polars as pl

from tendsto.readers.cells import words
from tendsto.readers.cells.times import IN_UTC, on_the_clock
from tendsto.readers.options import is_time_zone

ZONE_REACH = timedelta(days=2)
_MARKS_OF_HOME = 14
_AS_WRITTEN = "times taken at the export's offset; pass --time-zone for daylight saving"


class Clock:
    """Takes the first that there is of: the zone that a sample nearby names, the sample's true
    offset, the `home` zone, the offset that was written, and UTC.

    `marks` are the samples that name a zone, as their `word`.
    """

    def __init__(self, home: str | None, marks: pl.DataFrame | None = None) -> None:
        self.home, self.remarks = home, Counter[str]()
        self._marks = pl.DataFrame(schema={"time": pl.Datetime("us"), "zone": pl.String})
        if marks is not None:
            ends = _sound(marks).unpivot(["start", "end"], index="zone", value_name="time")
            self._marks = ends.select("time", "zone").sort("time", "zone")

    def local(self, utc: pl.Series, offsets: pl.Series, written: pl.Series) -> pl.Series:
        if self.home:
            local = on_the_clock(utc, self.home)
        else:
            local = utc + _duration(written.fill_null(0))
            unsure = written.filter(offsets.is_null())
            self.remarks[_AS_WRITTEN] += unsure.count()
            self.remarks[IN_UTC] += unsure.null_count()
        if offsets.count():
            local = (utc + _duration(offsets)).fill_null(local)
        if self._marks.height:
            marks, times = self._marks["time"].to_numpy(), utc.to_numpy()
            nearest = np.searchsorted(marks[:-1] + np.diff(marks) / 2, times)
            near = np.abs(marks[nearest] - times) <= np.timedelta64(ZONE_REACH)
            codes, zones = words.distinct(self._marks["zone"])
            for code, zone in enumerate(zones):
                if len(rows := np.flatnonzero(near & (codes[nearest] == code))):
                    local = local.scatter(rows, on_the_clock(utc.gather(rows), zone))
        return local


def home_zone(marks: pl.DataFrame | None) -> str | None:
    """The commonest zone, unless a few marks far from the written offset show only a trip."""
    if marks is None or (marks := _sound(marks)).is_empty():
        return None
    zone: str = marks["zone"].mode().sort()[0]
    own = marks.filter(pl.col("zone") == zone)
    offsets = (on_the_clock(own["start"], zone) - own["start"]).dt.total_seconds()
    agrees = ((offsets - own["written_offset"]).abs() <= 3600).all()
    return zone if agrees or own["start"].dt.date().n_unique() > _MARKS_OF_HOME else None


def _sound(marks: pl.DataFrame) -> pl.DataFrame:
    marks = marks.drop_nulls(["start", "end", "word"]).with_columns(
        zone=pl.col("word").cast(pl.String)
    )
    return marks.filter(pl.col("zone").is_in([*filter(is_time_zone, marks["zone"].unique())]))


def _duration(seconds: pl.Series) -> pl.Series:
    return (seconds.cast(pl.Int64) * 1_000_000).cast(pl.Duration("us"))
