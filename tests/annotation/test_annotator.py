import subprocess
import sys
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pytest

from tendsto.annotation import Annotator, BagSummary, Guess
from tendsto.errors import InputError
from tests.support.motionsense import HELD_OUT, run_default, streams

DAY = date(2026, 6, 1)


@pytest.fixture
def taught(moving):
    annotator = Annotator(rate_hz=50, window_seconds=2, seed=0)
    for activity in ("walk", "run"):
        annotator.learn(moving(activity), activity)
    return annotator


def test_knowing_nothing_it_asks(moving):
    guess = Annotator(50).predict(moving("walk"))
    assert guess == Guess(ranking=(), sure=False, ask=True)
    assert (guess.label, guess.confidence) == (None, 0)


def test_one_bag_a_label_is_enough_and_a_sure_guess_changes_nothing(taught, moving):
    before = taught.to_bytes()
    guess = taught.predict(moving("run"))
    assert [label for label, _ in guess.ranking] == ["run", "walk"]
    assert (guess.sure, guess.ask) == (True, False)
    assert taught.to_bytes() == before


@pytest.mark.parametrize("known", [["walk"], ["walk", "run"]])
def test_a_new_activity_is_asked_about_and_then_known(moving, known):
    annotator = Annotator(50)
    for activity in known:
        annotator.learn(moving(activity), activity)
    bag = moving("bike")
    assert annotator.predict(bag).ask
    annotator.learn(bag, "bike")
    guess = annotator.predict(moving("bike"))
    assert (guess.label, guess.sure) == ("bike", True)


def test_two_labels_that_look_alike_are_asked_about(taught, moving):
    taught.learn(moving("walk"), "hike")
    guess = taught.predict(moving("walk"))
    assert guess.ask
    assert {label for label, _ in guess.ranking[:2]} == {"walk", "hike"}


def test_sensors_may_go_and_come(taught, moving):
    assert taught.predict({"gyroscope": moving("run")["gyroscope"]}).label == "run"
    assert taught.predict(moving("run") | {"light": np.ones(500)}).sure
    stranger = taught.predict({"light": np.ones(500)})
    assert stranger.ask
    assert stranger.confidence == pytest.approx(1 / 3, abs=1e-4)


def test_a_new_phone_with_other_rates_is_understood(taught, moving):
    bag = moving("walk", rate_hz=100) | {"gyroscope": moving("walk", rate_hz=40)["gyroscope"]}
    guess = taught.predict(BagSummary.of(bag, {"accelerometer": 100, "gyroscope": 40}))
    assert (guess.label, guess.sure) == ("walk", True)


def test_a_slow_sensor_tells_apart_what_moves_alike(moving):
    annotator = Annotator({"accelerometer": 50, "gyroscope": 50, "pulse": 1})
    generator = np.random.default_rng(0)

    def walking(pulse):
        return moving("walk") | {"pulse": generator.normal(pulse, 2, 10)}

    annotator.learn(walking(90), "walk")
    annotator.learn(walking(140), "hike")
    guesses = [annotator.predict(walking(pulse)).label for pulse in (95, 135) * 5]
    assert guesses == ["walk", "hike"] * 5


def test_units_make_no_difference(moving):
    bags = [moving(activity) for activity in ("walk", "run", "bike")]

    def confidence(unit):
        annotator = Annotator(50)
        walk, run, bike = (bag | {"gyroscope": bag["gyroscope"] * unit} for bag in bags)
        annotator.learn(walk, "walk")
        annotator.learn(run, "run")
        return annotator.predict(bike).confidence

    assert confidence(57.3) == pytest.approx(confidence(1), rel=1e-3)


def test_the_cap_holds_across_requests_and_days_out_of_order(moving):
    summary, state, asked = BagSummary.of(moving("walk"), 50), None, []
    evening = datetime(2026, 6, 1, 20, tzinfo=UTC)
    for day in (DAY, DAY + timedelta(1), evening, DAY, DAY + timedelta(1), DAY + timedelta(1)):
        annotator = Annotator(questions_per_day=2, state=state)
        guess = annotator.predict(summary, day=day)
        assert not guess.sure
        asked.append(guess.ask)
        state = annotator.to_bytes()
    assert asked == [True, True, True, False, True, False]


def test_the_cap_applies_by_default_and_a_withheld_question_is_not_counted(moving):
    annotator, summary = Annotator(), BagSummary.of(moving("walk"), 50)
    assert not annotator.predict(summary, day=DAY, may_ask=False).ask
    assert sum(annotator.predict(summary, day=DAY).ask for _ in range(30)) == 10


def test_dates_from_a_wrong_clock_neither_lift_the_cap_nor_pile_up(moving):
    annotator, summary = Annotator(questions_per_day=1), BagSummary.of(moving("walk"), 50)
    for ahead in range(100):
        annotator.predict(summary, day=date(2099, 1, 1) + timedelta(ahead))
    assert [annotator.predict(summary, day=DAY).ask for _ in range(2)] == [True, False]
    assert len(annotator.to_bytes()) < 250


def test_an_answer_in_a_later_request_teaches_the_same(taught, moving):
    bag = moving("bike")
    state, waiting = taught.to_bytes(), BagSummary.of(bag, 50).to_bytes()
    later = Annotator(rate_hz=50, state=state)
    later.learn(BagSummary.from_bytes(waiting), "bike")
    taught.learn(bag, "bike")
    assert later.to_bytes() == taught.to_bytes()
    assert later.predict(bag) == taught.predict(bag)


def test_a_second_answer_replaces_the_first_and_a_label_can_be_forgotten(taught, moving):
    before, bag = taught.to_bytes(), moving("bike")
    taught.learn(bag, "bkie")
    taught.learn(bag, "bike")
    assert taught.labels == ("bike", "run", "walk")
    assert taught.predict(bag).label == "bike"
    taught.forget("bike")
    assert taught.to_bytes() == before
    assert taught.predict(bag).label != "bike"


def test_a_refused_answer_leaves_the_state_whole(taught, moving):
    before = taught.to_bytes()
    for label in ("", " ", None, "a\nb", "a" * 65):
        with pytest.raises(InputError, match="label"):
            taught.learn(moving("walk"), label)
    for act in (taught.predict, lambda bag: taught.learn(bag, "walk")):
        with pytest.raises(InputError, match="'gyroscope' has 2 channels here and had 3"):
            act({"gyroscope": np.ones((500, 2))})
    assert taught.to_bytes() == before


@pytest.mark.parametrize(
    "settings",
    [
        {"window_seconds": 0.5},
        {"seed": -1},
        {"questions_per_day": -1},
        {"min_confidence": 90},
        {"state": b""},
        {"state": Annotator().to_bytes().replace(b"annotator/1", b"annotator/2")},
    ],
)
def test_bad_settings_are_refused_by_name(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        Annotator(**settings)


def test_the_default_needs_only_the_base_install():
    code = "import sys, tendsto.annotation; print({'sklearn', 'scipy', 'torch'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_it_is_right_on_real_people_with_few_questions(shared):
    steps = []
    for stream in streams(HELD_OUT, repeats=2):
        assert len(stream.start) == 6
        assert {item.trial for item in stream.start}.isdisjoint(item.trial for item in stream.bags)
        steps += run_default(stream)
    assert np.mean([step.right for step in steps]) >= 0.95
    assert np.mean([step.asked for step in steps]) <= 0.25
