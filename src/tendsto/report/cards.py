"""A sentence with its evidence."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from tendsto.catalog import Catalog
from tendsto.history import History
from tendsto.mining import Insight
from tendsto.report.charts import Distributions, Timeline

if TYPE_CHECKING:
    from tendsto.summaries import Summary


@dataclass(frozen=True, kw_only=True)
class Card:
    """`advice` is an approved text, and `sample` says that it is only there to show the product."""

    id: str
    topic: str
    text: str
    evidence: str
    distributions: Distributions | None = None
    timelines: list[Timeline] = field(default_factory=list)
    advice: str | None = None
    sample: bool = False


def insight_card(insight: Insight, catalog: Catalog) -> Card:
    measure = catalog.measures[insight.measure]
    size = abs(insight.effect_size)
    q = "q < 0.001" if insight.q_value < 0.001 else f"q = {insight.q_value:.3f}"
    q = q.replace(" ", "\N{NO-BREAK SPACE}")
    return Card(
        id=insight.id,
        topic=measure.topic,
        text=insight.text,
        evidence=f"From {insight.a.days + insight.b.days} days. Effect size {size:.2f}, {q}.",
        distributions=Distributions.of(insight, measure),
    )


def summary_card(summary: "Summary", history: History, catalog: Catalog) -> Card:
    measures = [catalog.measures[name] for name in summary.measures]
    return Card(
        id=summary.id,
        topic=measures[-1].topic,
        text=summary.text,
        evidence="The days that this speaks of are marked.",
        timelines=[
            Timeline.of(history, measure, summary.dates)
            for measure in measures
            if measure.name in history.measures
        ],
    )
