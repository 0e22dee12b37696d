import numpy as np
import pytest

from tendsto.preference import Preference
from tendsto.simulation.taste import Taste, answers_of, simulate_visits
from tests.support.readers import eventful_history, mined_items


@pytest.fixture(scope="session")
def model():
    return Preference.load()


@pytest.fixture(scope="session")
def items():
    """One person's insights, about seventy of them."""
    return mined_items(eventful_history(np.random.default_rng(0)))


@pytest.fixture(scope="session")
def log_of(model, items):
    def log_of(person, interest="topic:sleep", days=12):
        rng = np.random.default_rng(person)
        visits = simulate_visits(model, items, [Taste((interest,))] * days, rng)
        return answers_of(f"person-{person}", items, visits)

    return log_of
