import datetime as dt

import numpy as np
import pytest

from tendsto.simulation import simulate_people
from tendsto.simulation.taste import Taste
from tendsto_engine.operations.upkeep import mine_shard
from tendsto_engine.people.ingest import ingest
from tests.support.feeds import answer_feeds


@pytest.fixture(scope="session")
def populate():
    """Adds people who have read their feeds for the last `days` days, and like sleep."""

    def add(engine, people, days=0):
        today = dt.datetime.now(dt.UTC).date()
        ingest(engine, simulate_people(people, 90, end=today - dt.timedelta(1)))
        if days:
            mine_shard(engine)
            tastes = {f"person-{n + 1}": Taste(("topic:sleep",)) for n in range(people)}
            dates = [today - dt.timedelta(ago) for ago in reversed(range(days))]
            answer_feeds(engine, tastes, dates, np.random.default_rng(0))
        return today

    return add
