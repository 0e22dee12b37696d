"""The exports that are more than one table. Those that are one are in `tables/layouts.toml`."""

from typing import Protocol

from tendsto.readers.days.parts import Part
from tendsto.readers.files.download import File
from tendsto.readers.formats import apple, fitbit_dashboard, fitbit_takeout
from tendsto.readers.tables.reader import TableReader


class Format(Protocol):
    """A module that reads one kind of export."""

    def claims(self, file: File) -> bool:
        """Whether the file is of this format, going by its name and its first bytes."""

    def read(self, files: list[File], reader: TableReader) -> list[Part]:
        """The days in all claimed files of all downloads. Each part has the name of a file."""


FORMATS: tuple[Format, ...] = (apple, fitbit_takeout, fitbit_dashboard)
"""A file goes to the first format that claims it."""
