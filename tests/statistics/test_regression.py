import numpy as np
import pytest
from scipy import stats
from tendsto.mining.ranking import Ranked
from tendsto.mining.regression import Allow, two_sided_p, z_scores

from tendsto.simulation import Person

WEEKEND = np.resize([-1.0] * 5 + [1.0] * 2, (1, 140))


def null_z(values, contrast, allow):
    tests = np.array([[m, 0, allow] for m in range(len(values))])
    return z_scores(Ranked.of(values), contrast, tests)


def noise(people, autocorrelation):
    person = Person(days=140, autocorrelation=(autocorrelation, autocorrelation))
    return np.vstack([person.simulate(seed).values[:3] for seed in range(people)])


def test_scores_are_normal_scores_with_ties_averaged():
    scores = Ranked.of(np.array([[5, np.nan, 1, 5, 9.0]])).scores[0]
    low, second, third, high = stats.norm.ppf([0.2, 0.4, 0.6, 0.8])
    middle = (second + third) / 2
    np.testing.assert_allclose(scores, [middle, np.nan, low, middle, high], atol=0.004)


@pytest.mark.parametrize("autocorrelation", [0, 0.8])
def test_weekends_of_noise_are_standard_normal(autocorrelation):
    z = null_z(noise(400, autocorrelation), WEEKEND, Allow.TREND)
    assert abs(z.mean()) < 0.1
    assert 0.88 < z.std() < 1.06


def test_runs_of_similar_days_do_not_make_a_period():
    month = np.where(np.arange(140) >= 112, 1.0, -1.0)[None]
    assert (two_sided_p(null_z(noise(400, 0.8), month, Allow.WEEK)) < 0.05).mean() < 0.06


def test_wilder_weekends_are_not_a_shift():
    values = np.random.default_rng(0).normal(size=(2000, 140)) * (2 + WEEKEND)
    assert (two_sided_p(null_z(values, WEEKEND, Allow.TREND)) < 0.01).mean() < 0.02


def test_a_few_days_against_mostly_zeros_keep_their_tail():
    rng = np.random.default_rng(0)
    values = (rng.random((4000, 140)) < 0.06) * rng.random((4000, 140))
    rare = np.where(np.arange(140) % 23 == 0, 1.0, -1.0)[None]
    assert (two_sided_p(null_z(values, rare, Allow.BOTH)) < 0.002).mean() < 0.004


def test_a_contrast_that_is_allowed_for_explains_nothing():
    ranked = Ranked.of(np.random.default_rng(0).normal(size=(1, 140)) + WEEKEND)
    test = np.array([[0, 0, Allow.TREND]])
    assert z_scores(ranked, WEEKEND, test) > 6
    assert z_scores(ranked, WEEKEND, test, given=np.array([0])) == 0
