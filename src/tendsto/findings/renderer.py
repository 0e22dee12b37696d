"""From a finding to a card: its sentence and its chart."""

from datetime import date

from tendsto.catalog import Catalog
from tendsto.findings.card import Card, CardSide
from tendsto.findings.charts import chart_of
from tendsto.findings.figures import figures_of
from tendsto.findings.finding import Finding, figure
from tendsto.findings.speaker import Speaker
from tendsto.history import History


def render(finding: Finding, history: History, catalog: Catalog, today: date | None = None) -> Card:
    """`history` holds the days that the finding was made from, and no later ones."""
    speaker = Speaker.of(finding, catalog, history.end.year)
    chart = chart_of(finding, history, speaker, today)
    chart.figures = figures_of(finding, chart, speaker)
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
        chart=chart,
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
