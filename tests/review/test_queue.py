import subprocess
import sys

import msgspec
import numpy as np
import pytest

from tendsto.errors import InputError
from tendsto.review import HOLD_STEPS, MEMORY, Judgement, ReviewQueue
from tests.support import machines

PULSE, SLEEP = [9, 0, 0], [0, -9, 0]


@pytest.fixture
def queue(detector):
    return ReviewQueue(detector)


def teach(queue, ward, fields, days=8):
    """Each day, one person's pulse and another's sleep stand out, and everyone sees both."""
    for day in range(days):
        one, other = "abcdefghijklmnop"[2 * day : 2 * day + 2]
        rows = {one: PULSE, other: SLEEP}
        windows = {name: window for name, window in ward(**rows).items() if name in rows}
        for reviewer, field in fields.items():
            own = ReviewQueue(queue.detector)
            own.replay(a for a in queue.answers() if a.case.reviewer == reviewer)
            picked = own.pick(reviewer, windows, step=day)
            queue.replay(own.answer(reviewer, {name: rows[name] == field for name in picked}))


def test_the_queue_is_as_long_as_there_is_something_unusual(queue, ward):
    assert queue.pick("coach", {}) == []
    assert queue.pick("coach", ward()) == []
    windows = ward(a=[6, 0, 0], b=[9, 9, 9], c=PULSE)
    assert queue.pick("coach", windows, step=5) == ["b", "c", "a"]
    assert queue.pick("coach", windows, n=2, step=5) == ["b", "c"]


def test_the_operators_scores_replace_the_detector(queue, ward):
    windows = ward(a=PULSE)
    scores = dict.fromkeys(windows, 0.0) | {"b": 0.6, "c": 1.0}
    assert queue.pick("coach", windows, scores=scores) == ["c", "b"]


def test_no_case_is_with_two_reviewers_at_once(queue, ward):
    windows = ward(a=[9, 9, 9], b=PULSE, c=[6, 0, 0])
    assert queue.pick("coach", windows, n=1) == ["a"]
    assert [case.entity for case in queue.cases("nurse", windows, held={"c"})] == ["b"]
    assert "b" not in queue.pick("coach", windows)


@pytest.mark.parametrize(
    ("relevant", "verdict", "passed_on"),
    [(True, None, []), (False, True, []), (False, False, []), (False, None, ["a"])],
)
def test_only_an_unjudged_case_passes_to_a_colleague(queue, ward, relevant, verdict, passed_on):
    queue.pick("coach", ward(a=PULSE), step=0)
    queue.answer("coach", {"a": relevant}, verdicts={"a": verdict})
    assert queue.pick("coach", ward(a=PULSE), step=0) == []
    assert queue.pick("nurse", ward(a=PULSE), step=0) == passed_on


def test_silence_is_no_verdict_and_no_expertise(queue, ward):
    [case] = queue.cases("coach", ward(a=PULSE))
    queue.pick("coach", ward())
    assert queue.answers() == [Judgement(case, relevant=False, verdict=None)]


def test_an_absent_reviewers_case_is_freed(queue, ward):
    queue.pick("coach", ward(a=PULSE), step=0)
    assert queue.pick("nurse", ward(a=PULSE), step=HOLD_STEPS - 1) == []
    assert queue.pick("nurse", ward(a=PULSE), step=HOLD_STEPS) == ["a"]


@pytest.mark.parametrize(("verdict", "next_day"), [(True, ["a"]), (None, ["a"]), (False, [])])
def test_a_claim_is_followed_up_unless_it_was_a_false_alarm(queue, ward, verdict, next_day):
    queue.pick("coach", ward(a=PULSE))
    queue.answer("coach", {"a": True}, verdicts={"a": verdict})
    assert queue.pick("coach", ward()) == next_day


def test_a_day_that_nobody_saw_comes_up_later(queue, ward):
    windows = ward()
    windows["a"][-3] = PULSE
    [case] = queue.cases("coach", windows, step=10)
    assert [(s.channel, s.step, s.value) for s in case.standouts] == [("pulse", 8, 9)]
    queue.answer("coach", {"a": False})
    assert queue.pick("coach", {"a": np.roll(windows["a"], -1, axis=0)}, step=11) == []


@pytest.mark.parametrize("size", [6, 12, 20, 1e6])
def test_a_case_from_an_earlier_day_always_shows_that_day(queue, ward, size):
    for ago in range(1, 30):
        window = ward()["a"]
        window[-1 - ago, 0] = size
        for case in queue.cases("coach", {"a": window}, step=0):
            assert [standout.step for standout in case.standouts] == [-ago]
    assert queue.pick("coach", {"a": np.roll(window, 28, axis=0)}, step=0) == ["a"]


def test_a_day_without_data_is_no_case(queue, ward):
    queue.pick("coach", ward(a=PULSE))
    queue.answer("coach", {"a": True})
    assert queue.pick("coach", ward(a=np.nan)) == []


def test_claims_on_ordinary_days_start_a_search(queue, ward):
    for windows in (ward(a=PULSE), ward()):
        assert queue.pick("coach", windows) == ["a"]
        queue.answer("coach", {"a": True})
    assert len(queue.pick("coach", ward())) == 4


def test_no_run_of_dismissals_hides_an_alarm(queue, ward):
    for _ in range(40):
        assert queue.pick("coach", ward(a=PULSE)) == ["a"]


def test_a_case_is_left_to_the_colleague_whose_field_it_is(queue, ward):
    teach(queue, ward, {"heart": PULSE, "night": SLEEP})
    windows = {name: ward(s=PULSE, t=SLEEP)[name] for name in "st"}

    def picked(reviewer, **colleagues):
        return [c.entity for c in queue.cases(reviewer, windows, step=99, colleagues=colleagues)]

    assert picked("night") == ["t", "s"]
    assert picked("night", heart={"a"}) == ["t", "s"]
    assert picked("night", heart={"s", "t"}) == ["t"]
    assert picked("heart") == ["s"]


def test_colleagues_who_came_yesterday_are_expected_today(queue, ward):
    teach(queue, ward, {"heart": PULSE, "night": SLEEP})
    for reviewer in ("heart", "night"):
        queue.pick(reviewer, ward(), step=500)
    assert queue.pick("night", ward(s=PULSE, t=SLEEP)) == ["t"]


def chances(queue, ward):
    cases = queue.cases("heart", ward(s=PULSE, t=SLEEP), n=20, step=9, colleagues={})
    return {case.entity: case.chance for case in cases}


def test_a_log_of_answers_rebuilds_the_reviewer(queue, ward):
    teach(queue, ward, {"heart": PULSE})
    rebuilt = ReviewQueue(queue.detector)
    log = msgspec.json.encode(queue.answers()[::-1])
    rebuilt.replay(msgspec.json.decode(log, type=list[Judgement]))
    assert chances(rebuilt, ward) == pytest.approx(chances(queue, ward), abs=1e-4)


def test_forgetting_is_the_same_as_never_having_the_answers(queue, ward):
    teach(queue, ward, {"heart": PULSE})
    before, never = chances(queue, ward), ReviewQueue(queue.detector)
    never.replay(answer for answer in queue.answers() if answer.case.entity != "a")
    queue.forget("a")
    assert queue.answers() == never.answers()
    assert chances(queue, ward) == chances(never, ward) != before


def test_old_answers_are_dropped(queue, ward):
    [case] = queue.cases("coach", ward(a=PULSE))
    queue.replay(
        Judgement(msgspec.structs.replace(case, entity=i, step=i)) for i in range(MEMORY + 5)
    )
    assert [answer.case.entity for answer in queue.answers()] == list(range(5, MEMORY + 5))
    assert queue.pick("coach", ward(b=PULSE)) == ["b"]


def test_an_answer_can_be_corrected(queue, ward):
    queue.pick("coach", ward(a=PULSE))
    queue.answer("coach", {"a": False})
    queue.answer("coach", {"a": np.True_}, verdicts={"a": True})
    assert [(answer.relevant, answer.verdict) for answer in queue.answers()] == [(True, True)]
    queue.pick("coach", {})
    with pytest.raises(InputError, match="not in the queue"):
        queue.answer("coach", {"a": False})


@pytest.mark.parametrize(
    ("reviewer", "relevant", "cause"),
    [
        ("coach", {"a": True, "b": True}, "'b' was not in the queue"),
        ("nurse", {"a": True}, "not in the queue of 'nurse'"),
        ("coach", {"a": "no"}, "True, False or None"),
    ],
)
def test_a_bad_answer_is_refused_whole(queue, ward, reviewer, relevant, cause):
    queue.pick("coach", ward(a=PULSE))
    with pytest.raises(InputError, match=cause):
        queue.answer(reviewer, relevant)
    assert queue.answers() == []


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"n": -1}, "whole number"),
        ({"scores": {}}, "needs a number"),
        ({"scores": {"a": 3}}, "probabilities"),
        ({"scores": {"a": np.nan}}, "probabilities"),
    ],
)
def test_a_bad_pick_is_refused(queue, ward, options, cause):
    with pytest.raises(InputError, match=cause):
        queue.pick("coach", {"a": ward()["a"]}, **options)


def test_the_default_needs_only_the_base_install():
    code = "import sys, tendsto.review; sys.exit(bool({'torch', 'sklearn'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_real_machines_give_a_precise_queue_with_more_news_than_asking_again(shared):
    cut = next(machines.cuts("tuning"))
    precision, _, found = machines.measure(machines.default, cut, 10)
    assert precision > 0.9
    assert found > machines.measure(machines.ask_again, cut, 10)[2]
