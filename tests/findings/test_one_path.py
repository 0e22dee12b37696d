import ast
import re
from datetime import timedelta

import pytest

from tendsto import moments
from tendsto.catalog import SLOT_NAMES, load_catalog
from tendsto.feed import Reader, compose
from tendsto.findings import render, select
from tendsto.mining import examine, findings_of
from tendsto.preference import StoredItem
from tendsto.simulation import Person, WeekdayEffect
from tendsto.summaries import summarize
from tests.support.paths import ROOT


def test_a_new_type_of_card_is_a_module_a_template_and_a_line(monkeypatch):
    def round_number(morning):  # The module.
        for track in morning.fresh:
            if track.latest % 1000 == 0:
                facts = morning.latest_facts(track)
                yield morning.finding("round_number", track, facts, track.days[-1:], interest=0.5)

    catalog, template = load_catalog(), {"plain": "{when} {value:did}, on the nose."}
    monkeypatch.setitem(catalog.language.words["cards"], "round_number", template)
    monkeypatch.setattr("tendsto.feed.composition.MOMENTS", [*moments.MOMENTS, round_number])

    history = Person(days=30, measures=("steps",), gaps=0).simulate(0)
    history.values[0, -1] = 9000

    def found(*muted):
        it = compose(
            history, catalog, history.end + timedelta(1), Reader(catalog.calendar, {}, muted)
        )
        return [finding for finding in it.findings if finding.type == "round_number"]

    [finding] = found()
    card = render(finding, history, catalog)
    assert card.text == "Yesterday you took 9,000 steps, on the nose."
    assert card.chart.series[0].values[card.chart.marked[0]] == 9000
    assert "summary:round_number" in StoredItem.of(finding).slots
    assert "summary:other" in [SLOT_NAMES[slot] for slot in StoredItem.of(finding).item.slots]
    assert not found("type:round_number")


def test_mining_and_summaries_say_a_saturday_once(catalog):
    history = Person(measures=("steps",), effects=(WeekdayEffect("steps", 2.5, (5,)),)).simulate(0)
    both = findings_of(examine(history, catalog))
    both += [it.finding for it in summarize(history, everything=True).summaries]
    saturdays = {"steps:saturday:other_days", "weekday_pattern:steps:saturday"}
    assert saturdays <= {it.id for it in both}
    assert saturdays & {it.id for it in select(both, catalog)} == {"steps:saturday:other_days"}
    for muted in saturdays:
        assert not saturdays & {it.id for it in select(both, catalog, [muted])}


@pytest.mark.parametrize(
    "package", ["findings", "mining", "moments", "questions", "feed", "report", "summaries"]
)
def test_no_sentence_for_a_reader_stands_in_python(package):
    """Docstrings and the messages of errors are for programmers."""
    for file in (ROOT / "src/tendsto" / package).glob("*.py"):
        tree = ast.parse(file.read_text())
        for node in ast.walk(tree):
            if isinstance(node, ast.Raise):
                node.exc = None
            elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                node.value = None
        strings = [it.value for it in ast.walk(tree) if isinstance(it, ast.Constant)]
        assert not [
            it for it in strings if re.search(r"[a-z]+ [a-z]+", str(it) * isinstance(it, str))
        ], file
