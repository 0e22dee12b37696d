"""A card as a page lays it out."""

from dataclasses import dataclass
from typing import Self

from tendsto.catalog import Catalog
from tendsto.findings.card import Card, SidesChart
from tendsto.report.charts import Distributions, Timeline

_SMALLEST_Q = 0.001


@dataclass(frozen=True, kw_only=True)
class Panel:
    """`advice` is an approved text, and `sample` says that it is only there to show the product."""

    id: str
    topic: str
    text: str
    evidence: str
    distributions: Distributions | None = None
    timelines: list[Timeline]
    advice: str | None = None
    sample: bool = False

    @classmethod
    def of(
        cls, card: Card, catalog: Catalog, advice: str | None = None, sample: bool = False
    ) -> Self:
        chart = card.chart
        return cls(
            id=card.id,
            topic=catalog.language.say(f"topics.{card.topic}"),
            text=card.text,
            evidence=" ".join(_evidence(card, catalog)),
            distributions=Distributions.of(chart, catalog)
            if isinstance(chart, SidesChart)
            else None,
            timelines=[] if isinstance(chart, SidesChart) else Timeline.all_of(chart, catalog),
            advice=advice,
            sample=sample,
        )


def _evidence(card: Card, catalog: Catalog) -> list[str]:
    language, measure = catalog.language, catalog.measures[card.measure]
    said: list[str] = []
    if card.status in (None, "faded") or not (
        card.a and card.b and card.effect_size and card.q_value
    ):
        return said
    if card.estimate and card.estimate.low * card.estimate.high > 0:
        ends = sorted((abs(card.estimate.low), abs(card.estimate.high)))
        low, high = (language.difference(measure, end) for end in ends)
        said.append(language.say("report.estimated", low=low, high=high))
    if card.record and card.record.of:
        said.append(language.say("report.held", held=card.record.held, count=card.record.of))
    form = (
        "tested_early"
        if card.status == "emerging"
        else "tested" + "_surely" * (card.q_value < _SMALLEST_Q)
    )
    size, q = (
        language.number(abs(card.effect_size), 2),
        language.number(max(card.q_value, _SMALLEST_Q), 3),
    )
    return [*said, language.say(f"report.{form}", count=card.a.days + card.b.days, size=size, q=q)]
