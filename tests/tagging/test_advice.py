from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from msgspec.structs import replace

from tendsto.catalog import Calendar, load_catalog
from tendsto.catalog.goal import Goal
from tendsto.errors import InputError
from tendsto.mining import examine, mine
from tendsto.readers import read
from tendsto.simulation import simulate_people
from tendsto.tagging import Advice, AdviceLibrary, advice_taxonomy, sample_advice
from tendsto.tagging.advice import check_labels

SLEEP, STEPS, WEIGHT = "measure:sleep_duration", "measure:steps", "measure:weight"


@pytest.fixture(scope="module")
def short_weekdays():
    """A mined insight: an hour more sleep on weekends."""
    days = [date(2026, 1, 5) + timedelta(n) for n in range(140)]
    sleep = np.random.default_rng(0).normal([420 + 60 * (day.weekday() > 4) for day in days], 20)
    (history,) = read(pl.DataFrame({"date": days, "sleep_duration": sleep})).histories()
    return mine(history).insights[0]


@pytest.fixture
def insight(short_weekdays):
    def about(measure, **means):
        a, b = (replace(short_weekdays.a, context=c, mean=mean) for c, mean in means.items())
        direction = "higher" if a.mean > b.mean else "lower"
        return replace(short_weekdays, measure=measure, a=a, b=b, direction=direction)

    return about


def approved(*labels, **fields):
    return Advice(**{"id": "a", "text": "...", "labels": labels, "approved": True, **fields})


def fits(advice, insight, *goals, calendar=None):
    goals = [Goal.parse(goal) for goal in goals]
    return AdviceLibrary([advice]).match(insight, goals, calendar) is advice


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ((SLEEP,), True),
        ((SLEEP, "context:weekday"), True),
        (("Measure: Sleep", "context:Weekday", "context:coffee"), True),
        ((SLEEP, "context:weekend"), False),
        ((SLEEP, "context:monday"), False),
        ((STEPS, "context:weekday"), False),
        (("context:weekday",), False),
        ((SLEEP, "goal:higher"), False),
    ],
)
def test_advice_fits_the_less_healthy_side(short_weekdays, labels, expected):
    assert fits(approved(*labels), short_weekdays) == expected


def test_nothing_unapproved_is_given(short_weekdays):
    assert not fits(approved(SLEEP, approved=False), short_weekdays)
    assert AdviceLibrary(sample_advice()).match(short_weekdays) is None


def test_where_lower_is_healthier_the_higher_side_gets_the_advice(insight):
    advice = approved("measure:sedentary_minutes", "context:weekend")
    assert fits(advice, insight("sedentary_minutes", weekend=700, weekday=600))
    assert not fits(advice, insight("sedentary_minutes", weekend=600, weekday=700))


def test_a_day_falls_under_the_persons_own_weekend(insight):
    fridays, advice = (
        insight("steps", friday=4e3, other_days=8e3),
        approved(STEPS, "context:weekday"),
    )
    assert fits(advice, fridays)
    assert not fits(advice, fridays, calendar=Calendar(("friday", "saturday")))


def test_an_event_fits_on_its_own_side_only(insight):
    advice = approved(SLEEP, "context:coffee")
    assert fits(advice, insight("sleep_duration", coffee_day_before=400, no_coffee_day_before=450))
    assert not fits(advice, insight("sleep_duration", coffee=450, no_coffee=400))
    own = approved(SLEEP, "context:event:sauna")
    assert fits(own, insight("sleep_duration", sauna_day_before=400, no_sauna_day_before=450))


@pytest.mark.parametrize(
    ("goals", "expected"),
    [
        ((), False),
        (("steps>=8000", "calorie_intake<=2000"), False),
        (("weight<=75",), True),
        (("weight=70..75",), True),
        (("weight<=90",), False),
        (("weight>=90",), False),
    ],
)
def test_advice_to_lose_weight_needs_such_a_goal_that_is_not_met(insight, goals, expected):
    weekends = insight("weight", weekend=81, weekday=80)
    assert fits(approved(WEIGHT, "goal:lower"), weekends, *goals) == expected


@pytest.mark.parametrize(
    ("label", "goal"),
    [
        (WEIGHT, "weight<=70"),
        ("Body weight", "weight<=70"),
        ("measure:calorie_intake", "calorie_intake<=2000"),
        ("context:late_meal", "calorie_intake<=2000"),
        ("context:high_fat_day_before", "fat<=70"),
        ("topic:nutrition", "fat<=70"),
        ("food", "fat<=70"),
        ("Weight loss", "weight<=70"),
        ("topic:healthy_eating", "fat<=70"),
    ],
)
def test_any_label_on_weight_or_food_needs_a_goal(short_weekdays, label, goal):
    advice = approved(SLEEP, "context:weekday", label, "goal:lower")
    assert not fits(advice, short_weekdays, "steps>=8000")
    assert not fits(advice, short_weekdays, goal.replace("<", ">"))
    assert fits(advice, short_weekdays, goal)


@pytest.mark.parametrize(
    ("ways", "reached"),
    [
        ((), set()),
        (("goal:lower",), {"weight<=70"}),
        (("goal:higher",), {"weight>=90"}),
        (("goal:lower", "goal:higher"), {"weight<=70", "weight>=90", "weight=78..85"}),
    ],
)
def test_advice_on_weight_reaches_only_those_who_want_to_go_its_way(insight, ways, reached):
    advice, goals = approved(WEIGHT, STEPS, *ways), {"weight<=70", "weight>=90", "weight=78..85"}
    on_steps, on_weight = (insight(it, weekend=81, weekday=80) for it in ("steps", "weight"))
    assert {goal for goal in goals if fits(advice, on_steps, goal)} == reached
    assert {goal for goal in goals if fits(advice, on_weight, goal)} == reached - {"weight=78..85"}


def test_a_goal_on_protein_is_no_goal_on_calories(short_weekdays):
    advice = approved(SLEEP, "measure:calorie_intake", "goal:lower", "goal:higher")
    assert not fits(advice, short_weekdays, "protein>=60")


def test_a_goal_against_the_catalogue_gets_no_advice(short_weekdays):
    assert fits(approved(SLEEP), short_weekdays, "sleep>=8h")
    assert not fits(approved(SLEEP), short_weekdays, "sleep<=9h")


def test_the_narrowest_text_of_an_editor_is_chosen(insight):
    texts = [
        approved(STEPS, "context:monday", id="z"),
        approved(STEPS, "context:weekday", id="y"),
        approved(STEPS, id="x"),
        approved(STEPS, "context:monday", id="w", sample=True),
    ]
    mondays = insight("steps", monday=4e3, other_days=8e3)
    assert [AdviceLibrary(texts[n:][::-1]).match(mondays).id for n in range(4)] == list("zyxw")


def test_the_samples_are_marked_and_use_the_taxonomy(short_weekdays):
    samples = sample_advice()
    assert all(advice.sample for advice in samples)
    assert {label for advice in samples for label in advice.labels} <= set(advice_taxonomy())
    for advice in samples:
        check_labels(advice.labels, load_catalog())
    library = AdviceLibrary(replace(advice, approved=True) for advice in samples)
    assert library.match(short_weekdays).labels == (SLEEP, "context:weekday")


@pytest.mark.parametrize("label", ["context:weekends", "context:cycling", "context:", "goal:less"])
def test_a_label_that_can_match_nothing_is_refused(label):
    with pytest.raises(InputError) as refusal:
        check_labels([SLEEP, label], load_catalog())
    assert (refusal.value.reason, refusal.value.about) == ("matches_nothing", label)


def test_every_context_of_an_insight_is_allowed_and_an_own_event_by_its_prefix():
    catalog, history = load_catalog(), next(simulate_people(1, 60))
    plan = examine(history, catalog).candidates.plan
    contexts = {f"context:{it}" for id_ in plan.ids for it in id_.split(":")[1:]}
    check_labels([SLEEP, "goal:lower", "context:event:sauna", *contexts], catalog)
