"""Dates and times as people write them. The order of day and month is a column's, not a cell's."""

import re
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise
from typing import cast

import numpy as np
import polars as pl

from tendsto.catalog.clock import DAY_MINUTES
from tendsto.readers.cells.words import Indices, distinct, text
from tendsto.readers.days.values import Values
from tendsto.readers.files.rows import Rows
from tendsto.readers.options import DateOrder, Options

_TIME = (
    r"(?i)(?:^|[T ,]+|\s+at\s+)(\d\d?):([0-5]\d)(?::([0-5]\d)(?:[.,]\d+)?)?\s*(?:([ap])\.?m\.?)?"
    r"\s*(Z|(?:UTC|GMT)?\s*[+-]\d\d?:?(?:\d\d)?|UTC|GMT)?$"
)
_UTC = r"(?i)^(Z|UTC|GMT|[+-]00:?(00)?)$"
_WEEKDAY = r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +"
_NUMERIC = re.compile(r"(\d{1,4}) ?([-/. ]) ?(\d\d?) ?\2 ?(\d{1,4})\.?")
_MONTH = r"(?i)jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec"
_ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
_SCATTER = 8
"""How many times longer another order must make a diary for its year to be taken to come first."""
_SERIAL_OF_1970 = 25_569
_LONGEST_GAP_DAYS = 30 * 365


class Times:
    """Reads columns of dates and times on the person's own clock.

    A time with an offset is local as it stands. One in UTC needs the person's time zone, unless
    the source writes true offsets, so that `+00:00` is simply London in winter.
    """

    def __init__(self, options: Options, *, utc_is_local: bool) -> None:
        self._order, self._zone = options.date_order, options.time_zone
        self._utc_is_local = utc_is_local

    def days(self, rows: Rows, cells: pl.Series, shift: timedelta) -> pl.Series:
        """The day of each cell, or of `shift` later."""
        if cells.dtype != pl.Date:
            codes, times = self._distinct(rows, cells)
            cells = (times + shift).dt.date().gather(codes).alias(cells.name)
        _refuse_outliers(rows, cells)
        return cells

    def local(self, rows: Rows, cells: pl.Series) -> pl.Series:
        codes, times = self._distinct(rows, cells)
        return times.gather(codes)

    def minutes(self, rows: Rows, cells: pl.Series) -> Values:
        """Minutes after midnight, from `23:40`, `11:40 PM`, a full time or those minutes."""
        if cells.dtype.is_numeric():
            return cells.cast(pl.Float64).to_numpy()
        numbers = cells.cast(pl.String).cast(pl.Float64, strict=False)
        if numbers.null_count() == cells.null_count() and (numbers > 24).any():  # Not 23.30.
            military = cells.cast(pl.String).str.contains(r"^0\d")  # 0715 is not 715 minutes.
            rows.refuse((numbers > DAY_MINUTES) | military, cells, "is not a time such as 23:40")
            return numbers.to_numpy()
        codes, words = distinct(cells)
        words = text(words).str.replace(r"(?i)^(\d\d?) ?([ap]\.?m)", "${1}:00 ${2}")
        minutes, utc = _times_of_day(words, cells.name)
        wrong = minutes.is_null() & words.is_not_null()
        rows.refuse(wrong.gather(codes), cells, "is not a time such as 23:40")
        if utc.any() and not self._utc_is_local:
            return minutes_of_day(self.local(rows, cells))
        return minutes.to_numpy()[codes]

    def _distinct(self, rows: Rows, cells: pl.Series) -> tuple[Indices, pl.Series]:
        """Each cell's place among the distinct times of the column, and those times."""
        if isinstance(cells.dtype, pl.Datetime) and cells.dtype.time_zone != "UTC":
            return np.arange(len(cells)), cells.dt.replace_time_zone(None).dt.cast_time_unit("us")
        codes, words = distinct(cells)
        minutes, utc = _times_of_day(words := _counts_as_times(text(words)), cells.name)
        day_codes, day_words = distinct(words.str.replace(_TIME, "").str.replace(_WEEKDAY, ""))
        order = self._order or _order(rows, cells, day_words)
        days = pl.Series([_date(word or "", order) for word in day_words], dtype=pl.Date)
        since = (minutes.fill_null(0) * 60e6).round().cast(pl.Int64).cast(pl.Duration("us"))
        times = days.gather(day_codes).cast(pl.Datetime("us")) + since
        if (wrong := times.is_null() & words.is_not_null()).any():
            rows.refuse(wrong.gather(codes), cells, "is not a date such as 2026-01-31")
        # A column of nothing but UTC midnights is how many programs write plain dates.
        if self._utc_is_local or not (minutes.filter(utc) > 0).any():
            return codes, times
        if self._zone is None:
            cause = "is in UTC; say where the person lives, as in --time-zone Europe/Berlin"
            rows.refuse(utc.gather(codes), cells, cause)
        return codes, on_the_clock(times, self._zone or "UTC").zip_with(utc, times)


def order_of_run(words: pl.Series) -> DateOrder | None:
    """The order under which `words` are consecutive days, if only one is."""

    def is_run(order: DateOrder) -> bool:
        days = [_date(word or "", order) for word in words]
        return all(a and b and abs((b - a).days) == 1 for a, b in pairwise(days))

    orders = [order for order in _ORDERS if is_run(order)]
    return orders[0] if len(orders) == 1 else None


def minutes_of_day(times: pl.Series) -> Values:
    return (times.dt.time().cast(pl.Int64) / 60e9).to_numpy()


def _counts_as_times(words: pl.Series) -> pl.Series:
    """Write out a spreadsheet's serial days, and Unix time in seconds or milliseconds."""
    word = pl.first()
    count = word.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    written = word
    for pattern, seconds, form in (
        (r"^[2-6]\d{4}([.,]\d+)?$", (count - _SERIAL_OF_1970) * 86_400, "%F %T"),
        (r"^1\d{9}(\.\d+)?$", count, "%F %TZ"),
        (r"^1\d{12}(\.0)?$", count / 1000, "%F %TZ"),
    ):
        microseconds = pl.when(word.str.contains(pattern)).then(seconds.round() * 1e6)
        time = microseconds.cast(pl.Int64).cast(pl.Datetime("us"))
        written = time.dt.to_string(form).fill_null(written)
    return words.to_frame().select(written).to_series()


def _times_of_day(words: pl.Series, column: str) -> tuple[pl.Series, pl.Series]:
    """The minutes of the time that ends each cell, and whether that time is in UTC."""
    parts = words.str.extract_groups(_TIME).struct.unnest()
    hour, minute, second = (pl.nth(index).cast(pl.Float64) for index in range(3))
    half = pl.nth(3).str.to_lowercase()
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "p"))
    minutes = 60 * hour + minute + second.fill_null(0) / 60
    utc = pl.nth(4).str.contains(_UTC).fill_null(_names_utc(column))
    found = parts.select(minutes=minutes, utc=utc)
    return found["minutes"], found["utc"]


def _names_utc(column: str) -> bool:
    return bool(re.search(r"(?i)(?<![a-z])(utc|gmt)\W*$", column))


def on_the_clock(utc: pl.Series, zone: str) -> pl.Series:
    """What the clocks of `zone` showed at each UTC time."""
    return utc.dt.replace_time_zone("UTC").dt.convert_time_zone(zone).dt.replace_time_zone(None)


def _order(rows: Rows, cells: pl.Series, words: pl.Series) -> DateOrder:
    """The one order under which the most cells are dates, such as day-first for 31/01/2026."""
    matches = (_NUMERIC.fullmatch(word) for word in words.drop_nulls())
    doubtful = [match[0] for match in matches if match and len(match[1]) < 4]
    orders, dotted = list(_ORDERS), all("." in word for word in doubtful)
    readings = {order: [_date(word, order) for word in doubtful] for order in orders}
    valid = {order: [day for day in days if day] for order, days in readings.items()}
    orders = [order for order in orders if len(valid[order]) == max(map(len, valid.values()))]
    if len(orders) > 1 and valid["ymd"] and orders[-1] == "ymd":
        # With two-digit years, days taken for years scatter a diary over decades.
        *others, year_first = (max(valid[order]) - min(valid[order]) for order in orders)
        if year_first * _SCATTER < min(others):
            orders = orders if dotted else ["ymd"]
        elif dotted or year_first > min(others):
            orders.pop()
    if dotted and "ymd" not in orders:
        return orders[0]
    for index, word in enumerate(doubtful):
        if len(days := {readings[order][index] for order in orders} - {None}) > 1:
            meanings = " or ".join(f"{day:%d %B %Y}" for day in sorted(cast(set[date], days)))
            fix = " or ".join(f"--date-order {order}" for order in orders)
            row = cells.cast(pl.String).str.contains(word, literal=True).arg_max()
            cause = (
                f"{word!r} may be {meanings}, and no other date in {cells.name!r} tells; pass {fix}"
            )
            raise rows.error(row or 0, cause)
    return orders[0]


def _date(word: str, order: DateOrder) -> date | None:
    try:
        if match := _NUMERIC.fullmatch(word):
            order = "ymd" if len(match[1]) == 4 else order
            parts = dict(zip(order, match.group(1, 3, 4), strict=True))
            if len(parts["y"]) not in (2, 4):
                return None
            year = int(parts["y"])
            year += 0 if len(parts["y"]) == 4 else 2000 if year < 69 else 1900
            return date(year, int(parts["m"]), int(parts["d"]))
        if re.fullmatch(r"\d{8}", word):
            return date.fromisoformat(word)
        return _date_in_words(word) if re.search(_MONTH, word) else None
    except (ValueError, OverflowError):
        return None


def _date_in_words(word: str) -> date | None:
    from dateutil.parser import parse

    if len(word) > 60:
        return None
    # Two defaults show whether the parser had to invent a part.
    defaults = (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 2, tzinfo=UTC))
    first, second = (parse(word, default=default, ignoretz=True).date() for default in defaults)
    return first if first == second else None


def _refuse_outliers(rows: Rows, dates: pl.Series) -> None:
    """A mistyped year would stretch a history over decades, or move its last day."""
    if dates.null_count() == len(dates):
        return
    numbers = dates.to_physical()
    first, last = cast(int, numbers.min()), cast(int, numbers.max())
    tomorrow = (datetime.now(UTC).date() - date(1970, 1, 1)).days + 1
    bounds = pl.Series([date(1900, 1, 1), date(2100, 1, 1)]).to_physical()
    cause = "is far from any likely date; correct it or remove the row"
    if first < bounds[0] or last > bounds[1]:
        rows.refuse(~numbers.is_between(bounds[0], bounds[1]), dates.cast(pl.String), cause)
    if last - first > _LONGEST_GAP_DAYS or last > tomorrow:
        days = numbers.drop_nulls().unique().sort().to_numpy()
        gaps = np.diff(days) > np.where(days[1:] > tomorrow, 366, _LONGEST_GAP_DAYS)
        if gaps.any():
            early = numbers <= days[gaps.argmax()]
            rows.refuse(early if early.sum() < len(early) / 2 else ~early, dates, cause)
