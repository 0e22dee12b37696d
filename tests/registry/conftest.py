import shutil
import sys

import pytest

from tendsto_engine import Settings
from tests.support.feeds import another_preference
from tests.support.processes import Process, free_port


@pytest.fixture(scope="session")
def other(tmp_path_factory):
    """A folder with a preference model that is not the shipped one."""
    return another_preference(tmp_path_factory.mktemp("models") / "other")


@pytest.fixture(scope="session")
def _empty_registry(tmp_path_factory):
    from tendsto.registry.client import connect

    connect(file := tmp_path_factory.mktemp("registry") / "mlflow.sqlite")
    return file


@pytest.fixture
def settings(tmp_path, _empty_registry):
    """A home with MLflow's tables, which take a second to make."""
    (tmp_path / "home/registry").mkdir(parents=True)
    shutil.copy(_empty_registry, tmp_path / "home/registry")
    return Settings(home=tmp_path / "home")


@pytest.fixture
def mlflow_server(tmp_path, _empty_registry):
    """MLflow's own application, as `mlflow server --serve-artifacts` sets it up, in one process."""
    store, port = shutil.copy(_empty_registry, tmp_path / "server.sqlite"), free_port()
    environment = Settings(home=tmp_path).environment() | {
        "MLFLOW_DISABLE_TELEMETRY": "true",
        "_MLFLOW_SERVER_FILE_STORE": f"sqlite:///{store}",
        "_MLFLOW_SERVER_REGISTRY_STORE": f"sqlite:///{store}",
        "_MLFLOW_SERVER_ARTIFACT_ROOT": "mlflow-artifacts:/",
        "_MLFLOW_SERVER_ARTIFACT_DESTINATION": str(tmp_path / "artifacts"),
        "_MLFLOW_SERVER_SERVE_ARTIFACTS": "true",
    }
    command = [sys.executable, "-m", "uvicorn", "mlflow.server.fastapi_app:app", "--port", port]
    with Process([*command, "--host", "127.0.0.1"], port, env=environment, cwd=tmp_path) as server:
        yield server
