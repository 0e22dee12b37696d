"""The geometry of the two charts. `templates/parts.html` draws it."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Self

from tendsto.catalog import Catalog
from tendsto.findings.card import DaysChart, Series, SidesChart
from tendsto.findings.renderer import BARS

WIDTH = 340
_BAR_HEIGHT = 34
_LINE_HEIGHT = 62


@dataclass(frozen=True)
class Pile:
    """One side's days: the left edge and height of each bar, and where their mean lies."""

    label: str
    days: int
    mean: str
    mean_x: float
    bars: list[tuple[float, float]]


@dataclass(frozen=True)
class Distributions:
    """An insight's two sides over one axis."""

    piles: list[Pile]
    low: str
    high: str
    bar_width: float = WIDTH / BARS - 1.5

    @classmethod
    def of(cls, chart: SidesChart, catalog: Catalog) -> Self:
        def amount(value: float) -> str:
            return catalog.language.amount(catalog.measures[chart.measure], value)

        piles = []
        for side in (chart.a, chart.b):
            heights = [round(count / max(side.counts) * _BAR_HEIGHT, 1) for count in side.counts]
            bars = [(round(k * WIDTH / BARS, 1), h) for k, h in enumerate(heights) if h]
            x = round((side.mean - chart.low) / (chart.high - chart.low or 1.0) * WIDTH, 1)
            piles.append(Pile(side.label, side.days, amount(side.mean), x, bars))
        return cls(piles, amount(chart.low), amount(chart.high))


@dataclass(frozen=True)
class Timeline:
    """A measure day by day. `points` are x, the height above the axis, and whether it is marked.

    `lines` are the height and the words of each level across it.
    """

    label: str
    points: list[tuple[float, float, bool]]
    lines: list[tuple[float, str]]
    radius: float
    span: str
    first: str
    last: str

    @classmethod
    def all_of(cls, chart: DaysChart, catalog: Catalog) -> list[Self]:
        known = (it for it in chart.series if any(value is not None for value in it.values))
        return [cls._of(series, chart, catalog) for series in known]

    @classmethod
    def _of(cls, series: Series, chart: DaysChart, catalog: Catalog) -> Self:
        language, measure, length = (
            catalog.language,
            catalog.measures[series.measure],
            len(series.values),
        )
        days = {day: value for day, value in enumerate(series.values) if value is not None}
        levels, marked = [*days.values(), *(line.value for line in series.lines)], set(chart.marked)

        def height(value: float) -> float:
            return round((value - low) / (high - low or 1.0) * _LINE_HEIGHT, 1)

        low, high = min(levels), max(levels)
        ends = (language.amount(measure, end(days.values())) for end in (min, max))
        return cls(
            label=series.label,
            points=[
                (round((day + 0.5) / length * WIDTH, 1), height(value), day in marked)
                for day, value in days.items()
            ],
            lines=[
                (height(it.value), f"{it.label} {language.amount(measure, it.value)}")
                for it in series.lines
            ],
            radius=3.4 if length <= 70 else 2.2,
            span=language.say("report.range", low=next(ends), high=next(ends)),
            first=language.date(chart.start),
            last=language.date(chart.start + timedelta(length - 1)),
        )
