import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tendsto.catalog.goal import goals_by_measure
from tendsto.errors import InputError
from tendsto.summaries import Goal


@pytest.mark.parametrize(
    ("text", "goal"),
    [
        (" Step Count ≥ 8,000 steps", Goal("steps", 8000, math.inf)),
        ("weight<72.5kg", Goal("weight", -math.inf, 72.5, strict=True)),
        ("sleep>=7.5h", Goal("sleep_duration", 450, math.inf)),
        ("sleep>=7 h 30 min", Goal("sleep_duration", 450, math.inf)),
        ("active_minutes>=30 min", Goal("active_minutes", 30, math.inf)),
        ("carbs=225..325", Goal("carbohydrate", 225, 325)),
        ("bedtime=23:00..0:30", Goal("bedtime", 1380, 30, clock=True)),
    ],
)
def test_goals_as_people_write_them(text, goal):
    assert Goal.parse(text) == goal
    assert Goal.parse(str(goal)) == goal


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("steps", "write it like"),
        ("steps=8000", "write it like"),
        ("stairs>=3", "no measure 'stairs'"),
        ("steps>=nan", "not a number"),
        ("weight<=72,5", "not a number"),
        ("steps>=8.000", "ambiguous"),
        ("sleep>=8", "from 30 to 1200 minutes"),
        ("bedtime<=11", "a time like 23:30"),
        ("fat=77..44", "lower end"),
        ("steps>=" + "9" * 500, "longer than"),
    ],
)
def test_a_bad_goal_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        Goal.parse(text)


@given(st.from_regex(r"(steps|sleep|bedtime|mood)[<>=]{1,2}[-0-9.,:h ]{0,9}", fullmatch=True))
def test_any_text_is_refused_or_can_be_written_back(text):
    try:
        goal = Goal.parse(text)
    except InputError:
        return
    assert Goal.parse(str(goal)) == goal


def test_the_ends_count_unless_the_goal_is_strict():
    goals = "steps>=8000", "steps>8000", "steps<8000"
    assert [Goal.parse(goal).side(8000, usual=0) for goal in goals] == [0, -1, 1]


def test_a_range_of_times_may_span_midnight():
    goal = Goal.parse("bedtime=23:00..00:30")
    assert [goal.side(minutes, usual=-20) for minutes in (-61, -60, 30, 31)] == [-1, 0, 0, 1]


def test_a_measure_has_one_goal(catalog):
    assert len(goals_by_measure(["steps>=8000", "Steps >= 8,000"], catalog)) == 1
    with pytest.raises(InputError, match="same measure"):
        goals_by_measure(["steps>=8000", "steps<=20000"], catalog)
