"""From stretches of sleep to nights.

Stretches that overlap count once. Those close together are one sleep: within an hour, or within
four if the waking began at night and ended before eight. The longest sleep that ends on a day is
that day's night, unless it is a short one in the daytime. The rest are naps.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta

import numpy as np
import polars as pl

from tendsto.catalog import Catalog
from tendsto.readers.cells.times import minutes_of_day
from tendsto.readers.cells.units import convert
from tendsto.readers.days.collecting import Days
from tendsto.readers.days.parts import Part, part_of

_MINUTE = timedelta(minutes=1)
_SHORT_WAKING = timedelta(hours=1)
_LONG_WAKING = timedelta(hours=4)
_LONGEST_NAP_MINUTES = 180
_SHORTEST_NAP_MINUTES = 10


@dataclass(kw_only=True, slots=True)
class Sleep:
    """A stretch of sleep. Its ends are on any steady clock; the shifts make them local."""

    start: datetime
    end: datetime
    minutes: float | None = None
    """The time asleep, if that is not all of the stretch."""
    start_shift: timedelta = timedelta()
    end_shift: timedelta = timedelta()
    nap: bool = False
    """Whether the source calls it a nap."""

    @property
    def bedtime(self) -> datetime:
        return self.start + self.start_shift

    @property
    def wake_time(self) -> datetime:
        return self.end + self.end_shift

    @property
    def asleep(self) -> float:
        return (self.end - self.start) / _MINUTE if self.minutes is None else self.minutes


def nights(catalog: Catalog, user_id: str, stretches: Iterable[Sleep]) -> Part:
    """One person's sleep duration, bedtime, wake-up time and naps."""
    stretches = [it for it in stretches if it.end > it.start and it.asleep > 0]
    naps = [stretch for stretch in stretches if stretch.nap]
    by_day: dict[date, Sleep] = {}
    sleeps = _joined(stretch for stretch in stretches if not stretch.nap)
    for sleep in sorted(sleeps, key=lambda sleep: -sleep.asleep):
        if is_daytime_doze(sleep) or sleep.wake_time.date() in by_day:
            naps.append(sleep)
        else:
            by_day[sleep.wake_time.date()] = sleep
    naps = [nap for nap in naps if nap.asleep >= _SHORTEST_NAP_MINUTES]
    dates = pl.Series([*by_day, *(nap.bedtime.date() for nap in naps)], dtype=pl.Date)
    days, rows = Days(catalog, user_id, dates), np.arange(len(by_day))
    lengths = np.array([night.asleep for night in by_day.values()], dtype=float)
    duration = catalog.measures["sleep_duration"]
    days.add(duration, convert(lengths, "minutes", duration), rows)
    for name in ("bedtime", "wake_time"):
        times = pl.Series([getattr(night, name) for night in by_day.values()], dtype=pl.Datetime)
        days.add(catalog.measures[name], minutes_of_day(times), rows)
    days.mark("nap", np.arange(len(by_day), len(dates)))
    days.remarks["naps kept apart from the night"] = len(naps)
    return part_of(days)


def _joined(stretches: Iterable[Sleep]) -> list[Sleep]:
    sleeps: list[Sleep] = []
    # A night that was stored again as it grew lies within its last version, which comes first.
    for stretch in sorted(stretches, key=lambda it: (it.start, it.start - it.end, -it.asleep)):
        if not sleeps or not _continues(sleeps[-1], stretch):
            sleeps.append(stretch)
        elif stretch.end > (sleep := sleeps[-1]).end:
            new_share = (stretch.end - max(stretch.start, sleep.end)) / (
                stretch.end - stretch.start
            )
            sleep.minutes = sleep.asleep + new_share * stretch.asleep
            sleep.end, sleep.end_shift = stretch.end, stretch.end_shift
    return sleeps


def _continues(sleep: Sleep, stretch: Sleep) -> bool:
    at_night = not 5 <= sleep.wake_time.hour < 22 and not 8 <= stretch.bedtime.hour < 22
    return stretch.start - sleep.end <= (_LONG_WAKING if at_night else _SHORT_WAKING)


def is_daytime_doze(sleep: Sleep) -> bool:
    by_day = sleep.bedtime.hour >= 8 and sleep.bedtime.date() == sleep.wake_time.date()
    return by_day and sleep.asleep < _LONGEST_NAP_MINUTES
