from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest

from tendsto.annotation import exemplars
from tendsto.errors import ErasedError, InputError, LimitError, NotFoundError
from tendsto.simulation import Link, Person
from tendsto_engine.people import activities
from tendsto_engine.people.activities import (
    MAX_BAGS,
    OPEN_QUESTIONS,
    Annotation,
    Bag,
    forget_activity,
    guess_activities,
    questions_of,
    take_annotations,
)
from tendsto_engine.people.ingest import ingest
from tendsto_engine.people.observations import Observation, observe
from tendsto_engine.people.privacy import erase, export

DAY = date(2026, 6, 1)
STRIDES = {"walk": 1.8, "run": 2.9, "bike": 1.1}


class Phone:
    def __init__(self, engine):
        self.engine, self._noise = engine, np.random.default_rng(0)

    def bag(self, id_, activity, day=DAY, **options):
        hz = STRIDES[activity]
        swing = hz * np.sin(2 * np.pi * hz * np.arange(250) / 25)[:, None]
        samples = swing + self._noise.normal(0, 0.3, (250, 3))
        return Bag(id_, "ana", {"gyroscope": samples.tolist()}, 25, day, **options)

    def send(self, *bag, **options):
        return guess_activities(self.engine, [self.bag(*bag, **options)])[0]

    def answer(self, id_, label):
        return take_annotations(self.engine, [Annotation(id_, "ana", label)])

    def teach(self):
        for activity in ("walk", "run"):
            self.send(activity, activity, DAY - timedelta(1))
            self.answer(activity, activity)

    def events(self):
        rows = export(self.engine, "ana")["observations"]
        return {it["measure"].removeprefix("event:") for it in rows if it["date"] == DAY}


@pytest.fixture
def phone(engine):
    return Phone(engine)


def test_on_days_you_cycle_you_fall_asleep_sooner(engine, phone, feed):
    habit = Link("sleep_latency", -1.2, "bike", lag=1)
    recipe = Person(days=140, measures=("sleep_latency",), events={"bike": 0.3}, effects=(habit,))
    truth = recipe.simulate(0, "ana")
    ingest(engine, [replace(truth, events=(), occurred=truth.occurred[:0])])
    assert "event" not in {it["kind"] for it in feed("ana")["insights"]}

    questions = 0
    for day, cycled in enumerate(truth.occurred[0]):
        for activity, word in [("walk", "Walking"), ("bike", "Cycling")][: 1 + int(cycled)]:
            guess = phone.send(f"{activity}-{day}", activity, truth.date_of(day))
            if guess.ask:
                questions += phone.answer(guess.id, word)

    [found] = [it for it in feed("ana")["insights"] if it["kind"] == "event"]
    assert (found["driver"], found["direction"]) == ("bike", "lower")
    assert "less to fall asleep on the night after a day when you cycle" in found["text"]
    assert 2 <= questions <= 5


def test_an_answer_corrects_the_event_of_a_sure_guess(engine, phone):
    phone.teach()
    guess = phone.send("a", "run")
    assert (guess.label, guess.sure, guess.ask) == ("run", True, False)
    assert [it.label for it in guess.ranking] == ["run", "walk"]
    phone.send("b", "run")
    assert phone.events() == {"run"}

    assert [phone.answer("a", word) for word in ("Hiking", "hike")] == [1, 0]
    assert phone.events() == {"run", "hike"}  # The other bag still says so.
    phone.answer("b", None)
    assert phone.events() == {"hike"}
    assert questions_of(engine, "ana").labels == ("hike", "run", "walk")

    phone.answer("a", None)
    assert (phone.send("a", "run"), phone.events()) == (guess, set())
    forget_activity(engine, "ana", "Jogging")
    assert questions_of(engine, "ana").labels == ("walk",)


@pytest.mark.parametrize("logged_first", [True, False])
def test_a_correction_spares_an_event_that_the_app_sent(engine, phone, logged_first):
    phone.teach()
    steps = [
        lambda: phone.send("a", "run"),
        lambda: observe(engine, [Observation("ana", DAY, "event:run", 1)]),
    ]
    for step in reversed(steps) if logged_first else steps:
        step()
    phone.answer("a", "hike")
    assert phone.events() == {"run", "hike"}


def test_an_answer_can_be_taken_back_when_there_is_room_for_no_more_labels(phone, monkeypatch):
    monkeypatch.setattr(exemplars, "MAX_LABELS", 2)
    phone.teach()
    phone.send("a", "run")
    assert [phone.answer("a", label) for label in ("run", None)] == [1, 1]
    assert phone.events() == set()


def test_questions_and_bags_are_bounded(engine, phone, monkeypatch):
    monkeypatch.setattr(activities, "KEPT_BAGS", 5)
    assert not phone.send("quiet", "walk", may_ask=False).ask
    with ThreadPoolExecutor(4) as pool:
        bags = [[phone.bag(str(k), "walk")] for k in range(12)]
        guesses = [it for [it] in pool.map(guess_activities, [engine] * 12, bags)]
    asked = {guess.id for guess in guesses if guess.ask}
    assert {it.id for it in questions_of(engine, "ana").questions} == asked
    assert (len(asked), len(export(engine, "ana")["bags"])) == (OPEN_QUESTIONS, 5)
    assert phone.events() == set()
    with pytest.raises(NotFoundError, match=r"annotations\[0\]: id"):
        phone.answer("quiet", "walk")

    monkeypatch.setattr(activities, "_QUESTION_MICROSECONDS", 0)
    later = [phone.send(f"later-{k}", "walk", DAY - timedelta(k)).ask for k in range(12)]
    assert sum(later) == 10 - OPEN_QUESTIONS


def test_the_event_of_a_bag_that_has_gone_stays(phone, monkeypatch):
    monkeypatch.setattr(activities, "KEPT_BAGS", 2)
    phone.teach()
    for id_ in "abc":
        phone.send(id_, "run")
    for id_ in "bc":
        phone.answer(id_, None)
    assert phone.events() == {"run"}


def test_bad_input_stores_nothing(engine, phone):
    phone.teach()
    before, good = export(engine, "ana"), phone.bag("a", "run")
    for sensors, cause in [({"gyroscope": [1.0] * 100}, "channels"), ({}, "too short")]:
        with pytest.raises(InputError, match=rf"instances\[1\]: .*{cause}"):
            guess_activities(engine, [good, Bag("b", "ana", sensors, 25)])
    with pytest.raises(LimitError, match="100 bags"):
        guess_activities(engine, [good] * (MAX_BAGS + 1))
    an_hour = Bag("slow", "ana", {"pulse": [[60.0] * 3] * 60}, {"pulse": 1 / 60})
    with pytest.raises(LimitError, match="seconds times channels in a request: 1,004,400"):
        guess_activities(engine, [an_hour] * MAX_BAGS)
    with pytest.raises(InputError, match=r"annotations\[1\]: label"):
        take_annotations(engine, [Annotation("run", "ana", it) for it in ("bike", "x" * 65)])
    assert export(engine, "ana") == before

    erase(engine, "ana")
    with pytest.raises(ErasedError):
        guess_activities(engine, [good])
    assert questions_of(engine, "ana").labels == ()
