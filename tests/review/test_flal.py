from functools import partial

import numpy as np
import pytest
import torch

from tendsto.errors import InputError
from tendsto.review import Detector, ReviewQueue
from tendsto.review.published.embedder import Embedder, EmbedderConfig, triplet_loss
from tendsto.review.published.flal import MAPPERS, Flal, FlalConfig, Recommender, objective

SMALL = EmbedderConfig(width=4, size=16, updates=20, negatives=2)


def sigma(x):
    return 1 / (1 + np.exp(-x))


@pytest.fixture(scope="module")
def series():
    """Twelve noisy entities. The first four run at a higher level."""
    noise = np.random.default_rng(0).normal(size=(12, 170, 2))
    return (noise + 4 * (np.arange(12) < 4)[:, None, None]).astype(np.float32)


@pytest.fixture(scope="module")
def embedder(series):
    return Embedder.fit(series, SMALL)


def test_the_papers_worked_example():
    asked, unasked = torch.tensor([1.5, 1.2, 1.1, 0.9]), torch.tensor([0.3, 0.2])
    config = FlalConfig(widen=0.5, narrow=0.75, recover=0.25)
    expected = (
        0.50 * (sigma(1.5 - 1.2) + sigma(1.5 - 1.1))
        + 0.75 * (sigma(0.9 - 1.2) + sigma(0.9 - 1.1))
        + 0.25 * (sigma(0.3 - 1.2) + sigma(0.2 - 1.2) + sigma(0.3 - 1.1) + sigma(0.2 - 1.1))
    )
    relevant = torch.tensor([True, False, False, True])
    assert objective(asked, relevant, unasked, config).item() == pytest.approx(expected)


def test_the_triplet_loss_by_hand():
    embedded = torch.tensor([[[1.0, 0], [2, 5], [-1, 0], [3, 0]]])
    expected = -np.log(sigma(2) * sigma(1) * sigma(-3))
    assert triplet_loss(embedded).item() == pytest.approx(expected)


def test_one_pass_embeds_each_window_from_its_own_steps(embedder, series):
    slid = embedder.embed(series)
    assert slid.shape == (12, 43, 16)
    np.testing.assert_allclose(slid[:, 9], embedder.embed(series[:, 9:137])[:, 0], atol=1e-4)


def test_whitening_evens_out_the_variance(embedder, series):
    embeddings = embedder.embed(series).reshape(-1, SMALL.size)
    plain, whitened = (
        np.linalg.eigvalsh(np.cov(rows.T)) for rows in (embeddings, embedder.whiten(embeddings))
    )
    assert plain[-1] > 10 * plain[-3]
    assert whitened[-1] < 3 * whitened[-3]


def test_training_lowers_the_loss(series, monkeypatch):
    losses = []

    def recorded(embedded):
        losses.append((loss := triplet_loss(embedded)).item())
        return loss

    monkeypatch.setattr("tendsto.review.published.embedder.triplet_loss", recorded)
    Embedder.fit(series, EmbedderConfig(width=4, size=16, updates=80, negatives=2))
    assert np.mean(losses[-20:]) < 0.95 * np.mean(losses[:20])


def test_the_embedder_repeats(embedder, series):
    again = Embedder.fit(series, SMALL)
    np.testing.assert_array_equal(again.embed(series), embedder.embed(series))
    np.testing.assert_array_equal(again.whitening, embedder.whitening)


@pytest.mark.parametrize("mapper", MAPPERS)
def test_each_mapper_learns_a_field(embedder, series, mapper):
    learner = partial(Flal, embedder, FlalConfig(mapper=mapper, learning_rate=0.001))
    queue = ReviewQueue(Detector.fit(series), learner)
    for field, reviewer in ((set(range(4)), "high"), (set(range(4, 12)), "low")):
        for step in range(40):
            picked = queue.pick(reviewer, dict(enumerate(series[:, step : step + 128])), n=4)
            queue.answer(reviewer, {entity: True for entity in picked if entity in field})
        assert len(picked) == 4
        assert set(picked) <= field


def test_flal_is_selectable_and_takes_gaps_and_short_windows(series, monkeypatch):
    quick = partial(EmbedderConfig, updates=1, width=4, size=8)
    monkeypatch.setattr("tendsto.review.published.embedder.EmbedderConfig", quick)
    queue = ReviewQueue.fit(series[:, :20], seed=1, method="flal")
    assert queue.pick("coach", {}) == []
    cases = queue.cases("coach", {"a": [[1, np.nan]], "b": series[0]})
    assert [0 < case.chance < 1 for case in cases] == [True, True]


def test_unknown_choices_are_refused(series):
    with pytest.raises(InputError, match="default, flal"):
        ReviewQueue.fit(series, method="forest")
    with pytest.raises(InputError, match="identity, linear"):
        Recommender(8, FlalConfig(mapper="cubic"))
