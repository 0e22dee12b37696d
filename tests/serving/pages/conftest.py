import pytest
from playwright.sync_api import expect


@pytest.fixture(autouse=True)
def _patience():
    expect.set_options(timeout=60_000)
    yield
    expect.set_options(timeout=None)
