"""A card: a finding as a reader gets it. These are the types of the public JSON."""

import datetime as dt
from typing import Any

from msgspec import UNSET, Struct, UnsetType

from tendsto.catalog.measure import Topic
from tendsto.findings.finding import Direction, Estimate, Kind, Record, Status


class Bars(Struct):
    """One side's days, counted in equal bins, and their mean."""

    label: str
    days: int
    mean: float
    counts: list[int]


class SidesChart(Struct, tag="sides"):
    """Two sets of days over one axis, from `low` to `high`.

    Numbers are in the catalogue's unit. A clock time is minutes from a midnight, and may be
    negative.
    """

    measure: str
    low: float
    high: float
    a: Bars
    b: Bars


class Line(Struct):
    """A level across a chart, such as a goal."""

    name: str
    label: str
    value: float


class Series(Struct):
    """A value for each day of the chart, or null. Numbers are as in `SidesChart`."""

    measure: str
    label: str
    values: list[float | None]
    lines: list[Line]


class DaysChart(Struct, tag="days"):
    """Measures day by day from `start`. `marked` counts from there to the days that are meant."""

    start: dt.date
    series: list[Series]
    marked: list[int]


class CardSide(Struct):
    """`mean` is the plain mean of the side's days. A clock time is `HH:MM`."""

    context: str
    days: int
    mean: float | str


class Card(Struct, kw_only=True):
    """A sentence, with all that is needed to word it again and to draw it.

    A description has no `status`, and neither sides nor statistics.
    """

    id: str
    kind: Kind
    type: str
    subject: str
    topic: Topic
    measure: str
    driver: str | None
    text: str
    status: Status | None
    estimate: Estimate | None
    record: Record | None
    facts: dict[str, Any]
    chart: SidesChart | DaysChart
    a: CardSide | UnsetType = UNSET
    b: CardSide | UnsetType = UNSET
    direction: Direction | UnsetType = UNSET
    effect_size: float | UnsetType = UNSET
    p_value: float | UnsetType = UNSET
    q_value: float | UnsetType = UNSET
    ks_p_value: float | UnsetType = UNSET
