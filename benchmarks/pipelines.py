"""What `daily` costs, what that means for millions of people, and promotion under load."""

import datetime as dt
import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psycopg
import redis

from benchmarks.harness import publish, run_parts
from tendsto.simulation import simulate_people
from tendsto.simulation.taste import Taste
from tendsto_engine import Engine, Settings
from tendsto_engine.operations import upkeep
from tendsto_engine.people.ingest import ingest
from tendsto_engine.people.observations import Observation, observe
from tests.support.feeds import another_preference, answer_feeds, under_load
from tests.support.processes import Server, cluster_stores, wait_until

LAST_DAY = dt.date(2026, 6, 30)


def _daily(settings):
    """The CPU seconds of `tendsto run daily`, and the peak megabytes of its largest step."""
    command = [sys.executable, "-m", "tendsto_cli", "run", "daily"]
    with subprocess.Popen(command, env=settings.environment()) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError("the pipeline failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def _populate(settings, people):
    with Engine(settings) as engine:
        ingest(engine, simulate_people(people, 365, end=LAST_DAY))


def scale():
    rows, costs = [], {}

    def measure(settings, people, new):
        costs[people, new], megabytes = _daily(settings)
        rows.append([f"{people:,}", f"{new:,}", f"{costs[people, new]:.1f}", f"{megabytes:.0f}"])

    for people in (2_000, 20_000):
        with tempfile.TemporaryDirectory() as home:
            _populate(settings := Settings(home=Path(home)), people)
            measure(settings, people, people)
            if people == 20_000:
                day, changed = LAST_DAY + dt.timedelta(1), range(1, people, 100)
                with Engine(settings) as engine:
                    observe(
                        engine, [Observation(f"person-{n}", day, "steps", 9e3) for n in changed]
                    )
                measure(settings, people, len(changed))
                measure(settings, people, 0)
    for row, cost in zip(rows, costs.values(), strict=True):
        row.insert(3, f"{cost / costs[2_000, 2_000]:.2f}")
    header = [
        "People",
        "With new data",
        "CPU seconds",
        "Against the first row",
        "Peak MB of a step",
    ]
    publish("pipelines-scale", header, rows)


def sizing(people=1_000, readers=200, days=10):
    """On PostgreSQL and Redis. The CPU time is the pipeline's own, without the stores'."""
    with tempfile.TemporaryDirectory() as home, cluster_stores() as (postgres, online):
        urls = {"database_url": postgres.new_database(), "redis_url": online.new_database()}
        _populate(settings := Settings(home=Path(home), **urls), people)
        with Engine(settings) as engine, redis.Redis.from_url(settings.redis_url) as client:
            upkeep.mine_shard(engine, 0, 100)  # Opens Feast and loads the kernels.
            memory = -client.info("memory")["used_memory"]
            mined, mining = _timed(lambda: upkeep.mine_shard(engine).people)
            memory += client.info("memory")["used_memory"]
            tastes = {f"person-{n + 1}": Taste(("topic:sleep",)) for n in range(readers)}
            dates = [LAST_DAY + dt.timedelta(n) for n in range(days)]
            answer_feeds(engine, tastes, dates, np.random.default_rng(0))
            engine.models.adopt("preference", another_preference(Path(home, "other")))
            upkeep.teach_shard(engine, 0, 100)
            taught, teaching = _timed(lambda: upkeep.teach_shard(engine).people)
        with psycopg.connect(settings.database_url, autocommit=True) as connection:
            connection.execute("VACUUM FULL")
            size = {
                table: connection.execute("SELECT pg_total_relation_size(%s)", [table]).fetchone()[
                    0
                ]
                for table in ("series", "insight_history", "shown", "feedback", "heads")
            }
    kept, answers = settings.retention_days, readers * days * 5
    seconds = {
        "Mining, when everyone has new data": mining / mined,
        "Heads after a promotion, at 50 answers each": teaching / taught,
    }
    stored = {
        "Redis": memory / mined,
        "PostgreSQL: a year of 10 measures and 3 events": size["series"] / people,
        "PostgreSQL: a head": size["heads"] / readers / 2,
        "PostgreSQL: a year of answers, at one a day": size["feedback"] / answers * 365,
        f"PostgreSQL: {kept} days of shown lists": size["shown"] / readers / days * kept,
        f"Feast's history: {kept} days of daily mining": size["insight_history"] / people * kept,
    }
    crowds = (10**6, 10**7)
    rows = [
        [what, f"{cost * 1e3:.1f} ms", *(f"{cost * n / 3600:.1f} core-hours" for n in crowds)]
        for what, cost in seconds.items()
    ]
    at_once = (math.ceil(mining / mined * n / 3600) for n in crowds)
    rows.append(["Shards at once, to mine within an hour", "", *at_once])
    rows += [
        [what, f"{cost / 1e3:,.0f} kB", *(f"{cost * n / 1e9:,.0f} GB" for n in crowds)]
        for what, cost in stored.items()
    ]
    publish("pipelines-sizing", ["", "A person", "1 million", "10 million"], rows)
    saved = stored[f"Feast's history: {kept} days of daily mining"] * (1 - 7 / kept)
    on_disk = sum(stored.values()) - stored["Redis"]
    capacities = {
        "Redis, 3 GiB": 3 * 2**30 / stored["Redis"],
        "PostgreSQL, 100 GiB": 50 * 2**30 / on_disk,
        "The same with `TENDSTO_RETENTION_DAYS=7`": 50 * 2**30 / (on_disk - saved),
    }
    rows = [[store, f"{round(count, -3):,.0f}"] for store, count in capacities.items()]
    publish("pipelines-capacity", ["Bundled store", "People"], rows)


def _timed(job):
    start = time.process_time()
    return job(), time.process_time() - start


def promotion(people=200, rounds=5):
    with tempfile.TemporaryDirectory() as home:
        _populate(settings := Settings(home=Path(home)), people)
        with Engine(settings) as engine:
            upkeep.mine_shard(engine)
            tastes = {f"person-{n + 1}": Taste(("topic:sleep",)) for n in range(people)}
            dates = [LAST_DAY + dt.timedelta(n) for n in range(3)]
            answer_feeds(engine, tastes, dates, np.random.default_rng(0))
            registry = engine.models.registry
            with Server(settings, "--workers", "2") as server:
                with under_load(server, list(tastes), clients=8) as seen:

                    def served(version):
                        enough = seen()[version] + 2 * people
                        wait_until(lambda: seen()[version] > enough)

                    for turn in range(rounds):
                        folder = another_preference(Path(home, "other"), 0.1 * (turn + 1))
                        served(engine.models.adopt("preference", folder))
                        served(registry.roll_back("preference"))
                counts = seen()
    row = [rounds, rounds, f"{counts.total():,}", counts["failed"]]
    publish("models-promotion", ["Promotions", "Rollbacks", "Requests", "Failed"], [row])


if __name__ == "__main__":
    run_parts(scale, sizing, promotion)
