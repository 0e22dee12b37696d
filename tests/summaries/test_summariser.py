import subprocess
import sys
from datetime import date
from math import nan

import numpy as np
import pytest

from tendsto.catalog import load_catalog
from tendsto.errors import InputError
from tendsto.simulation import MEASURES, simulate_people
from tendsto.summaries import summarize, summarize_group
from tendsto.summaries.summariser import TELLING_TYPES
from tests.summaries.people import creature_of_habit, history_of

WEEK = [4000, 5000, 6000, 6000, 6000, 9000, 9000]


def catalog_with(tmp_path, text):
    (tmp_path / "own.toml").write_text(text)
    return load_catalog(tmp_path / "own.toml")


def test_a_digest_is_short_and_leads_with_goals_and_rules():
    digest = summarize(creature_of_habit(0), goals=["sleep>=7h"]).summaries
    assert len(digest) == 5
    assert digest[0].id == "goal_evaluation:sleep_duration"
    assert "if_then" in digest[1].type


def test_a_digest_begins_any_longer_one_and_tells_a_week_once():
    one_story = {"week_evaluation", "days_evaluation", "week_comparison", "cluster_description"}
    movement = {"steps", "distance", "active_minutes", "sedentary_minutes", "calories_burned"}
    for history in simulate_people(5, 90, measures=MEASURES):
        long = summarize(history, top=100).summaries
        assert summarize(history).summaries == long[:5]
        told = [summary.measures[0] for summary in long if summary.type in one_story]
        assert len(told) == len(set(told))
        assert len(movement & set(told)) == 1


def test_a_measure_that_was_given_up_comes_last():
    history = history_of(steps=WEEK + [20000] * 7 + [nan] * 56, mood=[5, 6, 7, 6, 6] * 14)
    assert summarize(history).summaries[0].measures == ("mood",)


def test_a_digest_leaves_out_what_says_nothing():
    for history in simulate_people(5, 90):
        digest = summarize(history, top=100).summaries
        assert {it.type for it in digest} <= set(TELLING_TYPES)
        assert not any("moderate for you" in it.text for it in digest[1:])


def test_a_finished_week_keeps_its_verdict():
    steps = WEEK * 2 + [9000] * 7 + [30000] * 6
    texts = {
        next(it.text for it in summarize(history_of(steps=steps[:days]), everything=True).summaries)
        for days in range(21, 28)
    }
    assert len(texts) == 1


def test_a_weight_that_falls_is_never_said_to_stay():
    weight = [*np.resize([60.0, 61.0], 84), *np.linspace(50.2, 46.0, 21)]
    said = summarize(history_of(weight=weight), everything=True).summaries
    assert not [it.text for it in said if "same level" in it.text]


def test_times_in_two_humps_have_no_average():
    shifts = np.resize([1380, 1385, 1375, 510, 505, 515, 1380], 28)
    said = summarize(history_of(bedtime=shifts), everything=True).summaries
    assert said
    assert not [it.text for it in said if "mean" in it.facts]


def test_a_goal_for_a_measure_that_is_not_recorded_says_so():
    said = summarize(history_of(steps=WEEK), goals=["sleep>=7h"]).summaries
    assert "You have a goal for your sleep, but none has been recorded yet." in [
        it.text for it in said
    ]


@pytest.mark.parametrize(
    ("goal", "types"),
    [
        ("calorie_intake<500", {"goal_notice"}),
        ("calorie_intake<2000", set()),
        ("calorie_intake>=1800", {"goal_evaluation", "goal_assistance", "goal_comparison"}),
    ],
)
def test_no_one_is_praised_or_urged_beyond_the_safe_range(goal, types):
    history = history_of(calorie_intake=[900, 950] * 4 + [650, 640] * 3)
    said = summarize(history, goals=[goal], everything=True).summaries
    assert {it.type for it in said if "goal" in it.type} == types


@pytest.mark.parametrize(
    ("history", "as_of", "start"),
    [
        (history_of(steps=WEEK[:3]), None, "3 days so far"),
        (history_of(steps=[nan] * 30), None, "No measurements"),
        (history_of(steps=WEEK), date(2020, 1, 1), "No measurements"),
    ],
)
def test_silence_has_its_reason(history, as_of, start):
    result = summarize(history, as_of=as_of)
    assert result.summaries == ()
    assert result.note.startswith(start)


@pytest.mark.parametrize("option", [{"first_day": "someday"}, {"generator": "llm"}, {"top": 0}])
def test_a_bad_option_is_named(option):
    with pytest.raises(InputError, match=next(iter(option)).replace("_", " ")):
        summarize(history_of(steps=WEEK), **option)


def test_an_operator_adds_a_measure_and_rewords_a_sentence(tmp_path):
    catalog = catalog_with(
        tmp_path,
        """
        measures.water = { label = "water intake", unit = "ml", decimals = 0 }
        summaries.first_day = "tuesday"
        summaries.sentences.week_evaluation.plain = "From {week}: {mean} of {measure}."
        """,
    )
    result = summarize(history_of(water=[0, *WEEK]), catalog, everything=True)
    assert result.summaries[0].text == "From 2 June: 6,429 ml of water intake."


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('summaries.sentences.trend.moved = "{goal}"', "may use only"),
        ('summaries.sentences.trend.moved = "{week.__class__}"', "may use only"),
        ('summaries.sentences.trend.moved = "{week"', "summaries.sentences.trend.moved"),
        ('summaries.scales.number.huge = "huge"', "'huge' is not one of"),
        ("summaries.sentences = 3", "summaries.sentences: expected a table"),
    ],
)
def test_wording_that_could_not_be_filled_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        summarize(history_of(steps=WEEK), catalog_with(tmp_path, text))


def test_the_rules_need_only_the_base_install():
    code = (
        "import sys, tendsto.summaries; print({'torch', 'scipy.stats', 'pandas'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def group_of(meeting, missing):
    weeks = [WEEK[-2:] * 3 + WEEK[:1]] * meeting + [WEEK] * missing
    histories = [history_of(user_id=f"p{n}", steps=week) for n, week in enumerate(weeks)]
    return [summarize(it, goals=["steps>=8000"], everything=True) for it in histories]


def test_a_group_summary_counts_people_and_names_none():
    result = summarize_group(group_of(8, 2))
    [summary] = [it for it in result.summaries if it.facts["of"] == "goal_evaluation"]
    assert summary.text == (
        "In their latest week, most of the people (8 of 10) met their step count goal "
        "on most of the days."
    )
    assert summary.type == "group"
    assert "p1" not in str(result.to_dict())


def test_a_group_needs_ten_different_people_for_each_measure():
    nine = group_of(7, 2)
    other = summarize(history_of(user_id="other", mood=[5, 6, 7, 6, 6, 5, 7]), everything=True)
    result = summarize_group([*nine, nine[0], other])
    assert result.summaries == ()
    assert "needs 10 people" in result.note
