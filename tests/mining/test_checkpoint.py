from dataclasses import replace
from datetime import timedelta

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tendsto.catalog import Calendar, load_catalog
from tendsto.feed import Reader, compose
from tendsto.findings import render
from tendsto.mining import Checkpoint, examine
from tendsto.population import Population
from tendsto.simulation import simulate_people

CATALOG = load_catalog()
PEOPLE = list(simulate_people(12, 300, seed=25))


def morning(history, earlier=None):
    today = history.end + timedelta(1)
    it = compose(history, CATALOG, today, Reader(CATALOG.calendar), earlier=earlier)
    cards = [render(finding, it.history, CATALOG, today) for finding in it.findings]
    return msgspec.json.encode(cards), it.checkpoint


def edited(history, how, rng):
    values, occurred = history.values.copy(), history.occurred.copy()
    row, day = rng.integers(len(values)), rng.integers(history.days)
    if how == "corrected":
        values[row, day] *= 1.5
    elif how == "deleted":
        values[row, day : day + 20] = np.nan
    elif how == "begun late":
        values[row, : day - 8] = np.nan
    elif how == "logged" and len(occurred):
        occurred[0, day] ^= True
    elif how == "stepped":
        values[row, day:] += 2 * np.nanstd(values[row])
    return replace(history, values=values, occurred=occurred)


EDITS = st.sampled_from([None, None, "corrected", "deleted", "begun late", "logged", "stepped"])


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.sampled_from(PEOPLE),
    st.integers(5, 280),
    st.lists(st.tuples(st.sampled_from([1, 1, 2, 7, 30, -9]), EDITS), min_size=2, max_size=6),
)
def test_going_on_from_a_checkpoint_gives_what_starting_from_nothing_does(whole, day, steps):
    rng, checkpoint = np.random.default_rng(day), None
    for days_on, how in steps:
        whole, day = edited(whole, how, rng), max(day + days_on, 3)
        history = whole.until(whole.date_of(day))
        resumed = morning(history, checkpoint)
        assert resumed == morning(history)
        checkpoint = msgspec.msgpack.decode(
            msgspec.msgpack.encode(resumed[1]), type=Checkpoint | None
        )


def test_a_change_of_level_is_found_and_undone_alike_week_by_week():
    whole, checkpoint, ended = PEOPLE[0], None, set()
    values = whole.values.copy()
    values[0, 120:170] += 4 * np.nanstd(values[0])
    for day in range(100, 220, 5):
        history = replace(whole, values=values).until(whole.date_of(day))
        it = examine(history, CATALOG, earlier=checkpoint)
        assert it.resumed is checkpoint
        assert it.searches.tolist() == examine(history, CATALOG).searches.tolist()
        checkpoint = it.checkpoint()
        ended |= {bool(it.searches[0]["ended"])} if it.searches[0]["kind"] else set()
    assert ended == {False, True}


@pytest.mark.parametrize(
    "other", [{"calendar": Calendar(("friday", "saturday"))}, {"population": Population()}]
)
def test_a_checkpoint_does_not_hold_under_other_terms(other):
    checkpoint = examine(PEOPLE[0], CATALOG).checkpoint()
    assert examine(PEOPLE[0], CATALOG, earlier=checkpoint).resumed is checkpoint
    assert examine(PEOPLE[0], CATALOG, earlier=checkpoint, **other).resumed is None


def test_a_measure_that_is_still_warming_up_is_replayed():
    """Its first values are cleaned together, so a later one changes what earlier looks saw."""
    values = PEOPLE[0].values.copy()
    values[0, :92] = np.nan
    whole = replace(PEOPLE[0], values=values)
    checkpoint = examine(whole.until(whole.date_of(100)), CATALOG).checkpoint()
    assert examine(whole.until(whole.date_of(104)), CATALOG, earlier=checkpoint).resumed is None
