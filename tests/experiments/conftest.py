import pytest

from tendsto.experiments import Hypothesis, make_plan
from tendsto.simulation import Person


@pytest.fixture
def planned(catalog):
    """Someone's 100 days, and a plan that they make on the 51st."""

    def make(habit="meditation", measure="sleep_duration", days=42, seed=0, **person):
        recipe = {"days": 100, "measures": (measure,), "autocorrelation": (0.2, 0.2), "gaps": 0.0}
        history = Person(**recipe | person).simulate(seed, f"person-{seed}")
        hypothesis = Hypothesis.parse(habit, measure, catalog)
        return make_plan(hypothesis, history, catalog, history.date_of(50), days), history

    return make
