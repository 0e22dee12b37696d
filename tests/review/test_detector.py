import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tendsto.errors import InputError
from tendsto.review import Detector

# Eight values of mean 10 and deviation 1. Widened by 1 + 4/8, with a floor of 0.5, the spread is 2.
USUAL = [9.0, 11.0] * 4
ONE = Detector({"pulse": 0.5})


def read(*values, detector=ONE):
    return detector.read({"ana": np.array(values)[:, None]})


def test_evidence_by_hand():
    reading = read(*USUAL, 20)
    # 20 is 5 spreads up, 3 past the band, and 4.5 past the old maximum. The last 4 average 12.75.
    excess, record = np.log(4), np.log(5.5)
    assert reading.evidence[0] == pytest.approx([np.log1p(excess), record, 0, excess, 0], abs=1e-4)
    assert reading.alarm[0] == pytest.approx(2 * np.log1p(excess) + 2 * record, abs=1e-4)


def test_gaps_change_nothing():
    gappy = [value for usual in USUAL for value in (usual, np.nan)]
    assert read(*gappy, 20).evidence[0, :2] == pytest.approx(read(*USUAL, 20).evidence[0, :2])


def test_six_days_are_no_norm():
    assert read(*USUAL[:6], 99).alarm[0] == 0
    assert read(*USUAL[:7], 99).alarm[0] > 5


def test_an_old_glitch_does_not_hide_today():
    [standout] = read(*USUAL * 7, 100, *USUAL * 7, 20).norms.standouts(0, ("pulse",), 0)
    assert standout.deviation > 5


def test_a_habitual_spike_sets_no_record():
    first, second = read(*USUAL, 20, *USUAL, 20).norms.records[0, [-10, -1]]
    assert first > second == 0


values = st.integers(-1000, 1000).map(float) | st.just(np.nan)


@given(arrays(float, st.tuples(st.integers(0, 40), st.just(2)), elements=values))
def test_scores_are_probabilities_whatever_the_unit_or_sign(window):
    scores = Detector({"a": 1.0, "b": 1.0}).read({0: window}).scores
    assert 0 < scores[0] <= 1
    rescaled = Detector({"a": 8.0, "b": 8.0}).read({0: 64 - 8 * window}).scores
    assert rescaled == pytest.approx(scores, abs=1e-3)


def test_floors_come_from_the_typical_range():
    histories = [[[0, 5, np.nan], [top, 5, np.nan]] for top in (40, 50, 1e9)]
    assert Detector.fit(histories).floors == pytest.approx({"0": 1, "1": 1, "2": 1})


@pytest.mark.parametrize(
    ("histories", "cause"),
    [([], "no histories"), ([[[1]], [[1, 2]]], "steps, 1"), ([[[np.inf]]], "infinite")],
)
def test_bad_histories_are_refused(histories, cause):
    with pytest.raises(InputError, match=cause):
        Detector.fit(histories)


def test_a_saved_detector_keeps_its_weights_under_another_catalogue(tmp_path, catalog):
    saved = Detector({"gone": 1.0, "mood": 0.1}, {"record": 1.5, "mood:down": 3.0})
    saved.save(tmp_path / "model")
    window = {0: np.column_stack([[*USUAL, 20], [*USUAL, 0]])}
    assert Detector.load(tmp_path / "model").read(window).alarm == saved.read(window).alarm
    moved = Detector.load(tmp_path / "model", catalog)
    assert moved.channels == tuple(catalog.measures)
    assert moved.weights["mood:down"] == 3
