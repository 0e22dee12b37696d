import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tendsto.simulation import simulate_people
from tendsto_engine import Engine, Settings
from tendsto_engine.feed.refresh import refresh
from tendsto_engine.people.ingest import ingest


@pytest.fixture
def installed(cluster, tmp_path):
    """Opens an engine on these URLs, or else on new stores, with three people mined."""

    @contextmanager
    def open_engine(database_url=None, redis_url=None):
        settings = Settings(
            home=tmp_path / "home",
            database_url=database_url or cluster[0].new_database(),
            redis_url=redis_url or cluster[1].new_database(),
        )
        with Engine(settings) as engine:
            ingest(engine, simulate_people(3, 90))
            refresh(engine, ["person-1", "person-2", "person-3"])
            yield engine

    return open_engine


@pytest.fixture
def certificate(tmp_path):
    """It signs itself, and stands for the authority, the server and the client `tendsto`."""
    files = tmp_path / "tls.crt", tmp_path / "tls.key"
    command = """openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2
        -subj /CN=tendsto -addext subjectAltName=IP:127.0.0.1"""
    output = ["-out", files[0], "-keyout", files[1]]
    subprocess.run([*command.split(), *output], check=True, capture_output=True)
    return files


@pytest.fixture
def new_folder(cluster):
    """Folders that PostgreSQL's own user can reach, as pytest's are not."""
    with tempfile.TemporaryDirectory() as parent:
        Path(parent).chmod(0o755)
        yield lambda: Path(tempfile.mkdtemp(dir=parent))
