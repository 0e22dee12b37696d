"""python -m benchmarks.serving [speed] [memory] [durability] [stalls] [ingest_memory]

Needs wrk. The simulated homes are kept under out/, since they take minutes to fill.
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.harness import publish, run_parts
from benchmarks.serving.peers import PLAIN_PEOPLE
from benchmarks.serving.stalls import ingest_memory, stalls
from tendsto.progress import progress
from tendsto.records import people, shown
from tendsto.simulation import simulate_people
from tendsto_engine import Engine, Settings
from tendsto_engine.feed.answers import Feedback, take_feedback
from tendsto_engine.feed.refresh import refresh
from tendsto_engine.people.ingest import ingest
from tendsto_serving.tokens import Caller, Tokens
from tests.support.durability import kill_under_load
from tests.support.paths import ROOT
from tests.support.processes import Process, Server, free_port

SECONDS = 8
CONNECTIONS = 32


class Load(NamedTuple):
    requests: int
    rate: float
    median: float
    p99: float


def home_of(count, days, **options):
    """People who have all been mined, and have each answered once, so that they have a head."""
    settings = Settings(home=ROOT / "out" / f"serving-{count}-{days}")
    with Engine(settings) as engine:
        with engine.records.writing() as connection:
            shown.forget_before(connection, 10**7)
            filled = people.find(connection, [f"person-{count}"])
        if not filled:
            ingest(engine, simulate_people(count, days, **options))
        with engine.records.reading() as connection:
            behind = people.out_of_date(connection, engine.recipe)
        for start in progress(range(0, len(behind), 200), "mining"):
            rows = refresh(engine, behind[start : start + 200]).rows.values()
            answers = [
                Feedback("1", it.user_id, it.entries[0].id, True) for it in rows if it.entries
            ]
            take_feedback(engine, answers)
    return settings


def tokens_for(settings, count):
    tokens, file = Tokens(settings), settings.home / f"tokens-{count}"
    user_ids = (f"person-{n + 1}" for n in range(count))
    file.write_text("".join(f"{it} {tokens.issue(Caller('user', it), 7200)}\n" for it in user_ids))
    return file


def wrk(
    server,
    tokens,
    *,
    model="insights",
    day=0,
    new_days=False,
    pause=0,
    skip=0,
    connections=CONNECTIONS,
):
    command = ["wrk", "-t1", f"-c{connections}", f"-d{SECONDS}s", "--timeout", "30s"]
    command += [
        "-s",
        Path(__file__).with_name("load.lua"),
        f"{server.url}/v1/models/{model}:predict",
    ]
    command += ["--", tokens, day, int(new_days), pause, skip]
    output = subprocess.run([*map(str, command)], capture_output=True, text=True, check=True).stdout
    requests, seconds, median, p99, errors = map(float, output.splitlines()[-1].split())
    if errors:
        raise RuntimeError(f"{errors:.0f} requests failed:\n{server.log}")
    return Load(int(requests), requests / seconds, median, p99)


def peer(kind, folder):
    port = free_port()
    return Process([sys.executable, "-m", "benchmarks.serving.peers", kind, port, folder], port)


def speed():
    settings = home_of(10_000, 365)
    tokens = tokens_for(settings, 10_000)
    with tempfile.TemporaryDirectory() as folder, peer("plain", folder) as server:
        plain = wrk(server, tokens_for(settings, PLAIN_PEOPLE), connections=4)
    with peer("noop", ".") as server:
        noop = wrk(server, tokens)
    with Server(settings) as server:
        loads = {"`insights`, each a person's first of the day": wrk(server, tokens, new_days=True)}
        loads["`insights`, repeats"] = wrk(server, tokens)
        loads["`summaries`"] = wrk(server, tokens, model="summaries")
        full = next(iter(loads.values()))
        # Each connection pauses between requests, for as long as brings the rate to half.
        half = wrk(server, tokens, day=100, new_days=True, pause=2000 * CONNECTIONS / full.rate - 1)
    rows = [
        [
            name,
            f"{it.rate:,.0f}",
            f"{it.rate / plain.rate:,.0f} times",
            f"{it.rate / noop.rate:.2f}",
        ]
        for name, it in {"The plain build": plain, "A no-op `kserve.Model`": noop, **loads}.items()
    ]
    publish("serving-speed", ["", "Requests a second", "Against plain", "Against no-op"], rows)
    publish(
        "serving-latency",
        ["Load", "Median", "p99", "p99 over median"],
        [
            [
                f"{it.rate:,.0f} a second ({it.rate / full.rate:.0%})",
                f"{it.median:.2f} ms",
                f"{it.p99:.2f} ms",
                f"{it.p99 / it.median:.1f}",
            ]
            for it in (half, full)
        ],
    )


def memory():
    settings, rows = home_of(100_000, 14, measures=("steps",), events=False), []
    for count in (1000, 10_000, 100_000):
        with Server(settings) as server:
            tokens, served = tokens_for(settings, count), 0
            while served < count:
                served += wrk(server, tokens, day=-count // 20, new_days=True, skip=served).requests
            resident = psutil.Process(server.process.pid).memory_info().rss
        rows.append([f"{count:,}", f"{served:,}", f"{resident / 2**20:.0f} MB"])
    publish("serving-memory", ["People served", "Requests", "Resident memory"], rows)


def durability():
    with tempfile.TemporaryDirectory() as home:
        counts = kill_under_load(Settings(home=Path(home)), kills=20)
    header = ["`kill -9`s", "Writes acknowledged", "Lost", "Batches stored in part"]
    publish("serving-durability", header, [[20, *(f"{n:,}" for n in counts)]])


if __name__ == "__main__":
    run_parts(speed, memory, durability, stalls, ingest_memory)
