"""A layout says, as data, which columns of a table hold what, and in which units."""

import os
import re
import tomllib
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from tendsto.catalog import Catalog, fold
from tendsto.errors import InputError
from tendsto.history import EVENT_PREFIX
from tendsto.readers.cells.units import can_convert, is_unit
from tendsto.readers.options import DateOrder

Names = str | tuple[str, ...]
Condition = dict[str, tuple[str, ...]]
"""Holds on the rows in which each column has one of its values."""

_ROLES = ("user", "person", "participant", "subject", "patient", "member", "client", "athlete")
_PERSON = (*(f"{role} id" for role in _ROLES), *_ROLES, "user name")
UNIT = ("unit", "units", "uom")
_SCALE = r"(?i)-?\d+ ?(-|\u2013|to) ?\+?\d+|(/|out of )\d+|h\w*:m\w*(:s\w*)?|\d\d ?h"
_DATE = ("date", "day", "local date", "calendar date", "date time", "timestamp", "time", "datum")


class Column(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Where a measure stands. Several columns are added."""

    column: Names
    unit: str | None = None


class Long(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The columns of a table that has a row for each value."""

    measure: str
    value: str
    unit: str | None = None


class Sleeps(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The columns of a table that has a row for each sleep, which ends at the layout's `date`."""

    start: str
    asleep: Column
    night: Condition = {}


class Wear(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The columns that add up to the minutes for which a tracker was worn."""

    column: Names
    least_minutes: float = 600


class Layout(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The meaning of a table's columns. `docs/formats.md` describes each field."""

    label: str = ""
    recognise: tuple[Names, ...] = ()
    file_name: str = ""
    person: str | None = None
    source: str | None = None
    date: str | None = None
    date_order: DateOrder | None = None
    shift_hours: float = 0
    utc_is_local: bool = False
    only: Condition = {}
    repeats_count: bool = False
    least_steps: float | None = None
    wear: Wear | None = None
    measures: dict[str, str | Column | tuple[Column, ...]] = {}
    long: Long | None = None
    sleeps: Sleeps | None = None
    events: dict[str, Names] = {}
    event_names: tuple[str, ...] = ()
    event_cut: str | None = None
    ignore: dict[str, str] = {}

    def places(self, measure: str) -> tuple[Column, ...]:
        """Where a measure may stand, best first."""
        place = self.measures[measure]
        if isinstance(place, str):
            return (Column(column=place),)
        return (place,) if isinstance(place, Column) else place

    @property
    def measure_columns(self) -> list[str]:
        places = (place for measure in self.measures for place in self.places(measure))
        return [name for place in places for name in each(place.column)]


class Header:
    """A table's column names, found however they are spelled."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self._by_fold = {fold(name): name for name in reversed(names)}

    def all(self, names: Iterable[str | None]) -> list[str]:
        """The table's spelling of those of `names` that it has."""
        found = (
            name if name in self.names else self._by_fold.get(fold(name or ""))
            for name in names
            if name
        )
        return [name for name in found if name]

    def find(self, *names: str | None) -> str | None:
        return next(iter(self.all(names)), None)

    def has(self, names: Names) -> bool:
        return len(self.all(each(names))) == len(each(names))

    def fits(self, layout: Layout) -> bool:
        """Whether the layout is for this table: by `recognise`, or else by any of its measures."""
        needed = tuple(name for name in (layout.date, *layout.only) if name)
        signs = layout.recognise or layout.measure_columns
        return self.has(needed) and (not signs or any(map(self.has, signs)))


def each(names: Names) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else names


def load_layouts(path: str | os.PathLike[str], catalog: Catalog) -> list[Layout]:
    """The user's layouts in the TOML file at `path`."""
    try:
        layouts = _parse(Path(path).read_text(encoding="utf-8-sig"))
        for name in {name for layout in layouts for name in layout.measures} - {*catalog.measures}:
            raise InputError(f"{name!r} is not among the measures: {', '.join(catalog.measures)}")
    except (OSError, ValueError) as error:
        raise InputError(f"layout {os.fspath(path)}: {error}") from None
    return layouts


@cache
def built_in_layouts() -> list[Layout]:
    return _parse(files(__package__).joinpath("layouts.toml").read_text(encoding="utf-8"))


def completed(layout: Layout, header: Header, catalog: Catalog) -> Layout:
    """The layout with whatever it leaves unsaid read off the header, by the catalogue's names.

    A plain table is the case in which the layout says nothing.
    """
    spoken_for = header.all([*layout.measure_columns, *layout.ignore])
    measures: dict[str, tuple[Column, ...]] = {}
    events = dict(layout.events)
    for column in header.names:
        name, unit = split_unit(column, catalog)
        if column.casefold().startswith(EVENT_PREFIX):
            events[column[len(EVENT_PREFIX) :]] = column
        elif column in spoken_for or not (measure := catalog.find_measure(name)):
            continue
        elif can_convert(unit, measure):  # "Fat (%)" and "Sleep (score)" are something else.
            place = Column(column=column, unit=unit)
            measures[measure.name] = (*measures.get(measure.name, ()), place)
    kind, value = header.find("measure", "metric", "variable", "type", "name"), header.find("value")
    long = Long(measure=kind, value=value, unit=header.find(*UNIT)) if kind and value else None
    dates = (name for name in header.names if fold(split_unit(name, catalog)[0]) == "date")
    # In an export, `id` numbers the rows.
    vague = [] if layout.recognise else ["id"] if long else ["id", "name"]
    return replace(
        layout,
        label=layout.label or ("a long table" if long else "a wide table"),
        date=layout.date or header.find(*_DATE, *dates),
        person=layout.person or header.find(*_PERSON, *vague),
        source=layout.source or header.find("source", "source name", "data source", "device"),
        measures={**measures, **layout.measures},
        long=layout.long or long,
        events=events,
        event_names=layout.event_names or tuple(header.all(["events", "event", "tags"])),
    )


def split_unit(column: str, catalog: Catalog) -> tuple[str, str | None]:
    """A column's name and unit, from `Weight (lb)`, `weight [lb]` or `weight_lb`."""
    column = re.sub(r" #\d+$", "", column)
    if match := re.fullmatch(r"([^(\[]+)[(\[]([^()]+)[)\]]", column):
        # "mood (1-10)" and "sleep (h:mm)" name no unit; "steps (1000s)" and "(mm:ss)" do.
        return match[1].strip(), None if re.fullmatch(_SCALE, match[2]) else match[2]
    name, _, unit = column.replace("_", " ").rpartition(" ")
    if is_unit(unit) and catalog.find_measure(name := name.removesuffix(" in")):
        return name, unit
    return column, None


def _parse(text: str) -> list[Layout]:
    layouts = []
    for name, table in tomllib.loads(text).items():
        try:
            layout = msgspec.convert(table, Layout)
            re.compile(layout.event_cut or "")
        except (msgspec.ValidationError, re.error) as error:
            hint = "" if isinstance(table, dict) else "; start each layout with a line like [diary]"
            raise InputError(f"in {name!r}: {error}{hint}") from None
        layouts.append(replace(layout, label=layout.label or f"layout {name}"))
    return layouts
