from dataclasses import replace
from datetime import timedelta

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tendsto.catalog import load_catalog
from tendsto.errors import ConflictError, InputError
from tendsto.experiments import Hypothesis, PlanLine, check_room, make_plan
from tendsto.experiments.schedules import draw, references
from tendsto.history import History
from tendsto.simulation import Person


@given(st.integers(14, 84), st.booleans(), st.integers(0, 1000))
def test_each_weekday_is_picked_in_half_of_its_weeks(days, in_blocks, seed):
    [do] = draw(np.random.default_rng(seed), 1, days, in_blocks)
    for weekday in range(7):
        own = do[weekday::7]
        slack = 0 if days % 14 == 0 else 2 if in_blocks else 1
        assert abs(2 * own.sum() - len(own)) <= slack
    if in_blocks:
        assert {(day + 1) % 7 for day in np.flatnonzero(np.diff(do))} <= {0, 2, 4}


@pytest.mark.parametrize(("days", "in_blocks"), [(14, False), (28, True), (42, False), (42, True)])
def test_every_day_has_an_even_chance_and_a_verdict_is_possible(days, in_blocks):
    schedules = references(days, in_blocks)
    assert np.abs(schedules.mean(axis=0) - 0.5).max() < 0.04
    assert np.unique(schedules, axis=0, return_counts=True)[1].max() < 0.02 * len(schedules)


def test_the_same_request_draws_the_same_lot_and_another_person_another(planned):
    assert planned()[0] == planned()[0]
    assert planned()[0].do != planned(seed=1)[0].do


def test_what_is_detectable_follows_length_noise_and_gaps(planned, catalog):
    plan, history = planned(measure="sleep_duration", skew=(0, 0))
    deviation = history.values[0, :51].std()
    assert 0.6 * deviation < plan.detectable < 1.05 * deviation < plan.detectable_with_lapses
    assert planned(days=14)[0].detectable is None
    assert planned(days=84, skew=(0, 0))[0].detectable < 0.75 * plan.detectable

    def again(values):
        changed = replace(history, values=values)
        return make_plan(plan.hypothesis, changed, catalog, plan.planned, 42).detectable

    assert again(history.values * 2) == pytest.approx(2 * plan.detectable, rel=0.01)
    assert again(np.where(np.arange(100) % 2, history.values, np.nan)) > 1.2 * plan.detectable
    assert again(np.where(np.arange(100) > 51, 0, history.values)) == plan.detectable


def test_someone_with_no_days_gets_a_plan_and_no_promise(planned, catalog):
    plan = planned()[0]
    plan = make_plan(plan.hypothesis, History.empty("new"), catalog, plan.planned)
    assert (len(plan.do), plan.detectable) == (42, None)


@pytest.mark.parametrize(
    ("habit", "days"), [("walk", 13), ("walk", 85), ("coffee", 21), ("walk", 0)]
)
def test_a_length_has_limits(planned, habit, days):
    with pytest.raises(InputError, match="days: "):
        planned(habit, days=days)


def test_one_at_a_time_on_an_outcome_and_on_a_habit(planned, catalog):
    first, history = planned("meditation", "steps")
    for habit, measure in (("yoga", "distance"), ("meditation", "mood")):
        with pytest.raises(ConflictError, match="runs until"):
            check_room(planned(habit, measure)[0], [first], catalog)
    check_room(planned("yoga", "mood")[0], [first], catalog)
    after = make_plan(first.hypothesis, history, catalog, first.end - timedelta(1))
    check_room(after, [first], catalog)


def test_alcohol_is_only_ever_skipped(planned, catalog):
    line = PlanLine.of(planned("alcohol", events={"alcohol": 0.4})[0], catalog)
    assert {(it.do, it.text) for it in line.schedule} == {
        (True, "Today is a day without “alcohol”."),
        (False, "Today is an ordinary day, with nothing to change."),
    }


def test_what_is_safe_for_most_is_refused_where_the_log_says_otherwise(planned):
    with pytest.raises(InputError, match="doctor"):
        planned("alcohol", events={"alcohol": 0.97})
    with pytest.raises(InputError, match="used to it"):
        planned("run")
    assert planned("run", events={"run": 0.3})[0].hypothesis.change == "add"


def test_own_habits_need_the_operator_who_cannot_allow_everything(tmp_path, catalog):
    with pytest.raises(InputError, match="not marked as safe"):
        Hypothesis.parse("reading", "sleep", catalog)
    (file := tmp_path / "own.toml").write_text(
        '[experiments]\nown_habits = true\n[events.alcohol]\ntrial = "add"\n'
        '[events.melatonin]\nphrase = "you take it"\ntrial = "skip"\n'
        '[events.yoga]\ntrial = "never"'
    )
    allowing = load_catalog(file)
    for habit in ("Reading", "breakfast outside"):
        assert Hypothesis.parse(habit, "sleep", allowing).change == "add"
    unsafe = """alcohol, two beers, melatonin, melatonin5mg, a sleep aid, Fasting, skip-dinner,
        all-nighter, extra_coffee, yoga, illness, nap"""
    for habit in unsafe.split(","):
        with pytest.raises(InputError, match="habit: "):
            Hypothesis.parse(habit.strip(), "sleep", allowing)
    for measure in ("weight", "calorie_intake", "wear_time", "luck"):
        with pytest.raises(InputError, match="measure: "):
            Hypothesis.parse("walk", measure, allowing)


@pytest.mark.parametrize("habit", ["coffee", "alcohol", "walk"])
def test_a_plan_is_plain_json_whether_it_is_in_days_or_in_blocks(catalog, habit):
    history = Person(measures=("sleep_duration",), events={habit: 0.5}, days=90).simulate(0)
    hypothesis = Hypothesis.parse(habit, "sleep_duration", catalog)
    plan = make_plan(hypothesis, history, catalog, history.end, 84)
    assert plan.detectable > catalog.measures["sleep_duration"].least
    assert msgspec.json.decode(msgspec.json.encode(plan), type=type(plan)) == plan
