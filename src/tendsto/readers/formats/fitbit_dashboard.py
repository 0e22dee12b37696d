"""The CSV of Fitbit's dashboard: several tables in one file, each under a title."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from tendsto.readers.cells.dates import order_of_run
from tendsto.readers.days.parts import Part
from tendsto.readers.files.delimited import lines_of, text_of
from tendsto.readers.files.download import File
from tendsto.readers.files.rows import Line, rows_of
from tendsto.readers.tables.layout import Header, Layout
from tendsto.readers.tables.reader import TableReader, read_each

_SECTION = re.compile(
    rb"(?i)(^|[\r\n])[^\w\r\n]*(Body|Foods|Activities|Sleep)\W*[\r\n][^\r\n]*"
    rb"(BMI|Calories In|Minutes Sedentary|Minutes Asleep)"
)
_TITLE = re.compile(r"(?i)(body|foods|activities|sleep|food log (\d{8}))")
_NUTRIENTS = {
    "calories": "calories in (kcal)",
    "protein": "protein (g)",
    "carbs": "carbs (g)",
    "fat": "fat (g)",
}
_OTHER = Layout(label="Fitbit", rows="days", ignore={"Distance": "it names no unit"})


def claims(file: File) -> bool:
    return bool(_SECTION.search(file.head[:2000].replace(b"\0", b"")))


def read(files: list[File], reader: TableReader) -> list[Part]:
    found = read_each(files, lambda file: _read(file, reader))
    return [part for parts in found.values() for part in parts]


def _read(file: File, reader: TableReader) -> list[Part]:
    sections = _sections(lines_of(file.name, text_of(file, reader.options.encoding)))
    tables = {
        title: rows_of(file.name, lines)
        for title, lines in sections.items()
        if lines and not title.startswith("food log")
    }
    # Most tables have a row for every day in turn, which settles the order of day and month.
    runs = (c for rows in tables.values() for c in rows.frame if c.name.lower() == "date")
    order = reader.options.date_order or next(filter(None, map(order_of_run, runs)), None)
    reader = replace(reader, options=replace(reader.options, date_order=order))
    remarks = Counter[str]()
    if "body" in tables and Header(tables["body"].frame.columns).has(("Weight", "BMI")):
        remark = "weights left out, as they name no unit and fill the days between weighings"
        remarks[remark] = tables.pop("body").frame.height
    every = (*tables.values(), rows_of(file.name, _meals(sections)))
    parts = [reader.read(rows, reader.known_layout(rows) or _OTHER) for rows in every]
    parts[0].remarks.update(remarks)
    return parts


def _sections(lines: Iterable[Line]) -> dict[str, list[Line]]:
    sections: dict[str, list[Line]] = {}
    section: list[Line] = []
    for number, cells in lines:
        filled = [cell.strip() for cell in cells if cell.strip()]
        if filled and _TITLE.fullmatch(filled[0]) and not "".join(cells[1:3]).strip():
            section = sections.setdefault(filled[0].lower(), [])
        elif filled:
            section.append((number, cells))
    return sections


def _meals(sections: dict[str, list[Line]]) -> list[Line]:
    """The daily totals that end each day's food log, as a long table."""
    table: list[Line] = [(0, ["date", "measure", "value"])]
    for title, lines in sections.items():
        if title.startswith("food log"):
            # A later row replaces an earlier one, so a total stands over a food of the same name.
            last = {cells[1].strip().lower(): (n, cells[2]) for n, cells in lines if len(cells) > 2}
            for name in last.keys() & _NUTRIENTS.keys():
                number, amount = last[name]
                table.append((number, [title[-8:], _NUTRIENTS[name], amount]))
    return table
