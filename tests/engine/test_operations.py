"""Status, backups and the rebuilding of features, through the command."""

import json
import shutil
import sqlite3
from contextlib import closing
from datetime import date

import pytest
from click.testing import CliRunner

from tendsto.records import runs
from tendsto.significance import Significance
from tendsto.simulation import simulate_people
from tendsto_cli.main import main
from tendsto_engine import Engine, Settings
from tendsto_engine.feed.answers import Feedback, take_feedback
from tendsto_engine.feed.feeds import FeedRequest, build_feeds
from tendsto_engine.people.ingest import ingest
from tendsto_engine.people.privacy import erase, export
from tests.support.processes import Server, free_port

REQUEST = FeedRequest("person-1", date=date(2026, 7, 1))


def run(home, *arguments, **settings):
    environment = {f"TENDSTO_{k.upper()}": str(v) for k, v in {"home": home, **settings}.items()}
    return CliRunner(env=environment).invoke(main, [*map(str, arguments)], catch_exceptions=False)


def state_of(home):
    with Engine(Settings(home=home)) as engine:
        return build_feeds(engine, [REQUEST]), export(engine, "person-1")["feedback"]


@pytest.fixture
def home(tmp_path):
    with Engine(Settings(home=tmp_path / "home")) as engine:
        ingest(engine, simulate_people(2))
        [feed] = build_feeds(engine, [REQUEST])
        last = feed.insights[-1].id
        take_feedback(engine, [Feedback("a", "person-1", last, True, REQUEST.date)])
    return tmp_path / "home"


def test_a_backup_is_restored_elsewhere_with_its_models(home, tmp_path):
    Significance.load().save(tmp_path / "model")
    with Engine(Settings(home=home)) as engine:
        engine.models.adopt("significance", tmp_path / "model")
    before = state_of(home)
    assert run(home, "backup", tmp_path / "backup").exit_code == 0
    shutil.rmtree(home)
    assert run(tmp_path / "new", "restore", tmp_path / "backup").exit_code == 0
    assert state_of(tmp_path / "new") == before
    with Engine(Settings(home=tmp_path / "new")) as engine:
        assert engine.models.significance.version == "2"


def test_a_restore_asks_before_replacing_and_keeps_erasures(home, tmp_path):
    run(home, "backup", backup := tmp_path / "backup")
    assert "exists already" in run(home, "backup", backup).stderr
    with Engine(Settings(home=home)) as engine:
        erase(engine, "person-2")
    assert "--replace" in run(home, "restore", backup).stderr
    assert run(home, "restore", backup, "--replace").exit_code == 0
    assert run(home, "user", "export", "person-2").exit_code == 2

    before = state_of(home)
    whole = (backup / "records.sqlite").read_bytes()
    (backup / "records.sqlite").write_bytes(whole[: len(whole) // 2])
    assert "damaged" in run(home, "restore", backup, "--replace").stderr
    assert state_of(home) == before


def test_a_restore_is_refused_while_anyone_uses_the_home(home, tmp_path):
    run(home, "backup", backup := tmp_path / "backup")

    def refused():
        done = run(home, "restore", backup, "--replace")
        return (done.exit_code, "another process is using" in done.stderr) == (2, True)

    with Server(Settings(home=home), "--model", "significance") as server:
        assert refused()
        server.post("/v1/profiles", {"user_id": "late"}).raise_for_status()
    with Engine(Settings(home=home)):
        assert refused()
    with closing(sqlite3.connect(home / "records.sqlite")) as another_program:
        another_program.execute("SELECT 1 FROM people").fetchall()
        assert refused()
    assert run(home, "user", "export", "late").exit_code == 0
    assert run(home, "restore", backup, "--replace").exit_code == 0
    assert run(home, "user", "export", "late").exit_code == 2


def test_a_deleted_feature_store_is_rebuilt(home):
    before = state_of(home)
    shutil.rmtree(home / "features")
    assert run(home, "rebuild").stdout.endswith(": 2\n")
    with Engine(Settings(home=home)) as engine:
        assert len(engine.features.online.read(["person-1", "person-2"])) == 2
    assert state_of(home) == before


def test_status_says_what_to_do(home):
    healthy = run(home, "status")
    assert (healthy.exit_code, "people: 2" in healthy.stdout) == (0, True)
    with Engine(Settings(home=home)) as engine, engine.records.writing() as connection:
        connection.execute(runs.runs.insert(), {"pipeline": "daily", "finished_at": 10**9})
    troubled = run(home, "status", "--json", redis_url=f"redis://127.0.0.1:{free_port()}")
    remedies = {it["subject"]: it["remedy"] for it in map(json.loads, troubled.stdout.splitlines())}
    assert troubled.exit_code == 1
    assert {subject for subject, remedy in remedies.items() if remedy} == {"features", "run daily"}
