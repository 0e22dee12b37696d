import json
import os
import shutil
import sys
import time
import zipfile
from pathlib import Path

import httpx
import numpy as np
import pytest
from click.testing import CliRunner

from tendsto.significance import Significance
from tendsto_cli.main import main
from tendsto_serving.torchserve.export import export
from tests.infra.node import torchserve_environment
from tests.support.processes import Process, free_port, wait_until

A, B = np.random.default_rng(0).poisson([[[2.0]], [[2.2]]], (2, 8, 100))


@pytest.fixture(scope="module")
def model():
    """Not the shipped one, which a handler that ignored its archive could load too."""
    shipped = Significance.load()
    weights = {name: values * np.float32(0.9) for name, values in shipped.weights.items()}
    return Significance(shipped.architecture, weights)


@pytest.fixture(scope="module")
def torchserve(model, tmp_path_factory):
    if not shutil.which("java"):
        pytest.skip("Java is not installed")
    folder, port = tmp_path_factory.mktemp("torchserve"), free_port()
    export(model, "7", folder)
    command = [Path(sys.executable).with_name("torchserve"), "--start", "--foreground", "--ncs"]
    command += ["--model-store", "model-store", "--ts-config", "config/config.properties"]
    address = {"TS_INFERENCE_ADDRESS": f"http://127.0.0.1:{port}"}
    environment = os.environ | torchserve_environment(folder) | address
    with Process(command, port, cwd=folder, env=environment) as running:
        key = json.loads((folder / "key_file.json").read_text())["inference"]["key"]
        options = {"headers": {"authorization": f"Bearer {key}"}, "timeout": 240}
        with httpx.Client(base_url=running.url, trust_env=False, **options) as client:
            wait_until(lambda: time.sleep(0.5) or client.get("/ping").status_code == 200)
            yield client


def infer(torchserve, tensors, headers=None, **fields):
    inputs = [
        {"name": name, "datatype": "FP64", "shape": it.shape, "data": it.ravel().tolist()}
        for name, it in tensors.items()
    ]
    body = {"inputs": inputs, **fields}
    return torchserve.post("/v2/models/significance/infer", json=body, headers=headers)


@pytest.mark.parametrize("pairs", [1, 8])
def test_it_answers_as_the_library_does(torchserve, model, pairs):
    a, b = A[:pairs], B[:pairs]
    expected = model.p_values(a, b).tolist()
    assert expected != Significance.load().p_values(a, b).tolist()
    assert infer(torchserve, {"b": b, "a": a}, id="first").json() == {
        "id": "first",
        "model_name": "significance",
        "model_version": "7",
        "outputs": [{"name": "p_value", "datatype": "FP64", "shape": [pairs], "data": expected}],
    }


@pytest.mark.parametrize(
    ("tensors", "cause"),
    [
        ({"a": A}, "inputs: give the tensors `a` and `b`"),
        ({"a": A[:, :3], "b": B}, "a: a histogram has 100 bins, not 3"),
        ({"a": A, "b": B / 7}, "b: counts are whole numbers"),
        ({"a": A, "b": B * 10**9}, "b: a histogram holds at most"),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing_for_the_next_caller(torchserve, tensors, cause):
    refused = infer(torchserve, tensors, id="someone-else")
    assert refused.status_code == 400
    assert refused.json()["message"].startswith(cause)
    assert infer(torchserve, {"a": A, "b": B}).json()["id"] != "someone-else"


def test_what_the_envelope_cannot_read_does_not_stop_the_worker(torchserve):
    assert torchserve.post("/v2/models/significance/infer", json={"a": 1}).status_code == 503
    assert infer(torchserve, {"a": A, "b": B}).status_code == 200


def test_it_wants_its_token(torchserve):
    refused = infer(torchserve, {"a": A, "b": B}, {"authorization": "Bearer wrong"})
    assert refused.is_client_error
    assert "Token Authorization failed" in refused.text


def test_the_command_replaces_the_archive_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    (namesake := tmp_path / "significance").mkdir()
    export(Significance.load(), "7", out := tmp_path / "out")
    (config := out / "config/config.properties").write_text("edited")

    result = CliRunner().invoke(main, ["export", "torchserve", str(out)])

    with zipfile.ZipFile(result.stdout.strip()) as archive:
        manifest = json.loads(archive.read("MAR-INF/MANIFEST.json"))
    assert manifest["model"]["modelVersion"] == "1"
    assert (config.read_text(), namesake.exists()) == ("edited", True)
    assert sorted(it.name for it in out.iterdir()) == ["config", "model-store"]


def test_no_other_model_stands_in_for_the_champion(tmp_path):
    down = {"TENDSTO_REGISTRY_URL": f"http://127.0.0.1:{free_port()}"}
    result = CliRunner(env=down).invoke(main, ["export", "torchserve", str(tmp_path)])
    assert (result.exit_code, [*tmp_path.iterdir()]) == (1, [])
    assert "nothing was exported" in result.stderr


def test_a_folder_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "config").touch()
    result = CliRunner().invoke(main, ["export", "torchserve", str(tmp_path)])
    assert result.exit_code == 2
    assert f"cannot write to {tmp_path}" in result.stderr
