"""What `daily` costs, what that means for millions of people, and promotion under load."""

import datetime as dt
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.harness import publish, run_parts
from benchmarks.sizing import sizing, yesterday
from tendsto.simulation import simulate_people
from tendsto.simulation.taste import Taste
from tendsto_engine import Engine, Settings
from tendsto_engine.operations import upkeep
from tendsto_engine.people.ingest import ingest
from tendsto_engine.people.observations import observe
from tests.support.feeds import another_preference, answer_feeds, under_load
from tests.support.processes import Server, wait_until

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


def scale(few=500, many=5_000):
    runs, today = [], dt.datetime.now(dt.UTC).date()
    for people in (few, many):
        histories = list(simulate_people(people, 365, end=today - dt.timedelta(1)))
        with tempfile.TemporaryDirectory() as home:
            with Engine(settings := Settings(home=Path(home))) as engine:
                ingest(engine, [it.until(today - dt.timedelta(2)) for it in histories])
            runs.append((people, people, "A year", *_daily(settings)))
            if people == many:
                uploads = [own for it in histories if (own := yesterday(it, today))]
                with Engine(settings) as engine:
                    for start in range(0, len(uploads), 200):
                        observe(engine, [it for own in uploads[start:][:200] for it in own])
                runs.append((people, len(uploads), "A day", *_daily(settings)))
                runs.append((people, 0, "", *_daily(settings)))
    idle = runs[-1][3]
    rows = [
        [
            f"{people:,}",
            f"{new:,}",
            what,
            f"{seconds:.1f}",
            f"{(seconds - idle) / new * 1e3:.1f} ms" if new else "",
            f"{megabytes:.0f}",
        ]
        for people, new, what, seconds, megabytes in runs
    ]
    header = ["People", "With new data", "New", "CPU seconds", "A person", "Peak MB of a step"]
    publish("pipelines-scale", header, rows)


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
