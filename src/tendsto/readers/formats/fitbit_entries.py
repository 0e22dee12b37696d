"""The entries in one file of a Fitbit Takeout."""

from datetime import datetime

import msgspec
import polars as pl
from msgspec import Struct

from tendsto.errors import InputError
from tendsto.readers.cells.conventions import Conventions
from tendsto.readers.cells.numbers import BARE, Amounts
from tendsto.readers.cells.times import Times
from tendsto.readers.cells.words import text
from tendsto.readers.files.delimited import first_lines
from tendsto.readers.files.download import File
from tendsto.readers.files.sheets import tables_in
from tendsto.readers.formats.sampled import blaming
from tendsto.readers.options import Options
from tendsto.readers.tables.layout import Header

ENTRY = pl.Schema({"time": pl.Datetime("us"), "value": pl.Float64(), "name": pl.String()})
_COLUMNS = {
    "steps": ("steps", 1),
    "distance": ("distance", 100),
    "calories": ("calories", 1),
    "weightgrams": ("weight", 0.001),
}
"""The series that each column of a CSV file extends, and the factor to its unit."""
_PHONE = "(?i)phone|mobile|health connect|health kit"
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


class SleepLog(Struct, rename="camel", frozen=True):
    start_time: datetime
    end_time: datetime
    minutes_asleep: float
    main_sleep: bool = True


def sleep_logs(file: File) -> list[SleepLog]:
    with blaming(file.name):
        return msgspec.json.decode(_bytes(file), type=list[SleepLog], strict=False)


def json_entries(file: File) -> pl.DataFrame:
    with blaming(file.name):
        entries = msgspec.json.decode(_bytes(file), type=list[_Entry], strict=False)
    stamps = [e.date_time or e.start_time or f"{e.date} {e.time}" for e in entries]
    times = pl.Series(stamps, dtype=pl.String).str.to_datetime("%m/%d/%y %T", strict=False)
    if times.has_nulls():
        index = times.is_null().arg_true()[0]
        cause = f"{stamps[index][:60]!r} is not a time such as 01/31/26 23:40:00"
        raise InputError(f"{file.name}, entry {index + 1}: {cause}")
    values, names = [it.amount for it in entries], [it.activity_name for it in entries]
    return pl.DataFrame({"time": times, "value": values, "name": names}, ENTRY)


def csv_column(file: File) -> str | None:
    """The column of values, if the file is one of the newer ones that are read."""
    if b"ource" not in file.head[:4096].lower().replace(b"\0", b""):
        return None
    # Other files have these columns among their own, such as the pace during a workout.
    for column, (kind, _) in _COLUMNS.items():
        signs, is_named = (
            {"timestamp", column, "datasource"},
            file.base_name.startswith(kind + "_2"),
        )
        if any(signs == names or (is_named and signs < names) for names in first_lines(file)):
            return column
    return None


def csv_entries(file: File, options: Options) -> tuple[str, pl.DataFrame]:
    """The series that a CSV file extends, and its entries in UTC. A minute has one source's."""
    column = csv_column(file) or ""
    kind, factor = _COLUMNS[column]
    rows = tables_in(file, options.encoding, lambda _: {})[0]
    stamps, cells, sources = Header(rows.frame.columns).all(["timestamp", column, "data source"])
    rows = rows.where(text(rows.frame[stamps]).str.contains(r"\d").fill_null(False))
    amounts = Amounts(rows, options.decimal, Conventions())
    values = amounts.read(rows, rows.frame[cells], BARE, None)
    frame = pl.DataFrame(
        {
            "time": Times(options=options, utc_is_local=True).local(rows, rows.frame[stamps]),
            "value": values * factor,
            "source": rows.frame[sources].fill_null(""),
        }
    ).fill_nan(None)
    if kind != "weight":
        frame = (
            frame.group_by("time", "source").max().with_columns(pl.col("time").dt.truncate("1m"))
        )
        frame = frame.group_by("time", "source").sum().filter(pl.col("value") > 0)
        frame = frame.sort(pl.col("source").str.contains(_PHONE), -pl.col("value"))
        frame = frame.unique("time", keep="first")
    return kind, frame.select("time", "value", name=pl.lit(None, pl.String))


def _bytes(file: File) -> bytes:
    return file.read().removeprefix(b"\xef\xbb\xbf")
