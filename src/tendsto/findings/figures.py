"""The figures beside a chart: those of its sentence that are neither a line nor a side's mean."""

from collections.abc import Iterator
from datetime import timedelta

from tendsto.findings.card import DaysChart, Figure, SidesChart
from tendsto.findings.finding import Finding
from tendsto.findings.speaker import Speaker

_DIFFERENCES = ("bound", "detectable", "range", "usual_range")


def figures_of(finding: Finding, chart: SidesChart | DaysChart, say: Speaker) -> list[Figure]:
    language, measure, facts = say.language, say.measures[-1], finding.facts

    def figure(name: str, value: float, text: str, of: int | None = None) -> Figure:
        return Figure(name, language.say(f"charts.figures.{name}"), value, text, of)

    def share(name: str, count: int, total: int) -> Figure:
        text = language.say("charts.figures.share", count=count, total=total)
        return figure(name, count, text, total)

    def days(name: str, count: int, unit: str = "days") -> Figure:
        return figure(name, count, language.quantity(count, unit))

    def difference(name: str, value: float) -> Figure:
        return figure(name, value, language.difference(measure, abs(value)))

    def found() -> Iterator[Figure]:
        if isinstance(chart, DaysChart) and chart.series and chart.marked:
            values = chart.series[-1].values
            if "value" in facts and (latest := values[chart.marked[-1]]) is not None:
                day = language.date(chart.start + timedelta(chart.marked[-1]), say.year)
                yield Figure("latest", day, latest, language.amount(measure, latest))
            if finding.type == "streak":
                yield days("in_a_row", len(chart.marked))
            elif finding.type == "baseline" and len(chart.marked) > 1:
                yield days("recorded", len(chart.marked))
            elif finding.type == "record" and "weeks" in facts:
                yield days("best_in", facts["weeks"], "weeks")
            elif finding.type == "record":
                yield days("best_of", sum(it is not None for it in values))
            elif finding.type in ("reminder", "cluster_pattern"):
                yield share("weeks_held", facts["count"], facts["total"])
            elif finding.split and "total" in facts:
                name = facts.get("outcome", "met") if "goal" in facts else "held"
                yield share(name, len(chart.marked), len(chart.marked) + len(chart.against))
        if isinstance(chart, SidesChart) and finding.type == "ruled_out":
            yield days("recorded", chart.a.days + chart.b.days)
        if "difference" in facts and "comparison" in facts and finding.status != "faded":
            if isinstance(chart, SidesChart):
                plain = difference("so_far", chart.a.mean - chart.b.mean)
                if plain.text != language.difference(measure, abs(facts["difference"])):
                    yield plain  # A reader who subtracts the two means should find their result.
            yield difference("that_week" if "week" in facts else "expected", facts["difference"])
        yield from (difference(name, facts[name]) for name in _DIFFERENCES if name in facts)
        if facts.get("needed"):
            yield figure("needed", facts["needed"], language.amount(measure, facts["needed"]))
        if "left" in facts:
            yield days("left", facts["left"])
        if finding.type == "open" and "{count" in say.template(finding.type, finding.form):
            yield days("more_days", facts["count"])
        if finding.type == "open" and "of_that_kind" in facts:
            yield days("of_that_kind", facts["of_that_kind"])
        if finding.type == "experiment":
            yield from experiment()

    def experiment() -> Iterator[Figure]:
        for low, high in (("least", "most"), ("low", "high")):
            if low in facts:
                sizes = [language.difference(measure, abs(facts[it])) for it in (low, high)]
                first, last = ("\N{MINUS SIGN}" * (facts[it] < 0) for it in (low, high))
                text = language.say("report.range", low=first + sizes[0], high=last + sizes[1])
                yield figure("likely", facts[high] - facts[low], text)
        if "number" in facts:
            yield share("day", facts["number"], facts["length"])
        else:
            yield days("length", facts["length"])
        if facts.get("count"):
            yield share("kept", facts["kept"], facts["count"])

    return list(found())
