import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

from tendsto.artifact import SHIPPED
from tendsto.errors import InputError, LimitError
from tendsto.significance import (
    MAX_COUNT,
    Significance,
    binned_p_values,
    evaluate,
    generate_pairs,
    held_out_pairs,
)
from tests.support.two_sample import ks_test

histograms = arrays(np.int64, 100, elements=st.integers(0, 12)).filter(np.any)
ONES = np.ones(100)


@pytest.fixture(scope="module")
def model():
    return Significance.load()


def samples(histogram, offset=0.0):
    return np.repeat(np.arange(100), histogram) + offset


def test_the_shipped_model_is_small_and_agrees_in_every_family(model):
    assert sum(file.stat().st_size for file in (SHIPPED / "significance").iterdir()) < 1_000_000
    scores = evaluate(model, held_out_pairs(18_000, seed=3))
    assert scores["agreement"] > 0.98
    assert len(scores) == 7
    assert min(scores.values()) > 0.975  # 3,000 pairs measure a family to within 0.005.


@pytest.mark.parametrize("alpha", [0.01, 0.05, 0.1])
def test_it_beats_the_test_on_the_bins(model, alpha):
    pairs = generate_pairs(4800, split="test", seed=4)
    ours, binned = (f(*pairs.histograms) for f in (model.p_values, binned_p_values))
    assert pairs.agreement(ours, alpha) > pairs.agreement(binned, alpha)


@given(histograms, histograms)
def test_swapping_the_sides_changes_nothing(model, a, b):
    assert model.p_values(a, b) == model.p_values(b, a)
    assert np.array_equal(model.features(a, b), model.features(b, a))


@given(histograms, histograms)
def test_the_answer_is_one_that_the_bins_allow(model, a, b):
    _, tied = ks_test(samples(a), samples(b))
    least = min(ks_test(samples(a, offset), samples(b))[1] for offset in (-0.5, 0.5))
    assert binned_p_values(a, b)[0] == pytest.approx(tied)
    assert least * (1 - 1e-9) <= model.p_values(a, b)[0] <= tied * (1 + 1e-9)


def test_a_pair_gives_the_same_alone_as_in_a_batch(model):
    a, b = generate_pairs(60).histograms
    assert model.features(a, b).shape == (60, 100)
    for job in (model.features, model.p_values):
        assert np.array_equal(job(a, b), np.concatenate([*map(job, a, b)]))


def test_ratings_are_known_to_be_ties(model):
    rng, a, b = np.random.default_rng(0), *np.zeros((2, 200, 100), int)
    a[:, ::11], b[:, ::11] = rng.poisson(8, (2, 200, 10))
    assert np.median(model.p_values(a, b) / binned_p_values(a, b)) > 0.97


@pytest.mark.parametrize(("n", "m"), [(30, 50_000), (40_000, 60_000)])
def test_samples_far_larger_than_those_of_training(model, n, m):
    rng, edges = np.random.default_rng(1), np.linspace(-5, 5, 101)
    ratios = []
    for _ in range(15):
        x, y = rng.normal(2 / n**0.5, 1, n), rng.normal(0, 1, m)
        ours = model.p_values(np.histogram(x, edges)[0], np.histogram(y, edges)[0])[0]
        ratios.append(ours / stats.ks_2samp(x, y, method="asymp").pvalue)
    assert 0.7 < np.median(ratios) < 1.4


def test_the_largest_histograms(model):
    same, apart = np.full(100, MAX_COUNT // 100), np.eye(100) * MAX_COUNT
    assert model.p_values(same, same)[0] > 0.9
    assert model.p_values(apart[0], apart[99])[0] < 1e-100
    with pytest.raises(LimitError, match="at most"):
        model.p_values(same + 1, same)


@pytest.mark.parametrize(
    ("b", "cause"),
    [
        (np.ones(99), "100 bins"),
        (np.ones((1, 2, 100)), "not 2 by 100"),
        (np.zeros(100), "at least one value"),
        (-ONES, "whole numbers"),
        (ONES / 100, "whole numbers"),
        (ONES * np.nan, "whole numbers"),
        (ONES * np.inf, "at most"),
        (["many"] * 100, "list of 100 counts"),
        ([[1], [1, 2]], "list of 100 counts"),
        (np.ones((2, 100)), "b holds 2"),
    ],
)
def test_bad_histograms_are_refused_by_name(model, b, cause):
    with pytest.raises(InputError, match=cause):
        model.p_values(ONES, b)


@pytest.mark.parametrize("bias", [np.zeros(3, "f4"), np.full(2, np.nan, "f4"), np.zeros(2, "i4")])
def test_weights_that_do_not_fit_are_refused(model, bias):
    with pytest.raises(InputError, match="out_bias"):
        replace(model, weights={**model.weights, "out_bias": bias})


def test_serving_needs_no_heavy_library():
    code = """
import sys
from tendsto.preference import Item, Preference
model = Preference.load()
model.base.p_values([1] * 100, [2] * 100)
model.new_head().feed(model.embed([Item((0,), bytes([1, 0] * 200))]), [0], 1)
assert not {"torch", "sklearn", "pandas", "scipy.stats"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
