"""Read the files that people really have into one table of days."""

from tendsto.readers.days.values import clean_value
from tendsto.readers.files.rows import Rows
from tendsto.readers.files.sheets import read_rows
from tendsto.readers.options import DateOrder, Options
from tendsto.readers.reading import Described, Reading, to_table
from tendsto.readers.sources import Source, read

__all__ = [
    "DateOrder",
    "Described",
    "Options",
    "Reading",
    "Rows",
    "Source",
    "clean_value",
    "read",
    "read_rows",
    "to_table",
]
