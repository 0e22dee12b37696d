"""The manifests' own commands, against the manifests' own stores."""

import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest
import redis

from tendsto.preference import Preference
from tendsto.registry import Registry
from tendsto.significance import Significance
from tests.infra.manifests import build, need, new_secrets, of_kind
from tests.infra.node import Node, torchserve_environment
from tests.support.processes import Postgres, postgres_programs

A, B = [3] * 50 + [1] * 50, [2] * 100
ASKED = {"instances": [{"user_id": "ana", "date": "2026-03-29", "peek": True}]}


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    need("redis-server")
    if not postgres_programs():
        pytest.skip("PostgreSQL is not installed")
    objects = [*build("torchserve"), *build("canary"), *new_secrets()]
    node = Node(objects, tmp_path_factory)
    with ExitStack() as running:
        postgres = start_postgres(node, objects, running)
        node.publish("tendsto-postgres", {5432: postgres.port})
        for name in ("tendsto-redis", "tendsto-mlflow"):
            *first, main = node.containers(name)
            for container in first:
                container.run()
            node.publish(name, running.enter_context(main).ports)
        yield node


def start_postgres(node, objects, running):
    """Does what the image's entry point would, and then passes the manifest's options."""
    [spec] = node.pods["tendsto-postgres"]["spec"]["containers"]
    folder = running.enter_context(tempfile.TemporaryDirectory())
    postgres = Postgres(folder)
    postgres.command += spec["args"][1:]
    rules = ["host all tendsto samehost trust", "host all all samehost scram-sha-256"]
    Path(folder, "pg_hba.conf").write_text("\n".join(rules))
    running.enter_context(postgres)
    [script] = filter(
        None, (it["data"].get("engine.sql") for it in of_kind(objects, "ConfigMap").values())
    )
    url = f"postgresql://tendsto@127.0.0.1:{postgres.port}/postgres"
    psql = [postgres_programs() / "psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", url]
    subprocess.run(psql, input=script, env=node.environment(spec), text=True, check=True)
    return postgres


@pytest.fixture(scope="module")
def server(node):
    with node.containers("tendsto")[0] as running:
        yield running


@pytest.fixture(scope="module")
def post(server):
    """Posts with a token that was made as the docs say, and gives `ana` four weeks of steps."""
    command = ["tendsto", "token", "--role", "service"]
    token = subprocess.check_output(command, text=True, **server.options).strip()

    def post(path, body, to=server):
        response = to.request("POST", path, json=body, headers={"authorization": f"Bearer {token}"})
        assert response.is_success, response.text
        return response.json()

    days = [
        {"user_id": "ana", "date": f"2026-03-{day:02}", "measure": "steps", "value": 300 * day}
        for day in range(1, 29)
    ]
    post("/v1/observations", {"observations": days})
    return post


def test_the_server_wants_a_token_and_needs_nothing_that_redis_held(server, post):
    assert server.request("POST", "/v1/models/insights:predict", json=ASKED).status_code == 401
    feed = post("/v1/models/insights:predict", ASKED)
    assert feed["predictions"][0]["insights"]
    with redis.Redis.from_url(server.options["env"]["TENDSTO_REDIS_URL"]) as store:
        assert store.dbsize() == 1
        assert store.config_get("save", "appendonly") == {"save": "", "appendonly": "no"}
        store.flushall()
    assert post("/v1/models/insights:predict", ASKED) == feed


def test_the_metrics_port_has_the_labels_that_the_alerts_select(server, post):
    post("/v1/models/insights:predict", ASKED)
    metrics = server.request("GET", "/metrics", port=9090).text
    for route in ("/v2/health/ready", "/v1/models/insights:predict"):
        assert f'tendsto_request_seconds_count{{route="{route}",status="200"}}' in metrics


def test_a_restored_backup_leaves_the_erased_erased(node, server, post):
    day = {"user_id": "bo", "date": "2026-03-01", "measure": "steps", "value": 1}
    post("/v1/observations", {"observations": [day]})
    database = f"--dbname={server.options['env']['TENDSTO_DATABASE_URL']}"

    def run(program, *arguments, **options):
        command = [postgres_programs() / program, database, *arguments]
        return subprocess.check_output(command, **options)

    def people():
        return run("psql", "-XAtc", "SELECT user_id FROM people ORDER BY 1", text=True).split()

    assert people() == ["ana", "bo"]
    backup = run("pg_dump", "--format=custom")
    assert post("/v1/users:erase", {"user_id": "bo"}) == {"erased": True}
    run("pg_restore", "--clean", "--if-exists", "--single-transaction", input=backup)
    node.containers("tendsto-migrate")[0].run()
    assert people() == ["ana"]


def test_the_canary_serves_its_pin_and_the_rest_the_champion(node, server, post, catalog, tmp_path):
    url = server.options["env"]["TENDSTO_REGISTRY_URL"]
    Preference.load().save(tmp_path / "model")
    assert Registry(tmp_path, url, catalog).register("preference", tmp_path / "model") == "2"
    with node.containers("tendsto-canary")[0] as canary:
        answers = [post("/v1/models/insights:predict", ASKED, to) for to in (server, canary)]
        assert canary.stop() == 0
    assert [it["predictions"][0]["model_version"] for it in answers] == ["1", "2"]


def test_the_registry_answers_to_its_service_name_only(node):
    [(name, address)] = (it for it in node.addresses.items() if "mlflow" in it[0])
    url = f"http://{address}/api/2.0/mlflow/registered-models/search"
    with httpx.Client(trust_env=False, timeout=60) as client:
        statuses = [
            client.get(url, headers={"host": it}).status_code for it in (name, "other:5000")
        ]
    assert statuses == [200, 403]


def test_torchserve_answers_as_the_server_does(node, post):
    need("java")
    node.containers("tendsto-export")[0].run()
    [torchserve] = node.containers("tendsto-torchserve")
    torchserve.options["env"] |= torchserve_environment(torchserve.options["cwd"])
    tensors = {"a": A, "b": B}.items()
    inputs = [{"name": k, "datatype": "INT64", "shape": [1, 100], "data": it} for k, it in tensors]
    with torchserve:
        theirs, ours = (
            post("/v2/models/significance/infer", {"inputs": inputs}, *to)["outputs"][0]
            for to in ([torchserve], [])
        )
    assert theirs["data"] == Significance.load().p_values(A, B).tolist()
    assert theirs.items() <= ours.items()
