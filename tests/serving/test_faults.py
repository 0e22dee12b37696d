"""Real processes are killed and real stores taken away."""

import signal
import socket
import time

import psutil

from tendsto.simulation import simulate_people
from tendsto_engine import Engine, Settings
from tendsto_engine.people.ingest import ingest
from tendsto_engine.people.privacy import export
from tests.support.durability import kill_under_load
from tests.support.processes import Server, listening, wait_until

FEED = "/v1/models/insights:predict", {"instances": [{"user_id": "person-1"}]}
WRITE = (
    "/v1/observations",
    {"observations": [{"user_id": "bo", "date": "2026-01-01", "measure": "mood", "value": 5}]},
)


def test_a_killed_server_loses_no_acknowledged_write(new_settings):
    acknowledged, lost, partial = kill_under_load(new_settings(), kills=1)
    assert (acknowledged > 0, lost, partial) == (True, 0, 0)


def test_the_workers_of_a_killed_supervisor_give_up_the_port(tmp_path):
    with Server(Settings(home=tmp_path), "--workers", "2", "--model", "significance") as server:
        children = psutil.Process(server.process.pid).children()
        server.process.kill()
        wait_until(lambda: not listening(server.port), 60)
        wait_until(lambda: all(map(has_ended, children)), 60)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_the_server_says_so_while_a_store_is_away_and_then_recovers(cluster, tmp_path):
    postgres, redis = cluster
    urls = {"database_url": postgres.new_database(), "redis_url": redis.new_database()}
    settings = Settings(home=tmp_path, **urls)
    with Engine(settings) as engine:
        ingest(engine, simulate_people(1))
    with Server(settings) as server:
        feed = server.post(*FEED).json()
        for store, refused in ((redis, FEED), (postgres, WRITE)):
            store.stop()
            try:
                response = server.post(*refused)
                assert (response.status_code, "not available" in response.text) == (503, True)
                wait_until(lambda: not server.ready())
                assert server.get("/v2/health/live").status_code == 200
                assert server.predict("significance", a=[1] * 100, b=[1] * 100)
            finally:
                store.start()
            wait_until(server.ready)
            assert server.post(*FEED).json() == feed  # Redis came back empty.
            assert server.post(*WRITE).status_code == 200
        assert "Traceback" not in server.log


def test_a_stop_finishes_the_request_under_way_and_writes_what_was_shown(tmp_path):
    settings = Settings(home=tmp_path)
    with Engine(settings) as engine:
        ingest(engine, simulate_people(1))
    body = b'{"instances": [{"user_id": "person-1"}]}'
    with Server(settings) as server, socket.create_connection(("127.0.0.1", server.port)) as client:
        head = f"POST {FEED[0]} HTTP/1.1\r\nhost: x\r\nauthorization: Bearer {server.token()}\r\n"
        client.sendall(
            f"{head}expect: 100-continue\r\ncontent-length: {len(body)}\r\n\r\n".encode()
        )
        assert b" 100 " in client.recv(4096)
        server.process.send_signal(signal.SIGTERM)
        time.sleep(0.5)
        client.sendall(body)
        assert client.recv(4096).startswith(b"HTTP/1.1 200")
        assert server.process.wait(60) == 0
    with Engine(settings) as engine:
        assert export(engine, "person-1")["shown"]
