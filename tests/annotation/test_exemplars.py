from collections import Counter

import numpy as np
import pytest

from tendsto.annotation import Annotator, BagSummary
from tendsto.annotation.exemplars import MAX_EXAMPLES, MAX_LABELS, Exemplar, remember
from tendsto.annotation.features import feature_count
from tendsto.annotation.summary import SensorSummary
from tendsto.errors import LimitError


def summary(number, sensors=("a",), channels=1):
    packed = np.full((2, feature_count(channels)), number, "<f4").tobytes()
    return BagSummary(dict.fromkeys(sensors, SensorSummary(channels, packed)))


def remembered(labels, seed=0):
    examples = []
    for number, label in enumerate(labels):
        examples = remember(examples, Exemplar(label, summary(number)), seed)
    return examples


def test_a_rare_label_outlasts_a_common_one():
    examples = remembered(["swim"] * 2 + ["walk"] * 300)
    assert Counter(example.label for example in examples) == {"swim": 2, "walk": MAX_EXAMPLES - 2}
    assert examples[-1].summary == summary(301)


def test_the_seed_decides_what_goes():
    labels = ["walk"] * 110
    assert remembered(labels, seed=1) == remembered(labels, seed=1) != remembered(labels, seed=2)


def test_labels_sensors_and_channels_are_limited():
    with pytest.raises(LimitError, match="labels for one person: 33"):
        remembered(map(str, range(MAX_LABELS + 1)))
    for sensors, channels, cause in (("bcdefghijklmnopq", 1, "sensors"), ("b", 64, "channels")):
        with pytest.raises(LimitError, match=f"{cause} for one person"):
            remember(remembered(["walk"]), Exemplar("walk", summary(0, sensors, channels)), 0)


def test_the_largest_state_and_summary_can_be_read_back():
    names = [chr(0x1F600 + number) * 64 for number in range(MAX_LABELS)]
    annotator = Annotator()
    for number in range(MAX_EXAMPLES + 5):
        largest = BagSummary.from_bytes(summary(number, names[:16], channels=4).to_bytes())
        annotator.learn(largest, names[number % MAX_LABELS])
    assert Annotator(state=annotator.to_bytes()).labels == tuple(names)
