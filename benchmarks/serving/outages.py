"""Redis, and then PostgreSQL, stop without warning under the visit load, and come back."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from benchmarks.harness import publish
from benchmarks.serving.crowd import on_servers
from benchmarks.serving.load import send
from benchmarks.serving.speed import PEOPLE
from tendsto.records import people, series
from tests.support.processes import Server

BEFORE, AWAY, AFTER = 2, 5, 8


def outages():
    with on_servers(PEOPLE) as (crowd, postgres, redis):
        with Server(crowd.settings, "--model", "insights") as server:
            rate = send(server, crowd.visits(len(crowd))).rate / 2
            rows = [
                ["Redis, which comes back empty", *outage(crowd, server, rate, redis, "SIGKILL")],
                ["PostgreSQL", *outage(crowd, server, rate, postgres, "SIGQUIT")],
            ]
        if "Traceback" in server.log or "Error" in server.log:
            print(server.log)
    header = ["Away", "Visits", "Failed, by status", "Longest wait", "Uploads acknowledged", "Lost"]
    publish("serving-outages", [*header, "Back to the last failure", "p99 once back"], rows)


def outage(crowd, server, rate, store, how):
    visits, sent = [], []
    for n in crowd.visitors(int(rate * (BEFORE + AWAY + AFTER))):
        sent.append((n, crowd.days[n]))
        visits.append([crowd.upload(n), crowd.feed(n)])
    with ThreadPoolExecutor(1) as pool:
        sending = pool.submit(send, server, visits, rate=rate, may_fail=True)
        time.sleep(BEFORE)
        store.stop(signal.Signals[how])
        time.sleep(AWAY)
        store.start()
        back, load = time.monotonic(), sending.result()
    acknowledged = [sent[it.number] for it in load.turns if it.statuses[0] == 200]
    last_failure = max(it.ended for it in load.turns if it.statuses[-1] != 200)
    later = load._replace(turns=[it for it in load.turns if it.began > back])
    return [
        f"{len(load.turns):,}",
        ", ".join(f"{status}: {count:,}" for status, count in sorted(load.errors.items())),
        f"{load.wait_ms(100) / 1000:.2f} s",
        f"{len(acknowledged):,}",
        count_lost(crowd, acknowledged),
        f"{max(last_failure - back, 0):.2f} s",
        f"{later.wait_ms(99):.0f} ms",
    ]


def count_lost(crowd, uploads):
    """Those of which any measurement is not in the records."""
    with crowd.engine.records.reading() as connection:
        found = people.find(connection, [it.user_id for it in crowd.histories])
        blocks = series.read(connection, found.values())
    lost = 0
    for n, day in uploads:
        sent = crowd.histories[n]
        own, ordinal = blocks[found[sent.user_id].id], np.array([sent.date_of(day).toordinal()])
        stored = [series.values_on(own, name, ordinal)[0] for name in sent.measures]
        lost += bool((np.isnan(stored) & ~np.isnan(sent.values[:, day])).any())
    return lost
