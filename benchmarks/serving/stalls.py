"""How long uploads wait while a large file is ingested, and while people are erased."""

import itertools
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import date, timedelta
from typing import NamedTuple

import polars as pl

from tendsto.readers import to_table
from tendsto.simulation import simulate_people
from tests.support.paths import ROOT

UPLOADERS = ("not-in-the-file", "person-7")
ERASURES = 5


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int


def file_of(count, suffix):
    """A year of ten measures for each of so many people."""
    file = ROOT / "out" / f"people-{count}.{suffix}"
    if not file.exists():
        file.parent.mkdir(exist_ok=True)
        table = to_table(simulate_people(count, 365))
        (pl.DataFrame.write_csv if suffix == "csv" else pl.DataFrame.write_parquet)(table, file)
    return file


def command(settings, *arguments):
    """Run `tendsto` to its end. GNU time reports the peak of the command alone."""
    started = time.perf_counter()
    line = ["time", "-f", "%M", sys.executable, "-m", "tendsto_cli", *map(os.fspath, arguments)]
    done = subprocess.run(line, env=settings.environment(), capture_output=True, check=False)
    if done.returncode:
        raise RuntimeError(done.stderr.decode())
    return Cost(time.perf_counter() - started, 1024 * int(done.stderr.splitlines()[-1]))


@contextmanager
def uploads(server):
    """Clients that each send a value 20 times a second. Yields the status and wait of each."""
    answers, stop, token = [], threading.Event(), server.token()

    def send(user_id):
        for n in itertools.count():
            day = str(date(2020, 1, 1) + timedelta(n % 300))
            value = {"user_id": user_id, "date": day, "measure": "steps", "value": 1000 + n}
            answers.append(timed(server, "/v1/observations", {"observations": [value]}, token))
            if stop.wait(0.05):
                return

    with ThreadPoolExecutor(len(UPLOADERS)) as pool:
        senders = [pool.submit(send, user_id) for user_id in UPLOADERS]
        try:
            yield answers
        finally:
            stop.set()
    for sender in senders:
        sender.result()


def erase_together(server, first):
    """The status and seconds of several erasures that are asked for at the same moment."""
    bodies = [{"user_id": f"person-{first + 997 * n}"} for n in range(ERASURES)]
    with ThreadPoolExecutor(ERASURES) as pool:
        return list(pool.map(lambda body: timed(server, "/v1/users:erase", body), bodies))


def timed(server, *request):
    started = time.perf_counter()
    return server.post(*request).status_code, time.perf_counter() - started
