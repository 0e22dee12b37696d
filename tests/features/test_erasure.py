"""Erasure against the copies that PostgreSQL and Redis keep."""

import signal
import subprocess
import sys
from datetime import UTC, datetime

import pytest
import redis
import sqlalchemy as sa

from tendsto.errors import NotFoundError, UnavailableError
from tendsto.readers import to_table
from tendsto.simulation import simulate_people
from tendsto_engine import Engine, Settings
from tendsto_engine.feed.refresh import refresh
from tendsto_engine.people.ingest import ingest
from tendsto_engine.people.privacy import erase, export, finish_erasures
from tests.support.processes import Redis, run_here, wait_until

BOTH = ["person-1", "person-2"]
JOIN = f"""
import pandas as pd
from feast import FeatureStore
from tendsto_engine import Settings
keys = pd.DataFrame(dict(user_id={BOTH}, insight_id="x", event_timestamp=pd.Timestamp.utcnow()))
store = FeatureStore(repo_path=str(Settings.from_environment().home / "features"))
store.get_historical_features(keys, ["insight_history:state_vector"]).to_df()
"""


@pytest.fixture
def saving_redis(cluster, tmp_path):
    with Redis("--dir", tmp_path, "--rdbcompression", "no") as server:
        yield server


@pytest.fixture
def engine(cluster, saving_redis, tmp_path):
    urls = {"database_url": cluster[0].new_database(), "redis_url": saving_redis.new_database()}
    with Engine(Settings(home=tmp_path / "home", **urls)) as engine:
        ingest(engine, simulate_people(2))
        refresh(engine, BOTH)
        yield engine


def test_the_table_of_a_killed_join(engine):
    def query(text):
        with engine.records.writing() as connection:
            return connection.scalars(sa.text(text)).all()

    def tables():
        return query("SELECT tablename FROM pg_tables WHERE tablename LIKE 'feast_entity_df%'")

    with engine.records.writing() as connection:
        # The join cannot read the history, and so waits with its table made.
        join = subprocess.Popen([sys.executable, "-c", JOIN], env=engine.settings.environment())
        connection.exec_driver_sql("LOCK TABLE insight_history")
        try:
            [table] = wait_until(lambda: join.poll() or tables())
        finally:
            join.kill()
            join.wait()
    assert erase(engine, "person-1")
    assert query(f"SELECT user_id FROM {table}") == ["person-2"]

    for _ in range(2):
        engine.features.offline.forget_before(datetime.now(UTC))
    assert tables() == [table]  # For all that we know, its join is running.
    with engine.records.writing() as connection:
        connection.exec_driver_sql(f"COMMENT ON TABLE {table} IS '2026-01-01'")
    engine.features.offline.forget_before(datetime.now(UTC))
    assert tables() == []


def test_a_snapshot_is_written_again_and_an_older_one_is_noticed(engine, saving_redis, tmp_path):
    snapshot = tmp_path / "dump.rdb"
    erase(engine, "nobody")
    assert not snapshot.exists()
    with redis.Redis.from_url(engine.settings.redis_url) as client:
        client.save()
    older = snapshot.read_bytes()
    assert b"person-1" in older
    erase(engine, "person-1")
    wait_until(lambda: b"person-1" not in snapshot.read_bytes(), 20)

    saving_redis.stop(signal.SIGKILL)
    snapshot.write_bytes(older)
    saving_redis.start()
    wait_until(lambda: answers(engine))
    assert [*engine.features.online.read(BOTH)] == BOTH
    finish_erasures(engine)
    assert [*engine.features.online.read(BOTH)] == ["person-2"]
    wait_until(lambda: b"person-1" not in snapshot.read_bytes(), 20)


def test_an_erasure_while_redis_is_away_blocks_nothing(engine, saving_redis, tmp_path):
    with redis.Redis.from_url(engine.settings.redis_url) as client:
        client.save()
    saving_redis.stop()
    with pytest.raises(UnavailableError, match="records are erased"):
        erase(engine, "person-1")
    with pytest.raises(NotFoundError):
        export(engine, "person-1")
    assert engine.features.offline.user_ids() == {"person-2"}
    to_table(simulate_people(3, 30)).write_parquet(file := tmp_path / "days.parquet")
    assert run_here(engine.settings, "ingest", file).exit_code == 0
    assert run_here(engine.settings, "user", "export", "person-3").exit_code == 0
    assert "1 unfinished" in run_here(engine.settings, "status").stdout

    saving_redis.start()
    wait_until(lambda: answers(engine))
    Engine(engine.settings).close()
    assert engine.features.user_ids() == {"person-2"}


def answers(engine):
    try:
        engine.check()
    except UnavailableError:
        return False
    return True
