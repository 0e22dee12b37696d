"""Through Python and the command."""

import itertools
import os
import subprocess
import sys
import tempfile
import time
from datetime import timedelta
from functools import partial
from pathlib import Path

import numpy as np

import tendsto
from benchmarks.harness import best_seconds, publish
from benchmarks.interfaces.timing import COMMAND, SEED, waited, written
from tendsto.readers import read, to_table
from tendsto.simulation import MEASURES, simulate_people
from tendsto.simulation.taste import Taste
from tendsto_engine import Engine, Settings
from tendsto_engine.people.ingest import ingest
from tests.support.feeds import another_preference, answer_feeds
from tests.support.processes import Process, free_port


def files():
    inputs = {
        "A person-year": simulate_people(1, 365, seed=SEED),
        "10 years, 20 measures": simulate_people(1, 3650, measures=MEASURES, seed=SEED),
        "100 people": simulate_people(100, 365, seed=SEED),
        "1,000 people": simulate_people(1000, 365, seed=SEED),
    }
    with tempfile.TemporaryDirectory() as folder:
        paths, homes = [Path(folder, f"{k}.csv") for k in range(len(inputs))], itertools.count()
        for path, people in zip(paths, inputs.values(), strict=True):
            to_table(people).write_csv(path)

        def command(*words):
            def run(path):
                environment = Settings(home=Path(folder, f"home-{next(homes)}")).environment()
                subprocess.run(
                    [*COMMAND, *words, path], env=environment, capture_output=True, check=True
                )

            return run

        jobs = {
            "`readers.read`": read,
            "`tendsto read`": command("read"),
            "`tendsto.insights`": tendsto.insights,
            "`tendsto insights`": command("insights"),
            "`tendsto insights --html`": command("insights", "--html", Path(folder, "out.html")),
            "`tendsto.ask`": partial(tendsto.ask, measure="sleep"),
            "`tendsto ask`": command("ask", "--measure", "sleep"),
            "`tendsto report`": command("report", "--html", Path(folder, "out.html")),
            "`tendsto experiment offers`": command("experiment", "offers", "--user", "person-1"),
            "`tendsto.summarize`": tendsto.summarize,
            "`tendsto summaries`": command("summaries"),
            "`tendsto ingest`, new home": command("ingest"),
        }
        rows = [
            [name, *(waited(partial(job, it), 1) for it in paths)] for name, job in jobs.items()
        ]
    publish("interfaces-files", ["From CSV", *inputs], rows)


def science(days=10):
    """A data scientist's commands, on people who have answered their feeds for some days."""
    sizes, columns = (50, 500), []
    for count in sizes:
        with tempfile.TemporaryDirectory() as home:
            settings, people = Settings(home=Path(home)), simulate_people(count, 120, seed=SEED)
            with Engine(settings) as engine:
                ingest(engine, people := list(people))
                tastes = {it.user_id: Taste(("topic:sleep",)) for it in people}
                dates = [people[0].end - timedelta(back) for back in range(days, 0, -1)]
                answer_feeds(engine, tastes, dates, np.random.default_rng(SEED))
            other, table = another_preference(Path(home, "other")), Path(home, "answers.parquet")
            jobs = {
                "models register": [other, "--model", "preference"],
                "models evaluate": ["preference", "2"],
                "models dataset": [table],
                "models likes": ["--by", "type"],
                "status": [],
            }
            run = partial(subprocess.run, env=settings.environment(), capture_output=True)
            columns.append({})
            for name, words in jobs.items():
                start, done = time.perf_counter(), run([*COMMAND, *name.split(), *words])
                if done.returncode and name != "status":  # Which says that `daily` has not run.
                    raise RuntimeError(done.stderr.decode())
                columns[-1][name] = written(time.perf_counter() - start)
    rows = [[f"`tendsto {name}`", *(it[name] for it in columns)] for name in columns[0]]
    publish("interfaces-science", ["", *(f"{it} people" for it in sizes)], rows)


def demo():
    class Demo(Process):
        def ready(self):
            return "#token=" in self.log

    def until_link(**environment):
        start, port = time.perf_counter(), free_port()
        with Demo([*COMMAND, "demo", "--port", port], port, env=os.environ | environment):
            return time.perf_counter() - start

    torch = best_seconds(
        lambda: subprocess.run([sys.executable, "-c", "import torch"], check=True),
        3,
        time.perf_counter,
    )
    with tempfile.TemporaryDirectory() as cache:
        runs = {
            name: until_link(NUMBA_CACHE_DIR=cache)
            for name in ("First run, compiling", "Later runs")
        }
    rows = [
        [name, f"{it:.1f} s", f"{torch:.2f} s", f"{it / torch:.0f}"] for name, it in runs.items()
    ]
    publish("interfaces-demo", ["`tendsto demo`", "To its link", "`import torch`", "Ratio"], rows)
