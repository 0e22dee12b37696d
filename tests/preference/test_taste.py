import numpy as np
import pytest

from tendsto.catalog import SLOTS
from tendsto.errors import InputError
from tendsto.preference import Item
from tendsto.simulation.taste import Taste, simulate_visits


def test_an_aversion_overrules_an_interest():
    taste, sleep = Taste(("topic:sleep",), ("kind:event",)), SLOTS["topic:sleep"]
    assert taste.wants([sleep])
    assert not taste.wants([sleep, SLOTS["kind:event"]])


def test_one_answer_in_ten_is_flipped():
    taste, rng = Taste(("topic:sleep",)), np.random.default_rng(0)
    assert np.mean([taste.likes([], rng) for _ in range(4000)]) == pytest.approx(0.1, abs=0.015)


def test_drawn_interests_are_new_and_have_something_to_read():
    counts, rng = {"activity": 10, "sleep": 10, "body": 1}, np.random.default_rng(0)
    items = [Item((SLOTS[f"topic:{it}"],)) for it, count in counts.items() for _ in range(count)]
    taste = Taste.draw(items, rng, 9, groups=["topic"], shares=(0.1, 1), unlike=["topic:sleep"])
    assert taste.interests == ("topic:activity",)


def test_visits_rest_what_was_shown(model, items):
    visits = simulate_visits(model, items, [Taste(("topic:sleep",))] * 4, np.random.default_rng(0))
    assert len({position for visit in visits for position in visit.shown}) == 20


def test_an_unknown_slot_is_named():
    with pytest.raises(InputError, match="topic:slep"):
        Taste(("context:weekend+topic:slep",))
