"""The catalogue: the built-in definitions, with an operator's file laid over them."""

import os
import re
import tomllib
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from tendsto.catalog.calendar import Calendar
from tendsto.catalog.measure import Event, Measure
from tendsto.catalog.wording import Contexts, Wording, check_placeholders
from tendsto.errors import InputError

_Entry = TypeVar("_Entry", Measure, Event)


def fold(name: str) -> str:
    """A name without its spelling: `Total Steps`, `total_steps` and `TotalSteps` fold alike."""
    return re.sub(r"[\W_]+", "", name.casefold())


@dataclass(frozen=True, eq=False)
class Catalog:
    """Everything that tendsto may compare, and the words in which it may say so.

    `digest` changes with any definition, which tells stored insights that they are out of date.
    """

    measures: Mapping[str, Measure]
    events: Mapping[str, Event]
    contexts: Contexts
    wording: Wording
    calendar: Calendar
    summaries: dict[str, Any]
    digest: int
    _measure_names: Mapping[str, Measure] = field(repr=False)
    _event_names: Mapping[str, Event] = field(repr=False)

    def find_measure(self, name: str) -> Measure | None:
        """The measure with this name or alias, however it is spelled."""
        return self._measure_names.get(fold(name))

    def with_measure(self, measure: Measure) -> "Catalog":
        """With this in place of the measure of its name."""
        measures = {**self.measures, measure.name: measure}
        return replace(self, measures=measures, _measure_names=_by_any_name(measures.values()))

    def event(self, name: str) -> Event:
        """The event with this name or alias. People name their own, so any name is an event."""
        if known := self._event_names.get(fold(name)):
            return known
        name = " ".join(name.casefold().split())
        return Event(name=name, phrase=self.wording.unknown_event.format(name=name))


class _File(msgspec.Struct, forbid_unknown_fields=True):
    weekend: tuple[str, ...]
    contexts: Contexts
    wording: Wording
    measures: dict[str, dict[str, Any]]
    events: dict[str, dict[str, Any]]
    country: str | None = None
    summaries: dict[str, Any] = {}


def load_catalog(path: str | os.PathLike[str] | None = None) -> Catalog:
    """The built-in catalogue, extended by the TOML file at `path` or at `$TENDSTO_CATALOG`.

    >>> load_catalog().find_measure("Total Steps").name
    'steps'
    """
    path = path or os.environ.get("TENDSTO_CATALOG")
    if not path:
        return built_in_catalog()
    try:
        return _build(Path(path).read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"catalogue {os.fspath(path)}: {error}") from None


def built_in_catalog() -> Catalog:
    """The catalogue as shipped, whatever `$TENDSTO_CATALOG` says."""
    return _build("")


@lru_cache(maxsize=8)
def _build(extension: str) -> Catalog:
    built_in = files(__package__).joinpath("catalog.toml").read_text(encoding="utf-8")
    file = msgspec.convert(overlay(tomllib.loads(built_in), tomllib.loads(extension)), _File)
    measures = _entries(file.measures, Measure)
    events = _entries(file.events, Event)
    for measure in measures.values():
        if unknown := measure.follows - measures.keys() - events.keys():
            raise InputError(f"{measure.name}: follows names no measure or event: {min(unknown)!r}")
        if measure.same_as is not None and measure.same_as not in measures:
            raise InputError(f"{measure.name}: same_as names no measure: {measure.same_as!r}")
    check_placeholders(file.wording, measures.values())
    calendar = Calendar(file.weekend, file.country)
    digest = zlib.crc32((built_in + extension).encode())
    names = _by_any_name(measures.values()), _by_any_name(events.values())
    return Catalog(
        measures, events, file.contexts, file.wording, calendar, file.summaries, digest, *names
    )


def overlay(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """`base` with the keys of `over`, table by table."""
    nested = {
        key: overlay(base[key], value)
        for key, value in over.items()
        if isinstance(value, dict) and isinstance(base.get(key), dict)
    }
    return base | over | nested


def _entries(tables: dict[str, dict[str, Any]], kind: type[_Entry]) -> dict[str, _Entry]:
    entries: dict[str, _Entry] = {}
    for name, table in tables.items():
        try:
            entry: _Entry = msgspec.convert(table | {"name": name}, kind)
        except msgspec.ValidationError as error:
            raise InputError(f"{kind.__name__.lower()} {name!r}: {error}") from None
        for other in entries.values():
            if entry.slot is not None and entry.slot == other.slot:
                raise InputError(f"{other.name} and {name} both take slot {entry.slot}")
        entries[name] = entry
    return entries


def _by_any_name(entries: Iterable[_Entry]) -> dict[str, _Entry]:
    index: dict[str, _Entry] = {}
    entry: _Entry
    for entry in entries:
        for name in (entry.name, *entry.aliases):
            if (other := index.setdefault(fold(name), entry)) is not entry:
                raise InputError(f"{name!r} names both {other.name} and {entry.name}")
    return index
