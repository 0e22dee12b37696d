import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from tendsto.statistics.two_sample import ks_p_value
from tests.support.two_sample import ks_test, mann_whitney_test


@st.composite
def sample_pairs(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    n, m = (draw(st.integers(1, 10) | st.integers(1, 400)) for _ in range(2))
    a, b = rng.normal(draw(st.floats(-2, 2)), 1, n), rng.normal(0, 1, m)
    decimals = draw(st.sampled_from([0, 1, 12]))
    return a.round(decimals), b.round(decimals)


@settings(max_examples=300)
@given(sample_pairs())
def test_ks_equals_scipy(pair):
    with warnings.catch_warnings(record=True) as gave_up:
        warnings.simplefilter("always")
        expected = stats.ks_2samp(*pair, method="exact")
    distance, p = ks_test(*pair)
    assert distance == pytest.approx(expected.statistic, abs=1e-12)
    # SciPy turns to an approximation when rounding takes its own sum past one.
    assert p == pytest.approx(1.0 if gave_up else expected.pvalue, rel=1e-9, abs=0)


@settings(max_examples=300)
@given(sample_pairs())
def test_mann_whitney_equals_scipy(pair):
    a, b = pair
    delta, p = mann_whitney_test(a, b)
    assert delta == pytest.approx(np.sign(a[:, None] - b).mean(), abs=1e-12)
    if np.ptp(np.concatenate(pair)):
        assert p == pytest.approx(stats.mannwhitneyu(a, b).pvalue, rel=1e-9, abs=0)


def test_separate_samples_have_two_orderings_among_all():
    assert ks_p_value(4, 6, 24) == pytest.approx(2 / 210)


def test_identical_values_differ_in_nothing():
    assert ks_test([1, 1, 1], [1, 1]) == mann_whitney_test([1, 1, 1], [1, 1]) == (0, 1)
