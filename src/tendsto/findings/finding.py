"""A finding: something true of one person, with no words."""

from collections.abc import Mapping
from datetime import date
from typing import Any, Literal, Self

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from tendsto.catalog import Catalog, Measure, format_clock
from tendsto.findings.slots import slots_of
from tendsto.findings.subjects import subject_of

Kind = Literal["calendar", "period", "measure", "event", "description"]
Status = Literal["confirmed", "emerging", "faded"]
Direction = Literal["higher", "lower"]

Facts = dict[str, Any]
"""Plain JSON values in the catalogue's units. Dates are ISO strings, and clock times `HH:MM`."""


def direction_of(difference: float) -> Direction:
    return "higher" if difference > 0 else "lower"


def figure(measure: Measure, value: float, digits: int = 6) -> float | str:
    """A value as it stands among facts."""
    return format_clock(value) if measure.style == "clock" else round(float(value), digits)


class Side(Struct, frozen=True, kw_only=True):
    """One of the two sets of days that a finding compares.

    `counts` holds their histogram as little-endian 16-bit integers; `histogram` is it as an array.
    """

    context: str
    days: int
    mean: float
    counts: bytes

    @property
    def histogram(self) -> NDArray[np.uint16]:
        return np.frombuffer(self.counts, "<u2")


class Evidence(Struct, frozen=True, kw_only=True):
    """How a measure differs between two sets of days, `a` and `b`.

    `effect_size` is Cliff's delta of a against b. Both histograms have 100 equal bins from `low` to
    `high`. For a clock time those bounds and the means are minutes from a midnight.
    """

    a: Side
    b: Side
    direction: Direction
    effect_size: float
    p_value: float
    q_value: float
    ks_p_value: float
    low: float
    high: float


class Estimate(Struct, frozen=True):
    """a less b as expected from now on, in the catalogue's unit, with a 90% interval."""

    value: float
    low: float
    high: float


class Record(Struct, frozen=True):
    """Since it was first said, a finding has held in `held` of the `of` weeks that could tell."""

    held: int
    of: int


class Finding(Struct, frozen=True, kw_only=True):
    """`type` and `form` name its template, and `facts` fill the blanks.

    `id` stays the same from day to day, and `subject` is equal for two ways of saying one thing.
    The last of the `measures` is the one that it is about. `slots` name what is set in the state
    vector. `dates` are the days that it speaks of. Its chart shows them, any from `chart_from` on,
    and `lines` across. Where it counts or compares days, `split` holds those that are meant and the
    others. `since` is when it was first found. `interest` is how much it tells a person of unknown
    taste: up to about 1, and more for what must not be missed.

    It is the same news for as long as its status and `occasion` stay, which by default is the date,
    week or month in its facts. News that is told `once` never returns. After any card on its
    subject, it waits `rest_days`. What is `due` the person has asked for, and is always told.
    """

    id: str
    subject: str
    slots: tuple[str, ...]
    type: str
    measures: tuple[str, ...]
    facts: Facts
    interest: float
    kind: Kind = "description"
    form: str = "plain"
    driver: str | None = None
    dates: tuple[date, ...] = ()
    split: tuple[tuple[date, ...], ...] = ()
    chart_from: date | None = None
    lines: Mapping[str, float] = {}
    evidence: Evidence | None = None
    status: Status | None = None
    estimate: Estimate | None = None
    record: Record | None = None
    since: date | None = None
    occasion: str | None = None
    once: bool = False
    rest_days: int = 0
    due: bool = False

    @classmethod
    def of(
        cls,
        catalog: Catalog,
        type: str,
        measures: tuple[str, ...],
        facts: Facts,
        *,
        id: str | None = None,
        **fields: Any,
    ) -> Self:
        """Work out the subject and the slots. The id is by default the type and the measures."""
        id = id or ":".join((type, *measures))
        fields.setdefault("driver", measures[0] if len(measures) > 1 else None)
        slots = slots_of(catalog, fields.get("kind", "description"), type, measures, facts, fields)
        subject = subject_of(id, catalog)
        return cls(
            id=id, subject=subject, slots=slots, type=type, measures=measures, facts=facts, **fields
        )

    @property
    def measure(self) -> str:
        return self.measures[-1]
