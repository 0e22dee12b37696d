"""Recognise each file by its content, read it, and join all by person and date."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import PurePath
from typing import Any, Protocol, cast

import polars as pl

from tendsto.catalog import Catalog, load_catalog
from tendsto.errors import InputError
from tendsto.progress import progress
from tendsto.readers.days.parts import HOW_TO_ADD, Part, join, remark_lines, some
from tendsto.readers.files.download import File, files_under
from tendsto.readers.files.rows import UnrecognisedError
from tendsto.readers.files.sheets import is_json, rows_of_frame
from tendsto.readers.formats import FORMATS
from tendsto.readers.options import Options
from tendsto.readers.reading import Reading
from tendsto.readers.tables.layout import load_layouts
from tendsto.readers.tables.reader import TableReader


class _PandasFrame(Protocol):
    @property
    def iloc(self) -> Any: ...


_One = str | os.PathLike[str] | pl.DataFrame | pl.LazyFrame | _PandasFrame
Source = _One | Iterable[_One]
"""A file, folder or zip, a Polars or pandas frame, or several of them."""


def read(source: Source, catalog: Catalog | None = None, **options: Any) -> Reading:
    """Read exports and tables into days. The keyword arguments are the fields of `Options`.

    >>> frame = pl.DataFrame({"Date": ["31 Jan 2026"], "Weight": ["70,0 kg"], "Sleep": ["7:30"]})
    >>> read(frame).table.row(0)
    ('me', datetime.date(2026, 1, 31), 450.0, 70.0)
    """
    catalog, settings = catalog or load_catalog(), Options(**options)
    layouts = load_layouts(settings.layout, catalog) if settings.layout else []
    single = _is_path(source) or _is_frame(source) or not isinstance(source, Iterable)
    sources = [source] if single else list(cast(Iterable[_One], source))
    if wrong := [type(one).__name__ for one in sources if not (_is_path(one) or _is_frame(one))]:
        raise InputError(f"cannot read a {wrong[0]}: give a path or a frame")
    parts, notes = _read_all(sources, TableReader(catalog, settings, layouts))
    notes = [line for part in parts for line in part.notes()] + notes
    if not any(part.table.height for part in parts):
        raise InputError("\n".join(["found no measurements", *notes]))
    if layouts and not {layout.label for layout in layouts} & {part.kind for part in parts}:
        raise InputError(f"no layout in {settings.layout} names the columns of these files")
    if any(part.unused for part in parts):
        notes.append(HOW_TO_ADD)
    whole = join(catalog, [replace(part, remarks=Counter()) for part in parts])
    if differences := remark_lines(whole.remarks):
        notes += ["joined by person and date", *differences]
    return Reading(whole.table, tuple(notes))


def _is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def _is_frame(source: object) -> bool:
    is_pandas = hasattr(source, "iloc") and hasattr(source, "columns")
    return is_pandas or isinstance(source, pl.DataFrame | pl.LazyFrame)


def _read_all(sources: list[Any], reader: TableReader) -> tuple[list[Part], list[str]]:
    """A part for each kind of data in each source, and notes on the files that were passed over."""
    parts, notes = [], []
    with ExitStack() as archives:
        paths = [os.fspath(source) for source in sources if _is_path(source)]
        downloads = {path: files_under(path, archives) for path in paths}
        exports = _read_exports([file for files in downloads.values() for file in files], reader)
        for source in sources:
            if _is_frame(source):
                parts.append(reader.read(rows_of_frame(source)))
                continue
            files = downloads.pop(path := os.fspath(source), [])
            tables = [file for file in files if file.name not in exports]
            found = exports | _read_tables(path, tables, reader, len(tables) < len(files))
            own = [part for file in files for part in found.get(file.name, [])]
            for kind in dict.fromkeys(part.kind for part in own):
                same = [part for part in own if part.kind == kind]
                parts.append(replace(join(reader.catalog, same), name=path))
            if passed := [file.base_name for file in files if file.name not in found]:
                names = some(passed, most=4)
                notes.append(f"{path}: passed over {names}. Give a file alone to see why.")
    return parts, notes


def _read_exports(files: list[File], reader: TableReader) -> dict[str, list[Part]]:
    """The parts of each file that a format claims. One export may come as several downloads."""
    found: dict[str, list[Part]] = {}
    claimed = defaultdict(list)
    for file in {file.name: file for file in files}.values():
        if owner := next((it for it in FORMATS if it.claims(file)), None):
            claimed[owner].append(file)
            found[file.name] = []
    for owner, own in claimed.items():
        for part in owner.read(own, reader):
            found[part.name].append(part)
    return found


def _read_tables(
    path: str, files: list[File], reader: TableReader, beside_export: bool
) -> dict[str, list[Part]]:
    """The parts of each table in a file, folder or zip.

    The subfolders of an export are full of tables with a column that looks like a measure and is
    not, so there only a known layout is read.
    """
    if [file.name for file in files] == [path]:
        return {path: reader.read_file(files[0])}
    tables = [file for file in files if not is_json(file)]
    found = _read_recognised(tables, replace(reader, plain_too=False))
    rest = [file for file in files if file.name not in found]
    if beside_export or found:
        rest = [file for file in rest if PurePath(file.name).parent == PurePath(path)]
    return found | _read_recognised(rest, reader)


def _read_recognised(files: list[File], reader: TableReader) -> dict[str, list[Part]]:
    found = {}
    for file in progress(files, "Reading", len(files)):
        with suppress(UnrecognisedError):
            found[file.name] = reader.read_file(file)
    return found
