"""The whole loop, through the command and a live server, with nobody stepping in."""

import datetime as dt
import re
import subprocess
import sys

import httpx
import numpy as np

from tendsto.moments import FRESH_DAYS
from tendsto.readers import to_table
from tendsto.registry import Registry
from tendsto.simulation import simulate_people
from tendsto_engine import Settings
from tests.support.feeds import under_load
from tests.support.processes import Server, wait_until

PEOPLE = [f"person-{n}" for n in range(1, 121)]
SLEEP = ("sleep_duration", "sleep_latency", "bedtime", "wake_time")
YESTERDAY = dt.datetime.now(dt.UTC).date() - dt.timedelta(1)


def test_a_change_of_taste_retrains_the_live_model(tmp_path, catalog):
    settings, rng, logs = Settings(home=tmp_path / "home"), np.random.default_rng(0), []

    def tendsto(*words):
        command = [sys.executable, "-m", "tendsto_cli", *map(str, words)]
        done = subprocess.run(command, env=settings.environment(), capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        logs.append(done.stdout + done.stderr)
        return done.stdout

    def read_feeds(days_ago, like_sleep):
        """With `peek`, the standing findings fill the feeds of people who have no new days."""
        for day in (str(YESTERDAY - dt.timedelta(ago)) for ago in days_ago):
            asked = {"instances": [{"user_id": who, "date": day, "peek": True} for who in PEOPLE]}
            feeds = server.post("/v1/models/insights:predict", asked).json()["predictions"]
            answers = [
                {
                    "id": f"{day}:{it['id']}",
                    "user_id": feed["user_id"],
                    "insight_id": it["id"],
                    "liked": ((it["measure"] in SLEEP) == like_sleep) != (rng.random() < 0.1),
                    "date": day,
                }
                for feed in feeds
                for it in feed["insights"]
            ]
            assert server.post("/v1/feedback", {"feedback": answers}).status_code == 200

    def metric(name):
        text = httpx.get(f"http://127.0.0.1:{server.metrics_port}/metrics", trust_env=False).text
        return float(found[1]) if (found := re.search(rf"(?m)^{name} (\S+)", text)) else None

    # Their last days are past being news, so the rows of `daily` hold on each day that is read.
    histories = simulate_people(len(PEOPLE), 120, end=YESTERDAY - dt.timedelta(12 + FRESH_DAYS))
    to_table(list(histories)).write_parquet(tmp_path / "people.parquet")
    tendsto("ingest", tmp_path / "people.parquet")
    daily = tendsto("run", "daily", "--people-per-shard", 40)
    assert daily.count("mined 40, and failed on 0") == 3

    with Server(settings) as server:
        read_feeds(range(9, 1, -1), like_sleep=True)
        assert metric('tendsto_slow_instances_total{model="insights"}') == 0
        assert server.predict("insights", user_id="person-1", peek=True)["model_version"] == "1"

        read_feeds(range(1, -1, -1), like_sleep=False)
        monitor = tendsto("run", "monitor", "--preset", "quick")
        assert "tastes have changed" in monitor
        assert re.search(r"preference: version 2 .* is promoted", monitor), monitor
        assert (settings.home / f"workspace/reports/{YESTERDAY}.html").is_file()
        wait_until(lambda: metric('tendsto_model_version{model="preference"}') == 2)
        assert server.predict("insights", user_id="person-1", peek=True)["model_version"] == "2"
        assert metric('tendsto_drift_detected{signal="likes"}') == 1
        assert metric('tendsto_pipeline_finished_timestamp_seconds{pipeline="daily"}') > 0
        assert "cooling down" in tendsto("run", "monitor")

        registry = Registry(settings.home / "registry", None, catalog)
        assert registry.standing("preference").champion == "2"
        with under_load(server, PEOPLE, clients=2) as seen:
            registry.roll_back("preference")
            wait_until(lambda: seen()["1"] > 100)
            registry.promote("preference", "2")
            before = seen()["2"]
            wait_until(lambda: seen()["2"] > before + 100)

            for old, new, up in (("registry", "away", 0), ("away", "registry", 1)):
                (settings.home / old).rename(settings.home / new)
                wait_until(lambda up=up: metric("tendsto_registry_up") == up)
                before = seen()
                wait_until(lambda before=before: seen()["2"] > before["2"] + 50)
                assert seen()["1"] == before["1"]
        assert seen().keys() == {"1", "2"}
        logs.append(server.log)

    [trained] = [it for it in registry.versions() if it.version == 2]
    assert trained.metrics["log_loss"] < trained.metrics["champion_log_loss"]
    assert not any("person-" in log for log in logs)
    for folder in ("registry", "workspace", "models"):
        for file in (settings.home / folder).rglob("*"):
            assert file.is_dir() or not re.search(rb"person-\d", file.read_bytes()), file
