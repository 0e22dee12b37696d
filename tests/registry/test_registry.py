import json
import shutil
import subprocess
import sys
from contextlib import suppress
from threading import Event, Thread

import msgspec
import numpy as np
import pytest
from click.testing import CliRunner

from tendsto.artifact import SHIPPED, load_artifact, save_artifact
from tendsto.catalog import LAYOUT_VERSION
from tendsto.errors import ConflictError, InputError, NotFoundError, UnavailableError
from tendsto.registry import Registry
from tendsto.review import Detector
from tendsto.tagging import QUICK, Example, Tagger
from tendsto_cli.main import main


@pytest.fixture
def registry(settings, catalog):
    return Registry(settings.home / "registry", None, catalog)


@pytest.fixture
def tendsto(settings):
    return lambda *words: CliRunner().invoke(
        main, ["models", *map(str, words)], env={"TENDSTO_HOME": str(settings.home)}
    )


def test_an_empty_registry_lists_the_shipped_models_and_creates_nothing(tmp_path, catalog):
    versions = Registry(tmp_path / "registry", None, catalog).versions()
    assert [(it.model, it.version, it.champion) for it in versions] == [
        (name, 1, True)
        for name in ("significance", "preference", "summaries", "population", "reviews")
    ]
    assert not list(tmp_path.iterdir())


def test_mlflow_is_imported_only_for_a_registry_and_then_sends_nothing(tmp_path, other):
    program = f"""
import sys
from pathlib import Path
from tendsto_engine import Engine, Settings
engine = Engine(Settings(home=Path("a?b%20 c")))
assert engine.models.preference.version == "1" and engine.models.tagger is None
engine.models.follow()
assert not {{"mlflow", "torch"}} & sys.modules.keys()
assert engine.models.adopt("preference", Path({str(other)!r})) == "2"
from mlflow.telemetry.client import get_telemetry_client
from mlflow.telemetry.utils import is_telemetry_disabled
assert is_telemetry_disabled() and get_telemetry_client() is None
"""
    # MLflow would also keep quiet if it saw the variables of pytest or of CI.
    bare = {"MLFLOW_DISABLE_TELEMETRY": "false", "HOME": str(tmp_path / "user")}
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, env=bare, check=True)
    assert {it.name for it in tmp_path.iterdir()} - {"user"} == {"a?b%20 c"}


def test_rollbacks_retrace_promotions_and_hold_until_released(registry, other):
    assert [registry.register("preference", other) for _ in range(2)] == ["2", "3"]
    assert registry.standing("preference") == ("1", (), False)
    for version in "233":
        registry.promote("preference", version)
    assert registry.standing("preference") == ("3", ("1", "2"), False)
    assert [registry.roll_back("preference") for _ in range(2)] == ["2", "1"]
    with pytest.raises(InputError, match="no other champion"):
        registry.roll_back("preference")
    assert registry.standing("preference") == ("1", (), True)
    assert [registry.release("preference") for _ in range(2)] == [True, False]
    assert registry.standing("significance") == ("1", (), False)


def test_a_version_keeps_its_files_metrics_lineage_and_layout(registry, settings, other, tmp_path):
    folder = shutil.copytree(other, tmp_path / "copy")
    (folder / "people.csv").write_text("ana,9000")
    registry.register("preference", folder, {"log_loss": 0.25}, {"data": "July"})
    [version] = [it for it in registry.versions() if it.version == 2]
    assert (version.metrics["log_loss"], version.layout_version) == (0.25, LAYOUT_VERSION)
    assert {"data", "code", "source_digest", "catalog_digest"} <= version.lineage.keys()
    with registry.fetched("preference", "2") as fetched:
        files = {it.name: it.read_bytes() for it in fetched.iterdir()}
    assert files == {it.name: it.read_bytes() for it in other.iterdir()}
    layout = json.loads(next(settings.home.rglob("layout.json")).read_text())
    assert (len(layout["slots"]), layout["slots"][0]) == (220, "kind:calendar")


def test_every_kind_of_model_can_be_promoted(registry, tmp_path):
    Detector.for_catalog().save(tmp_path / "reviews")
    texts = [Example("Go to bed early", ("sleep",)), Example("Take a walk", ("activity",))]
    Tagger.fit(texts, QUICK).save(tmp_path / "tagger")
    assert registry.standing("tagger").champion is None
    for name, folder, version in [
        ("significance", SHIPPED / "significance", "2"),
        ("summaries", SHIPPED / "summaries", "2"),
        ("population", SHIPPED / "population", "2"),
        ("reviews", tmp_path / "reviews", "2"),
        ("tagger", tmp_path / "tagger", "1"),
    ]:
        assert registry.register(name, folder) == version
        registry.promote(name, version)
        assert registry.standing(name).champion == version


@pytest.mark.parametrize(
    ("about", "weights", "cause"),
    [
        ({"model": "significance"}, {}, "has model 'significance'"),
        ({"layout_version": LAYOUT_VERSION + 1}, {}, "layout_version"),
        ({"config": {}}, {}, "lacks 'base_architecture'"),
        ({}, {"rates": np.zeros(5, np.float32)}, "do not fit"),
        ({}, {"rates": np.full(4, np.nan, np.float32)}, "not finite"),
        ({"lineage": {"why?": "to see"}}, {}, "Names may only contain"),
    ],
)
def test_a_folder_that_does_not_fit_is_refused(tendsto, other, tmp_path, about, weights, cause):
    description, good = load_artifact(other, "preference")
    save_artifact(tmp_path / "bad", msgspec.structs.replace(description, **about), good | weights)
    result = tendsto("register", tmp_path / "bad", "--model", "preference")
    assert result.exit_code == 2
    assert cause in result.stderr
    assert "  2 " not in tendsto("list").stdout


def test_a_version_that_is_damaged_or_absent_is_not_promoted(registry, settings, other):
    registry.register("preference", other)
    for file in settings.home.rglob("weights.safetensors"):
        file.write_bytes(b"")
    with pytest.raises(InputError, match="not a model folder"):
        registry.promote("preference", "2")
    for name, version in ("preference", "3"), ("preference", "9" * 30), ("tagger", "1"), ("x", "1"):
        with pytest.raises(NotFoundError):
            registry.promote(name, version)
    assert registry.standing("preference").champion == "1"


def test_a_home_can_be_moved(registry, settings, catalog, other, tmp_path):
    registry.register("preference", other)
    moved = Registry(settings.home.rename(tmp_path / "moved") / "registry", None, catalog)
    assert moved.register("preference", other) == "3"
    for version in "23":
        moved.promote("preference", version)
    assert not settings.home.exists()


def test_a_damaged_file_is_reported(registry, settings):
    (settings.home / "registry/mlflow.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(UnavailableError, match="not available"):
        registry.versions()


def test_the_commands(tendsto, other):
    assert tendsto("register", other, "--model", "preference").stdout == "2\n"
    assert tendsto("promote", "preference", 2).exit_code == 0
    lines = [json.loads(line) for line in tendsto("list", "--json").stdout.splitlines()]
    own = [(it["version"], it["champion"]) for it in lines if it["model"] == "preference"]
    assert own == [(1, False), (2, True)]
    assert "version 1" in tendsto("rollback", "preference").stdout
    assert "promotion on hold" in tendsto("list").stdout
    assert tendsto("release", "preference").stdout == "Released.\n"
    assert "on hold" not in tendsto("list").stdout
    assert tendsto("promote", "preference", 7).exit_code == 2


@pytest.mark.parametrize("store", ["file", "server"])
def test_a_rollback_stands_wherever_a_promotion_has_got_to(
    store, settings, catalog, other, request, monkeypatch
):
    """The rollback begins just before each of the promotion's calls to MLflow in turn."""
    url = request.getfixturevalue("mlflow_server").url if store == "server" else None
    pipeline, operator = (Registry(settings.home / "registry", url, catalog) for _ in "12")
    assert [pipeline.register("preference", other) for _ in "23"] == ["2", "3"]
    writes = "create_registered_model", "set_registered_model_tag", "set_registered_model_alias"
    for call in writes:
        operator.release("preference")
        operator.promote("preference", "2")
        rollback, loaded = Thread(target=operator.roll_back, args=["preference"]), Event()
        usual = getattr(pipeline._client, call)

        def after_the_rollback(*arguments, usual=usual, rollback=rollback, loaded=loaded):
            if not loaded.is_set():
                rollback.start()
                loaded.wait()
                rollback.join(0.5)
            return usual(*arguments)

        with monkeypatch.context() as patch, suppress(ConflictError):
            patch.setattr(operator, "load", lambda *_, loaded=loaded: loaded.set())
            patch.setattr(pipeline._client, call, after_the_rollback)
            pipeline.promote("preference", "3")
        rollback.join()
        assert operator.standing("preference") == ("1", (), True)


def test_the_lock_of_a_process_that_died_runs_out(registry, other, monkeypatch):
    monkeypatch.setattr("tendsto.registry.client.LEASE_SECONDS", 0.2)
    registry.register("preference", other)
    registry._client.create_registered_model("preference.lock")
    registry.promote("preference", "2")
    assert [it.name for it in registry._client.search_registered_models()] == ["preference"]
