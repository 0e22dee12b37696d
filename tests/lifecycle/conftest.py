import shutil

import numpy as np
import pytest

from tendsto.preference import Preference, is_held_out
from tendsto_engine import Engine, Settings
from tests.support.audience import day, lives, morning, readers, registered
from tests.support.broken_models import broken_models

BEFORE, AFTER = 10, 8


@pytest.fixture(scope="package")
def audience():
    """Most are held out, since only they measure a version."""
    mined = lives(range(2001, 2004), 0, BEFORE + AFTER)
    everyone = readers("ana", 360, mined, np.random.default_rng(0))
    return [it for n, it in enumerate(everyone) if n < 40 or is_held_out(it.user_id)]


@pytest.fixture(scope="package")
def _settled(audience, tmp_path_factory):
    rng, home = np.random.default_rng(1), tmp_path_factory.mktemp("settled")
    with Engine(Settings(home=home)) as engine:
        for number in range(BEFORE):
            morning(engine, audience, day(number), rng, history=number == BEFORE - 1)
        for model in Preference.load(), broken_models(0)["is sure that everyone is keen"]:
            registered(engine, model)
    return home


@pytest.fixture
def engine(_settled, tmp_path):
    """People have read for ten mornings. Version 2 is a copy of the champion, and 3 is broken."""
    with Engine(Settings(home=shutil.copytree(_settled, tmp_path / "home"))) as opened:
        yield opened


@pytest.fixture
def read_on(engine, audience):
    """Gives the cards of each further morning."""
    rng = np.random.default_rng(2)
    return (morning(engine, audience, day(BEFORE + number), rng) for number in range(AFTER))
