"""A sample as an app sends it, and as it is stored."""

import datetime as dt
from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from tendsto.catalog import Catalog, Measure
from tendsto.errors import InputError
from tendsto.history import EVENT_PREFIX
from tendsto.readers.cells.units import convert
from tendsto.readers.days import healthkit
from tendsto.readers.days.samples import ASLEEP, ENERGY, EVENT, NAP, SLEEP, WORKOUT
from tendsto.readers.days.timeline import FIRST_TIME, LONGEST_SAMPLE
from tendsto.readers.days.values import in_per_cent, plausible_range
from tendsto.readers.options import is_time_zone
from tendsto.readers.tables.own_rows import checked
from tendsto.records.samples import Stored
from tendsto_engine.fields import Instant, Name, Request, UserId, blaming
from tendsto_engine.people.observations import event_series

LAST_VERSION = 2**53
"""That of a deletion that names none, which nothing then undoes."""
_EPOCH = dt.datetime.fromtimestamp(0, dt.UTC)
_FIRST, _AHEAD = FIRST_TIME.replace(tzinfo=dt.UTC), dt.timedelta(days=2)
_is_time_zone = lru_cache(maxsize=1024)(is_time_zone)


class Sample(Request):
    """What a device or an app measured from `start` to `end`. Its `id` corrects or deletes it.

    `measure` is one of the catalogue's, `active_energy`, `resting_energy`, `workout`, `event:NAME`,
    `own:NAME` or a HealthKit type. Of two samples with one id, that of the higher `version` stands.
    """

    user_id: UserId
    id: Name
    measure: Name | None = None
    start: Instant | None = None
    end: Instant | None = None
    value: float | Name | None = None
    unit: Name | None = None
    source: Name | None = None
    device: Name | None = None
    time_zone: Name | None = None
    version: Annotated[int, Meta(ge=0, le=LAST_VERSION)] | None = None
    deleted: bool = False


def microseconds(time: dt.datetime) -> int:
    return (time - _EPOCH) // dt.datetime.resolution


def to_stored(sample: Sample, catalog: Catalog) -> Stored:
    """The sample, checked. Its version is -1 if it names none, and it has no `home` yet."""
    if sample.deleted:
        return Stored(sample.id, LAST_VERSION if sample.version is None else sample.version)
    if sample.measure is None or sample.start is None:
        raise InputError("a sample has a measure and a start, unless it is deleted")
    start, end = sample.start, sample.end or sample.start
    if not _FIRST <= start <= dt.datetime.now(dt.UTC) + _AHEAD:
        raise InputError(f"start: {start} is not between {FIRST_TIME:%Y} and two days from now")
    if not start <= end <= start + LONGEST_SAMPLE:
        hours = LONGEST_SAMPLE / dt.timedelta(hours=1)
        raise InputError(f"end: a sample ends within {hours:g} hours after its start")
    if sample.time_zone and not _is_time_zone(sample.time_zone):
        raise InputError(f"time_zone: {sample.time_zone!r} is not a zone such as Europe/Berlin")
    kind, number, unit, word = _content(sample, sample.measure, catalog)
    if kind == SLEEP and number is None and word == ASLEEP and sample.end is None:
        raise InputError("end: a sleep needs one, or the time asleep as its value")
    return Stored(
        sample.id,
        -1 if sample.version is None else sample.version,
        kind,
        microseconds(start),
        microseconds(end),
        _offset(start),
        _offset(end),
        number,
        unit,
        word,
        sample.source,
        sample.device,
        sample.time_zone,
    )


def _offset(time: dt.datetime) -> int:
    return int(offset.total_seconds()) if (offset := time.utcoffset()) else 0


def measure_of(kind: str, catalog: Catalog) -> Measure | None:
    """The measure in whose units a kind of sample is."""
    return catalog.measures.get("calories_burned" if kind in ENERGY else kind)


def _content(
    sample: Sample, name: str, catalog: Catalog
) -> tuple[str, float | None, str | None, str | None]:
    """The sample's kind, number, unit and word."""
    value, is_healthkit = sample.value, name in healthkit.KINDS
    kind = _kind(name, catalog)
    if kind in (EVENT, WORKOUT):
        word = value if isinstance(value, str) and kind == WORKOUT else None
        if name.startswith(EVENT_PREFIX):
            if value not in (None, 1):
                raise InputError("value: an event's is 1, or is left out")
            word = name.removeprefix(EVENT_PREFIX)
        elif is_healthkit and kind == EVENT:
            said = f"{value:g}" if isinstance(value, int | float) else value
            return kind, None, None, healthkit.word_of(name, said)
        elif is_healthkit:
            word = healthkit.word_of(name, word)
        word = WORKOUT if word is None else word
        with blaming("measure" if kind == EVENT else "value"):
            event_series(word, catalog)
        return kind, None, None, word
    if kind == SLEEP and (not isinstance(value, int | float) or (is_healthkit and not sample.unit)):
        said = ASLEEP if value is None else value if isinstance(value, str) else f"{value:g}"
        if not (stage := NAP if said == NAP else healthkit.stage_of(said)):
            raise InputError(f"value: {said!r} is no stage such as asleep, deep, awake or in_bed")
        return kind, None, None, stage
    measure = measure_of(kind, catalog)
    assert measure
    least = 0 if measure.aggregate == "sum" else -1e12
    if not isinstance(value, int | float) or not least <= value <= 1e12:
        raise InputError(f"value: {kind} needs a number from {least:g} to 1e12")
    with blaming("unit"):
        zero, one = _in_own_unit(sample.unit, measure)
    amount = float(in_per_cent(measure, np.array(zero + value * (one - zero))))
    low, high = measure.plausible
    if amount > high or (amount < low and measure.aggregate != "sum"):  # A part may be small.
        raise InputError(f"value: {kind} must be from {plausible_range(measure)}, not {amount:g}")
    if measure.own:
        with blaming("unit"):
            checked(None, sample.unit)
    return kind, float(value), sample.unit or measure.unit or None, None


@lru_cache(maxsize=1024)
def _in_own_unit(unit: str | None, measure: Measure) -> list[float]:
    """What 0 and 1 come to. Converting each sample's value would cost more than storing it."""
    return [*map(float, convert(np.array([0.0, 1.0]), unit, measure))]


def _kind(name: str, catalog: Catalog) -> str:
    if name in (*ENERGY, WORKOUT) or name in healthkit.KINDS:
        return healthkit.KINDS.get(name, name)
    if name.startswith(EVENT_PREFIX):
        return EVENT
    if (measure := catalog.find_measure(name)) is None:
        raise InputError(
            f"measure: {name!r} is not in the catalogue, nor `own:NAME` or a type that is read"
        )
    if measure.style == "clock":
        raise InputError(f"measure: {measure.name} is no sample; it follows from those of sleep")
    return measure.name


def to_sent(user_id: str, row: Mapping[str, Any]) -> dict[str, Any]:
    """A stored row in the form in which it can be sent again."""
    sent = {"user_id": user_id, "id": row["id"], "version": row["version"]}
    if row["kind"] is None:
        return sent | {"deleted": True}
    for edge in ("start", "end"):
        zone = dt.timezone(dt.timedelta(seconds=row[f"{edge}_offset"]))
        sent[edge] = (_EPOCH + row[f"{edge}_at"] * dt.datetime.resolution).astimezone(zone)
    is_event = row["kind"] == EVENT
    if is_event and not row["word"]:  # It says that nothing took place.
        row, is_event = {**row, "kind": healthkit.FLOW, "word": "none"}, False
    sent["measure"] = EVENT_PREFIX + row["word"] if is_event else row["kind"]
    sent["value"] = 1 if is_event else row["word"] or row["number"]
    others = {"time_zone": row["zone"], **{it: row[it] for it in ("unit", "source", "device")}}
    return sent | {name: it for name, it in others.items() if it}
