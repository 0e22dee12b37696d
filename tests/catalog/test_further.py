"""The further measures and contexts."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from tendsto.catalog import Goal, load_catalog
from tendsto.feed import Reader, compose
from tendsto.findings.cycle import luteal_days
from tendsto.mining import mine
from tendsto.mining.comparisons import plan_for
from tendsto.simulation import Link, Person

CATALOG = load_catalog()


@pytest.mark.parametrize(
    "names",
    [
        "sleep_duration deep_sleep rem_sleep awake_time sleep_efficiency sleep_score wake_time",
        "readiness_score hrv resting_heart_rate sleep_score stress_management_score",
        "readiness_score skin_temperature temperature_deviation",
        "readiness_score steps active_minutes stress_management_score",
        "stress_level hrv vo2_max",
        "sleep_latency sleep_efficiency",
        "systolic_pressure diastolic_pressure",
        "weight body_fat vo2_max",
        "alcohol calorie_intake",
    ],
)
def test_what_goes_together_by_nature_is_never_compared(names):
    plan = plan_for(CATALOG, tuple(names.split()), (), CATALOG.calendar.weekend)
    assert [it for it in plan.ids if ":high_" in it] == []


@pytest.mark.parametrize(
    ("measure", "event"),
    [("caffeine", "coffee"), ("alcohol", "alcohol"), ("own:coffee_cups", "coffee")],
)
def test_an_amount_is_not_compared_with_its_event(measure, event):
    ids = plan_for(CATALOG, (measure,), (event,), CATALOG.calendar.weekend).ids
    assert f"{measure}:{event}:no_{event}" not in ids


def test_an_amount_and_its_event_make_one_finding():
    effects = (Link("sleep_duration", -0.9, "alcohol", 1),)
    history = Person(measures=("alcohol", "sleep_duration"), effects=effects).simulate(3)
    history = replace(history, events=("alcohol",), occurred=history.values[:1] > 0)
    assert len([it for it in mine(history).insights if "alcohol" in it.id]) == 1


def test_a_clinical_measure_gets_no_verdict():
    history = Person(days=60, measures=("systolic_pressure",), gaps=0).simulate(0)
    reader = Reader(CATALOG.calendar, {"systolic_pressure": Goal.parse("systolic<=200")})
    said = set()
    for last in (95, 185):
        history.values[0, -1] = last
        said |= {
            name
            for it in compose(history, CATALOG, history.end + timedelta(1), reader).findings
            for name in (*it.slots, it.form)
        }
    assert "summary:standout" in said
    assert not [it for it in said if it.startswith(("valence", "worrying", "summary:rec"))]
    assert "summary:streak" not in said


def test_the_phase_of_the_cycle_follows_from_the_periods():
    history = Person(measures=("resting_heart_rate",), autocorrelation=(0.3, 0.3)).simulate(0)
    starts = [3, 30, 60, 87, 116, 144, 173]
    period = np.isin(np.arange(180), [day + k for day in starts for k in range(5)])
    history.values[0, [day - k for day in starts[1:] for k in range(1, 15)]] += 4
    [found] = mine(replace(history, events=("menstruation",), occurred=period[None])).insights
    assert found.text.endswith("higher on days when you are in the second half of your cycle.")


def test_a_period_that_was_not_logged_makes_no_phase():
    period = np.isin(np.arange(100), [0, 28, 85])
    assert np.flatnonzero(luteal_days(period)).tolist() == [*range(14, 28), 99]


def test_an_operators_own_definition_stands(tmp_path):
    (path := tmp_path / "own.toml").write_text(
        '[measures.blood_glucose]\nlabel = "sugar"\nunit = "mmol/L"\n'
        '[measures.bp]\nlabel = "pressure"\naliases = ["systolic"]\n'
        '[measures.pain]\nmin_effect = 1\n[events.wfh]\nphrase = "you stay in"\n'
    )
    catalog = load_catalog(path)
    glucose, pain = catalog.measures["blood_glucose"], catalog.measures["pain"]
    assert (glucose.plausible[0] < 5, glucose.min_effect, glucose.sensitive) == (True, 0, True)
    assert (catalog.find_measure("Systolic").name, catalog.event("WFH").name) == ("bp", "wfh")
    assert (pain.min_effect, pain.healthy) == (1, "lower")
