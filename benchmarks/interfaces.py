"""What a user waits for: each feature through Python, the command and HTTP, small and large."""

import itertools
import os
import subprocess
import sys
import tempfile
import time
from datetime import timedelta
from functools import partial
from pathlib import Path

import msgspec
import numpy as np

import tendsto
from benchmarks.harness import best_seconds, publish, run_parts
from tendsto.readers import read, to_table
from tendsto.simulation import MEASURES, simulate_people
from tendsto.tagging import QUICK, Example, Tagger, sample_advice
from tendsto_engine import Engine, Settings
from tendsto_engine.people.ingest import ingest
from tendsto_engine.people.privacy import export
from tendsto_engine.people.profiles import ProfileChange, change_profile
from tests.support.processes import Process, Server, free_port

SEED = 41  # Used for nothing else.
COMMAND = [sys.executable, "-m", "tendsto_cli"]


def waited(job, repeats=3):
    """Wall time, after one run that warms it up."""
    job()
    seconds = best_seconds(job, repeats, time.perf_counter)
    return f"{seconds:.2f} s" if seconds >= 0.2 else f"{seconds * 1e3:.1f} ms"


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
            "`tendsto.summarize`": tendsto.summarize,
            "`tendsto summaries`": command("summaries"),
            "`tendsto ingest`, new home": command("ingest"),
        }
        rows = [
            [name, *(waited(partial(job, it), 1) for it in paths)] for name, job in jobs.items()
        ]
    publish("interfaces-files", ["From CSV", *inputs], rows)


def http():
    rng, numbers = np.random.default_rng(SEED), itertools.count()
    with tempfile.TemporaryDirectory() as home:
        settings = Settings(home=Path(home))
        with Engine(settings) as engine:
            ingest(engine, people := list(simulate_people(200, 365, seed=SEED)))
            for it in people:
                change_profile(engine, ProfileChange(it.user_id, reviewers=("coach",)))
            year = msgspec.to_builtins(export(engine, "person-1")["observations"])
            examples = [Example(it.text, it.labels) for it in sample_advice()]
            Tagger.fit(examples, QUICK).save(Path(home, "tagger"))
            engine.models.adopt("tagger", Path(home, "tagger"))
        with Server(settings) as server:
            token, coach = server.token(), server.token("reviewer", "coach")
            liked = server.predict("insights", user_id="person-1")["insights"][0]["id"]

            def post(path, body, token=token):
                server.post(path, body, token).raise_for_status()

            def model(name, instance, **options):
                def ask(count):
                    instances = [instance(f"person-{k + 1}") for k in range(count)]
                    post(f"/v1/models/{name}:predict", {"instances": instances}, **options)

                return ask

            def upload(count):
                user_id = f"new-{next(numbers)}"
                post(
                    "/v1/observations",
                    {"observations": [it | {"user_id": user_id} for it in year[:count]]},
                )
                return user_id

            def answer(count):
                given = {"user_id": "person-1", "insight_id": liked, "liked": True}
                post(
                    "/v1/feedback",
                    {"feedback": [given | {"id": str(next(numbers))} for _ in range(count)]},
                )

            histograms = dict(zip("ab", rng.poisson(2, (2, 100)).tolist(), strict=True))
            sensors = {"accelerometer": rng.normal(size=(500, 3)).round(3).tolist()}
            days = (str(people[0].end - timedelta(k)) for k in itertools.count(40, -1))
            jobs = {
                "`/v1/observations`": (upload, 1, len(year)),
                "The same, then that person's first feed": (
                    lambda n: server.predict("insights", token, user_id=upload(n)),
                    1,
                    len(year),
                ),
                "`insights`": (model("insights", lambda it: {"user_id": it}), 1, 100),
                "`summaries`": (model("summaries", lambda it: {"user_id": it}), 1, 100),
                "`summaries`, neural": (
                    model("summaries", lambda it: {"user_id": it, "generator": "neural"}),
                    1,
                    10,
                ),
                "`significance`": (model("significance", lambda _: histograms), 1, 100),
                "`/v1/feedback`": (answer, 1, 100),
                "`reviews`, a new day of 200 people": (
                    model("reviews", lambda _: {"date": next(days)}, token=coach),
                    1,
                    None,
                ),
                "`annotator`, 10 s bags": (
                    model(
                        "annotator",
                        lambda it: {
                            "id": str(next(numbers)),
                            "user_id": it,
                            "sensors": sensors,
                            "rate_hz": 50,
                        },
                    ),
                    1,
                    100,
                ),
                "`tagger`, linear": (
                    model("tagger", lambda _: {"text": "A short walk after lunch"}),
                    1,
                    100,
                ),
                "`/v1/cards`": (lambda _: post("/v1/cards", {"user_id": "person-1"}), 1, None),
            }
            rows = [
                [
                    name,
                    waited(partial(job, one)),
                    *([f"{many:,}", waited(partial(job, many))] if many else ["", ""]),
                ]
                for name, (job, one, many) in jobs.items()
            ]
    publish("interfaces-http", ["", "One", "A batch of", "Takes"], rows)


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


if __name__ == "__main__":
    run_parts(files, http, demo)
