import subprocess
import sys
from datetime import UTC, datetime, timedelta

import msgspec
import numpy as np
import pandas as pd
from feast import FeatureStore

from tendsto.mining import mine
from tendsto.simulation import simulate_people
from tendsto_engine import Settings
from tendsto_engine.feed.refresh import refresh
from tendsto_engine.people.ingest import ingest
from tendsto_features import offline


def refreshed(engine):
    [history] = simulate_people(1)
    ingest(engine, [history])
    return mine(history).insights[0], refresh(engine, ["person-1"]).rows["person-1"]


def test_the_plain_sdk_reads_the_named_views(engine):
    insight, _ = refreshed(engine)
    store = FeatureStore(repo_path=str(engine.home / "features"))
    names = [f"person_insights:{it}" for it in ("insight_ids", "state_vector", "histogram_a")]
    online = store.get_online_features(names, [{"user_id": "person-1"}]).to_dict()
    k = online["insight_ids"][0].index(insight.id)
    state = np.reshape(online["state_vector"], (-1, 220))[k]
    assert tuple(np.flatnonzero(state)) == insight.slots
    np.testing.assert_equal(np.reshape(online["histogram_a"], (-1, 100))[k], insight.a.histogram)

    keys = {"user_id": ["person-1"], "insight_id": insight.id, "event_timestamp": datetime.now(UTC)}
    joined = store.get_historical_features(pd.DataFrame(keys), ["insight_history:histogram_b"])
    assert list(joined.to_df()["histogram_b"][0]) == insight.b.histogram.tolist()


def test_a_write_from_a_slow_clock_still_counts(engine):
    _, row = refreshed(engine)
    engine.features.online.write(
        [msgspec.structs.replace(row, made_at=row.made_at - 10**9, note="new")]
    )
    assert engine.features.online.read(["person-1", "nobody"])["person-1"].note == "new"


def test_history_survives_merging_until_it_is_forgotten(engine, monkeypatch):
    monkeypatch.setattr(offline, "_SMALL_FILES", 3)
    insight, row = refreshed(engine)
    day = 86_400 * 10**6
    times = [row.made_at - back * day for back in range(1, 8)]
    for time in times:
        engine.features.offline.append([msgspec.structs.replace(row, made_at=time)])
    assert len(list(engine.home.rglob("small-*"))) < 3
    wanted = [("person-1", insight.id, time) for time in times]
    assert all(engine.features.as_they_were(wanted))
    engine.features.offline.forget_before(datetime.now(UTC) - timedelta(days=2.5))
    assert [*map(bool, engine.features.as_they_were(wanted))] == [True] * 2 + [False] * 5


def test_feast_opens_without_pytorch_or_typeguard_and_leaves_both_to_the_program(tmp_path):
    program = """
import os, sys
from tendsto_engine import Engine
with Engine() as engine:
    engine.check()
assert not {"torch", "TYPEGUARD_DISABLE"} & {*sys.modules, *os.environ}
import feast
assert "TypeCheckMemo" not in feast.Entity.__init__.__code__.co_names
assert feast.online_response.get_torch() is sys.modules["torch"]
"""
    environment = Settings(home=tmp_path).environment()
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)
