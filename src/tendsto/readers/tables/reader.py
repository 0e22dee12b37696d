"""Choose a table's layout: the user's, a built-in one, or the one that its header implies."""

from dataclasses import dataclass, replace
from pathlib import PurePath

import polars as pl

from tendsto.catalog import Catalog
from tendsto.readers.cells import words
from tendsto.readers.cells.numbers import is_plain
from tendsto.readers.days.parts import HOW_TO_ADD, Part, some
from tendsto.readers.files.download import File
from tendsto.readers.files.rows import Rows, UnrecognisedError
from tendsto.readers.files.sheets import tables_in
from tendsto.readers.options import Options
from tendsto.readers.tables.layout import Header, Layout, built_in_layouts, completed, each
from tendsto.readers.tables.mapping import Mapping


@dataclass(frozen=True)
class TableReader:
    """Reads tables with one catalogue, one set of options and the user's layouts."""

    catalog: Catalog
    options: Options
    layouts: list[Layout]
    plain_too: bool = True
    """Whether a table that fits no layout is read by the catalogue's names."""

    def known_layout(self, rows: Rows) -> Layout | None:
        header, file_name = Header(rows.frame.columns), PurePath(rows.name).name
        layouts = (*self.layouts, *built_in_layouts())
        return next((it for it in layouts if it.file_name in file_name and header.fits(it)), None)

    def layout_of(self, rows: Rows) -> Layout:
        known, names = self.known_layout(rows), rows.frame.columns
        layout = completed(known or Layout(), Header(names), self.catalog)
        content = layout.measures or layout.long or layout.event_names or layout.events
        if layout.date and (known or (content and self.plain_too)):
            return layout
        cause = f"no column is a measure that tendsto knows (found: {some(names)}). {HOW_TO_ADD}"
        if layout.date is None:
            cause = f"no column is named date (found: {some(names)}); rename one or pass --layout"
        raise UnrecognisedError(f"{rows.name}: {cause}")

    def preview(self, sample: Rows) -> dict[str, pl.DataType]:
        """The columns that Polars can parse as it reads, judged by their first cells."""
        layout, header = self.layout_of(sample), Header(sample.frame.columns)
        names: list[str | None] = list(layout.event_names)
        amounts = [
            column
            for name in layout.measures
            if self.catalog.measures[name].style != "clock"
            for place in layout.places(name)
            for column in each(place.column)
        ]
        if layout.long:
            names += [layout.long.measure, layout.long.unit]
            amounts.append(layout.long.value)
        else:  # A long table's dates come in runs, which are quicker to read as text.
            names.append(layout.date)
        types: dict[str, pl.DataType] = {name: words.categorical() for name in header.all(names)}
        if self.options.decimal != "comma":
            types |= {c: pl.Float64() for c in header.all(amounts) if is_plain(sample.frame[c])}
        return types

    def read_file(self, file: File) -> list[Part]:
        """The parts of the tables in a file, of which a workbook may have several."""
        parts, refusals = [], []
        for rows in tables_in(file, self.options.encoding, self.preview):
            try:
                parts.append(self.read(rows))
            except UnrecognisedError as refusal:
                refusals.append(refusal)
        if not parts:
            raise refusals[0]
        parts[0].remarks["sheets without dates and measures passed over"] = len(refusals)
        return parts

    def read(self, rows: Rows) -> Part:
        layout = self.layout_of(rows)
        options = replace(self.options, date_order=self.options.date_order or layout.date_order)
        part = Mapping(rows, layout, self.catalog, options).read()
        return replace(part, name=rows.name, kind=layout.label)
