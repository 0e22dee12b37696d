"""The rules: how fast they are, and whether they are true."""

import os
import subprocess
import sys
import tempfile
from datetime import timedelta
from functools import partial
from pathlib import Path

import tendsto
from benchmarks.harness import best_seconds, publish
from tendsto.catalog import load_catalog
from tendsto.findings.days import usable_days
from tendsto.readers import read, to_table
from tendsto.simulation import MEASURES, simulate_people
from tendsto.summaries import summarize
from tests.summaries.checker import Checker
from tests.summaries.people import BETTER, GOALS, creature_of_habit
from tests.support.paths import SHARED


def everything(history, **options):
    return summarize(history, goals=GOALS, everything=True, **options).summaries


def speed():
    def milliseconds(job, people):
        job(people[0])
        return f"{best_seconds(lambda: list(map(job, people)), 3) / len(people) * 1e3:.2f}"

    rows = []
    for measures, days, count in (1, 175, 100), (10, 365, 30), (20, 3650, 2):
        people = list(simulate_people(count, days, measures=MEASURES[:measures]))
        jobs = everything, partial(summarize, goals=GOALS), partial(everything, generator="neural")
        rows.append([f"{measures} x {days:,}", *(milliseconds(job, people) for job in jobs)])
    header = ["Measures x days", "Every type, ms", "Digest, ms", "Every type, neural, ms"]
    publish("summaries-speed", header, rows)

    with tempfile.TemporaryDirectory() as scratch:
        one, many = Path(scratch, "one.csv"), Path(scratch, "many.parquet")
        to_table(simulate_people(1, 365, events=False)).write_csv(one)
        to_table(simulate_people(1000, 365, events=False)).write_parquet(many)
        command = [sys.executable, "-m", "tendsto_cli", "summaries", one]
        run = partial(subprocess.run, command, check=True, capture_output=True)
        started = best_seconds(run, 3, children_seconds)
        bulk = best_seconds(lambda: tendsto.summarize(many, top=None), 1)
    rows = [
        ["`tendsto summaries`, one person's year from CSV, with start-up", f"{started:.2f}"],
        ["`tendsto.summarize`, every type, 1,000 such people from Parquet", f"{bulk:.2f}"],
    ]
    publish("summaries-interfaces", ["Call", "CPU seconds"], rows)


def children_seconds():
    times = os.times()
    return times.children_user + times.children_system


def truth():
    """Every sentence, at each person's last day and every four weeks before it."""
    catalog, data = load_catalog(), SHARED / "data"
    groups = {
        "Simulated": simulate_people(50, 180, seed=11),
        "Simulated, with planted rules": (creature_of_habit(seed, 200) for seed in range(100, 120)),
        "LifeSnaps": read(data / "lifesnaps" / "daily.csv").histories(),
        "Fitbit": read(sorted((data / "fitbit").glob("*.csv"))).histories(),
    }
    rows = []
    for label, people in groups.items():
        count = told = sentences = untrue = 0
        for history in people:
            count, told = count + 1, told + bool(summarize(history).summaries)
            for back in range(0, history.days, 28):
                as_of = history.end - timedelta(back)
                days = usable_days(history, catalog, as_of)
                checker = Checker(days, catalog, as_of=as_of, goals=BETTER)
                said = everything(history, as_of=as_of)
                sentences += len(said)
                wrong = [it.text for it in said if not checker.holds(it.text)]
                untrue += len(wrong)
                sys.stdout.writelines(f"{history.user_id}, {as_of}: {it}\n" for it in wrong)
        rows.append([label, count, told, f"{sentences:,}", untrue])
    header = ["People", "Count", "With a digest", "Sentences", "Contradict the data"]
    publish("summaries-truth", header, rows)
