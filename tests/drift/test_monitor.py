import datetime as dt

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from scipy import stats

from tendsto.catalog import positions_of
from tendsto.drift import ANSWERS, Rules, check
from tendsto.drift.paired import p_value
from tendsto.drift.signals import kind_of, pairs_of, scored
from tests.support.feed_readers import FEW_LIVES, FIRST_DAY
from tests.support.taste_shifts import CHANGE, answers_of

DAY = dt.date(2026, 7, 24)


def table(likes, people=100, days=20, kinds=5):
    """Everyone answers the same kinds of card every day. `likes(person, kind, days_ago)`."""
    rows = [
        (person, str(k), "sleep" if k % 2 else "mood", DAY.toordinal() - ago, liked, 0.9)
        for person in range(people)
        for k in range(kinds)
        for ago in range(days)
        if (liked := likes(person, k, ago)) is not None
    ]
    return pl.DataFrame(rows, ANSWERS, orient="row")


def simulated(case, share, people=300):
    odd = round(share * people)
    parts = (range(odd), case), (range(odd, people), "steady")
    return pl.concat(answers_of(*part, FEW_LIVES) for part in parts)


def test_signals_worked_out_by_hand():
    # All four were liked. Today the second, one of the two on sleep, is not.
    answers = scored(table(lambda _, k, ago: ago > 0 or k != 1, 10, 6, 4), 2, 5)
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
    expected = stats.ttest_1samp(changes, 0.003, alternative="greater").pvalue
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
    assert check(answers, DAY - dt.timedelta(8)).retrain
    assert check(answers, DAY, retrained=DAY - dt.timedelta(6)).reason == "cooling down: day 6 of 7"
    assert check(answers, DAY, retrained=DAY - dt.timedelta(8)).reason == "tastes are steady"
    again = table(lambda _, __, ago: not 1 < ago <= 9)
    assert check(again, DAY, retrained=DAY - dt.timedelta(8)).retrain
    assert not check(
        again, DAY, retrained=DAY - dt.timedelta(8), rules=Rules(cool_down_days=9)
    ).retrain


def test_a_change_stays_in_view_while_retraining_loses():
    luck, verdicts = np.random.default_rng(0).random((100, 5, 40)), [None]
    answers = table(lambda *at: bool(luck[at] < (0.9 if at[2] > 19 else 0.5)), days=40)
    for ago in range(18, -1, -1):
        verdict = check(answers, day := DAY - dt.timedelta(ago), previous=verdicts[-1])
        verdicts.append(replace(verdict, challenged=day) if verdict.retrain else verdict)
    assert all(it.shows("error") for it in verdicts[1:])
    assert [n for n, it in enumerate(verdicts[1:]) if it.retrain] == [0, 7, 14]
    assert verdicts[-1].reason.endswith("retraining lost; cooling down: day 4 of 7")
    assert check(answers, DAY).reason == "tastes are steady"
    promoted = DAY - dt.timedelta(10)
    assert (
        check(answers, DAY, retrained=promoted, previous=verdicts[-2]).reason == "tastes are steady"
    )


def test_showing_more_of_what_is_disliked_is_no_change_of_taste():
    def likes(_, kind, ago):
        return None if ago < 4 and kind in (0, 1, 2) else kind < 4

    assert check(table(likes, kinds=8), DAY).reason == "tastes are steady"


def test_showing_again_only_what_was_liked_by_luck_is_no_change_of_taste():
    """Everyone likes everything half of the time. From three days ago a feed drops the refused."""
    luck = np.random.default_rng(0).random((400, 8, 21)) < 0.5

    def likes(person, kind, ago):
        return bool(luck[person, kind, ago]) if ago > 2 or luck[person, kind, 3:5].all() else None

    assert check(table(likes, 400, 6, 8), DAY).reason == "tastes are steady"


def test_other_people_answering_is_no_change_of_taste():
    slips = np.random.default_rng(0).random((400, 5, 20))

    def likes(person, kind, ago):
        careless = person % 2
        return bool(slips[person, kind, ago] > 0.4 * careless) if careless or ago > 2 else None

    assert check(table(likes, 400), DAY).reason == "tastes are steady"


def test_cards_of_one_type_on_one_measure_are_one_kind():
    cards = (
        "summary:standout measure:steps direction:higher day:monday",
        "summary:standout measure:steps direction:lower",
        "summary:standout measure:mood direction:lower",
        "summary:record measure:steps direction:higher",
    )
    kinds = [kind_of(positions_of(it.split())) for it in cards]
    assert [kinds.index(it) for it in kinds] == [0, 0, 2, 3]


@pytest.mark.parametrize(
    ("case", "share", "fires"),
    [
        ("steady", 0, False),
        ("random feed", 1, False),
        ("narrow feed", 1, False),
        ("careless stay", 1, False),
        ("very active", 0.02, False),
        ("own shifts", 0.5, True),
        ("one shift", 0.5, True),
    ],
)
def test_simulated_readers(case, share, fires):
    answers = simulated(case, share)
    days = [FIRST_DAY + dt.timedelta(CHANGE + n) for n in range(-1, 3)]
    verdicts = [check(answers, day).retrain for day in days]
    assert (any(verdicts[:2]), any(verdicts[2:])) == (False, fires)
