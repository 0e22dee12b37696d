import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import hypergeom

from tendsto.simulation import Person, WeekdayEffect
from tendsto.summaries import summarize
from tendsto.summaries.gate import excess_p
from tests.summaries.checker import Checker
from tests.summaries.people import creature_of_habit, history_of

TESTED = {"weekday_pattern", "if_then", "weekday_if_then", "general_if_then"}


def claimed(history):
    return {s.id: s for s in summarize(history, everything=True).summaries if s.type in TESTED}


@given(st.lists(st.integers(0, 60), min_size=4, max_size=4).filter(any))
def test_the_exact_test_agrees_with_scipy(cells):
    hits, misses, others, _ = cells
    expected = hypergeom.sf(hits - 1, sum(cells), hits + others, hits + misses)
    assert excess_p(hits, hits + misses, hits + others, sum(cells)) == pytest.approx(expected)


@pytest.mark.parametrize("days", [60, 180])
def test_few_people_without_a_pattern_are_given_one(days):
    assert sum(bool(claimed(Person(days=days).simulate(seed))) for seed in range(300)) <= 18


def test_a_planted_weekday_is_found_whatever_the_first_day():
    history = Person(effects=(WeekdayEffect("steps", 2, (2,)),)).simulate(0)
    for first_day in "monday", "sunday":
        said = summarize(history, everything=True, first_day=first_day).summaries
        [summary] = [it for it in said if it.id == "weekday_pattern:steps:wednesday"]
        assert summary.facts["level"] == "very_high"
        assert {day.weekday() for day in summary.dates} == {2}


def test_a_weekday_effect_too_small_to_matter_is_not_claimed():
    noise = np.random.default_rng(0).normal(0, 0.01, 140)
    assert not claimed(history_of(weight=70 + noise + np.resize([0, 0, 0, 0, 0, 0, 0.1], 140)))


def test_planted_rules_are_found_with_their_counts():
    history = creature_of_habit(0, gaps=0)
    found, peaks = claimed(history), int((history.series("steps") == 14000).sum())
    assert found["if_then:steps:very_high:very_low"].text == (
        "When your step count was very high, it was very low the next day "
        f"({peaks} of {peaks} times)."
    )
    assert found["weekday_if_then:mood:friday:very_low:very_high"].text.startswith(
        "When your mood was very low on a Friday, it was very high on the Saturday after"
    )


def test_a_rule_that_holds_a_third_of_the_time_is_not_claimed():
    rng = np.random.default_rng(0)
    steps = np.full(364, 8000.0)
    steps[::4] = 14000
    steps[1::4] = rng.choice([2000, 6500, 10000], 91)
    assert not [key for key in claimed(history_of(steps=steps)) if "steps:very_high:" in key]


def test_inertia_is_no_rule():
    walks = np.random.default_rng(0).normal(0, 0.2, (20, 200)).cumsum(axis=1)
    assert not [key for walk in walks for key in claimed(history_of(weight=70 + walk))]


def test_a_shared_weekend_is_no_rule_between_measures():
    effects = WeekdayEffect("steps", 6), WeekdayEffect("sleep_duration", 6)
    person = Person(measures=("steps", "sleep_duration"), effects=effects)
    found = [summary for seed in range(20) for summary in claimed(person.simulate(seed)).values()]
    assert found
    assert not [summary.id for summary in found if len(summary.measures) > 1]


def test_a_rule_that_needs_two_conditions_names_the_night_that_follows(catalog):
    rng = np.random.default_rng(0)
    steps, mood = rng.choice([3000, 13000], 300), rng.choice([3, 9], 300)
    sleep = np.where(np.roll((steps > 8000) & (mood > 6), 1), 520, rng.normal(400, 25, 300))
    history = history_of(steps=steps, mood=mood, sleep_duration=sleep)
    [summary] = [it for it in claimed(history).values() if it.type == "if_then"]
    assert summary.text.startswith(
        "When your step count was very high and your mood was very high, "
        "your sleep was very long in the night that followed"
    )
    assert Checker(history, catalog).holds(summary.text)
