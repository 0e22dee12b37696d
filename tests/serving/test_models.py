import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import httpx
import numpy as np
import pytest
from kserve import InferenceRESTClient, InferInput, InferRequest, RESTConfig
from kserve.protocol.infer_type import RequestedOutput

from tendsto.significance import Significance

A, B = [3] * 50 + [1] * 50, [2] * 100


def infer(server, protocol, model, data):
    async def call():
        client = InferenceRESTClient(RESTConfig(protocol=protocol, retries=0))
        try:
            assert await client.is_model_ready(server.url, model)
            headers = {"authorization": f"Bearer {server.token()}"}
            return await client.infer(server.url, data, model, headers=headers)
        finally:
            await client.close()

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, call()).result()


def tensor(name, array, datatype, binary):
    made = InferInput(name, list(array.shape), datatype)
    made.set_data_from_numpy(array, binary_data=binary)
    return made


@pytest.mark.parametrize("binary", [False, True])
def test_kserves_client_gets_the_same_over_both_protocols(server, newcomer, binary):
    user_id = newcomer()
    v1 = infer(server, "v1", "insights", {"instances": [{"user_id": user_id, "top": 3}]})
    inputs = [
        tensor("user_id", np.array([user_id], object), "BYTES", binary),
        tensor("top", np.array([3]), "INT64", binary),
    ]
    v2 = infer(server, "v2", "insights", InferRequest("insights", inputs))
    assert [json.loads(line) for line in v2.outputs[0].data] == v1["predictions"]
    assert len(v1["predictions"][0]["insights"]) == 3

    expected = Significance.load().p_values(A, B)[0]
    v1 = infer(server, "v1", "significance", {"instances": [{"a": A, "b": B}]})
    inputs = [tensor(name, np.array([it]), "INT64", binary) for name, it in (("a", A), ("b", B))]
    v2 = infer(server, "v2", "significance", InferRequest("significance", inputs))
    assert v1["predictions"][0]["p_value"] == v2.outputs[0].as_numpy()[0] == expected


@pytest.mark.parametrize(
    ("asked", "binary"),
    [
        ({}, False),
        ({"outputs": [{"name": "p_value"}]}, False),
        ({"outputs": [{"name": "p_value", "parameters": {"binary_data": True}}]}, True),
        ({"parameters": {"binary_data_output": True}}, True),
        ({"parameters": {"binary_data_output": True}, "outputs": [{"name": "p_value"}]}, True),
        (
            {
                "parameters": {"binary_data_output": True},
                "outputs": [{"name": "p_value", "parameters": {"binary_data": False}}],
            },
            False,
        ),
    ],
)
def test_v2_answers_in_the_form_that_is_asked_for(server, asked, binary):
    inputs = [
        {"name": name, "datatype": "INT64", "shape": [1, 100], "data": it}
        for name, it in (("a", A), ("b", B))
    ]
    response = server.post("/v2/models/significance/infer", {"inputs": inputs} | asked)
    length = int(response.headers.get("inference-header-content-length", len(response.content)))
    head, raw = response.content[:length], response.content[length:]
    [output] = json.loads(head)["outputs"]
    assert b"null" not in head
    assert ("data" in output, len(raw)) == (not binary, 8 * binary)
    assert [*output.get("data", np.frombuffer(raw, "<f8"))] == [*Significance.load().p_values(A, B)]


def test_v2_gives_text_as_binary_and_refuses_an_output_that_it_lacks(server, newcomer):
    def request(output):
        inputs = [tensor("user_id", np.array([user_id], object), "BYTES", True)]
        return InferRequest("insights", inputs, request_outputs=[output])

    user_id = newcomer()
    binary = RequestedOutput("predictions", {"binary_data": True})
    [line] = infer(server, "v2", "insights", request(binary)).outputs[0].data
    assert json.loads(line)["user_id"] == user_id
    with pytest.raises(httpx.HTTPStatusError, match="insights has only predictions"):
        infer(server, "v2", "insights", request(RequestedOutput("cards")))


def test_an_app_sends_days_and_feedback_and_sees_the_feed_change(server):
    token, days = (
        server.token("user", "app-user"),
        [date(2026, 1, 5) + timedelta(k) for k in range(84)],
    )
    noise = np.random.default_rng(0).normal(size=(2, len(days)))
    observations = [
        {
            "user_id": "app-user",
            "date": str(day),
            "measure": name,
            "value": usual * (1 + 0.05 * wobble + 0.2 * (day.weekday() > 4)),
        }
        for name, usual, wobbles in zip(
            ("steps", "sleep_duration"), (8000, 420), noise, strict=True
        )
        for day, wobble in zip(days, wobbles, strict=True)
    ]
    assert server.post("/v1/observations", {"observations": observations}, token).json() == {
        "stored": 168
    }

    def patterns():
        feed = server.predict("insights", token, user_id="app-user", top=50, peek=True)
        return [it for it in feed["insights"] if it["kind"] == "calendar"]

    first, second = patterns()
    assert {first["id"], second["id"]} == {
        "steps:weekend:weekday",
        "sleep_duration:weekend:weekday",
    }

    answers = [
        {"id": it["id"], "user_id": "app-user", "insight_id": it["id"], "liked": it is second}
        for it in (first, second)
    ]
    assert server.post("/v1/feedback", {"feedback": answers}, token).json() == {"stored": 2}
    assert patterns()[0]["id"] == second["id"]
    assert server.predict("summaries", token, user_id="app-user")["summaries"]

    assert (
        len(server.post("/v1/users:export", {"user_id": "app-user"}, token).json()["feedback"]) == 2
    )
    assert server.post("/v1/users:erase", {"user_id": "app-user"}, token).json() == {"erased": True}
    assert server.predict("insights", token, user_id="app-user")["note"]
    assert server.post("/v1/observations", {"observations": observations}, token).status_code == 410


def test_concurrent_feedback_across_workers_loses_nothing(server, newcomer):
    user_id, headers = newcomer(), {"authorization": f"Bearer {server.token()}"}
    insight_id = server.predict("insights", user_id=user_id)["insights"][0]["id"]

    def answer(number):  # A connection each, so that both workers take part.
        given = {
            "id": str(number % 40),
            "user_id": user_id,
            "insight_id": insight_id,
            "liked": True,
        }
        url = f"{server.url}/v1/feedback"
        return httpx.post(
            url, json={"feedback": [given]}, headers=headers, timeout=60, verify=False
        )

    with ThreadPoolExecutor(8) as pool:
        assert sum(it.json()["stored"] for it in pool.map(answer, range(60))) == 40
    data = server.post("/v1/users:export", {"user_id": user_id}).json()
    assert sorted(int(it["id"]) for it in data["taps"]) == list(range(40))
    assert len(data["feedback"]) == 1
    assert [head["answers"] for head in data["heads"]] == [data["feedback"][0]["number"]]


def test_a_batch_keeps_its_order(server, newcomer):
    user_ids = [newcomer(), "nobody", newcomer()] * 15
    body = {"instances": [{"user_id": user_id, "peek": True} for user_id in user_ids]}
    lines = server.post("/v1/models/insights:predict", body).json()["predictions"]
    assert [(it["user_id"], bool(it["insights"])) for it in lines] == [
        (it, it != "nobody") for it in user_ids
    ]


def test_neural_summaries_name_their_model_and_count_fallbacks(server, newcomer):
    line = server.predict("summaries", user_id=newcomer(), generator="neural")
    assert line["model_version"] == "1"
    assert "neural" in {it["generator"] for it in line["summaries"]}
    metrics = httpx.get(f"http://127.0.0.1:{server.metrics_port}/metrics").text
    assert "tendsto_neural_fallbacks_total" in metrics
    assert 'route="/v1/models/summaries:predict",status="200"' in metrics
    assert "someone" not in metrics


def test_of_uploads_that_arrive_together_each_is_whole_and_fails_alone(server):
    def upload(number):
        user_id = f"together-{number}"
        days = [{"user_id": user_id, "date": "2026-01-01", "measure": "mood", "value": 5}]
        if number % 4 == 0:  # This is found out only once the first value is written.
            days += [{**days[0], "measure": f"own:m{k}"} for k in range(51)]
        return server.post("/v1/observations", {"observations": days}, token).status_code

    token = server.token()
    with ThreadPoolExecutor(12) as pool:
        assert [*pool.map(upload, range(24))] == [413, 200, 200, 200] * 6
    held = [server.post("/v1/users:export", {"user_id": f"together-{k}"}) for k in range(24)]
    assert [it.status_code for it in held] == [404, 200, 200, 200] * 6
