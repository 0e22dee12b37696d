"""Kill a server while it is taking writes, and count the acknowledged ones that are gone."""

import itertools
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import date, timedelta

import httpx

from tendsto.simulation import simulate_people
from tendsto_engine import Engine
from tendsto_engine.people.ingest import ingest
from tendsto_engine.people.privacy import export
from tests.support.processes import Server, wait_until

WRITERS = 4
MEASURES = ("protein", "fat", "carbohydrate")


def kill_under_load(settings, kills):
    """The numbers of writes acknowledged, of those lost, and of batches stored in part."""
    with Engine(settings) as engine:
        ingest(engine, simulate_people(WRITERS))
    acknowledged, numbers, rng = [], itertools.count(), random.Random(0)
    server = Server(settings, "--model", "insights")

    def write(user_id):
        insight = server.predict("insights", user_id=user_id)["insights"][0]["id"]
        with suppress(httpx.TransportError):
            while True:
                n = next(numbers)
                day = str(date(2025, 12, 31) - timedelta(n))
                days = [
                    {"user_id": f"{user_id}-days", "date": day, "measure": it, "value": 50}
                    for it in MEASURES
                ]
                server.post("/v1/observations", {"observations": days}).raise_for_status()
                acknowledged.append((f"{user_id}-days", day))
                answer = {"id": str(n), "user_id": user_id, "insight_id": insight, "liked": True}
                server.post("/v1/feedback", {"feedback": [answer]}).raise_for_status()
                acknowledged.append((user_id, str(n)))

    user_ids = [f"person-{n + 1}" for n in range(WRITERS)]
    for _ in range(kills):
        server.start()
        before = len(acknowledged)
        with ThreadPoolExecutor(WRITERS) as pool:
            writers = [pool.submit(write, user_id) for user_id in user_ids]
            try:
                wait_until(lambda n=before: {it[0] for it in acknowledged[n:]} >= set(user_ids))
                time.sleep(rng.random() / 2)
            finally:
                server.kill()
        for writer in writers:
            writer.result()

    stored = Counter()
    with Engine(settings) as engine:
        for user_id in user_ids:
            stored.update((user_id, it["id"]) for it in export(engine, user_id)["taps"])
            days = export(engine, f"{user_id}-days")["observations"]
            stored.update((it["user_id"], str(it["date"])) for it in days)
    partial = sum(n != len(MEASURES) for (who, _), n in stored.items() if who.endswith("-days"))
    return len(acknowledged), len(set(acknowledged) - set(stored)), partial
