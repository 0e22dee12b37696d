import datetime as dt

import numpy as np
import pytest

from tendsto.drift.signs import FollowUp, SignRules, follow_up, judge
from tendsto.population import Population
from tendsto.population.fitting import Learned
from tendsto.simulation import Person, WeekdayEffect

DAY = dt.date(2026, 7, 24)
LIE_INS = Population({"sleep_duration:weekend:weekday": Learned(1.0, 0.2, 0.01, 1.0, 50)})


def alarms(held, together, people=60, trials=1_000):
    """The share of checks that fire, if 85% were promised. Signs may stand and fall `together`."""
    rng = np.random.default_rng(0)

    def check():
        signs = rng.integers(1, 6, people)
        kept = signs * (rng.random(people) < held) if together else rng.binomial(signs, held)
        return judge(map(FollowUp, signs, kept, 0.85 * signs), DAY).retrain

    return np.mean([check() for _ in range(trials)])


@pytest.mark.parametrize("together", [False, True])
def test_a_shortfall_that_is_allowed_raises_few_alarms(together):
    assert alarms(0.85 - SignRules().allowance, together) <= 1.5 * SignRules().alpha


def test_coin_tosses_raise_an_alarm():
    assert alarms(0.5, together=False, trials=100) == 1


def test_too_few_people_give_no_figures():
    verdict = judge([FollowUp(1, 0, 0.9)] * 29 + [FollowUp()] * 100, DAY)
    assert (verdict.retrain, verdict.people, verdict.promised) == (False, 0, 0)
    assert verdict.reason.endswith("29, and 30 are needed")
    assert not judge([], DAY).retrain


@pytest.mark.parametrize(("ago", "retrain"), [(0, False), (6, False), (7, True)])
def test_a_shortfall_still_shows_in_a_cool_down(ago, retrain):
    follow_ups = [FollowUp(1, person % 2, 0.9) for person in range(100)]
    verdict = judge(follow_ups, DAY, DAY - dt.timedelta(ago))
    assert (verdict.falls_short, verdict.retrain) == (True, retrain)


@pytest.mark.parametrize(("turn", "least", "most"), [(0.0, 0.85, 1.0), (-2.0, 0.0, 0.15)])
def test_a_sign_is_judged_on_the_days_after_it_alone(catalog, turn, least, most):
    """Weekends are a deviation longer, and then change by `turn`. The last week is not yet."""
    effects = (
        WeekdayEffect("sleep_duration", 1.0 + turn),
        WeekdayEffect("sleep_duration", -turn, ended=35),
    )
    person = Person(days=56, measures=("sleep_duration",), effects=effects)
    day = person.start + dt.timedelta(48)
    people = [follow_up(person.simulate(seed), day, catalog, LIE_INS) for seed in range(40)]
    signs, held, promised = np.sum(people, axis=0)
    assert signs > 15
    assert promised / signs > 0.85
    assert least <= held / signs <= most


@pytest.mark.parametrize("day", [-5, 20, 40, 200])
def test_someone_too_new_or_long_gone_has_nothing_to_follow(catalog, day):
    person = Person(days=56, effects=(WeekdayEffect("sleep_duration", 1.0),))
    on = person.start + dt.timedelta(day)
    assert follow_up(person.simulate(0), on, catalog, LIE_INS) == FollowUp()
