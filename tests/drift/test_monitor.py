import datetime as dt

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tendsto.drift import ANSWERS, Rules, check
from tendsto.drift.paired import p_value
from tendsto.drift.signals import pairs_of, scored
from tests.support.taste_shifts import CHANGE, START, reader

DAY = dt.date(2026, 7, 24)


def table(likes, people=100, days=20, insights=5):
    """Everyone answers the same insights every day. `likes(person, insight, days_ago)`."""
    rows = [
        (person, str(k), "sleep" if k % 2 else "mood", DAY.toordinal() - ago, liked, 0.9)
        for person in range(people)
        for k in range(insights)
        for ago in range(days)
        if (liked := likes(person, k, ago)) is not None
    ]
    return pl.DataFrame(rows, ANSWERS, orient="row")


def simulated(kind, share, people=400):
    kinds = [kind if person < share * people else "steady" for person in range(people)]
    readers = [reader(person, own, 0, 30) for person, own in enumerate(kinds)]
    return pl.DataFrame([np.concatenate(it) for it in zip(*readers, strict=True)], ANSWERS)


def test_signals_worked_out_by_hand():
    # All four were liked. Today the second, one of the two on sleep, is not.
    answers = scored(table(lambda _, k, ago: ago > 0 or k != 1, 10, 6, 4), gap=2)
    today = pl.col("day") == DAY.toordinal()
    pairs = pairs_of(answers.filter(~today), answers.filter(today), min_people=10)
    assert {it.name: (*it.reference.round(6), *it.current.round(6)) for it in pairs} == {
        "likes: mood": (1, 1, 1, 1),
        "likes: sleep": (1, 1, 0.5, 0.5),
        "mix: mood": (0.5, 0.5, 0.666667, 0.666667),
        "mix: sleep": (0.5, 0.5, 0.333333, 0.333333),
        "error": (0.01, 0.01, 0.21, 0.21),
        "reversals": (0, 0, 0.25, 0.25),
    }


@given(st.integers(0, 1000), st.integers(8, 50), st.floats(-0.1, 0.1))
def test_the_test_is_scipys(seed, groups, shift):
    rng = np.random.default_rng(seed)
    before, changes = rng.random(groups), rng.normal(shift, 0.1, groups)
    expected = stats.ttest_1samp(changes, 0.01, alternative="greater").pvalue
    assert p_value("error", before, before + changes) == pytest.approx(expected)
    up, down = (p_value("likes", before, before + way * changes) for way in (1, -1))
    assert up == pytest.approx(down)


@pytest.mark.parametrize(
    ("odd_days", "streak", "retrain"),
    [((), 0, False), ((0,), 1, False), ((1,), 0, False), ((0, 1), 2, True)],
)
def test_a_change_must_last(odd_days, streak, retrain):
    verdict = check(table(lambda _, __, ago: ago not in odd_days), DAY)
    assert (verdict.streak, verdict.retrain, verdict.people) == (streak, retrain, 100)


def test_too_few_people_give_no_verdict_and_few_answers_longer_windows():
    assert "fewer than 40" in check(table(lambda _, __, ago: ago > 5, 39), DAY).reason
    assert "fewer than 40" in check(pl.DataFrame(schema=ANSWERS), DAY).reason
    # 40 people take two days to give 400 answers.
    assert not check(table(lambda _, __, ago: ago > 1, 40), DAY).retrain
    assert check(table(lambda _, __, ago: ago > 3, 40), DAY).retrain


def test_retraining_starts_a_cool_down_and_moves_the_reference():
    answers = table(lambda _, __, ago: ago > 9)
    assert check(answers, DAY).retrain
    assert check(answers, DAY, retrained=DAY - dt.timedelta(6)).reason == "cooling down: day 6 of 7"
    assert check(answers, DAY, retrained=DAY - dt.timedelta(8)).reason == "tastes are steady"
    again = table(lambda _, __, ago: not 1 < ago <= 9)
    assert check(again, DAY, retrained=DAY - dt.timedelta(8)).retrain
    assert not check(
        again, DAY, retrained=DAY - dt.timedelta(8), rules=Rules(cool_down_days=9)
    ).retrain


def test_showing_more_of_what_is_disliked_is_no_change_of_taste():
    def likes(_, insight, ago):
        return None if ago < 4 and insight in (0, 1, 2) else insight < 4

    assert check(table(likes, insights=8), DAY).reason == "tastes are steady"


@pytest.mark.parametrize(
    ("kind", "share", "fires"),
    [
        ("steady", 0, False),
        ("random feed", 1, False),
        ("narrow feed", 1, False),
        ("very active", 0.02, False),
        ("own shifts", 0.5, True),
        ("one shift", 0.5, True),
    ],
)
def test_simulated_readers(kind, share, fires):
    answers = simulated(kind, share)
    days = [START + dt.timedelta(CHANGE + n) for n in range(-1, 3)]
    verdicts = [check(answers, day).retrain for day in days]
    assert (any(verdicts[:2]), any(verdicts[2:])) == (False, fires)
