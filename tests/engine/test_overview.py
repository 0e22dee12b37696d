"""What a person can choose in their settings, and what they are told once they have muted it."""

import json
from datetime import timedelta

import numpy as np
import pytest

from tendsto.catalog import Goal, OwnMeasure
from tendsto.history import History
from tendsto.simulation import Person
from tendsto_engine.feed.digests import DigestRequest, build_digests
from tendsto_engine.people.ingest import ingest
from tendsto_engine.people.overview import overview_of
from tendsto_engine.people.profiles import Profile, ProfileChange, change_profile

ALL_MUTED = "Everything that there is to say has been muted."


def test_every_measure_takes_a_goal_in_the_unit_that_the_page_asks_for(engine):
    own = {f"own:in_{it}": OwnMeasure(unit=it) for it in ("km", "cups", "min")}
    catalog = change_profile(engine, ProfileChange("ana", locale="en-US", measures=own)).localised(
        engine.catalog
    )
    middles = {
        name: 5 if it.own else round(sum(it.safe or it.plausible) / 2) + 1
        for name, it in catalog.measures.items()
    }
    values = np.array([[*middles.values()]], float).T
    day = Profile().today() - timedelta(1)
    ingest(engine, [History("ana", day, (*middles,), values, (), np.zeros((0, 1), bool))])
    choices = overview_of(engine, "ana").measures
    assert {it.name for it in choices} == middles.keys() - {"wear_time"}
    for it in (it for it in choices if it.style != "clock"):
        typed = catalog.language.scale(catalog.measures[it.name]).shown(middles[it.name])
        goal = Goal.parse(f"{it.name}>={typed:.4f}{it.unit}", catalog)
        assert goal.low == pytest.approx(middles[it.name], abs=0.01)


@pytest.mark.parametrize("events", [{}, {"walk": 0.5}])
@pytest.mark.parametrize("muted", ["steps", "topic:activity"])
def test_muting_the_only_measure_is_not_called_having_none(engine, feed, muted, events):
    def notes():
        [digest] = build_digests(engine, [DigestRequest("ana")])
        return feed("ana")["note"], json.loads(digest.line)["note"]

    change_profile(engine, ProfileChange("ana", muted=(muted,)))
    assert notes() == ("You have no measurements yet.",) * 2
    ingest(engine, [Person(days=30, measures=("steps",), events=events).simulate(0, "ana")])
    assert notes() == (ALL_MUTED, ALL_MUTED)
