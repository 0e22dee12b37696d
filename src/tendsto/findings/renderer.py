"""From a finding to a card: its sentence and its chart."""

import math
from collections.abc import Collection, Mapping, Sequence
from datetime import date

import numpy as np

from tendsto.catalog import Catalog, unwrap_clock
from tendsto.findings.card import Bars, Card, CardSide, DaysChart, Line, Series, SidesChart
from tendsto.findings.clauses import side_labels
from tendsto.findings.finding import Evidence, Finding, figure
from tendsto.findings.speaker import Speaker
from tendsto.history import History
from tendsto.language import capitalised

BARS = 25
FEWEST_DAYS = 14
"""A chart of days is at least this long, and reaches back to the first day that is meant."""


def render(finding: Finding, history: History, catalog: Catalog) -> Card:
    """`history` holds the days that the finding was made from, and no later ones."""
    speaker = Speaker.of(finding, catalog, history.end.year)
    measure, evidence = speaker.measures[-1], finding.evidence
    card = Card(
        id=finding.id,
        kind=finding.kind,
        type=finding.type,
        subject=finding.subject,
        topic=measure.topic,
        measure=measure.name,
        driver=finding.driver,
        text=speaker.sentence(finding.type, finding.form),
        status=finding.status,
        estimate=finding.estimate,
        record=finding.record,
        facts=finding.facts,
        chart=_sides_chart(evidence, speaker)
        if evidence and not finding.dates
        else days_chart(
            history, finding.measures, finding.dates, catalog, finding.lines, finding.chart_from
        ),
    )
    if evidence:
        card.a, card.b = (
            CardSide(side.context, side.days, figure(measure, side.mean, 4))
            for side in (evidence.a, evidence.b)
        )
        card.direction, card.effect_size = evidence.direction, evidence.effect_size
        card.p_value, card.q_value = evidence.p_value, evidence.q_value
        card.ks_p_value = evidence.ks_p_value
    return card


def days_chart(
    history: History,
    measures: Sequence[str],
    marked: Collection[date],
    catalog: Catalog,
    lines: Mapping[str, float] | None = None,
    first: date | None = None,
) -> DaysChart:
    """The days up to the last that is marked, with `lines` across the last of the measures."""
    offsets = sorted((day - history.start).days for day in marked) or [history.days - 1]
    stop = min(offsets[-1] + 1, history.days)
    start = max(min((first - history.start).days if first else offsets[0], stop - FEWEST_DAYS), 0)
    language, series = catalog.language, []
    for name in (name for name in measures if name in history.measures):
        values, levels = history.series(name)[start:stop], lines if name == measures[-1] else None
        heights = np.array([*(levels or {}).values()], float)
        if catalog.measures[name].style == "clock":
            values, heights = np.split(unwrap_clock(np.r_[values, heights]), [len(values)])
        across = [
            Line(line, language.say(f"charts.lines.{line}"), round(height, 4))
            for line, height in zip(levels or (), heights.tolist(), strict=True)
        ]
        days = [None if math.isnan(value) else value for value in values.round(4).tolist()]
        series.append(
            Series(name, capitalised(language.label(catalog.measures[name])), days, across)
        )
    meant = [day - start for day in offsets if start <= day < stop] if marked else []
    return DaysChart(history.date_of(start), series, meant)


def _sides_chart(evidence: Evidence, speaker: Speaker) -> SidesChart:
    a, b = (
        Bars(label, it.days, round(it.mean, 4), it.histogram.reshape(BARS, -1).sum(1).tolist())
        for label, it in zip(side_labels(speaker), (evidence.a, evidence.b), strict=True)
    )
    return SidesChart(speaker.measures[-1].name, evidence.low, evidence.high, a, b)
