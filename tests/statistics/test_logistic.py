import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.linear_model import LogisticRegression

from tendsto.statistics.logistic import NormalPrior, fit_logistic, fit_softmax


@given(
    arrays(float, (12, 3), elements=st.floats(-5, 5)),
    arrays(bool, 12),
    arrays(float, 3, elements=st.floats(-20, 20)),
)
def test_the_fit_is_at_the_optimum_from_any_start(features, labels, start):
    prior = NormalPrior(np.array([1.0, -2.0, 3.0]), np.array([2.0, 0.5, 0.0]))
    weights = fit_logistic(features, labels, prior, start=start)
    pull = features.T @ (labels - 1 / (1 + np.exp(-features @ weights)))
    assert weights == pytest.approx(prior.mean + prior.deviation**2 * pull, abs=1e-2)


@given(st.integers(0, 2**32 - 1))
def test_logistic_and_softmax_fits_are_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    pairs, first = rng.normal(size=(40, 2, 3)), rng.permutation(40) < 15
    # A softmax over two labels is a sigmoid of their difference.
    features, counts = pairs[:, 0] - pairs[:, 1], rng.uniform(1, 2, 40)
    theirs = LogisticRegression(C=0.25, fit_intercept=False, tol=1e-8).fit(features, first, counts)
    prior = NormalPrior(np.zeros(3), 0.5)
    for ours in (
        fit_logistic(features, first, prior, counts),
        fit_softmax(pairs, np.column_stack([first, ~first]), prior, counts[:, None]),
    ):
        np.testing.assert_allclose(ours, theirs.coef_[0], atol=1e-4)
