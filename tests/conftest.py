import gc
import itertools
import os
import shutil
from dataclasses import replace

import pytest
from hypothesis import settings

from tendsto.catalog import load_catalog
from tendsto.collector import collect_seldom
from tests.support.paths import SHARED

collect_seldom()

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")

for name in [name for name in os.environ if name.startswith("TENDSTO_")]:
    if not name.startswith("TENDSTO_TEST_"):
        del os.environ[name]  # A developer's own stores and catalogue stay out of the tests.


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "data").is_dir():
        pytest.skip("the public data is absent: set TENDSTO_SHARED to its folder")
    return SHARED


@pytest.fixture(scope="session")
def catalog():
    return load_catalog()


def pytest_collection_finish():
    gc.freeze()  # pytest and Hypothesis ask for full collections, which would walk every import.


def pytest_sessionfinish(session):
    """Where every program is meant to be there, as in CI, a skipped test fails the run."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("TENDSTO_TEST_NO_SKIPS") and reporter.stats.get("skipped"):
        reporter.write_line("\nA test was skipped, and TENDSTO_TEST_NO_SKIPS forbids that.")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(autouse=True, scope="session")
def _no_ones_real_home(tmp_path_factory):
    os.environ["TENDSTO_HOME"] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="session")
def cluster():
    """A real PostgreSQL and a real Redis."""
    from tests.support.processes import cluster_stores, postgres_programs

    if not (postgres_programs() and shutil.which("redis-server")):
        pytest.skip("PostgreSQL and Redis are not both installed")
    with cluster_stores() as stores:
        yield stores


@pytest.fixture(scope="session", params=["sqlite", "postgres+redis"])
def new_settings(request, tmp_path_factory):
    """Makes the settings of an empty installation. Its users run once on each set of stores."""
    from tendsto_engine import Settings

    def make():
        home = tmp_path_factory.mktemp("home")
        if request.param == "sqlite":
            return Settings(home=home)
        postgres, redis = request.getfixturevalue("cluster")
        return Settings(
            home=home, database_url=postgres.new_database(), redis_url=redis.new_database()
        )

    if request.param != "sqlite":
        request.getfixturevalue("cluster")
    return make


@pytest.fixture
def engine(new_settings):
    from tendsto_engine import Engine

    with Engine(new_settings()) as opened:
        yield opened


@pytest.fixture(scope="session")
def server(new_settings):
    """`tendsto serve` with two workers. Tests share it, so each uses people of its own."""
    from tests.support.processes import Server

    with Server(new_settings(), "--workers", "2") as running:
        yield running


@pytest.fixture(scope="session")
def newcomer(server):
    """Ingests a simulated person with half a year of habits into `server`, and gives their id."""
    from tendsto.simulation import simulate_people
    from tendsto_engine import Engine
    from tendsto_engine.people.ingest import ingest

    def add(history=None):
        history = history or next(simulate_people(1))
        ingest(opened, [replace(history, user_id=(user_id := f"someone-{next(numbers)}"))])
        return user_id

    numbers = itertools.count(1000)
    with Engine(server.settings) as opened:
        yield add


@pytest.fixture(scope="module")
def browser():
    """Not one for the session: Playwright holds the thread's event loop, which other tests need."""
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium) as it,
    ):
        yield it


@pytest.fixture
def page(browser):
    """A tab of a phone's size, with its own storage. An error in its console fails the test."""
    with browser.new_context(viewport={"width": 375, "height": 740}) as context:
        context.set_default_timeout(60_000)
        tab, errors = context.new_page(), []
        tab.on("pageerror", errors.append)
        tab.on("console", lambda line: "Content Security" in line.text and errors.append(line.text))
        yield tab
    assert not errors


@pytest.fixture
def kubeflow(monkeypatch, tmp_path):
    """A stand-in for the Kubeflow Pipelines API."""
    from kfp import Client

    from tests.support.kubeflow import stand_in

    monkeypatch.setattr(Client, "_LOCAL_KFP_CONTEXT", str(tmp_path / "none"))
    with stand_in() as server:
        yield server
