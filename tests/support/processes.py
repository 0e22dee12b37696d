"""Real servers on loopback, for the tests and the benchmarks."""

import itertools
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psycopg
from click.testing import CliRunner

from tendsto_cli.main import main
from tendsto_serving.tokens import Caller, Tokens


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {condition}")
        time.sleep(0.05)
    return result


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Process:
    """A program in a process group of its own, with its output in `log`."""

    def __init__(self, command, port, **options):
        self.command, self.port, self.options = [str(part) for part in command], port, options
        self.url = f"http://127.0.0.1:{port}"
        self._output = tempfile.NamedTemporaryFile()  # noqa: SIM115

    @property
    def log(self):
        return Path(self._output.name).read_text(errors="replace")

    def ready(self):
        return listening(self.port)

    def start(self):
        streams = {"stdout": self._output, "stderr": self._output, "stdin": subprocess.DEVNULL}
        self.process = subprocess.Popen(
            self.command, start_new_session=True, **streams, **self.options
        )
        try:
            wait_until(lambda: self.process.poll() is not None or self.ready())
        except BaseException:
            self.kill()
            raise
        if self.process.poll() is not None:
            raise RuntimeError(f"{self.command[0]} stopped:\n{self.log}")
        return self

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        try:
            return self.process.wait(60)
        finally:
            self.kill()

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    __enter__ = start

    def __exit__(self, *_):
        self.stop()


class Server(Process):
    """`tendsto serve`."""

    def __init__(self, settings, *arguments):
        port, self.metrics_port = free_port(), free_port()
        command = [sys.executable, "-m", "tendsto_cli", "serve", "--port", port, *arguments]
        command += ["--metrics-port", self.metrics_port]
        super().__init__(command, port, env=settings.environment())
        self.settings = settings
        self._http = httpx.Client(base_url=self.url, timeout=120, trust_env=False)

    def ready(self):
        try:
            return self.get("/v2/health/ready").status_code == 200
        except httpx.TransportError:
            return False

    def token(self, role="service", name="tests", seconds=3600):
        return Tokens(self.settings).issue(Caller(role, name), seconds)

    def get(self, path, **options):
        return self._http.get(path, **options)

    def post(self, path, body=None, token=None, **options):
        headers = {"authorization": f"Bearer {token or self.token()}"} | options.pop("headers", {})
        return self._http.post(path, json=body, headers=headers, **options)

    def predict(self, model, token=None, **instance):
        response = self.post(f"/v1/models/{model}:predict", {"instances": [instance]}, token)
        assert response.status_code == 200, response.text
        return response.json()["predictions"][0]


def postgres_programs():
    """The folder of PostgreSQL's server programs, which Debian keeps off the path."""
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))]
    return next((Path(path).resolve().parent for path in found if path), None)


class Postgres(Process):
    def __init__(self, folder):
        # PostgreSQL refuses to run as root.
        options = {"user": "postgres", "cwd": folder} if os.geteuid() == 0 else {}
        if options:
            shutil.chown(folder, "postgres")
        self._programs, port = postgres_programs(), free_port()
        initdb = [
            self._programs / "initdb",
            "-D",
            folder,
            "-U",
            "tendsto",
            "-A",
            "trust",
            "-N",
            "-E",
            "UTF8",
        ]
        subprocess.run(initdb, check=True, capture_output=True, **options)
        command = [
            self._programs / "postgres",
            "-D",
            folder,
            "-p",
            port,
            "-h",
            "127.0.0.1",
            "-k",
            "",
        ]
        super().__init__([*command, "-F"], port, **options)  # No test cuts its power, so no fsync.

    def ready(self):
        check = [
            self._programs / "pg_isready",
            "-q",
            "-h",
            "127.0.0.1",
            "-p",
            str(self.port),
            "-U",
            "tendsto",
            "-d",
            "postgres",
        ]
        return subprocess.run(check, check=False).returncode == 0

    def stop(self, number=signal.SIGINT):
        return super().stop(number)  # On SIGTERM it would wait for its clients to leave.

    def new_database(self):
        name, url = f"db_{uuid.uuid4().hex}", f"postgresql://tendsto:x@127.0.0.1:{self.port}"
        with psycopg.connect(f"{url}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{url}/{name}"


class Redis(Process):
    def __init__(self, *options):
        port, self._databases = free_port(), itertools.count()
        command = ["redis-server", "--port", port, "--bind", "127.0.0.1", "--save", "", *options]
        super().__init__([*command, "--databases", 1000, "--requirepass", "1,2$HOME"], port)

    def new_database(self):
        return f"redis://:1%2C2%24HOME@127.0.0.1:{self.port}/{next(self._databases)}"


@contextmanager
def cluster_stores():
    with tempfile.TemporaryDirectory() as folder, Postgres(folder) as postgres, Redis() as redis:
        yield postgres, redis


def tendsto(settings, *arguments, before=()):
    """The command as a process of its own, with its output and errors in `stdout`."""
    command = [*before, sys.executable, "-m", "tendsto_cli", *map(str, arguments)]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen(command, env=settings.environment(), **streams)


def run_here(settings, *arguments):
    """The command in this process, which saves the seconds that its imports take."""
    environment = dict.fromkeys(os.environ) | settings.environment()
    return CliRunner(env=environment).invoke(main, [*map(str, arguments)], catch_exceptions=False)
