"""What an app developer gets from `/openapi.json`."""

import json
import shutil
import subprocess
from importlib import import_module

import pytest

GENERATOR = shutil.which("openapi-python-client")


@pytest.mark.skipif(not GENERATOR, reason="openapi-python-client is not installed")
def test_a_generated_client_has_typed_cards_and_the_v2_routes(
    server, newcomer, tmp_path, monkeypatch
):
    document = server.get("/openapi.json", headers={"authorization": f"Bearer {server.token()}"})
    (tmp_path / "openapi.json").write_bytes(document.content)
    (tmp_path / "config.json").write_text('{"post_hooks": []}')
    package = f"client_{server.port}"
    options = "--path openapi.json --config config.json --meta none --fail-on-warning --output-path"
    command = [GENERATOR, "generate", *options.split(), package]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr

    monkeypatch.syspath_prepend(tmp_path)
    models, user_id = import_module(f"{package}.models"), newcomer()
    client = import_module(package).AuthenticatedClient(
        server.url, server.token(), httpx_args={"trust_env": False}
    )

    def call(operation, body):
        return import_module(f"{package}.api.default.{operation}").sync(client=client, body=body)

    request = models.FeedRequest(user_id=user_id, top=50, peek=True)
    [feed] = call("predict_insights", models.InsightsInstances([request])).predictions
    card = next(it for it in feed.insights if it.status == "confirmed" and it.kind == "calendar")
    assert isinstance(card, models.FeedCard)
    assert isinstance(card.chart, models.SidesChart)
    assert card.estimate.low < card.estimate.value < card.estimate.high

    tensor = {"name": "user_id", "shape": [1], "datatype": "BYTES", "data": [user_id]}
    reply = call("infer_insights", models.InferRequest.from_dict({"inputs": [tensor]}))
    assert json.loads(reply.outputs[0].data[0])["user_id"] == user_id
