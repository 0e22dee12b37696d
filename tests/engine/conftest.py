import msgspec
import pytest

from tendsto.simulation import simulate_people
from tendsto_engine.feed.feeds import FeedRequest, build_feeds
from tendsto_engine.people.ingest import ingest


@pytest.fixture
def histories(engine):
    """`person-1` to `person-3`, ingested."""
    simulated = list(simulate_people(3, 365))
    ingest(engine, simulated)
    return simulated


@pytest.fixture
def feed(engine):
    def ask(user_id="person-1", **options):
        [line] = build_feeds(engine, [FeedRequest(user_id, **options)])
        return msgspec.json.decode(msgspec.json.encode(line))

    return ask
