"""The shipped model behind the feed that a server gives."""

import numpy as np
import pytest

from tendsto.catalog import positions_of
from tendsto.feed import Memory, Offer, Told, schedule
from tendsto.preference import Item
from tests.support.feed_readers import FEW_LIVES, Newsstand, life
from tests.support.feed_tastes import READERS, broken, tally

TODAY = 740_001
MEASURES = {
    "activity": ("steps", "active_minutes", "distance"),
    "sleep": ("sleep_duration", "bedtime", "sleep_latency"),
    "heart": ("resting_heart_rate", "hrv", "hrv"),
}
TYPES = "standout", "record", "review", "streak"


@pytest.fixture(scope="module")
def stands(model):
    return [Newsstand(life(seed), model) for seed in FEW_LIVES]


def test_who_likes_one_topic_reads_mostly_that_and_no_less_of_it(model, stands):
    reader = READERS["Likes one topic"]
    shown, wanted = tally(stands, *reader)
    assert wanted / shown > 0.7
    assert wanted >= tally(stands, *reader, answering=0)[1]
    faulty = [Newsstand(it.stocks, broken(model)) for it in stands]
    shown, wanted = tally(faulty, *reader)
    assert wanted / shown < 0.5


@pytest.mark.parametrize(
    "reader", ["Likes everything", "Refuses all for three mornings, then likes all"]
)
def test_a_feed_stays_full(stands, reader):
    own, twin = (tally(stands, *READERS[reader], answering)[0] for answering in (1, 0))
    assert own > 0.85 * twin


def test_a_new_taste_is_followed(stands):
    reader = READERS["Takes to another topic on day 29"]
    (shown, wanted), (all_shown, all_wanted) = (tally(stands, *reader, it) for it in (1, 0))
    assert wanted / shown > 1.5 * all_wanted / all_shown
    assert wanted > 0.9 * all_wanted


def _cards(model, *cards):
    """Each is a topic, which of its measures, and a type."""
    names = [
        ["kind:description", f"topic:{topic}", f"measure:{MEASURES[topic][k]}", f"summary:{type}"]
        for topic, k, type in cards
    ]
    return model.embed([Item(positions_of(it)) for it in names])


def _feed_after_refusing(model, refused, offered):
    head, items = model.new_head(), _cards(model, *offered)
    newcomer = head.chances(items)
    head.learn(_cards(model, *refused), False, TODAY - 1)
    offers = [Offer(str(k), Told(k, k, k), 0.7, 0, False, False, None) for k in range(len(items))]
    return schedule(offers, items, head, newcomer, Memory(), TODAY, 3).positions


@pytest.mark.parametrize(("topic", "other"), [*zip(MEASURES, np.roll([*MEASURES], 1), strict=True)])
def test_two_refusals_in_a_topic_take_it_out_of_the_next_feed(model, topic, other):
    refused = (topic, 0, "standout"), (topic, 1, "review")
    assert _feed_after_refusing(model, refused, [(topic, 2, "record"), (other, 0, "record")]) == [1]


@pytest.mark.parametrize(("type", "other"), [*zip(TYPES, np.roll(TYPES, 1), strict=True)])
def test_two_refusals_of_a_type_put_it_last(model, type, other):
    refused = ("activity", 0, type), ("sleep", 0, type)
    assert _feed_after_refusing(model, refused, [("heart", 0, type), ("heart", 1, other)])[0] == 1
