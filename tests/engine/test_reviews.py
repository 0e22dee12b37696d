import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import msgspec
import numpy as np
import pytest

from tendsto.errors import InputError, LimitError, NotFoundError
from tendsto.review import HOLD_STEPS, ReviewQueue
from tendsto.simulation import simulate_people
from tendsto_engine import Engine
from tendsto_engine.feed.digests import DigestRequest, build_digests
from tendsto_engine.feed.refresh import read_history
from tendsto_engine.people.observations import Observation, ingest, observe
from tendsto_engine.people.profiles import ProfileChange, change_profile
from tendsto_engine.review import queues, reviews
from tendsto_engine.review.queue_lines import queue_cards, queue_line
from tendsto_engine.review.queues import build_queue
from tendsto_engine.review.reviews import Review, take_reviews, verdicts

DAY = date(2026, 6, 30)
EVE = DAY - timedelta(1)
ILL = {"person-1", "person-2", "person-3", "person-4"}


@pytest.fixture(autouse=True)
def ward(engine):
    """Six people with two reviewers. Four have had a racing heart for two days."""
    histories = list(simulate_people(6, 60, measures=("resting_heart_rate", "steps")))
    for history in histories:
        history.values[:, -8:] = np.nanmedian(history.values, axis=1, keepdims=True)
        if history.user_id in ILL:
            history.series("resting_heart_rate")[-2:] = 100, 110
    ingest(engine, histories)
    for history in histories:
        assign(engine, history.user_id, "coach", "nurse")


def assign(engine, user_id, *reviewers):
    change_profile(engine, ProfileChange(user_id, reviewers=reviewers))


def queue(engine, reviewer="coach", top=10, day=DAY):
    return queue_line(build_queue(engine, reviewer, top, day), engine.catalog)


def waiting(engine, *arguments, **options):
    return {case.user_id for case in queue(engine, *arguments, **options).cases}


def answer(engine, user_id, verdict=None, *, reviewer="coach", relevant=True, **options):
    return take_reviews(engine, [Review(user_id, DAY, relevant, verdict, reviewer)], **options)


def test_a_queue_says_what_stands_out_and_stays_the_same(engine):
    line = queue(engine)
    assert (line.people, {case.user_id for case in line.cases}) == (6, ILL)
    case = line.cases[0]
    [standout] = case.standouts
    assert (standout.measure, standout.value, case.days) == ("resting_heart_rate", 110, [EVE, DAY])
    assert standout.text.startswith("Resting heart rate: 110.0 bpm on 30 June 2026, usually ")
    assert queue(engine) == line

    card = queue_cards(build_queue(engine, "coach", date=DAY), engine.catalog)[0]
    assert [marked for *_, marked in card.timelines[0].points][-3:] == [False, True, True]
    assert queue(engine, day=date(2020, 1, 1)).cases == []
    assert waiting(engine) == ILL


def test_a_reviewer_sees_only_whom_they_are_assigned(engine):
    for stranger in ("coa", "COACH", "%", "UTC", 'coach","nurse'):
        assert (queue(engine, stranger).people, waiting(engine, stranger)) == (0, set())
    assert waiting(engine) == ILL
    answer(engine, "person-1", "illness")
    for user_id in ("person-1", "person-2"):
        assign(engine, user_id, "nurse")
    change_profile(engine, ProfileChange("person-3", muted=("resting_heart_rate",)))

    line = queue(engine)
    assert line.answered == []
    standouts = {case.user_id: len(case.standouts) for case in line.cases}
    assert standouts == {"person-3": 0, "person-4": 1}
    for user_id in ("person-1", "person-2", "person-5", "no one"):
        with pytest.raises(NotFoundError, match=r"^reviews\[0\]: this reviewer has no such case$"):
            answer(engine, user_id, "other")
    assert answer(engine, "person-1", "other", withdrawn_too=True) == 1

    assert waiting(engine, "nurse") == {"person-2"}
    assign(engine, "person-2", "coach", "nurse")
    assert "person-2" not in waiting(engine)


def test_a_value_that_was_deleted_leaves_the_case(engine):
    queue(engine)
    observe(engine, [Observation("person-1", DAY, "resting_heart_rate", None)])
    assert {it.user_id for it in queue(engine).cases if it.standouts} == ILL - {"person-1"}


def test_a_case_passes_on_when_declined_or_ignored_and_not_when_settled(engine, monkeypatch):
    assert (waiting(engine), waiting(engine, "nurse")) == (ILL, set())
    answer(engine, "person-1", relevant=False)
    answer(engine, "person-2", "false_alarm", relevant=False)
    assert waiting(engine, "nurse") == {"person-1"}
    assert answer(engine, "person-1", relevant=False) == 0

    later = reviews.today() + HOLD_STEPS
    monkeypatch.setattr(reviews, "today", lambda: later)
    assert waiting(engine, "nurse") == {"person-1", "person-3", "person-4"}
    assert waiting(engine) == set()
    for user_id in ("person-1", "person-3"):
        with pytest.raises(InputError, match="passed to a colleague"):
            answer(engine, user_id, "illness")


def test_two_workers_that_pick_alike_hold_each_case_once(engine, monkeypatch):
    cases, together, met = ReviewQueue.cases, threading.Barrier(2, timeout=60), set()

    def pick_together(self, reviewer, *arguments, **options):
        picks = cases(self, reviewer, *arguments, **options)
        if reviewer not in met:
            met.add(reviewer)
            together.wait()
        return picks

    monkeypatch.setattr(ReviewQueue, "cases", pick_together)
    with Engine(engine.settings) as other, ThreadPoolExecutor(2) as pool:
        first, second = pool.map(waiting, (engine, other), ("coach", "nurse"), (2, 2))
    assert (len(first), len(second), first | second) == (2, 2, ILL)


def test_a_claim_is_followed_up_and_left_to_whoever_made_it(engine):
    assert waiting(engine) == ILL
    for user_id in ILL:
        answer(engine, user_id, "illness" if user_id == "person-1" else "false_alarm")
    morrow = DAY + timedelta(1)
    observe(engine, [Observation(user_id, morrow, "resting_heart_rate", 66) for user_id in ILL])
    assert "person-1" not in waiting(engine, "nurse", day=morrow)
    assert queue(engine, day=morrow).cases[0].user_id == "person-1"


def test_confirmed_days_leave_the_mining_until_the_verdict_is_corrected(engine):
    def said():
        [digest] = build_digests(engine, [DigestRequest("person-1")])
        return msgspec.json.decode(digest.line)

    def last_days():
        return read_history(engine, "person-1")[1].series("resting_heart_rate")[-3:]

    before = said()
    queue(engine)
    for verdict in ("illness", "sensor_fault"):
        assert [answer(engine, "person-1", verdict) for _ in range(2)] == [1, 0]
        assert np.isnan(last_days()).tolist() == [False, True, True]
        assert said() != before
        assert [(it.case.entity, it.verdict) for it in verdicts(engine)] == [("person-1", True)]

    answer(engine, "person-1", "false_alarm")
    assert (last_days()[-1], said()) == (110, before)
    assert [it.verdict for it in verdicts(engine)] == [False]
    assert [it.verdict for it in queue(engine).answered] == ["false_alarm"]


def test_a_batch_is_taken_whole_or_not_at_all_and_limits_hold(engine, monkeypatch):
    queue(engine)
    batch = [Review(id_, DAY, True, "illness", "coach") for id_ in ("person-1", "person-6")]
    with pytest.raises(NotFoundError, match=r"reviews\[1\]"):
        take_reviews(engine, batch)
    assert verdicts(engine) == []
    with pytest.raises(InputError, match="date"):
        queue(engine, day=date.min)
    monkeypatch.setattr(queues, "MAX_PEOPLE", 5)
    with pytest.raises(LimitError, match="5 people"):
        queue(engine)
