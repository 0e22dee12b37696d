"""Recognise each file by its content, read it, and join all by person and date."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import Any, Protocol, cast

import polars as pl

from tendsto.catalog import Catalog, load_catalog
from tendsto.errors import InputError
from tendsto.readers.days.owners import refuse_two_people
from tendsto.readers.days.parts import HOW_TO_ADD, Part, join, remark_lines, some
from tendsto.readers.files.documents import is_json
from tendsto.readers.files.download import File, files_under
from tendsto.readers.files.rows import DoubtfulError, UnrecognisedError
from tendsto.readers.files.sheets import rows_of_frame
from tendsto.readers.formats import FORMATS
from tendsto.readers.options import Options
from tendsto.readers.reading import Reading
from tendsto.readers.tables.layout import load_layouts
from tendsto.readers.tables.reader import TableReader, read_each

_MOST_DOUBTS = 4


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
    refusals: dict[str, UnrecognisedError] = {}
    with ExitStack() as archives:
        paths = [os.fspath(source) for source in sources if _is_path(source)]
        downloads = {path: files_under(path, archives) for path in paths}
        found = _read_exports([file for files in downloads.values() for file in files], reader)
        found |= _read_tables(downloads, set(found), reader, refusals)
    every = [part for own in found.values() for part in own]
    refuse_two_people(every, reader.catalog, reader.options.user_id)
    for source in sources:
        if _is_frame(source):
            parts.append(reader.read(rows_of_frame(source)))
            continue
        path = os.fspath(source)
        names = [file.name for file in downloads.pop(path, [])]
        own = [part for name in names for part in found.pop(name, [])]
        for kind in dict.fromkeys(part.kind for part in own):
            same = sorted((part for part in own if part.kind == kind), key=lambda part: part.rank)
            parts.append(replace(join(reader.catalog, same), name=path))
        notes += _passed_over(path, {name: refusals[name] for name in names if name in refusals})
    return parts, notes


def _read_exports(files: list[File], reader: TableReader) -> dict[str, list[Part]]:
    """The parts of each file that a format claims. One export may come as several downloads."""
    found: dict[str, list[Part]] = {}
    claimed = defaultdict(list)
    for file in {file.name: file for file in files}.values():
        peeked = file.peeked()
        if owner := next((it for it in FORMATS if it.claims(peeked)), None):
            claimed[owner].append(file)
            found[file.name] = []
    for owner, own in claimed.items():
        for part in owner.read(own, reader):
            found[part.name].append(part)
    return found


def _read_tables(
    downloads: dict[str, list[File]],
    exported: set[str],
    reader: TableReader,
    refusals: dict[str, UnrecognisedError],
) -> dict[str, list[Part]]:
    """The parts of every other file. Why one in a folder or zip has none is put in `refusals`.

    The subfolders of an export are full of tables with a column that looks like a measure and is
    not, so there only a known layout is read.
    """

    def read(file: File, reader: TableReader = reader) -> list[Part]:
        try:
            parts = reader.read_file(file.peeked())
        except UnrecognisedError as refusal:
            if file.name in downloads:
                raise
            refusals[file.name] = type(refusal)(*refusal.args)  # Without the rows it saw.
            return []
        refusals.pop(file.name, None)
        return parts

    found: dict[str, list[Part]] = {}
    plain: list[File] = []
    for path, files in downloads.items():
        rest = [file for file in files if file.name not in exported]
        refusals |= dict.fromkeys((file.name for file in rest), UnrecognisedError())
        tables = [file for file in rest if file.name != path and not is_json(file)]
        known = read_each(tables, partial(read, reader=replace(reader, plain_too=False)))
        found |= known
        is_export = len(rest) < len(files) or any(known.values())
        plain += (
            file
            for file in rest
            if not known.get(file.name)
            and (not is_export or PurePath(file.name).parent == PurePath(path))
        )
    return found | read_each(list({file.name: file for file in plain}.values()), read)


def _passed_over(path: str, refusals: dict[str, UnrecognisedError]) -> list[str]:
    doubts = [str(it) for it in refusals.values() if isinstance(it, DoubtfulError)]
    names = some((PurePath(name).name for name in refusals), most=4)
    passed = f"{path}: passed over {names}. Give a file alone to see why."
    return [*doubts[:_MOST_DOUBTS], passed] if refusals else []
