"""`tendsto run daily` as real processes, which are killed, doubled and disturbed."""

import subprocess
import sys
from contextlib import ExitStack, suppress
from dataclasses import replace

import polars as pl
import psutil

from tendsto.simulation import simulate_people
from tendsto_engine import Engine, Settings
from tendsto_engine.operations.upkeep import count_to_mine
from tendsto_engine.people.ingest import ingest
from tendsto_engine.people.privacy import erase
from tests.support.processes import wait_until

PEOPLE = [f"{'stayer' if n % 200 != 100 else 'leaver'}-{n:04}" for n in range(1000)]
"""One in each batch of a shard leaves: mined already, being mined, or yet to be."""


def files_naming(text, home):
    def content(file):
        if file.suffix == ".parquet":  # Compressed.
            return " ".join(pl.read_parquet(file)["user_id"]).encode()
        return file.read_bytes()

    return [it for it in home.rglob("*") if it.is_file() and text.encode() in content(it)]


def test_a_killed_step_is_made_good_by_two_runs_at_once_that_an_erasure_disturbs(tmp_path):
    settings = Settings(home=tmp_path)

    def daily():
        command = [sys.executable, "-m", "tendsto_cli", "run", "daily"]
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return stack.enter_context(subprocess.Popen(command, env=settings.environment(), **streams))

    def wait_for_a_batch(*runs):
        before = count_to_mine(engine)
        wait_until(lambda: count_to_mine(engine) < before or not all(map(mining, runs)))

    def mining(run):
        assert run.poll() is None, run.communicate()[0]
        for child in psutil.Process(run.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if {"kfp.dsl.executor_main", "mine"} <= set(child.cmdline()):
                    return child
        return None

    with Engine(settings) as engine, ExitStack() as stack:
        history = next(simulate_people(1, 30, measures=("steps", "mood"), events=False))
        ingest(engine, [replace(history, user_id=it) for it in PEOPLE])
        engine.check()  # Opens Feast, so that the erasures are prompt.

        killed = daily()
        step = wait_until(lambda: mining(killed))
        wait_for_a_batch(killed)
        step.kill()
        assert "the daily pipeline failed" in killed.communicate()[0]
        assert killed.returncode
        assert 0 < count_to_mine(engine) < len(PEOPLE)
        assert any(it.startswith("leaver") for it in engine.features.online.read(PEOPLE))

        both = daily(), daily()
        wait_until(lambda: all(map(mining, both)))
        wait_for_a_batch(*both)
        assert count_to_mine(engine)
        assert all(erase(engine, it) for it in reversed(PEOPLE) if it.startswith("leaver"))
        for run in both:
            log = run.communicate()[0]
            assert (run.returncode, "failed on 0" in log) == (0, True), log

        assert count_to_mine(engine) == 0
        assert engine.features.online.read(PEOPLE).keys() == {it for it in PEOPLE if "stay" in it}
        # Last, since a process that closes SQLite's files loses its locks on them.
        assert not files_naming("leaver-", tmp_path)
        assert {".sqlite", ".parquet"} <= {it.suffix for it in files_naming("stayer-", tmp_path)}
