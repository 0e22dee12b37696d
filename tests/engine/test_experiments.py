from dataclasses import replace
from datetime import timedelta

import pytest

from tendsto.errors import InputError
from tendsto.simulation import Link, Person
from tendsto_engine import Engine, Settings
from tendsto_engine.feed.feeds import FeedRequest, build_feeds
from tendsto_engine.feed.histories import read_history
from tendsto_engine.lifecycle.members import for_each
from tendsto_engine.operations.conversion import change_units
from tendsto_engine.operations.upkeep import Done
from tendsto_engine.people.experiments import (
    ExperimentsRequest,
    Start,
    list_experiments,
    start_experiment,
)
from tendsto_engine.people.ingest import ingest
from tendsto_engine.people.profiles import Profile, ProfileChange, change_profile
from tests.support.processes import run_here

HISTORY = Person(days=90, measures=("distance",)).simulate(0, "ana")
START = Start(user_id="ana", habit="yoga", measure="distance", days=28, date=HISTORY.date_of(40))


def listed(settings):
    with Engine(settings) as engine:
        return list_experiments(engine, ExperimentsRequest(user_id="ana")).experiments


def test_a_plan_comes_back_from_a_backup(tmp_path):
    with Engine(settings := Settings(home=tmp_path / "old")) as engine:
        ingest(engine, [HISTORY])
        plan = start_experiment(engine, START)
    assert run_here(settings, "backup", tmp_path / "backup").exit_code == 0
    restored = Settings(home=tmp_path / "new")
    assert run_here(restored, "restore", tmp_path / "backup").exit_code == 0
    assert [it.schedule for it in listed(restored)] == [plan.schedule]


def test_a_promise_follows_its_measure_to_another_unit(new_settings, tmp_path):
    with Engine(settings := new_settings()) as engine:
        ingest(engine, [HISTORY])
        plan = start_experiment(engine, START)
    (file := tmp_path / "miles.toml").write_text('[measures.distance]\nunit = "mi"')
    change_units(settings := replace(settings, catalog=file), ["distance"], [])
    assert listed(settings)[0].detectable == pytest.approx(plan.detectable / 1.609344, rel=1e-3)


def test_questions_and_the_population_know_which_days_were_assigned(engine):
    ingest(engine, [HISTORY])
    start_experiment(engine, START)
    days = [("yoga", "distance", HISTORY.date_of(41), HISTORY.date_of(69))]
    assert list(read_history(engine, "ana")[1].assigned) == days
    seen = for_each(engine, ["ana"], HISTORY.end, lambda it, _: list(it.assigned), Done())
    assert list(seen) == [days]


def test_offers_are_made_once_and_weeks_apart_and_a_result_once(engine):
    habits = {"meditation": 0.4, "yoga": 0.4}
    links = tuple(Link("sleep_duration", 1.5, it, lag=1) for it in habits)
    person = Person(days=140, measures=("sleep_duration",), events=habits, effects=links)
    ingest(engine, [history := person.simulate(0, "bo")])

    def told(days):
        for day in map(history.date_of, days):
            [feed] = build_feeds(engine, [FeedRequest("bo", 10, day)])
            yield from ((day, it.facts) for it in feed.insights if it.type == "experiment")

    (first, a), (second, b) = told(range(70, 120))
    assert ({a["event"], b["event"]}, second - first > timedelta(14)) == (habits.keys(), True)
    request = Start(user_id="bo", habit="walk", measure="sleep", days=14, date=history.date_of(120))
    start_experiment(engine, request)
    assert [it["stage"] for _, it in told(range(134, 145))].count("finished") == 1


def test_a_future_date_gives_no_verdict(engine):
    today = Profile().today()
    ingest(engine, [replace(HISTORY, start=today - timedelta(90))])
    start_experiment(engine, Start(user_id="ana", habit="yoga", measure="distance", days=28))
    ahead = ExperimentsRequest(user_id="ana", date=today + timedelta(60))
    [it] = list_experiments(engine, ahead).experiments
    assert (it.state, it.verdict) == ("running", None)


def test_a_daily_drinker_whose_log_is_a_week_old_is_not_told_to_stop(engine):
    history = Person(days=90, events={"alcohol": 1.0}, gaps=0).simulate(0, "ana")
    ingest(engine, [history])
    day = history.end + timedelta(8)
    with pytest.raises(InputError, match="can be dangerous"):
        start_experiment(engine, Start(user_id="ana", habit="alcohol", measure="sleep", date=day))


def test_illness_that_is_muted_still_reaches_an_experiment(engine):
    ingest(engine, [Person(days=90, events={"illness": 0.1}).simulate(0, "ana")])
    change_profile(engine, ProfileChange("ana", muted=("event:illness",)))
    assert "illness" not in read_history(engine, "ana")[1].events
    start_experiment(engine, START)
    assert "illness" in read_history(engine, "ana")[1].events
